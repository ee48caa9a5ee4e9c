"""Models small enough to make here, prepared and run in the test's own process."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rawikid.models import cache
from rawikid.models.prepare import worker
from rawikid.models.probes import read_probes
from rawikid.models.values import ModelError
from rawikid.models.worker import embed_passages, load_embedder
from rawikid.settings import EmbedderSettings, ModelSettings
from tests.models.opening import embed_texts, open_models

pytestmark = pytest.mark.model

TEXTS = ["Goods may be sent back.", "绿茶", "the water"]


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny bert")
    letters = sorted(set("".join(read_probes()[1]).lower()) - {" "})
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 64}
    config = BertConfig(
        vocab_size=6000, num_hidden_layers=1, num_attention_heads=2, initializer_range=0.2, **sizes
    )
    BertModel(config).save_pretrained(folder)
    return folder


def prepared(source, folder, runtime="auto", role="embedder"):
    settings = ModelSettings(runtime=runtime)
    # On a thread, as in its process, since it lowers the thread's priority.
    with ThreadPoolExecutor() as pool:
        pool.submit(worker.prepare, role, str(source), folder, settings).result()
    return cache.read_prepared(folder)


def run(folder):
    ready = load_embedder(folder, EmbedderSettings(model="tiny"), None, 1)
    return ready, np.concatenate([each.vectors for each in embed_passages(TEXTS, urgent=True)])


def test_an_export_agrees_with_its_original_and_is_dropped_when_damaged(tiny_bert, tmp_path):
    from sentence_transformers import SentenceTransformer

    folder = tmp_path / "model"
    (tmp_path / "model.draft").mkdir()
    (tmp_path / "model.draft" / "left by a crash").touch()
    assert "left by a crash" not in prepared(tiny_bert, folder, "onnx").sizes
    ready, vectors = run(folder)
    expected = SentenceTransformer(str(tiny_bert)).encode(TEXTS, normalize_embeddings=True)
    assert ready.runtime == "onnx"
    assert np.sum(vectors * expected, axis=1).min() > 0.99

    graph = folder / cache.GRAPH
    graph.write_bytes(bytes(graph.stat().st_size))
    with pytest.raises(Exception, match=r"(?i)protobuf"):
        run(folder)
    assert cache.read_prepared(folder) is None


def test_a_model_named_e5_gets_its_prefixes_and_its_own_background(tiny_bert, tmp_path):
    name, unexported = str(shutil.copytree(tiny_bert, tmp_path / "e5-small")), {"runtime": "torch"}
    with open_models(tmp_path, embedder={"model": name}, models=unexported) as models:
        facts, vectors = models.embedder(), embed_texts(models, TEXTS)
        query = models.embed_query("return policy", 60)
    bare = {"model": name, "query_prefix": "", "passage_prefix": ""}
    with open_models(tmp_path, embedder=bare, models=unexported) as models:
        assert models.embedder().key != facts.key
        assert models.embedder().background != facts.background
        assert not np.allclose(models.embed_query("return policy", 60), query)
        assert np.array_equal(models.embed_query("query: return policy", 60), query)
        # The same batch as above: on some processors a batch's shape changes the last bits.
        assert np.array_equal(embed_texts(models, [f"passage: {one}" for one in TEXTS]), vectors)


def test_an_export_that_disagrees_is_not_used(tiny_bert, tmp_path, monkeypatch):
    from rawikid.models.prepare import int8
    from rawikid.models.runtimes import torch_runtime

    monkeypatch.setattr(torch_runtime, "has_gpu", lambda: False)
    monkeypatch.setattr(int8, "_WEIGHT_PEAK", 1)
    result = prepared(tiny_bert, tmp_path / "model")
    assert (result.runtime, result.sizes) == ("torch", {})
    assert "agrees with the original to only" in result.note
    assert run(tmp_path / "model")[0].runtime == "torch"


def test_a_machine_with_a_gpu_keeps_the_original(tiny_bert, tmp_path, monkeypatch):
    from rawikid.models.runtimes import torch_runtime

    monkeypatch.setattr(torch_runtime, "has_gpu", lambda: True)
    result = prepared(tiny_bert, tmp_path / "model")
    assert (result.runtime, result.note) == ("torch", "")


def test_a_model_that_is_no_transformer_runs_unless_onnx_is_demanded(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import BoW

    SentenceTransformer(modules=[BoW(["goods", "water"])]).save(
        str(tmp_path / "bag"), create_model_card=False
    )
    with pytest.raises(ModelError, match="will not run as int8 ONNX"):
        prepared(tmp_path / "bag", tmp_path / "model", "onnx")
    assert prepared(tmp_path / "bag", tmp_path / "model").runtime == "torch"
    assert run(tmp_path / "model")[1].tolist() == [[1, 0], [0, 0], [0, 1]]


def test_daemons_that_start_together_build_once(tiny_bert, tmp_path, monkeypatch):
    builds = []
    build = worker._build
    monkeypatch.setattr(worker, "_build", lambda *args: builds.append(args) or build(*args))
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(prepared, [tiny_bert] * 3, [tmp_path / "m"] * 3, ["torch"] * 3))
    assert len(builds) == 1
    assert [result.runtime for result in results] == ["torch"] * 3


def test_a_folder_that_is_saved_again_is_another_model(tmp_path):
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(b"first")
    before = cache.model_folder(tmp_path / ".cache", "embedder", str(tmp_path), "auto")
    weights.write_bytes(b"second")
    assert cache.model_folder(tmp_path / ".cache", "embedder", str(tmp_path), "auto") != before


def test_a_rearranged_deberta_gives_the_scores_of_the_original():
    import torch
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

    from rawikid.models.prepare.deberta import rearrange

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "pooler_hidden_size": 32}
    relative = {"relative_attention": True, "share_att_key": True, "pos_att_type": ["p2c", "c2p"]}
    layers = {"num_hidden_layers": 2, "num_attention_heads": 2, "position_buckets": 16}
    config = DebertaV2Config(vocab_size=50, initializer_range=0.3, **sizes, **relative, **layers)
    model = DebertaV2ForSequenceClassification(config).eval()
    texts = [torch.randint(1, 50, (1, length)) for length in (2, 15, 16, 17, 90)]
    with torch.no_grad():
        expected = torch.cat([model(ids).logits for ids in texts])
        rearrange(model)
        assert torch.allclose(torch.cat([model(ids).logits for ids in texts]), expected, atol=1e-4)
    assert not hasattr(model.deberta.encoder.layer[0].attention.self, "query_proj")


def test_a_model_that_knows_no_entailment_is_refused_as_a_checker(tiny_bert, tmp_path):
    with pytest.raises(ModelError, match="no entailment model"):
        prepared(tiny_bert, tmp_path / "model", role="checker")
