"""Models for a test, and the processes that they start. Run it to prepare the default ones."""

from contextlib import closing

import msgspec
import numpy as np
import psutil

from rawiki.paths import Paths
from rawikid.models.service import Models
from rawikid.models.values import unit
from rawikid.settings import Settings


def open_models(cache, on_progress=lambda progress: None, **sections):
    return closing(Models(msgspec.convert(sections, Settings), cache, on_progress))


def embed_texts(models, texts, urgent=False):
    """One row for each text: the mean of its windows."""
    passages = models.embed_passages(texts, urgent=urgent)
    return unit(np.stack([windows.vectors.mean(axis=0) for windows in passages]))


def model_processes(name="models"):
    return [
        child
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE and f"rawiki-{name}" in child.cmdline()
    ]


if __name__ == "__main__":
    with open_models(Paths.resolve().models) as models:
        models.embedder()
        models.rerank("Is it ready?", ["It is."], 3600)
        models.entail([("It is ready.", "It is.")])
