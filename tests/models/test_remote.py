from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rawikid.models.runtimes.remote import Remote
from rawikid.models.values import ModelError, ModelUnavailable, unit
from rawikid.settings import EmbedderSettings
from tests.models.opening import embed_texts, open_models
from tests.models.servers import EmbeddingServer
from tests.waiting import until


@pytest.fixture
def server():
    with EmbeddingServer() as server:
        yield server


def test_batches_fly_together_and_a_query_passes_them(server, tmp_path):
    texts = [f"hold number{n}" for n in range(200)]
    settings = {"model": "e5-small", "url": server.url, "concurrency": 3}
    with open_models(tmp_path, embedder=settings) as models, ThreadPoolExecutor() as pool:
        background = pool.submit(embed_texts, models, texts)
        until(lambda: len(server.held) == 3)
        query = models.embed_query("tea", wait=30)
        assert len(server.held) == 3
        server.released.set()
        expected = unit(np.array([server.vector(f"passage: {text}") for text in texts]))
        assert np.allclose(background.result(), expected)
    assert np.allclose(query, unit(np.array(server.vector("query: tea"))))


def test_another_model_under_the_same_name_gets_another_key(server, tmp_path):
    settings = {"model": "default", "url": server.url}
    with open_models(tmp_path, embedder=settings) as models:
        first = models.embedder()
    server.salt = "retrained"
    with open_models(tmp_path, embedder=settings) as models:
        assert models.embedder() == first
        with pytest.raises(ModelUnavailable, match="changed"):
            models.embed_passages(["meant for the old key"])
        assert models.embedder().key != first.key
        assert models.embedder().dimension == first.dimension


def test_a_failing_server_is_tried_again_unasked(server, tmp_path):
    server.reply = ({"error": "no such model"}, 404)
    settings = {"model": "words", "url": server.url}
    with open_models(tmp_path, embedder=settings, jobs={"retry_seconds": 0.05}) as models:
        with pytest.raises(ModelUnavailable, match=r"404.*no such model") as caught:
            models.embedder()
        assert not caught.value.loading
        assert models.states()[0].state == "failed"
        server.reply = None
        until(lambda: models.states()[0].state == "ready")
        assert models.embedder(wait=0).dimension == 64


def test_what_is_too_long_for_the_server_goes_in_halves(server):
    server.longest = 150
    long = "aaa " * 30 + "bbb " * 30
    vectors = unit(Remote(EmbedderSettings(url=server.url), None).embed(["tea", long, "rice"]))
    assert np.allclose(vectors, unit(np.array([server.vector(t) for t in ("tea", long, "rice")])))


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (({}, 401), "refused the key"),
        (({"error": "secret-key is unknown"}, 400), "400.*… is unknown"),
        (({"data": [{"index": 0, "embedding": [1.0]}]}, 200), "1 embeddings for 2 texts"),
        (({"choices": []}, 200), "holds no embeddings"),
    ],
)
def test_a_wrong_reply_is_explained(server, reply, message):
    server.reply = reply
    with pytest.raises(ModelError, match=message):
        Remote(EmbedderSettings(url=server.url), "secret-key").embed(["a", "b"])
    assert server.keys == {"Bearer secret-key"}


@pytest.mark.parametrize(("variable", "key"), [("", "no-key"), ("OPENAI_API_KEY", "for-openai")])
def test_only_what_the_settings_name_is_sent(server, tmp_path, monkeypatch, variable, key):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: for-openai")
    with EmbeddingServer() as proxy:
        for name in ("no_proxy", "NO_PROXY", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        settings = {"model": "words", "url": server.url, "api_key_env": variable}
        with open_models(tmp_path, embedder=settings) as models:
            embed_texts(models, ["tea"])
    assert not proxy.requests
    assert server.keys == {f"Bearer {key}"}
    assert not {"openai-organization", "openai-project", "x-team"} & server.headers


def test_an_index_of_zero_may_be_left_out(server):
    data = [{"index": 1, "embedding": [0.0, 1.0]}, {"embedding": [1.0, 0.0]}]
    server.reply = ({"data": data}, 200)
    vectors = Remote(EmbedderSettings(url=server.url), None).embed(["a", "b"])
    assert vectors.tolist() == [[1, 0], [0, 1]]
