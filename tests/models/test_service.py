import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rawiki.paths import Paths
from rawikid import process
from rawikid.models import service
from rawikid.models.values import ModelUnavailable
from rawikid.settings import EmbedderSettings, Settings
from tests.models.opening import embed_texts, model_processes, open_models
from tests.models.servers import EmbeddingServer, Hub
from tests.waiting import until

PASSAGES = [
    "Goods may be sent back within 30 days, and we refund their price.",
    "绿茶要用八十度左右的水冲泡。",
    "The night train to Vienna leaves from platform nine.",
]
LOAD_SECONDS = 250


@pytest.fixture
def served(tmp_path):
    """Settings of an embedder that is quick to load."""
    with EmbeddingServer() as server:
        yield {"model": "words", "url": server.url}


@pytest.mark.model
class TestDefaultModels:
    @pytest.fixture(scope="class")
    @classmethod
    def models(cls):
        with open_models(Paths.resolve().models) as models:
            yield models

    def test_a_question_finds_its_answer_across_languages(self, models):
        vectors = embed_texts(models, PASSAGES)
        for place, question in enumerate(["可以退货吗", "how hot should water be for green tea"]):
            assert (vectors @ models.embed_query(question, LOAD_SECONDS)).argmax() == place
        facts = models.embedder()
        assert facts.dimension == len(facts.centre) == 384
        assert facts.related > facts.background + 3 * facts.spread

    def test_a_vector_does_not_depend_on_its_batch(self, models):
        together = embed_texts(models, [*PASSAGES, "", "long " * 300])
        assert np.array_equal(together[1], embed_texts(models, PASSAGES[1:2], urgent=True)[0])
        assert np.allclose(np.linalg.norm(together, axis=1), 1)

    def test_the_end_of_a_long_text_has_its_own_window(self, models):
        text = "The night train leaves at nine. " * 40 + "\n" + PASSAGES[1] * 7
        [windows] = models.embed_passages([text])
        start, end = windows.spans[(windows.vectors @ models.embed_query("绿茶", 5)).argmax()]
        assert "绿茶" in text[start:end]
        assert (windows.spans[0][0], windows.spans[-1][1]) == (0, len(text))

    def test_the_reranker_puts_the_answer_first(self, models):
        question = "Where does the Vienna train depart?"
        logits = models.rerank(question, [*PASSAGES, "茶" * 900], LOAD_SECONDS)
        assert logits.argmax() == 2
        assert logits[2] > 0 > logits[0]

    @pytest.mark.skipif(sys.platform != "linux", reason="reads the worker's memory map")
    def test_pytorch_stays_out_of_the_worker(self, models):
        models.embed_query("tea", LOAD_SECONDS)
        [worker] = model_processes()
        mapped = " ".join(area.path for area in worker.memory_maps())
        if "libcuda.so" in mapped:
            pytest.skip("a machine with a GPU runs the original")
        assert "onnxruntime" in mapped
        assert "libtorch" not in mapped


def test_a_model_that_is_off_starts_nothing(tmp_path):
    with open_models(tmp_path, embedder={"model": ""}, reranker={"model": ""}) as models:
        with pytest.raises(ModelUnavailable, match="embedder is off"):
            models.embedder()
        with pytest.raises(ModelUnavailable, match="reranker is off"):
            models.rerank("a", ["b"], wait=1)
        assert [model.state for model in models.states()] == ["off", "off", "unloaded"]
        assert not model_processes()


def test_an_idle_worker_exits_and_its_facts_remain(tmp_path, served):
    with open_models(tmp_path, embedder=served, models={"idle_seconds": 0.2}) as models:
        facts = models.embedder()
        until(lambda: models.states()[0].state == "unloaded")
        assert not model_processes()
    with open_models(tmp_path, embedder=served) as models:
        assert models.embedder(wait=0) == facts
        assert not model_processes()


def test_work_outlives_a_killed_worker(tmp_path):
    with (
        EmbeddingServer() as server,
        open_models(tmp_path, embedder={"model": "words", "url": server.url}) as models,
        ThreadPoolExecutor() as pool,
    ):
        work = pool.submit(embed_texts, models, ["hold on"])
        until(lambda: server.held)
        model_processes()[0].kill()
        server.released.set()
        assert work.result().shape == (1, 64)


def test_a_stopped_worker_blocks_no_query_and_its_work_goes_to_another(
    tmp_path, served, monkeypatch
):
    monkeypatch.setattr(service, "QUERY_SECONDS", 0.05)
    with open_models(tmp_path, embedder=served) as models:
        before = models.embed_query("tea", wait=60)
        [stopped] = model_processes()
        stopped.suspend()
        with pytest.raises(ModelUnavailable, match="slow"):
            models.embed_query("tea " * 500_000, wait=0)
        monkeypatch.setattr(process, "SILENT_PULSES", 2)
        assert np.allclose(embed_texts(models, ["tea"])[0], before)
        assert not stopped.is_running()


def test_whoever_waits_for_an_embedder_learns_that_it_was_switched_off(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    settings = {"embedder": {"model": "test/tiny"}}
    with Hub() as hub, open_models(tmp_path, models={"mirror": hub.url}, **settings) as models:
        with pytest.raises(ModelUnavailable) as waiting:
            models.embedder(wait=0)
        models.apply(Settings(embedder=EmbedderSettings(model="")))
        with pytest.raises(ModelUnavailable, match="is off") as off:
            models.embedder(wait=0)
        assert (waiting.value.loading, off.value.loading) == (True, False)
        assert not model_processes("prepare")
