"""How the time of reading text grows with ten times the input: python -m benchmarks.text_growth"""

from collections.abc import Callable

from benchmarks.machine import Prose, report, seconds
from ecc_git.detect.cues import detect
from ecc_git.detect.recurring.requests import find_recurring
from ecc_git.text.sentences import split_sentences

# Long runs of one piece are what makes a careless pattern quadratic.
CUE_PIECES = ["no, ", "use a, ", "if a ", "don't ", "a", "不要，", "以后", "you ", "`", "please "]
SENTENCE_PIECES = [".", "`a", "“", " ", "a", "! ", "a:", "at a", "e.g", "\n"]


def cues(size: int) -> None:
    for piece in CUE_PIECES:
        for number in range(20):
            detect(f"{piece * (size // len(piece))}{number}")


def sentences(size: int) -> None:
    for piece in SENTENCE_PIECES:
        split_sentences(f"x{piece * 100 * size}x")


def counting(size: int) -> None:
    prose = Prose()
    find_recurring([(str(number // 10), f"Use the {prose(4)}. Sign the commits.") for number in range(size)])


def growth(read: Callable[[int], None], size: int) -> float:
    read(size // 2)  # compiles the patterns
    return seconds(lambda: read(10 * size)) / seconds(lambda: read(size))


if __name__ == "__main__":
    for read in (cues, sentences, counting):
        report(f"{read.__name__}: ten times the input", growth(read, 190), 25)  # quadratic is 100
