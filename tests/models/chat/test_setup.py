"""`rawiki model`."""

from rawikid.models.chat.setup import find_servers
from rawikid.settings import load_settings
from tests.models.chat.scripted import Fail, Say, ScriptedServer


def test_only_servers_that_list_models_are_found():
    with ScriptedServer() as server, ScriptedServer() as other:
        other.pages = {}
        [found] = find_servers({"Other": other.url, "Ollama": server.url.removesuffix("/v1")})
    assert (found.name, found.url, found.models) == ("Ollama", server.url, ["scripted"])


def test_a_model_is_set_only_once_it_answers_and_its_key_goes_to_no_other_server(daemon):
    file = daemon.paths.settings_file
    file.write_text(before := f"# Mine.\n{file.read_text()}")
    with ScriptedServer() as server, ScriptedServer() as other:
        server.pages["/v1/models"]["data"].append({"id": "big"})
        loaded = [{"model": "scripted", "context_length": 4096}]
        server.pages["/api/ps"] = {"models": [*loaded, {"model": "big", "context_length": 16384}]}
        assert "--use MODEL" in daemon.cli("model", server.url).stdout
        server.play(Fail(401, "wrong key"), Say("ready"))
        chosen = ("model", server.url, "--use", "big", "--key")
        assert daemon.cli(*chosen, input="wrong\n").returncode == 1
        assert file.read_text() == before and not list(daemon.home.glob("*.key"))

        assert "16,384 tokens" in daemon.cli(*chosen, input="sesame\n").stdout
        assert server.requests[-1].headers["authorization"] == "Bearer sesame"
        assert file.read_text().startswith("# Mine.") and "sesame" not in file.read_text()
        assert load_settings(file).chat.api_key() == "sesame"
        assert (daemon.home / "chat.key").stat().st_mode & 0o777 == 0o600
        assert daemon.client.status().usage.model == "big"

        other.play(Say("ready"))
        assert daemon.cli("model", other.url).returncode == 0
        assert "sesame" not in str(other.requests[0].headers)
