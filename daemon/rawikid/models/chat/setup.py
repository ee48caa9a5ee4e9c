"""Finding a model server, trying one of its models, and writing that into the settings."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

import msgspec

from rawiki.errors import InvalidRequest, Unavailable
from rawiki.paths import Paths
from rawiki.protocol.daemon import ModelServer, SetModel
from rawikid.files import draft, replace_file
from rawikid.models.chat.chat import HARMLESS, Chat, is_http
from rawikid.models.chat.conversation import ChatError, ChatPrompt
from rawikid.models.chat.exchange import http_options
from rawikid.settings import ChatSettings

USUAL = {
    "Ollama": "http://127.0.0.1:11434/v1",
    "LM Studio": "http://127.0.0.1:1234/v1",
    "llama.cpp": "http://127.0.0.1:8080/v1",
}
# Where those three tell the window of a loaded model, and what they and hosted services call it.
_LOADED = ("/api/ps", "/api/v0/models", "/props")
_WINDOWS = ("loaded_context_length", "context_length", "n_ctx", "max_model_len", "max_input_tokens")
_SECONDS = 10


def find_servers(urls: Mapping[str, str] = USUAL) -> Iterator[ModelServer]:
    for name, url in urls.items():
        with suppress(Unavailable):
            yield msgspec.structs.replace(server_at(url, ""), name=name)


def server_at(url: str, key: str) -> ModelServer:
    """People leave out the `/v1` that ends most addresses."""
    if not is_http(url):
        raise InvalidRequest("Give the server's URL, such as http://127.0.0.1:11434/v1.")
    if not (key.isascii() and key.isprintable()):
        raise InvalidRequest("The key must be one line of ASCII characters.")
    url = url.rstrip("/") if urlsplit(url).path.strip("/") else urljoin(url, "/v1")
    try:
        models = [str(one["id"]) for one in _get(f"{url}/models", key)["data"] or ()]
    except (LookupError, TypeError):
        raise Unavailable("What answers at that URL lists no models. Check the URL.") from None
    return ModelServer(urlsplit(url).hostname or "", url, models)


def adopt(paths: Paths, old: ChatSettings, wish: SetModel, stop: Callable[[], bool]) -> int:
    """Gives the model's window. Nothing is written unless it answers."""
    import tomlkit

    key, key_file = wish.key, paths.config / "chat.key"
    api = wish.api or ("anthropic" if _is_anthropic(wish.url) else "openai")
    values: dict[str, Any] = {"api": api, "url": wish.url, "model": wish.model}
    if key or wish.url != old.url:  # one server's key must not go to another
        values |= {"api_key_env": "", "api_key_file": str(key_file) if key else ""}
    with draft(key_file, key.encode(), private=True) as new_key:
        tried = msgspec.structs.replace(
            old, **values | ({"api_key_file": str(new_key)} if key else {})
        )
        try:
            Chat(tried, paths.state).reply(ChatPrompt("Be brief.", (HARMLESS,)), stop)
        except ChatError as error:
            raise Unavailable(f"{error} The settings are unchanged.") from None
        told = wish.context_tokens or next(_windows(wish, tried.api_key() or ""), 0)
        values["context_tokens"] = window = max(told or ChatSettings().context_tokens, 2048)
        file = paths.settings_file.resolve()
        settings = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
        settings.setdefault("chat", tomlkit.table()).update(values)
        if key:
            new_key.replace(key_file)
    replace_file(file, tomlkit.dumps(settings).encode())
    return window


def _is_anthropic(url: str) -> bool:
    return urlsplit(url).hostname == "api.anthropic.com"


def _windows(wish: SetModel, key: str) -> Iterator[int]:
    def within(value: object) -> Iterator[int]:
        if isinstance(value, list):
            for each in value:
                yield from within(each)
        elif isinstance(value, dict) and not is_another(value.get("id", value.get("model"))):
            yield from (value[name] for name in _WINDOWS if isinstance(value.get(name), int))
            yield from within(list(value.values()))

    def is_another(model: object) -> bool:
        return isinstance(model, str) and model != wish.model

    is_local = not http_options(wish.url)["trust_env"]
    for url in (*(urljoin(wish.url, path) for path in _LOADED if is_local), f"{wish.url}/models"):
        with suppress(Unavailable):
            yield from within(_get(url, key))


def _get(url: str, key: str) -> Any:
    import httpx2

    headers = {"authorization": f"Bearer {key}"} if key else {}
    if _is_anthropic(url):
        headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
    try:
        response = httpx2.get(url, headers=headers, timeout=_SECONDS, **http_options(url))
        if response.status_code in (401, 403):
            raise Unavailable("The model server wants a key, or another one. Give it with --key.")
        return response.json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise Unavailable(f"No model server answers at that URL ({error}).") from None
