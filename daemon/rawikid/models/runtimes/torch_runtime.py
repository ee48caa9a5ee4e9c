"""A model as its publisher made it, on sentence-transformers."""

import threading
from collections.abc import Sequence
from typing import Any

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from rawikid.models.runtimes.windows import guess_tokens
from rawikid.models.values import Floats, Pair, Role, Span

# A query waits for one batch at most, so batches are only as large as the hardware needs.
CPU_BATCH = 4
GPU_BATCH = 128
# Attention's cost grows with the square of the length, and no chunk needs more.
MOST_TOKENS = 512
# Two threads that use an Apple GPU at once abort the process, whichever models they run.
_MPS_TURN = threading.Lock()


def has_gpu() -> bool:
    """Every Mac has one too, which is used only where the settings ask for PyTorch."""
    return bool(torch.cuda.is_available())


class TorchRuntime:
    name = "torch"
    lanes = 1

    def __init__(self, role: Role, source: str, threads: int, cpu: bool = False) -> None:
        if threads:
            torch.set_num_threads(threads)
        kind = SentenceTransformer if role == "embedder" else CrossEncoder
        with _MPS_TURN:  # loading copies the weights to the GPU
            device = "cpu" if cpu else None
            self.model: Any = kind(source, device=device, local_files_only=True).eval()
        if self.model.device.type == "cpu":
            self.model.float()  # half precision is many times slower there
        self.max_tokens = int(min(self.model.max_seq_length or MOST_TOKENS, MOST_TOKENS))
        self.batch = CPU_BATCH if self.model.device.type == "cpu" else GPU_BATCH
        tokenizer = getattr(self.model, "tokenizer", None)
        self.tokenizer: Any = getattr(tokenizer, "backend_tokenizer", None)
        # transformers changes its tokenizer's settings at each call.
        self._turn = _MPS_TURN if self.model.device.type == "mps" else threading.Lock()

    def tokens(self, text: str) -> list[Span]:
        if self.tokenizer is None:
            return guess_tokens(text)
        with self._turn:
            self.tokenizer.no_truncation()
            self.tokenizer.no_padding()
            return list(self.tokenizer.encode(text, add_special_tokens=False).offsets)

    def embed(self, texts: Sequence[str]) -> Floats:
        with self._turn:
            vectors: Floats = self.model.encode(
                list(texts), prompt="", batch_size=self.batch, show_progress_bar=False
            )
        return vectors

    def score(self, pairs: Sequence[Pair]) -> Floats:
        with self._turn:
            logits: Floats = self.model.predict(
                list(pairs),
                batch_size=self.batch,
                activation_fn=torch.nn.Identity(),
                show_progress_bar=False,
            )
        return logits.reshape(len(pairs), -1)
