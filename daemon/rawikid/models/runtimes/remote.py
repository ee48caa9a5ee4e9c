"""An embedder behind an OpenAI-compatible server."""

from collections.abc import Sequence

import numpy as np
import openai

from rawikid.models.chat.exchange import NO_KEY
from rawikid.models.chat.openai_api import openai_client
from rawikid.models.runtimes.windows import guess_tokens
from rawikid.models.values import Floats, ModelError, Span, unit
from rawikid.settings import EmbedderSettings

# The most that Text Embeddings Inference takes by default.
BATCH = 32
# Guessed tokens. Most servers' models read 512 real ones.
WINDOW_TOKENS = 400
# A server may first have to load its model.
TIMEOUT_SECONDS = 120
RETRIES = 2
# The statuses with which servers refuse too much text. llama.cpp's is 500.
TOO_MUCH = {400, 413, 422, 500}
# Characters. Any model reads twice this many, so a refusal has another cause.
SHORTEST_HALF = 50


class RemoteRefused(ModelError):
    pass


class Remote:
    name = "server"
    batch = BATCH

    def __init__(self, settings: EmbedderSettings, key: str | None) -> None:
        self.lanes = settings.concurrency
        self.max_tokens = settings.window_tokens or WINDOW_TOKENS
        self._model = settings.model
        client = openai_client(settings.url, key or NO_KEY)
        self._client = client.with_options(timeout=TIMEOUT_SECONDS, max_retries=RETRIES)

    def tokens(self, text: str) -> list[Span]:
        return guess_tokens(text)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Servers do not tell their limits, so what one refuses is sent again in halves."""
        try:
            return self._request(texts)
        except RemoteRefused:
            if len(texts) > 1:
                half = len(texts) // 2
                return np.concatenate([self.embed(texts[:half]), self.embed(texts[half:])])
            half = len(texts[0]) // 2
            if half < SHORTEST_HALF:
                raise
            halves = self.embed([texts[0][:half], texts[0][half:]])
            return unit(halves.mean(axis=0, keepdims=True))

    def _request(self, texts: Sequence[str]) -> Floats:
        try:
            # Servers refuse an empty text.
            inputs = [text if text.strip() else "." for text in texts]
            reply = self._client.embeddings.create(model=self._model, input=inputs)
            # Gemini leaves out an index of 0.
            items = sorted(reply.data, key=lambda item: item.index or 0)
            vectors = np.array([item.embedding for item in items], np.float32)
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            hint = "check `api_key_env` or `api_key_file` under [embedder]"
            raise ModelError(f"the server refused the key: {hint}") from None
        except openai.APIStatusError as error:
            said = " ".join(error.response.text.replace(self._client.api_key, "…").split())[:200]
            kind = RemoteRefused if error.status_code in TOO_MUCH else ModelError
            raise kind(f"the server answered {error.status_code}: {said}") from None
        except openai.APIConnectionError:
            raise ModelError("the server does not answer: check `url` under [embedder]") from None
        except (AttributeError, TypeError, ValueError):
            raise ModelError("the server's reply holds no embeddings") from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise ModelError(f"the server sent {len(vectors)} embeddings for {len(texts)} texts")
        return vectors
