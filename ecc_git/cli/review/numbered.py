"""The review as a numbered list with a prompt, for terminals that cannot show the checklist."""

import re
import sys
from contextlib import redirect_stdout

import click

from ecc_git.cli.output import say
from ecc_git.cli.review.selection import Field, Item, Mark, Selection, describe, editable_fields, text_field
from ecc_git.core.errors import EccError

_HELP = (
    'Give the numbers to apply, such as "1 3-5", or a for all. Enter alone leaves.\n'
    "For number 2: r2 rejects, e2 rewords, d2 details, c2 changes, b2 keeps both."
)
_WORD = re.compile(r"([rbdec]?)([0-9]{1,6})(?:-([0-9]{1,6}))?")
_MARKS = {"": Mark.TICKED, "b": Mark.KEEP_BOTH, "r": Mark.REJECTED}
_NOTHING = "nothing"


def ask(selection: Selection) -> bool:
    """Let the user mark proposals, and return whether the user confirmed the marks."""
    is_hidden = not sys.stdout.isatty() and sys.stderr.isatty()  # as under `review > file`
    with redirect_stdout(sys.stderr if is_hidden else sys.stdout):
        return _NumberedList(selection).ask()


class _NumberedList:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        # A number keeps its proposal, even after an earlier one has gone.
        self.names = [item.id for item in selection.best + selection.rest]
        self.own = len(selection.best)
        self.listed = self.own or len(self.names)

    @property
    def numbered(self) -> dict[int, Item]:
        items, names = self.selection.items, self.names[: self.listed]
        return {number: items[name] for number, name in enumerate(names, 1) if name in items}

    def ask(self) -> bool:
        self._print()
        while (answer := click.prompt("Apply", "", show_default=False).strip().lower()) not in ("", "q"):
            try:
                if self._handle(answer):
                    return True
            except EccError as error:
                say((f"{error.message} {error.hint}", "warn"))
            self.selection.marks.clear()
        return False

    def _print(self) -> None:
        for number, item in self.numbered.items():
            project = f"{item.summary['project']['name']}, " if number > self.own else ""
            say(f"{number:>2}. {item.text} ", (f"({project}{item.how_often})", "dim"))
            for mark, text in item.cautions:
                say((f"    {mark} {text}", "warn"))
        if more := len(self.names) - self.listed:
            say(f"m lists {more} more.")
        say((_HELP, "dim"))

    def _handle(self, answer: str) -> bool:
        """Act on one answer, and return whether it ends the review."""
        if answer in ("m", "more"):
            self.listed = len(self.names)
            self._print()
            return False
        words = answer.replace(",", " ").split()
        actions = [action for word in words if word not in ("a", "all") for action in self._parse_word(word)]
        if any(letter not in _MARKS for letter, _ in actions):
            self._look_or_change(actions)
            return False
        for letter, item in actions:
            self._mark(item, _MARKS[letter])
        if {"a", "all"} & set(words) and (left := self.selection.tick_all(list(self.numbered.values()))):
            say((f"Passed over {left} with a question or in need of a rewording.", "warn"))
        return True

    def _parse_word(self, word: str) -> list[tuple[str, Item]]:
        found, items = _WORD.fullmatch(word), self.numbered
        numbers = range(int(found[2]), int(found[3] or found[2]) + 1) if found else range(0)
        if not found or not numbers or any(number not in items for number in numbers):
            raise EccError("bad-answer", f"{word} names nothing in the list.", _HELP)
        return [(found[1], items[number]) for number in numbers]

    def _mark(self, item: Item, mark: Mark) -> None:
        if mark == Mark.REJECTED:
            self.selection.marks[item.id] = mark
        elif self.selection.tick(item, mark):
            hint = "Choose one, or keep both with b."
            raise EccError("conflict", "Two of those contradict each other.", hint)
        elif item.needs_rewording:
            self._change(item, text_field(item))

    def _look_or_change(self, actions: list[tuple[str, Item]]) -> None:
        if len(actions) > 1:
            raise EccError("bad-answer", "d, e and c take one proposal.", "Give such an answer by itself.")
        letter, item = actions[0]
        if letter == "d":
            for line in describe(self.selection.store, item).lines:
                say(line)
            return
        self._change(item, text_field(item) if letter == "e" else _choose_field(item))
        self._print()

    def _change(self, item: Item, field: Field) -> None:
        emptying = f' "{_NOTHING}" empties it.' if field.may_be_empty else ""
        say(f"{field.label} is now: {field.value or _NOTHING}")
        say((f"{field.hint} Enter keeps it.{emptying}".lstrip(), "dim"))
        choices = click.Choice(field.choices) if field.choices else None
        answer = click.prompt(field.label, field.value, type=choices, show_default=False)
        amendment = field.amendment("" if emptying and answer == _NOTHING else answer)
        if amendment and (news := self.selection.amend(item, amendment)):
            say((news, "warn"))


def _choose_field(item: Item) -> Field:
    by_name = {field.label.split()[0].lower(): field for field in editable_fields(item)}
    return by_name[click.prompt("Change", type=click.Choice(list(by_name)))]
