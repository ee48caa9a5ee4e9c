"""An exported model, on onnxruntime and tokenizers alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding

from rawikid.models.cache import GRAPH
from rawikid.models.runtimes.tokenizer import load_tokenizer
from rawikid.models.values import Floats, Pair, Span


class OnnxRuntime:
    """Runs one text at a time on each of several threads.

    The int8 scale of the activations is taken from all that is in a run, so in a batch a text's
    vector would depend on its neighbours. One text also needs no padding and no thread pool that
    spins, and a query never waits behind a long batch.
    """

    name = "onnx"
    batch = 1

    def __init__(self, folder: Path, max_tokens: int, threads: int) -> None:
        self.lanes = threads
        self.max_tokens = max_tokens
        self._whole = load_tokenizer(folder)
        self._truncating = load_tokenizer(folder)
        self._truncating.enable_truncation(max_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # It would keep a plan of its buffers for each length of text.
        options.enable_mem_pattern = False
        # Without it, int8 products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH,
            options,
            providers=["CPUExecutionProvider"],
            # The fused operator is not vectorised, and takes longer than its two parts.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        self._inputs = [each.name for each in self._session.get_inputs()]

    def tokens(self, text: str) -> list[Span]:
        # Unlike `encode`, `encode_batch` lets other threads run meanwhile.
        return list(self._whole.encode_batch([text], add_special_tokens=False)[0].offsets)

    def embed(self, texts: Sequence[str]) -> Floats:
        return np.stack([self._run(each) for each in self._truncating.encode_batch(list(texts))])

    def score(self, pairs: Sequence[Pair]) -> Floats:
        return np.stack([self._run(each) for each in self._truncating.encode_batch(list(pairs))])

    def _run(self, encoding: Encoding) -> Floats:
        values = {"ids": encoding.ids, "types": encoding.type_ids}
        feed = {name: np.array([values[name]], np.int64) for name in self._inputs}
        row: Floats = self._session.run(None, feed)[0].reshape(-1)
        return row
