"""A small set of queries, each with the passage that answers it, for measuring a model."""

from importlib.resources import files

import numpy as np

from rawikid.models.values import Embedder, Floats


def read_probes() -> tuple[list[str], list[str]]:
    lines = files(__package__).joinpath("probes.tsv").read_text("utf-8").splitlines()
    pairs = [line.split("\t") for line in lines]
    return [query for query, _ in pairs], [passage for _, passage in pairs]


def measure(key: str, queries: Floats, passages: Floats) -> Embedder:
    """Where this model's cosines lie, given its unit vectors of the probes."""
    cosines = queries @ passages.T
    unrelated = cosines[~np.eye(len(cosines), dtype=bool)]
    return Embedder(
        key=key,
        dimension=queries.shape[1],
        background=round(float(unrelated.mean()), 4),
        spread=round(float(unrelated.std()), 4),
        related=round(float(cosines.diagonal().mean()), 4),
        centre=tuple(round(float(part), 4) for part in passages.mean(axis=0)),
    )
