"""What the embedder adds to the comparison of texts."""

from collections.abc import Callable, Sequence

import numpy as np

from rawikid.models.service import Embedder, Models, ModelUnavailable
from rawikid.models.values import Floats, unit

# A few megabytes, which cover the busy articles of a long run.
_REMEMBERED = 4096
_POLL_SECONDS = 0.5


class Meaning:
    """Vectors are computed here and now, so no result depends on those of the projection."""

    def __init__(self, models: Models, embedder: Embedder) -> None:
        self.models, self.embedder = models, embedder
        self._centre = np.array(embedder.centre or [0] * embedder.dimension, np.float32)
        self._vectors: dict[str, Floats] = {}

    def vectors(self, texts: Sequence[str]) -> Floats:
        missing = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        # One at a time, since a quantised model's vector varies with the rest of its batch.
        for text in missing:
            self._vectors[text] = self.models.embed_texts([text], urgent=True)[0]
        rows = np.stack([self._vectors[text] for text in texts])
        for text in texts:
            self._vectors[text] = self._vectors.pop(text)
        while len(self._vectors) > _REMEMBERED:
            del self._vectors[next(iter(self._vectors))]
        return rows

    def closeness(self, text: str, group: Sequence[str]) -> float:
        """The cosine of a text and a group's centroid, with what all texts share taken away."""
        rows = unit(self.vectors([text, *group]) - self._centre)
        return float(rows[0] @ unit(rows[1:].mean(axis=0)))

    def likeness(self, one: str, other: str) -> float:
        return self.closeness(one, [other])


def meaning_of(
    models: Models, known: Meaning | None, check_stop: Callable[[], None]
) -> Meaning | None:
    """Waits for an embedder that is on its way. None if it is off or has failed."""
    while True:
        try:
            embedder = models.embedder(_POLL_SECONDS)
        except ModelUnavailable as error:
            if not error.loading:
                return None
            check_stop()
        else:
            same = known and known.models is models and known.embedder.key == embedder.key
            return known if same else Meaning(models, embedder)
