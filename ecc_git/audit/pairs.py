"""Finding rules that repeat or contradict each other, among those that an agent is given together."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ecc_git.audit.findings import Finding, Found, Rewrite
from ecc_git.audit.survey import Survey, unmarked
from ecc_git.core.locations import GLOBAL
from ecc_git.instructions.generated import OWN_BLOCK
from ecc_git.instructions.rules import Rule, is_order
from ecc_git.store.index.lessons import Lesson
from ecc_git.text.advice import contradicts, covers, gist, possible_contradictions, read_advice, situated
from ecc_git.text.choices import CHOICES, FILLER, PLACES
from ecc_git.text.phrases import comparable, one_line
from ecc_git.text.similarity import similar_pairs, vectors
from ecc_git.text.tokens import terms, words

Verdict = Literal["duplicate", "contradiction", "neither"]

_LEAST_SIMILARITY = 0.4
_SENTENCE_WORDS = 5
_PREAMBLE = re.compile(r"(?i)this (?:file|document) ")
_UNIVERSAL = re.compile(r"(?i)always|never")
_GENERAL_HEADING = frozenset(
    terms(
        "rules conventions guidelines constraints preferences principles important notes general learned"
        " code coding style standards project instructions critical key tooling tools workflow git testing"
        " formatting dependencies development claude agents md other misc more reminders packages"
        " management manager setup commands commits quality best practices"
    )
)


class Pair(NamedTuple):
    """A rule, at which a finding would be reported, and the rule or stored lesson that it resembles."""

    rule: Rule
    other: Rule | Lesson
    may_repeat: bool
    may_contradict: bool


def text_of(item: Rule | Lesson) -> str:
    return unmarked(item.text) if isinstance(item, Rule) else situated(item.text, item.cue)


def shortlist(survey: Survey, lessons: Sequence[Lesson]) -> list[Pair]:
    """Return the pairs that are worth judging, the most alike first."""
    items: list[Rule | Lesson] = [*lessons, *(rule for rule in survey.rules if rule.is_loaded)]
    texts = [text_of(item) for item in items]
    alike = similar_pairs(vectors({f"{n:07}": text for n, text in enumerate(texts)}), _LEAST_SIMILARITY)
    scores = {(int(pair.first), int(pair.second)): pair.score for pair in alike}
    orders = [n for n, text in enumerate(texts) if n < len(lessons) or is_order(text)]
    for first, second in possible_contradictions([texts[n] for n in orders]):
        if contradicts(texts[orders[first]], texts[orders[second]]):
            scores[orders[first], orders[second]] = 1
    ranked = sorted(scores, key=lambda both: (-scores[both], both))
    published = {comparable(rule.text) for rule in survey.rules if rule.block == OWN_BLOCK}
    pairs = (_paired(survey, items[first], items[second], published) for first, second in ranked)
    return [pair for pair in pairs if pair and (pair.may_repeat or pair.may_contradict)]


def _paired(survey: Survey, earlier: Rule | Lesson, later: Rule | Lesson, published: set[str]) -> Pair | None:
    if not isinstance(later, Rule):
        return None  # both are stored lessons, so there is no file to report
    if not isinstance(earlier, Rule):
        is_published = any(comparable(earlier.text) in text for text in published)
        if is_published or later.block == OWN_BLOCK or not later.file.is_always_loaded:
            return None
        # A guard, a team's lesson and a global lesson each do something that the line does not.
        is_spare = not (earlier.guard or earlier.team or earlier.scope == GLOBAL)
        return Pair(later, earlier, is_spare, not earlier.paths)
    first, second = earlier.file, later.file
    hosts, other_hosts = survey.hosts[first.path], survey.hosts[second.path]
    same_reach = (first.paths, first.on_request) == (second.paths, second.on_request)
    if first.path != second.path:
        is_together = first.is_always_loaded or second.is_always_loaded or (same_reach and first.paths)
        if not is_together or set(hosts).isdisjoint(other_hosts):
            return None
    # Teammates lack a personal file, and a rule for some files may be an exception to a general rule.
    may_repeat = hosts[0] == other_hosts[0] and first.is_personal == second.is_personal
    # The finding goes to the copy that can be spared.
    kept, spare = sorted(
        (earlier, later),
        key=lambda r: (not r.file.is_always_loaded, -len(survey.hosts[r.file.path]), not r.block),
    )
    return Pair(spare, kept, may_repeat, same_reach)


def plain_verdict(pair: Pair) -> Verdict:
    """Judge a pair by its words alone. In doubt the rules are neither duplicates nor contradictions."""
    one, other = text_of(pair.rule), text_of(pair.other)
    if _PREAMBLE.match(one):
        return "neither"
    is_sentence = len(words(re.sub(r"`[^`]*`|\S*[/|]\S*", "", one))) >= _SENTENCE_WORDS
    if pair.may_repeat and is_sentence and comparable(one) == comparable(other) and _same_subject(pair):
        return "duplicate"
    if not (is_order(one) and (isinstance(pair.other, Lesson) or is_order(other))):
        return "neither"
    stands_alone = len(gist(one)) >= 2 or bool(_UNIVERSAL.match(one))
    if pair.may_repeat and _is_copy(one, other) and _same_subject(pair, stands_alone):
        return "duplicate"
    is_universal = any(map(_UNIVERSAL.match, (one, other)))
    if pair.may_contradict and _is_opposite(one, other) and _same_subject(pair, is_universal):
        return "contradiction"
    return "neither"


def _is_copy(one: str, other: str) -> bool:
    a, b = read_advice(one), read_advice(other)
    same_code = _code_in(one) == _code_in(other) or not (_code_in(one) and _code_in(other))
    return same_code and not (a.terms ^ b.terms) - FILLER and covers(one, other) and covers(other, one)


def _is_opposite(one: str, other: str) -> bool:
    """Tell whether two rules are opposed, and differ in nothing that could tell their cases apart."""
    a, b = read_advice(one), read_advice(other)
    options = {term for c in CHOICES if c.options & a.terms and c.options & b.terms for term in c.options}
    rest = {term for term in (a.terms ^ b.terms) - FILLER - options if not term.isdigit()}
    has_ban = bool(a.unwanted or b.unwanted)
    if has_ban and _code_in(one) and _code_in(other) and not _code_in(one) & _code_in(other):
        return False
    return contradicts(one, other) and not rest & (gist(one) | gist(other)) and len(rest) <= 2


def _code_in(text: str) -> set[str]:
    return set(re.findall(r"`([^`]+)`", text))


def _same_subject(pair: Pair, stands_alone: bool = False) -> bool:
    """Tell whether their headings and labels leave both rules about the same thing."""
    rules = [item for item in (pair.rule, pair.other) if isinstance(item, Rule)]
    if len({rule.is_listed_as_wrong for rule in rules} | ({False} if len(rules) == 1 else set())) > 1:
        return all(read_advice(rule.text).unwanted for rule in rules)
    headings = ["" if rule.block == OWN_BLOCK else f"{rule.heading} {rule.label}" for rule in rules]
    subjects = [frozenset(terms(heading)) - _GENERAL_HEADING for heading in headings]
    if len(rules) == 2 and subjects[0] == subjects[1]:
        return True
    if any(subject & PLACES for subject in subjects):
        return False
    return not all(subjects) or len(rules) == 1 or stands_alone


def findings_of(verdicts: Mapping[Pair, Verdict]) -> Iterator[Found]:
    """Yield one finding of each kind for a rule, however many others it repeats or contradicts."""
    seen: set[tuple[str, int, Verdict]] = set()
    for pair, verdict in verdicts.items():
        rule, other = pair.rule, pair.other
        if verdict == "neither" or (rule.file.path, rule.line, verdict) in seen:
            continue
        seen.add((rule.file.path, rule.line, verdict))
        is_stored = isinstance(other, Lesson)
        where = f"{other.file.name}:{other.line}" if isinstance(other, Rule) else f"the lesson {other.id}"
        evidence = (f"here: {one_line(rule.text, 200)}", f"{where}: {one_line(other.text, 200)}")
        message, fix = f"This contradicts {where}. Keep one, or say when each holds.", None
        if verdict == "duplicate":
            message = f"This says the same as {where}."
            fix = None if is_stored else Rewrite(rule.file, rule.line, rule.last_line, "")
        if isinstance(other, Lesson) and not other.team:
            message += f" `ecc-git revert {other.id}` drops the lesson."
        yield Found(Finding(rule.file.name, rule.line, verdict, message, evidence), fix)
