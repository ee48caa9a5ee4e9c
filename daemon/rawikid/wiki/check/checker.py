"""The entailment model as the wiki uses it. No pair is put to it twice."""

import hashlib
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import msgspec
import structlog

from rawikid.models.service import Models, ModelUnavailable
from rawikid.models.values import Entailment, Pair
from rawikid.wiki.store.cache import is_damage

__all__ = ["Checker", "Entailment", "ModelUnavailable", "Pair"]

log = structlog.get_logger()

# It is part of the file's name, so another version starts afresh.
FORMAT_VERSION = 1
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS weighed (key BLOB PRIMARY KEY, entailment, contradiction) WITHOUT ROWID;
"""
# Work can be stopped after so many pairs, and after so many seconds of waiting for the model.
_BATCH = 16
_WAIT_SECONDS = 0.5


class Checker:
    """Safe to call from any thread. Its findings are kept in `folder`, which may be deleted."""

    def __init__(self, models: Models, folder: Path) -> None:
        self._models = models
        self._file = folder / f"entailment-{FORMAT_VERSION}.sqlite"
        self._lock = threading.Lock()

    def known(self, pairs: Sequence[Pair]) -> list[Entailment | None]:
        """What the model found earlier. It is neither loaded nor asked."""
        select = "SELECT entailment, contradiction FROM weighed WHERE key = ?"
        found: list[Entailment | None] = [None] * len(pairs)

        def read(db: sqlite3.Connection) -> None:
            for place, pair in enumerate(pairs):
                if row := db.execute(select, [self._key(pair)]).fetchone():
                    found[place] = Entailment(*row)

        if self._file.exists():
            self._use(read)
        return found

    def weigh(
        self,
        pairs: Sequence[Pair],
        check_stop: Callable[[], None] = lambda: None,
        patience: float | None = None,
        urgent: bool = True,
    ) -> list[Entailment]:
        """How each premise bears on its hypothesis. The model is fetched at its first need.

        Raises `ModelUnavailable` if it is off, has failed, or is not ready in `patience` seconds.
        """
        found = {pair: one for pair, one in zip(pairs, self.known(pairs), strict=True) if one}
        fresh = [pair for pair in dict.fromkeys(pairs) if pair not in found]
        for at in range(0, len(fresh), _BATCH):
            batch = fresh[at : at + _BATCH]
            weighed = dict(zip(batch, self.ask(batch, check_stop, patience, urgent), strict=True))
            self._keep(weighed)
            found |= weighed
        return [found[pair] for pair in pairs]

    def ask(
        self,
        pairs: list[Pair],
        check_stop: Callable[[], None],
        patience: float | None,
        urgent: bool,
    ) -> list[Entailment]:
        began = time.monotonic()
        while True:
            check_stop()
            try:
                return self._models.entail(pairs, 0, urgent=urgent)
            except ModelUnavailable as error:
                if not error.loading or (
                    patience is not None and time.monotonic() - began >= patience
                ):
                    raise
            time.sleep(_WAIT_SECONDS)

    def _keep(self, weighed: dict[Pair, Entailment]) -> None:
        rows = [(self._key(pair), *msgspec.structs.astuple(one)) for pair, one in weighed.items()]
        self._use(lambda db: db.executemany("REPLACE INTO weighed VALUES (?, ?, ?)", rows))

    def _key(self, pair: Pair) -> bytes:
        words = msgspec.json.encode((self._models.checker_name, *pair))
        return hashlib.blake2b(words, digest_size=16).digest()

    def _use(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """A store that fails costs only time. A damaged one is begun again."""
        with self._lock:
            try:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                with closing(sqlite3.connect(self._file)) as db, db:
                    db.executescript(_SCHEMA)
                    work(db)
            except (sqlite3.Error, OSError) as error:
                log.warning("findings of the checker not kept", reason=str(error))
                if is_damage(error):
                    self._file.unlink(missing_ok=True)
