"""What each MCP host needs in its settings."""

import json
import sys

import tomlkit

from rawiki.paths import Paths
from rawiki.service.definition import environment

# The file, and its table of servers.
_HOSTS = {
    "claude-desktop": ("claude_desktop_config.json (Settings, Developer)", "mcpServers"),
    "claude-code": ("your project's .mcp.json", "mcpServers"),
    "cursor": ("~/.cursor/mcp.json", "mcpServers"),
    "vscode": ("your project's .vscode/mcp.json", "servers"),
    "codex": ("~/.codex/config.toml", "mcp_servers"),
    "gemini": ("~/.gemini/settings.json", "mcpServers"),
}


def settings_for(host: str, bot: str | None) -> tuple[str, str]:
    """Where they go, and their text. A host has neither the shell's PATH nor its variables."""
    file, table = _HOSTS[host]
    arguments = ["-P", "-m", "rawiki", "mcp", *(["--bot", bot] if bot else ["--user"])]
    server: dict[str, object] = {"command": sys.executable, "args": arguments}
    if variables := environment(Paths.resolve()):
        server["env"] = variables
    settings = {table: {"rawiki": server}}
    if file.endswith(".toml"):
        return file, tomlkit.dumps(settings)
    return file, json.dumps(settings, indent=2, ensure_ascii=False)
