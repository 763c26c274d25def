"""The audit's one request to the model, which judges pairs of rules and rewords ignored rules."""

from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.audit.ignored import Ignored
from ecc_git.audit.pairs import Pair, Verdict, text_of
from ecc_git.instructions.rules import Rule
from ecc_git.model.wording import WordingRequest, data_line
from ecc_git.store.index.lessons import Lesson
from ecc_git.store.store import Store
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

_MOST_PAIRS, _MOST_RULES, _MOST_QUOTES = 60, 10, 3
_LONGEST_TEXT = 600


class Judgement(NamedTuple):
    verdicts: dict[Pair, Verdict]
    wordings: dict[Rule, str]


def judge(store: Store, pairs: Sequence[Pair], ignored: Sequence[Ignored]) -> Judgement:
    """Ask the model, unless there is nothing to ask. Numbers that the request lacks are passed over."""
    pairs = [pair for pair in pairs if _may_send(pair.rule) and _may_send(pair.other)][:_MOST_PAIRS]
    ignored = [item for item in ignored if item.said and _may_send(item.rule)][:_MOST_RULES]
    if not pairs and not ignored:
        return Judgement({}, {})
    lines = ["## Pairs"]
    for number, pair in enumerate(pairs, 1):
        lines.append(data_line(number=number, a=_described(pair.other), b=_described(pair.rule)))
    lines.append("\n## Ignored rules")
    for number, item in enumerate(ignored, 1):
        quotes = [one_line(remark.text, _LONGEST_TEXT) for remark in item.said[-_MOST_QUOTES:]]
        lines.append(data_line(number=number, rule=item.rule.text, said=quotes))
    answer = WordingRequest("audit", "\n".join(lines)).ask(store)
    judgement = Judgement({}, {})
    for given in answer["pairs"]:
        if 1 <= given["number"] <= len(pairs):
            pair, verdict = pairs[int(given["number"]) - 1], given["verdict"]
            is_possible = pair.may_repeat if verdict == "duplicate" else pair.may_contradict
            judgement.verdicts[pair] = verdict if is_possible else "neither"
    for given in answer["wordings"]:
        if 1 <= given["number"] <= len(ignored):
            judgement.wordings[ignored[int(given["number"]) - 1].rule] = one_line(cleaned(given["text"]))
    return judgement


def _may_send(item: Rule | Lesson) -> bool:
    """The person's own files stay on this machine, and a rule that would be cut cannot be judged."""
    return len(item.text) <= _LONGEST_TEXT and not (isinstance(item, Rule) and item.file.is_personal)


def _described(item: Rule | Lesson) -> dict[str, str]:
    if isinstance(item, Rule):
        return {"file": item.file.name, "heading": one_line(item.heading, 100), "text": text_of(item)}
    return {"when": item.cue, "text": item.text}
