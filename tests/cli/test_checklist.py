"""The checklist of `review`, in a real pseudo-terminal."""

import os
import re
from unittest import mock

import pytest

from ecc_git.cli.review.checklist import Checklist, Editing
from ecc_git.cli.review.drawing import draw, width_of
from ecc_git.cli.review.selection import Item, Selection
from ecc_git.kinds.opening import open_workspace
from tests.support.proposals import waiting
from tests.support.terminal import CTRL_C, CTRL_U, DOWN, END, ENTER, ESCAPE, Terminal

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")

RULES = ("Open pull requests as drafts.", "Never push to main.", "Write dates in ISO format.")
RIVALS = ("Use tabs for indentation.", "Use spaces for indentation.")
CHINESE = "以后提交信息一律使用中文书写，并且在正文里说明修改的原因、影响的范围以及验证的方法。"
THINGS = "bills carts coupons refunds orders parcels wishes reviews vouchers returns taxes stock labels gifts"


@pytest.fixture
def review(world):
    opened = []

    def start(**size):
        opened.append(Terminal(world, "review", **size))
        opened[-1].press("", until="space tick")
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.close()


def learned(world):
    return {instinct["action"] for instinct in world.instincts().values()}


def test_enter_applies_what_is_ticked_and_rejects_what_is_marked(world, review):
    world.report(*RULES, session="s1")
    first, second, third = waiting(world)
    terminal = review()
    assert (terminal.text.count("[ ]"), terminal.text.count("said in 1 session")) == (3, 3)
    terminal.press(f" {DOWN}r{DOWN}rr", until="1 ticked, 1 to reject")
    assert waiting(world) == [first, second, third]
    assert terminal.finish(ENTER) == 0
    assert (learned(world), waiting(world)) == ({first}, [third])
    world.json("revert", re.search(r"ecc-git revert (\w+)", terminal.text)[1])
    assert learned(world) == set()


@pytest.mark.parametrize(("key", "code"), [("q", 0), (ESCAPE, 0), (CTRL_C, 130)])
def test_leaving_applies_and_rejects_nothing(world, review, key, code):
    world.report(*RULES)
    terminal = review()
    terminal.press("ar", until="2 ticked, 1 to reject")
    assert terminal.finish(key) == code
    assert (learned(world), len(waiting(world))) == (set(), 3)


def test_ticks_survive_a_look_at_the_rest_and_each_makes_a_commit(world, review):
    world.report(*(f"Keep {thing} in {thing}_{n}.py." for n, thing in enumerate(THINGS.split())))
    world.cwd = world.repository("blog")
    world.report({"quote": RULES[0], "kind": "rule", "rule": RULES[0], "scope": "project"})
    world.cwd = world.project
    terminal = review()
    screen = terminal.press(" ", until="1 ticked")
    assert (screen.count("[ ]"), "tab 5 more" in screen, "drafts" in screen) == (9, True, False)
    assert re.search("drafts.* blog, ", terminal.press(f"\t{END} ", until="2 ticked"))
    terminal.press("\t", until="What should")
    terminal.finish(ENTER)
    assert sum(subject.startswith("chore(autoskill)") for subject in world.subjects()) == 2
    assert len(learned(world)) == 1


def test_rewording_starts_from_the_text_and_the_other_fields_can_change(world, review):
    world.report(
        {"quote": "Never use pip.", "kind": "rule", "rule": "Never use pip.", "trigger": "when hurried"}
    )
    terminal = review()
    terminal.press("e", until="Text: Never use pip.")
    terminal.press(f"\x7f, use uv.{ENTER}c", until="5 Guard")
    terminal.press(f"2{CTRL_U}when installing{ENTER}c3{CTRL_U}python{ENTER}c42c53", until="deny at")
    terminal.finish(f" {ENTER}")
    (instinct,) = world.instincts().values()
    changed = [instinct[key] for key in ("action", "trigger", "domain", "scope")]
    assert changed == ["Never use pip, use uv.", "when installing", "python", "global"]
    assert "deny" in world.json("show", instinct["id"])["text"]


def test_a_refused_move_keeps_the_editor_open(world, review):
    world.report(RULES[0])
    terminal = review()
    assert "Move to: tidi" in terminal.press(f"c5tidi{ENTER}", until="No skill is called tidi")
    terminal.press(f"{CTRL_U}fact{ENTER}", until="facts")


def test_ticking_a_rival_unticks_the_other_unless_both_are_kept(world, review):
    world.report(*RIVALS)
    terminal = review()
    question = world.json("proposals")["proposals"][0]["question"]
    assert (terminal.text.count("[ ] ?"), question[:40] in terminal.text) == (2, True)
    assert "[x]" not in terminal.press("a", until="Passed over 2")
    assert terminal.press(f" {DOWN} ", until="Unticked the proposal that it contradicts").count("[x]") == 1
    assert terminal.press("bk ", until="2 ticked").count("[+]") == 2
    terminal.finish(ENTER)
    assert learned(world) == set(RIVALS)


def test_the_details_scroll_to_the_diff_and_enter_only_closes_them(world, review):
    world.report(RULES[0])
    terminal = review(rows=12)
    assert f'"{RULES[0]}"' in terminal.press(" d", until="2026-01-10")
    assert "2026-01-10\n" not in terminal.press(END, until="+## Why")
    terminal.press(ENTER, until="1 ticked")
    assert learned(world) == set()


def test_wide_text_is_cut_in_its_line_and_whole_below_after_a_resize(world, review):
    world.report(CHINESE)
    terminal = review()
    terminal.resize(40, 16)
    screen = terminal.press("", until="space tick")
    assert re.search(r"^> \[ \].*\.\.\.", screen, re.MULTILINE)
    assert CHINESE in screen.replace("\n", "")


def test_text_is_neither_markup_nor_control_codes_and_no_color_is_honoured(world, review):
    world.env["NO_COLOR"] = "1"
    world.report("Always wrap titles in <b>[red]{x} \x1b]0;title\x07 \x9b31m tags.")
    terminal = review()
    assert "<b>[red]{x}" in terminal.text
    terminal.press("d", until="esc back")
    terminal.press("qe", until="Text: ")
    terminal.finish(f"{ENTER} {ENTER}")
    assert not re.search(rb"\x1b\]0|\xc2\x9b|\x1b\[(?:\d+;)*(?:3|9)\d[;m]", terminal.written)


def test_one_refusal_does_not_stop_the_others(world, review):
    guide = world.write(world.project / "CLAUDE.md", "# Shop\n")
    edit = {"quote": RULES[2], "kind": "rule", "rule": RULES[2], "target": "project-file"}
    world.report(edit, edit | {"quote": "I said ISO dates"}, RULES[0])
    guide.write_bytes("# Shop\n".encode("utf-16"))
    terminal = review()
    terminal.press("a", until="2 ticked")
    assert terminal.finish(ENTER) == 0
    assert ("UTF-16" in terminal.text, learned(world), waiting(world)) == (True, {RULES[0]}, [RULES[2]])


def test_a_dumb_terminal_gets_the_numbered_list(world):
    world.env["TERM"] = "dumb"
    world.report(RULES[0])
    terminal = Terminal(world, "review")
    terminal.press("", until="Apply:")
    assert terminal.finish(f"1{ENTER}") == 0
    terminal.close()
    assert learned(world) == {RULES[0]}


def test_ticking_what_cannot_stand_alone_opens_the_rewording(world):
    world.report(RULES[0])
    with world.inside(), mock.patch.object(Item, "needs_rewording", True):
        checklist = Checklist(Selection(open_workspace(None)))
        checklist.toggle_all()
        checklist.toggle_tick()
        assert (type(checklist.view), checklist.selection.marks) == (Editing, {})
        checklist.finish_editing()
        checklist.selection.carry_out()
    assert learned(world) == {RULES[0]}


def test_every_view_fits_every_size(world):
    world.report(CHINESE * 4, *RULES, *RIVALS)
    with world.inside():
        checklist = Checklist(Selection(open_workspace(None)))
        for _ in checklist.items:
            for show in (checklist.show_details, checklist.show_fields, checklist.reword, checklist.back):
                show()
                for width, height in ((79, 24), (39, 10), (24, 6), (19, 3)):
                    above, editor_height, below = draw(checklist, width, height)
                    assert len(above) + editor_height + len(below) == height
                    lines = ["".join(text for _, text in line).rstrip() for line in [*above, *below]]
                    assert max(map(width_of, lines)) <= width
            checklist.move(1)
