"""Layout of the checklist as styled lines that fit a terminal of any size."""

from collections.abc import Sequence
from typing import NamedTuple

from prompt_toolkit.utils import get_cwidth

from ecc_git.cli.output import Part, printable
from ecc_git.cli.review.checklist import Checklist, Editing, Menu, Reading
from ecc_git.cli.review.selection import Item, Mark
from ecc_git.proposals import guards

Line = list[tuple[str, str]]  # pieces as (style, text), which prompt_toolkit never reads as markup

_MARK_STYLES: dict[str, str] = {Mark.TICKED: "good", Mark.KEEP_BOTH: "good", Mark.REJECTED: "bad"}
_MARGIN = len("> [x] ? ")
_LEAST_ROWS = 3
_LEAST_TEXT = 30  # cells that a row keeps for its text before it shortens its note
_LONGEST_PROJECT = 14
_ELLIPSIS = "..."


class Screen(NamedTuple):
    """The lines to display. While a text is being edited, the editor sits between `above` and `below`."""

    above: list[Line]
    editor_height: int = 0
    below: Sequence[Line] = ()


def draw(checklist: Checklist, width: int, height: int) -> Screen:
    footer = _lines([(checklist.message, "warn")] if checklist.message else [], width)
    footer = (footer + _key_lines(_keys(checklist), width))[: max(1, height // 2)]
    room, view = max(1, height - len(footer)), checklist.view
    if isinstance(view, Reading):
        return Screen(_pad_height(_reading(view, width, room), room) + footer)
    if isinstance(view, Menu):
        labels = [cut(label, width - 2) for label, _ in view.entries]
        entries = [[("name", f"{number} "), ("", label)] for number, label in enumerate(labels, 1)]
        heading = [[("title", cut(checklist.item.text, width))], [("", cut(view.title, width))], []]
        return Screen(_pad_height((heading + entries)[-room:], room) + footer)
    above, editor_height, below = _list(checklist, width, room)
    return Screen(above, editor_height, _pad_height(below, room - len(above) - editor_height) + footer)


def editor_prefix(checklist: Checklist) -> str:
    view = checklist.view
    return f"> {view.field.label}: ".ljust(_MARGIN) if isinstance(view, Editing) else ""


def _list(checklist: Checklist, width: int, room: int) -> Screen:
    items, cursor, view = checklist.items, checklist.cursor, checklist.view
    if not items:
        return Screen(_lines(["Nothing awaits review."], width))
    heading_height = 2 if room > 8 else 1 if room > 2 else 0
    room -= heading_height
    if isinstance(view, Editing):
        # One cell for the cursor, and one a line for a wide character that does not fit at its end.
        cells = max(1, width - len(editor_prefix(checklist)) - 1)
        own_height = min(width_of(checklist.buffer.text) // cells + 1, max(1, room - 2))
        panel = _lines([(view.field.hint, "dim")], width)
    else:
        own_height, panel = 1, _lines(_current_panel(checklist, width), width)
    least = 1 if isinstance(view, Editing) else min(_LEAST_ROWS, room)
    count = min(len(items), max(least, room - len(panel) - own_height))
    top = checklist.top = max(0, cursor - count + 1, min(checklist.top, cursor, len(items) - count))
    rows = [_row(checklist, item, width) for item in items[top : top + count]]
    panel_room = room - count - own_height
    if len(panel) > panel_room:
        panel = [*panel[: panel_room - 1], [("dim", cut("... d shows the rest", width))]] * (panel_room > 0)
    heading = [_heading(checklist, width, is_scrolling=count < len(items)), []][:heading_height]
    above, below = heading + rows[: cursor - top], [*rows[cursor - top + 1 :], [], *panel]
    if isinstance(view, Editing):
        return Screen(above, own_height, below)
    return Screen([*above, rows[cursor - top]], 0, below)


def _heading(checklist: Checklist, width: int, is_scrolling: bool) -> Line:
    selection, total = checklist.selection, len(checklist.items)
    counts = {
        "ticked": selection.marked(Mark.TICKED, Mark.KEEP_BOTH),
        "to reject": selection.marked(Mark.REJECTED),
    }
    notes = [f"{len(names)} {what}" for what, names in counts.items() if names]
    note = cut(", ".join(notes + [f"{checklist.cursor + 1}/{total}"] * is_scrolling), width - 1)
    title = (
        "More proposals, from all projects" if checklist.shows_rest else "What should your agent remember?"
    )
    return [("title", padded(title, width - width_of(note) - 1)), ("", f" {note}")]


def _note(checklist: Checklist, item: Item, width: int) -> str:
    """Return a row's project and session count. A narrow terminal shortens the count, then drops it."""
    project = cut(item.summary["project"]["name"], min(_LONGEST_PROJECT, width // 4)) * checklist.shows_rest
    brief = f"{item.summary['sessions']}x" if item.summary["sessions"] else ""
    for count in (item.how_often, brief):
        note = "  " + ", ".join(filter(None, [project, count]))
        if width - _MARGIN - width_of(note) >= _LEAST_TEXT:
            return note
    return f" {project or brief}"


def _text_width(checklist: Checklist, item: Item, width: int) -> int:
    return width - _MARGIN - width_of(_note(checklist, item, width))


def _row(checklist: Checklist, item: Item, width: int) -> Line:
    mark, is_current = checklist.selection.marks.get(item.id, " "), item is checklist.item
    style = "title" if is_current else "dim" if mark == Mark.REJECTED else ""
    return [
        ("name", "> " if is_current else "  "),
        (_MARK_STYLES.get(mark, ""), f"[{mark}] "),
        ("warn", f"{item.cautions[0][0] if item.cautions else ' '} "),
        (style, padded(item.text, _text_width(checklist, item, width))),
        ("dim", _note(checklist, item, width)),
    ]


def _current_panel(checklist: Checklist, width: int) -> list[Part]:
    """Return the lines under the list that describe the current proposal."""
    item, proposal = checklist.item, checklist.item.proposal
    parts: list[Part] = [item.text] if width_of(item.text) > _text_width(checklist, item, width) else []
    parts += [(f"{mark} {text}", "warn") for mark, text in item.cautions]
    if proposal.needs_answer:
        keeps_both = checklist.selection.marks.get(item.id) == Mark.KEEP_BOTH
        advice = "Both will be kept." if keeps_both else "Tick it if it holds, or press b to keep both."
        parts.append((advice, "dim"))
    if item.summary["note"]:
        parts.append((item.summary["note"], "warn"))
    place = [f"Goes to {proposal.target}", proposal.trigger if proposal.kind == "instinct" else ""]
    place.append(f"only for {', '.join(proposal.paths)}" if proposal.paths else "")
    place.append(f"with a guard: {guards.described(proposal.guard)}" if proposal.guard else "")
    return [*parts, ("; ".join(filter(None, place)), "dim")]


def _reading(view: Reading, width: int, room: int) -> list[Line]:
    lines = _lines(view.lines, width)
    room = max(1, room - 1)
    view.top = max(0, min(view.top, len(lines) - room))
    left = len(lines) - view.top - room
    return [*lines[view.top : view.top + room], [("dim", cut(f"... {left} more" if left > 0 else "", width))]]


def _keys(checklist: Checklist) -> list[tuple[str, str]]:
    view = checklist.view
    if isinstance(view, Reading):
        return [("up/down", "scroll"), ("space", "next page"), ("esc", "back")]
    if isinstance(view, Menu):
        return [(f"1-{len(view.entries)}", "choose"), ("esc", "back")]
    if isinstance(view, Editing):
        saving = "save and tick" if view.then_mark else "save"
        return [("enter", saving), ("esc", "cancel"), ("ctrl-u", "clear")]
    others = len(checklist.other_page)
    page = [("tab", "back" if checklist.shows_rest else f"{others} more")] if others else []
    changes = [("a", "all"), ("r", "reject"), ("e", "reword"), ("d", "details"), ("c", "change")]
    return [("space", "tick"), ("enter", "apply"), ("q", "quit"), *changes, *page]


def _key_lines(keys: list[tuple[str, str]], width: int) -> list[Line]:
    lines: list[Line] = [[]]
    for key, meaning in keys:
        if lines[-1] and sum(len(text) for _, text in lines[-1]) + len(f"{key} {meaning}") > width:
            lines.append([])
        lines[-1] += [("name", key), ("", f" {meaning}  ")]
    return lines


def _lines(parts: Sequence[Part], width: int) -> list[Line]:
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    return [[(style, line)] for text, style in styled for line in wrapped(text, width)]


def _pad_height(lines: Sequence[Line], height: int) -> list[Line]:
    return [*lines, *([] for _ in range(height))][: max(0, height)]


def width_of(text: str) -> int:
    # Measure each character, as the renderer does. Passing whole texts would also fill get_cwidth's cache.
    return sum(map(get_cwidth, text))


def cut(text: str, width: int) -> str:
    """Return the text as one printable line, shortened with an ellipsis to fit the width."""
    text = printable(text).replace("\n", " ").replace("\t", " ")
    if _fitting(text, width) == len(text):
        return text
    return text[: _fitting(text, width - len(_ELLIPSIS))].rstrip() + _ELLIPSIS[: max(0, width)]


def padded(text: str, width: int) -> str:
    text = cut(text, width)
    return text + " " * (width - width_of(text))


def wrapped(text: str, width: int) -> list[str]:
    """Wrap the text to the width, at spaces where possible. A wrapped line keeps its indent."""
    lines = []
    for rest in printable(text).expandtabs(4).split("\n"):
        indent = " " * min(len(rest) - len(rest.lstrip(" ")), width // 4)
        while (end := max(len(indent) + 1, _fitting(rest, width))) < len(rest):
            space = rest.rfind(" ", end // 2 + 1, end + 1)
            end = space if space > len(indent) else end
            lines.append(rest[:end])
            rest = indent + rest[end:].lstrip(" ")
        lines.append(rest)
    return lines


def _fitting(text: str, width: int) -> int:
    """Return how many of the text's first characters fit in the width."""
    for count, character in enumerate(text):
        width -= get_cwidth(character)
        if width < 0:
            return count
    return len(text)
