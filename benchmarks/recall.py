"""The share of evidence notes in the top 10 on LoCoMo: python -m benchmarks.recall [OPTIONS]

`--shuffled` imports the notes in random order, so that neighbours are unrelated and borrowing can only harm.
`--semantic [MODEL]`, which comes last, also measures search by meaning.

LoCoMo (Maharana et al.) is labelled by its authors. Tune on the first two conversations alone.
"""

import json
import os
import random
import sys
from contextlib import chdir
from statistics import fmean
from typing import Any
from unittest import mock

import ecc_git
from benchmarks.machine import Machine, report, rows, scratch

TUNING = 2


def shares(machine: Machine, conversation: dict[str, Any]) -> list[float]:
    notes = [note.strip() for note in conversation["notes"]]
    found = []
    with mock.patch.dict(os.environ, machine.env, clear=True), chdir(machine.project):
        store = ecc_git.open_store()
        for question in conversation["questions"]:
            top = {tuple(result.text.split()) for result in store.search(question["query"], limit=10)}
            found.append(fmean(tuple(notes[number].split()) in top for number in set(question["relevant"])))
    return found


def fill(machine: Machine, notes: list[str]) -> None:
    if "--shuffled" in sys.argv:
        notes = random.Random(1).sample(notes, len(notes))
    source = machine.home / "notes.jsonl"
    source.write_text("".join(json.dumps({"text": note}) + "\n" for note in notes))
    machine.json("memory", "import", source)


def set_up(machine: Machine, model: list[str]) -> None:
    """The scratch home keeps this one's way to the hub, and its cache of models."""
    network = ("HF_", "SSL_", "REQUESTS_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    machine.env["HF_HOME"] = os.path.expanduser("~/.cache/huggingface")
    machine.env |= {name: value for name, value in os.environ.items() if name.upper().startswith(network)}
    if model:
        machine.json("config", "set", "search.model", *model)
    if not machine.json("semantic", "setup")["active"]:
        raise SystemExit("The model is not in use.")


def summarise(name: str, results: list[list[float]], target: float) -> None:
    parts = {"2 for tuning": results[:TUNING], "3 held out": results[TUNING:], "all 5": results}
    for part, own in parts.items():
        every = [share for conversation in own for share in conversation]
        title = f"{name}, {part} ({len(every)} questions), %"
        report(title, 100 * fmean(every), target if own is results else None, at_least=True)


def main() -> None:
    words, meaning = [], []
    for conversation in rows("locomo.jsonl"):
        with scratch() as machine:
            fill(machine, conversation["notes"])
            words.append(shares(machine, conversation))
            if "--semantic" in sys.argv:
                set_up(machine, sys.argv[sys.argv.index("--semantic") + 1 :])
                meaning.append(shares(machine, conversation))
    by_words, with_meaning = (61, 66) if "--shuffled" in sys.argv else (65, 71)
    summarise("words", words, by_words)
    if meaning:
        summarise("with meaning", meaning, with_meaning)


if __name__ == "__main__":
    main()
