"""An embedding model on ONNX Runtime, and a cache of its vectors. This needs the [semantic] extra."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
from tokenizers import Tokenizer

from ecc_git.core import files, utf8
from ecc_git.core.errors import EccError
from ecc_git.text.similarity import Pair

Matrix = Any  # a numpy array with one vector of length 1 in each row

_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256
_MOST_CHARACTERS = 4000
_LAST_LATIN = "\u024f"
_ANOTHER = "Name another with `ecc-git config set search.model NAME`. It needs tokenizer.json and model.onnx."


def fetch(name: str) -> Path:
    """Return the model's folder, and download the model unless `name` is a folder."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder.resolve()
    if name.startswith(("/", ".", "~")):
        raise EccError("no-model", f"The model's folder {name} does not exist.", _ANOTHER)
    from huggingface_hub import hf_hub_download

    try:
        folder = Path(hf_hub_download(name, _TOKENIZER)).parent
        hf_hub_download(name, _GRAPHS[0])
    except Exception as error:  # the hub's errors share no base with those of its HTTP client
        reason = str(error).strip().partition("\n")[0]
        hint = f"Check the network, then retry. {_ANOTHER}"
        raise EccError("no-model", f"{name} could not be downloaded: {reason}", hint) from None
    with suppress(OSError):  # without it, a model pools by the mean
        hf_hub_download(name, _POOLING)
    return folder


class Model:
    def __init__(self, folder: Path) -> None:
        graph = next((folder / name for name in _GRAPHS if (folder / name).is_file()), folder / _GRAPHS[0])
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.disable_telemetry_events()
        try:
            self.tokenizer, unknown = _tokenizer(folder / _TOKENIZER)
            self.multilingual = unknown not in self._ids("数据库缓存")
            self.session = onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])
            pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
            self.by_first_token = bool(pooling.get("pooling_mode_cls_token"))
            self.width: int = self.embed(["a trial"]).shape[1]
        except Exception as error:  # both libraries raise plain exceptions
            raise EccError("no-model", f"The model in {folder} cannot be run: {error}", _ANOTHER) from None

    def embed(self, texts: Sequence[str]) -> Matrix:
        encoded = list(map(self._ids, texts))
        ids: Matrix = numpy.zeros((len(encoded), max(map(len, encoded))), dtype=numpy.int64)
        mask: Matrix = numpy.zeros_like(ids)
        for number, own in enumerate(encoded):
            ids[number, : len(own)], mask[number, : len(own)] = own, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
        found = self.session.run(None, {one.name: inputs[one.name] for one in self.session.get_inputs()})[0]
        if found.ndim == 3:
            found = found[:, 0] if self.by_first_token else (found * mask[:, :, None]).sum(axis=1)
        return (found / numpy.linalg.norm(found, axis=1, keepdims=True).clip(1e-9)).astype(numpy.float32)

    def reads(self, text: str) -> bool:
        """Return whether the model knows the text's script. An English model finds all Chinese alike."""
        letters = [character for character in text[:_MOST_CHARACTERS] if character.isalnum()]
        foreign = 0 if self.multilingual else sum(letter > _LAST_LATIN for letter in letters)
        return foreign * 10 < len(letters)

    def _ids(self, text: str) -> list[int]:
        ids = list(self.tokenizer.encode(utf8.well_formed(text[:_MOST_CHARACTERS])).ids)
        return ids[:-1][: _MOST_TOKENS - 1] + ids[-1:]  # the last one closes the text


def _tokenizer(path: Path) -> tuple[Any, int]:
    """Return a tokenizer that neither cuts nor pads, and the id of its unknown token."""
    described = json.loads(path.read_bytes()) | {"truncation": None, "padding": None}
    model = described["model"]
    unknown = model["unk_id"] if "unk_id" in model else model["vocab"].get(model.get("unk_token"), -1)
    tokenizer = Tokenizer.from_str(json.dumps(described))
    return (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer), unknown  # from version 1 on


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
