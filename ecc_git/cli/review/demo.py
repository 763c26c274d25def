"""The review step of `ecc-git demo`: it ticks three proposals, prints the checklist and applies them."""

from ecc_git.cli.output import say
from ecc_git.cli.review import drawing
from ecc_git.cli.review.checklist import Checklist
from ecc_git.cli.review.command import review_result, show_review
from ecc_git.cli.review.selection import Selection
from ecc_git.kinds.opening import open_workspace

_TICKS, _WIDTH, _HEIGHT = 3, 79, 24


if __name__ == "__main__":
    workspace = open_workspace(None)
    checklist = Checklist(Selection(workspace))
    for tick in range(_TICKS):
        checklist.move(1 if tick else 0)
        checklist.toggle_tick()
    screen = drawing.draw(checklist, _WIDTH, _HEIGHT)
    lines = ["".join(text for _, text in line).rstrip() for line in (*screen.above, *screen.below)]
    for line, previous in zip([*lines, ""], ["", *lines], strict=True):
        if line or previous:  # Collapse each run of empty lines.
            say(line)
    show_review(review_result(workspace, checklist.selection.carry_out()))
