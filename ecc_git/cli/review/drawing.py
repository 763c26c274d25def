"""The lines of the checklist's screen, for a terminal of any size."""

from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.cli.output import Part
from ecc_git.cli.review.cells import cut, padded, width_of, wrapped
from ecc_git.cli.review.checklist import Checklist, Editing, Menu, Reading
from ecc_git.cli.review.item import Item
from ecc_git.cli.review.selection import KEEP_BOTH, REJECTED, TICKED
from ecc_git.proposals import guards

Line = list[tuple[str, str]]  # pieces as (style, text), which prompt_toolkit never reads as markup

_MARK_STYLES = {TICKED: "good", KEEP_BOTH: "good", REJECTED: "bad"}
_MARGIN = len("> [x] ? ")
_LEAST_ROWS = 3
_LEAST_TEXT = 30  # cells that a row keeps for its text before it shortens its note
_LONGEST_PROJECT = 14


class Screen(NamedTuple):
    """While a text is edited, the editor stands between the lines above and those below."""

    above: list[Line]
    editor_height: int = 0
    below: Sequence[Line] = ()


def draw(checklist: Checklist, width: int, height: int) -> Screen:
    footer = _lines([(checklist.message, "warn")] if checklist.message else [], width)
    footer = (footer + _key_lines(_keys(checklist), width))[: max(1, height // 2)]
    room, view = max(1, height - len(footer)), checklist.view
    if isinstance(view, Reading):
        return Screen(_filled(_reading(view, width, room), room) + footer)
    if isinstance(view, Menu):
        entries = [
            [("name", f"{n} "), ("", cut(text, width - 2))] for n, (text, _) in enumerate(view.entries, 1)
        ]
        heading = [[("title", cut(checklist.item.text, width))], [("", cut(view.title, width))], []]
        return Screen(_filled((heading + entries)[-room:], room) + footer)
    above, editor_height, below = _list(checklist, width, room)
    return Screen(above, editor_height, _filled(below, room - len(above) - editor_height) + footer)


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
        own_height, panel = 1, _lines(_about(checklist, width), width)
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
    counts = {"ticked": selection.marked(TICKED, KEEP_BOTH), "to reject": selection.marked(REJECTED)}
    notes = [f"{len(names)} {what}" for what, names in counts.items() if names]
    note = cut(", ".join(notes + [f"{checklist.cursor + 1}/{total}"] * is_scrolling), width - 1)
    title = (
        "More proposals, from all projects" if checklist.shows_rest else "What should your agent remember?"
    )
    return [("title", padded(title, width - width_of(note) - 1)), ("", f" {note}")]


def _note(checklist: Checklist, item: Item, width: int) -> str:
    """The end of a row. Where room is short, the count shrinks, and then gives way to the project's name."""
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
    return [
        ("name", "> " if is_current else "  "),
        (_MARK_STYLES.get(mark, ""), f"[{mark}] "),
        ("warn", f"{item.cautions[0][0] if item.cautions else ' '} "),
        (
            "title" if is_current else "dim" if mark == REJECTED else "",
            padded(item.text, _text_width(checklist, item, width)),
        ),
        ("dim", _note(checklist, item, width)),
    ]


def _about(checklist: Checklist, width: int) -> list[Part]:
    """What stands under the list for the current line."""
    item, proposal = checklist.item, checklist.item.proposal
    parts: list[Part] = [item.text] if width_of(item.text) > _text_width(checklist, item, width) else []
    parts += [(f"{mark} {text}", "warn") for mark, text in item.cautions]
    if proposal.needs_answer:
        keeps_both = checklist.selection.marks.get(item.id) == KEEP_BOTH
        parts.append(
            ("Both will be kept." if keeps_both else "Tick it if it holds, or press b to keep both.", "dim")
        )
    if item.summary["note"]:
        parts.append((item.summary["note"], "warn"))
    place = [f"Goes to {proposal.target}", proposal.trigger if proposal.kind == "instinct" else ""]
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
        return [
            ("enter", "save and tick" if view.then_mark else "save"),
            ("esc", "cancel"),
            ("ctrl-u", "clear"),
        ]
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


def _filled(lines: Sequence[Line], height: int) -> list[Line]:
    return [*lines, *([] for _ in range(height))][: max(0, height)]
