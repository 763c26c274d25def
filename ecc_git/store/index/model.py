"""A sentence-embedding model on ONNX Runtime. Importing this needs the [semantic] extra."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
from tokenizers import Tokenizer

from ecc_git.core import utf8
from ecc_git.core.errors import EccError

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
    try:
        hf_hub_download(name, _POOLING)
    except OSError:
        pass  # without it, a model pools by the mean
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
