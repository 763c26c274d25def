"""The request to say what was done on each day and what is open, and the checks on its answer.

The request holds no tool output and no rule, so that neither can be reworded into history.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ecc_git.core.lazy import JsonObject
from ecc_git.kinds.memory.daily import MOST, WORDED, reads_as_order
from ecc_git.model.wording import WordingRequest, data_line
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.sentences import split_sentences
from ecc_git.text.unreviewed import MASK, masked_sentence
from ecc_git.upkeep.daily.day_state import ASKED, REPLIED, Item, is_history

NAME = "daily"
_TALK_IN_A_DAY = 20_000  # characters, which the day's sessions share
_LEAST_TALK = 1000  # characters of one session
_MOST_SESSIONS = 20
_LONGEST_SENTENCE = 240

Parts = dict[str, list[str]]  # the items of a note, by section


class Material(NamedTuple):
    """What one day's sentences are written from."""

    sessions: list[list[Item]]  # what was said in each
    facts: Parts

    @property
    def fingerprint(self) -> str:
        # Open tasks are left out, since finishing one later changes nothing that was said on this day.
        facts = (text for name, texts in self.facts.items() if name != "open_tasks" for text in texts)
        return digest(*(item.text for said in self.sessions for item in said), *facts)


def request_for(days: Mapping[str, Material]) -> WordingRequest:
    lines = []
    for day, (sessions, facts) in sorted(days.items()):
        lines.append(f"\n## {day}")
        latest = sessions[-_MOST_SESSIONS:]
        for number, said in enumerate(latest, 1):
            kept = _first_and_last(said, max(_LEAST_TALK, _TALK_IN_A_DAY // len(latest)))
            for part, items in groupby(kept, key=lambda item: item.part):
                lines.append(data_line(session=number, **{part: " ".join(map(_safe_text, items))}))
        if listed := {name: texts for name, texts in facts.items() if texts}:
            lines.append(data_line(**listed))
    return WordingRequest(NAME, "\n".join(lines).lstrip())


def talk_in(items: Sequence[Item]) -> list[Item]:
    """Return what a request may quote of a session. A decision is one of the things that were said."""
    talk = (i for i in items if i.part in (ASKED, REPLIED) or (i.part == "decisions" and is_history(i.text)))
    return [item._replace(part=ASKED) if item.part == "decisions" else item for item in talk]


def _first_and_last(said: list[Item], room: int) -> list[Item]:
    """Keep how a session began, and as much of its end as fits, since the end says what is open."""
    last: list[Item] = []
    for item in reversed(said[1:]):
        if (room := room - len(item.text)) < 0:
            break
        last.append(item)
    return said[:1] + last[::-1]


def _safe_text(item: Item) -> str:
    if item.sentence:
        return item.sentence
    sentences = split_sentences(item.text)
    return " ".join(masked_sentence(sentences, position) for position in range(len(sentences)))


def read_answer(answer: JsonObject, days: Mapping[str, Material]) -> tuple[dict[str, Parts], list[str]]:
    """Return the sentences that may be committed for each of these days, and a notice of what was not."""
    worded: dict[str, Parts] = {}
    notices = []
    for given in answer["days"]:
        if (day := given["date"]) not in days:
            notices.append(f"No session is known for {one_line(cleaned(day), 30)!r}, so it got no note.")
            continue
        sentences = [
            (name, one_line(cleaned(text))) for name in WORDED for text in given[name] if text.strip()
        ]
        texts = [text for _, text in sentences]
        parts: Parts = {name: [] for name in WORDED}
        faults = []
        for position, (name, text) in enumerate(sentences):
            if fault := _fault(texts, position, len(parts[name]) >= MOST[name]):
                faults.append(f"The note of {day} leaves out sentence {position + 1}, because {fault}.")
            elif text:
                parts[name].append(text)
        if any(parts.values()) or not faults:  # an answer that is refused whole replaces nothing
            worded[day] = parts
        notices += faults
    return worded, notices


def _fault(texts: list[str], position: int, is_full: bool) -> str:
    text = texts[position]
    if is_full or len(text) > _LONGEST_SENTENCE:
        return "the note would be too long"
    if reads_as_order(text) or not is_history(text):
        return "it reads as a rule or an instruction"
    return "one of its words could be a secret" if MASK in masked_sentence(texts, position) else ""
