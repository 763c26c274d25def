"""A scripted model: a real command that keeps each request and gives prepared answers."""

import json
import shlex
import sys

_PROGRAM = """
import json, pathlib, sys
folder = pathlib.Path(sys.argv[1])
(folder / f"{len(list(folder.glob('*.request'))):03}.request").write_bytes(sys.stdin.buffer.read())
answer, *later = json.loads((folder / "answers.json").read_text()) or [{"lessons": []}]
(folder / "answers.json").write_text(json.dumps(later))
print(json.dumps(answer)) if answer is not None else sys.exit(1)
"""
FAILURE = None


class Model:
    """Once its answers have run out, it finds no lesson."""

    def __init__(self, world):
        self.folder = world.folder / "model"
        self.folder.mkdir()
        self.answers()
        world.json("config", "set", "model.backend", "command")
        world.json(
            "config", "set", "model.command", shlex.join([sys.executable, "-c", _PROGRAM, str(self.folder)])
        )

    def answers(self, *answers):
        """Prepare one answer for each call. A list stands for its lessons."""
        given = [{"lessons": answer} if isinstance(answer, list) else answer for answer in answers]
        (self.folder / "answers.json").write_text(json.dumps(given))

    @property
    def requests(self):
        """The reading requests so far. The model also words daily notes, and those requests are left out."""
        texts = (path.read_text("utf-8") for path in sorted(self.folder.glob("*.request")))
        return [text for text in texts if "\n## Messages\n" in text]


def lesson(rule, *quotes, **fields):
    """A quote is a text, or a message's number and a text."""
    pairs = (quote if isinstance(quote, tuple) else (None, quote) for quote in quotes)
    return {"rule": rule, "quotes": [{"message": number, "text": text} for number, text in pairs], **fields}


def section(request, title):
    return request.partition(f"\n## {title}")[2].partition("\n## ")[0]
