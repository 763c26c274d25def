"""The state of the checklist, and what each key does to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document

from ecc_git.cli.output import Part, printable
from ecc_git.cli.review.selection import Field, Item, Mark, Selection, describe, editable_fields, text_field


class Editing(NamedTuple):
    field: Field
    then_mark: Mark | None = None  # the mark to set once the new wording is saved


class Menu(NamedTuple):
    title: str
    entries: Sequence[tuple[str, Callable[[], None]]]


@dataclass
class Reading:
    """The scrolling view of one proposal's details."""

    lines: list[Part]
    top: int = 0  # The first visible line. `drawing` caps it, since wrapping sets the length.


class Checklist:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.shows_rest = not selection.best
        self.view: Editing | Menu | Reading | None = None  # None is the list itself
        self.buffer = Buffer(multiline=False)
        self.message = ""  # shown until the next key
        self.top = 0  # the first item on the screen
        self._cursors = {False: 0, True: 0}  # on each page

    @property
    def items(self) -> list[Item]:
        return self.selection.rest if self.shows_rest else self.selection.best

    @property
    def other_page(self) -> list[Item]:
        return self.selection.best if self.shows_rest else self.selection.rest

    @property
    def cursor(self) -> int:
        return max(0, min(self._cursors[self.shows_rest], len(self.items) - 1))

    @property
    def item(self) -> Item:
        return self.items[self.cursor]

    def move(self, lines: int) -> None:
        if isinstance(self.view, Reading):
            self.view.top = max(0, self.view.top + lines)
        elif self.view is None:
            self._cursors[self.shows_rest] = self.cursor + lines

    def switch_page(self) -> None:
        if self.other_page:
            self.shows_rest = not self.shows_rest

    def back(self) -> None:
        self.view = None

    def toggle_tick(self) -> None:
        if self.selection.is_ticked(self.item.id):
            del self.selection.marks[self.item.id]
        else:
            self._tick_or_reword(Mark.TICKED)

    def toggle_keep_both(self) -> None:
        if self.selection.marks.get(self.item.id) == Mark.KEEP_BOTH:
            del self.selection.marks[self.item.id]
        elif self.item.proposal.needs_answer:
            self._tick_or_reword(Mark.KEEP_BOTH)
        else:
            self.message = "This proposal contradicts nothing."

    def toggle_reject(self) -> None:
        if self.selection.marks.pop(self.item.id, None) != Mark.REJECTED:
            self.selection.marks[self.item.id] = Mark.REJECTED

    def toggle_all(self) -> None:
        before = dict(self.selection.marks)
        passed_over = self.selection.tick_all(self.items)
        ticked = [item.id for item in self.items if self.selection.is_ticked(item.id)]
        if ticked and self.selection.marks == before:
            for name in ticked:
                del self.selection.marks[name]
        elif passed_over:
            self.message = f"Passed over {passed_over} with a question or in need of a rewording."

    def _tick_or_reword(self, mark: Mark) -> None:
        if self.item.needs_rewording:
            self._edit(text_field(self.item), mark)
        else:
            self._tick(mark)

    def _tick(self, mark: Mark) -> None:
        if unticked := self.selection.tick(self.item, mark):
            rival = self.selection.items[unticked[0]]
            self.message = f"Unticked the proposal that it contradicts: {rival.text}"

    def show_details(self) -> None:
        self.view = Reading(describe(self.selection.store, self.item).lines)

    def reword(self) -> None:
        self._edit(text_field(self.item))

    def show_fields(self) -> None:
        fields = editable_fields(self.item)
        entries = [(f"{field.label:<10}{field.value}", partial(self._edit, field)) for field in fields]
        self.view = Menu("What do you want to change?", entries)

    def choose(self, number: int) -> None:
        if isinstance(self.view, Menu) and number <= len(self.view.entries):
            self.view.entries[number - 1][1]()

    def _edit(self, field: Field, then_mark: Mark | None = None) -> None:
        if field.choices:
            entries = [(choice, partial(self._save, field, choice)) for choice in field.choices]
            self.view = Menu(f"{field.label} is now {field.value}.", entries)
        else:
            shown = field._replace(value=printable(field.value))
            self.buffer.reset(Document(shown.value))
            self.view = Editing(shown, then_mark)

    def finish_editing(self) -> None:
        """Save the edited text. If the change is refused, the editor stays open with the text in it."""
        if isinstance(editing := self.view, Editing):
            before = self.item
            self._save(editing.field, self.buffer.text)
            after = self.selection.items.get(before.id)
            if editing.then_mark and after and not after.contradicts_anew(before):
                self._tick(editing.then_mark)

    def _save(self, field: Field, answer: str) -> None:
        if amendment := field.amendment(answer):
            self.message = self.selection.amend(self.item, amendment)
        self.view = None
        if not self.items:
            self.switch_page()
