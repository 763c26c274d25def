"""A model's vectors, cached by the hash of their text. Importing this needs the [semantic] extra."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy

from ecc_git.core import files, utf8
from ecc_git.store.index.model import Matrix, Model
from ecc_git.text.similarity import Pair

Progress = Callable[[list[Any], str], Iterable[Any]]

_BATCH = 16
_BLOCK = 500  # vectors handled at a time
_MOST_AT_ONCE = 256  # a question embeds no more new texts, so that it stays quick after a large import
_MOST_NEIGHBOURS = 24
_SET_UP = """PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"""
_load = lru_cache(maxsize=1)(Model)


def _key(text: str) -> bytes:
    return hashlib.blake2b(utf8.encode(text), digest_size=16).digest()


class Vectors:
    def __init__(self, model_folder: Path, cache: Path) -> None:
        self.model = _load(model_folder)
        self.cache = cache

    def missing(self, texts: Sequence[str]) -> list[str]:
        with closing(self._open()) as db:
            held = {key for (key,) in db.execute("SELECT key FROM vectors")}
        return [text for text in dict.fromkeys(texts) if _key(text) not in held]

    def add(self, texts: Sequence[str], progress: Progress = lambda items, what: items) -> None:
        """Embed texts. Each batch is saved when it is done, so an interrupted run resumes."""
        batch: list[str] = []
        with closing(self._open()) as db:
            for number, text in enumerate(progress(sorted(texts, key=len), "Embedding"), 1):
                batch.append(text)
                if len(batch) == _BATCH or number == len(texts):
                    vectors = (vector.tobytes() for vector in self._embed(batch))
                    rows = list(zip(map(_key, batch), vectors, strict=True))
                    with db:
                        db.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
                    batch = []

    def keep_only(self, texts: Sequence[str]) -> None:
        wanted = set(map(_key, texts))
        with closing(self._open()) as db, db:
            stale = [row for row in db.execute("SELECT key FROM vectors") if row[0] not in wanted]
            db.executemany("DELETE FROM vectors WHERE key = ?", stale)

    def cosines(self, query: str, texts: Sequence[str]) -> list[float | None]:
        """Compare each text with the query. A text without a vector, or in a foreign script, gives None."""
        if not self.model.reads(query):
            return [None] * len(texts)
        self.add(self.missing(texts)[:_MOST_AT_ONCE])
        asked = self.model.embed([query])[0]
        found: list[float | None] = []
        with closing(self._open()) as db:
            for start in range(0, len(texts), _BLOCK):
                found += [c or None for c in (self._read(db, texts[start : start + _BLOCK]) @ asked).tolist()]
        return found

    def pairs(self, texts: Mapping[str, str], least: float) -> list[Pair]:
        """Return the pairs of keys whose texts have a cosine of `least` or more."""
        keys = sorted(texts)
        self.add(self.missing(list(texts.values())))
        with closing(self._open()) as db:
            matrix = self._read(db, [texts[key] for key in keys])
        found = []
        for start in range(0, len(keys), _BLOCK):
            for one, cosines in enumerate(matrix[start : start + _BLOCK] @ matrix.T, start):
                later: Matrix = numpy.flatnonzero(cosines[one + 1 :] >= least) + one + 1
                for other in later[numpy.argsort(-cosines[later], kind="stable")[:_MOST_NEIGHBOURS]]:
                    found.append(Pair(keys[one], keys[other], round(float(cosines[other]), 4)))
        return found

    def _embed(self, texts: Sequence[str]) -> Matrix:
        matrix = self.model.embed(texts)
        matrix[[not self.model.reads(text) for text in texts]] = 0
        return matrix.astype(numpy.float16)

    def _read(self, db: sqlite3.Connection, texts: Sequence[str]) -> Matrix:
        nothing = (bytes(2 * self.model.width),)
        query = "SELECT vector FROM vectors WHERE key = ?"
        data = b"".join((db.execute(query, [_key(text)]).fetchone() or nothing)[0] for text in texts)
        return numpy.frombuffer(data, numpy.float16).reshape(-1, self.model.width).astype(numpy.float32)

    def _open(self) -> sqlite3.Connection:
        try:
            return self._connect()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise
        files.remove(self.cache)
        return self._connect()

    def _connect(self) -> sqlite3.Connection:
        os.close(os.open(self.cache, os.O_CREAT | os.O_WRONLY, files.PRIVATE))
        db = sqlite3.connect(self.cache, timeout=60)
        try:
            db.executescript(_SET_UP)
        except sqlite3.Error:
            db.close()
            raise
        return db
