"""Grouping a project's instincts into clusters, and proposing each cluster as a skill, command or agent."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.kinds.instincts import confidence, promotion
from ecc_git.kinds.skills.generate import Step
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.skills import KINDS, Names, SkillDraft, propose_skill
from ecc_git.records import markdown
from ecc_git.records.document import parse
from ecc_git.store import objects
from ecc_git.store.index import meaning
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text import advice, similarity
from ecc_git.text.choices import PLACES
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.similarity import Pair, Vector
from ecc_git.text.tokens import terms, words

RELATED = 0.2
_SAME_SITUATION = 0.6
DUPLICATE = 0.4
_DUPLICATE_ACROSS_DOMAINS = 0.55
_ALIKE_ACTION = 0.25  # a shared trigger alone does not make a duplicate
_SAME_ACTION = 0.7
_FEW_TERMS = 6  # in so short an action one other word is other advice: "run ruff", "run mypy"
_MOST_STEPS = 12
_RELATED_MEANING, _SAME_MEANING = 0.7, 0.85
_ANY_WORK = re.compile(r"(?i)\b(?:adding|creating|implementing|writing)\b")

LEAST_INSTINCTS = 3
_COMMAND_CONFIDENCE = 0.7
_AGENT_MEMBERS, _AGENT_CONFIDENCE = 3, 0.75

_LONGEST_NAME = 48  # hosts allow 64 characters, which leaves room for the kind and a number
_TOPIC_WORDS = 3
_ENDINGS = {"skill": "practices", "command": "workflow", "agent": "agent"}


class Likeness:
    """Compares instincts by their words and, if an embedding model is set up, by their meaning."""

    def __init__(self, workspace: Workspace, rows: Mapping[str, Row]) -> None:
        self.rows = rows
        self.vectors = similarity.vectors({key: f"{key} {row.cue} {row.text}" for key, row in rows.items()})
        self.pairs = similarity.similar_pairs(self.vectors, RELATED)
        texts = {key: meaning.text_of(row.cue, row.text) for key, row in rows.items()}
        self.by_meaning = meaning.pairs(workspace.index, workspace.store.settings, texts, _RELATED_MEANING)

    def related(self, among: Collection[str]) -> list[list[str]]:
        """Group the ids of instincts that are alike as a whole, or that apply in the same situation."""
        triggers = similarity.vectors({key: _ANY_WORK.sub("", row.cue) for key, row in self.rows.items()})
        situations = similarity.similar_pairs(triggers, _SAME_SITUATION)
        # A trigger is half of an instinct, and a model's cosines run about twice as high as those of words.
        halved = [Pair(a, b, score / 2) for a, b, score in situations + self.by_meaning]
        pairs = [pair for pair in self.pairs + halved if pair.first in among and pair.second in among]
        return similarity.groups(pairs, most=_MOST_STEPS, may_join=self._agree)

    def duplicates(self) -> list[list[str]]:
        actions = similarity.vectors({key: row.text for key, row in self.rows.items()})
        pairs = [pair for pair in self.pairs if self._repeats(pair, actions)]
        pairs += [
            Pair(a, b, score / 2)
            for a, b, score in self.by_meaning
            if score >= _SAME_MEANING and max(len(actions[a]), len(actions[b])) > _FEW_TERMS
        ]
        return similarity.groups(pairs, may_join=self._interchangeable)

    def _repeats(self, pair: Pair, actions: Mapping[str, Vector]) -> bool:
        first_action, second_action = actions[pair.first], actions[pair.second]
        one, other = self.rows[pair.first], self.rows[pair.second]
        alike = similarity.cosine(first_action, second_action)
        if alike < _ALIKE_ACTION:
            return False
        if alike >= _SAME_ACTION or advice.same_advice(one.text, other.text):
            return True
        if max(len(first_action), len(second_action)) <= _FEW_TERMS:
            return False
        apart = len({one.topic, other.topic} - {"general"}) > 1
        return pair.score >= (_DUPLICATE_ACROSS_DOMAINS if apart else DUPLICATE)

    def _advice(self, key: str) -> str:
        return advice.situated(self.rows[key].text, self.rows[key].cue)

    def _agree(self, first: str, second: str) -> bool:
        if advice.contradicts(self._advice(first), self._advice(second)):
            return False
        return not advice.contradicts(self.rows[first].text, self.rows[second].text)

    def _interchangeable(self, first: str, second: str) -> bool:
        one, other = (PLACES.intersection(terms(self.rows[key].cue)) for key in (first, second))
        if one and other and one.isdisjoint(other):
            return False
        return self._agree(first, second) and not advice.is_exception(*map(self._advice, (first, second)))


class Cluster(NamedTuple):
    kind: str
    name: str
    members: list[Row]  # the most confident first
    confidence: float


class Analysis(NamedTuple):
    confidences: dict[str, float]  # by id, for every instinct that the project sees
    clusters: list[Cluster]  # by kind, the best first
    duplicates: list[list[str]]
    promotable: list[list[Row]]


def analyse(workspace: Workspace, now: float) -> Analysis:
    index, scopes = workspace.index, workspace.scopes
    rows = {row.id: row for row in index.visible("instinct", scopes)}
    if len(rows) < LEAST_INSTINCTS:
        raise EccError(
            "not-ready",
            f"Evolving needs {LEAST_INSTINCTS} instincts, and this project sees {len(rows)}.",
            "`ecc-git propose`, `ecc-git import` and `ecc-git instinct add` bring more.",
        )
    levels = {key: confidence.effective(row.weight, row.decays_from, now) for key, row in rows.items()}
    in_force = (row.data for kind in KINDS for row in index.of_kind(kind, scopes))
    covered = {key.lower() for data in in_force if not data["deprecated"] for key in data["covers"]}
    free = {key: level for key, level in levels.items() if key.lower() not in covered}

    likeness = Likeness(workspace, rows)
    duplicates = likeness.duplicates()
    names = Names(workspace)
    clusters = []
    for kind, group in _candidates(likeness, duplicates, free):
        members = [rows[key] for key in sorted(group, key=lambda key: (-free[key], key))]
        stem = _topic(members, likeness.vectors)
        # A single word could hide one of the host's own commands, such as /review.
        if kind == "agent" or "-" not in stem or stem in names.taken:
            stem = f"{stem}-{_ENDINGS[kind]}"
        clusters.append(Cluster(kind, names.claim(stem), members, _mean(group, free)))
    return Analysis(levels, clusters, duplicates, promotion.candidates(index, now))


def _candidates(
    likeness: Likeness, duplicates: list[list[str]], free: dict[str, float]
) -> Iterator[tuple[str, list[str]]]:
    def best_first(groups: list[list[str]]) -> list[list[str]]:
        return sorted(groups, key=lambda group: (-len(group), -_mean(group, free), group))

    related = best_first(likeness.related(free))
    for group in related:
        yield "skill", group
    # Each confident workflow instinct makes a command, and duplicates share one.
    workflows = (key for key in free if likeness.rows[key].topic.lower() == "workflow")
    sure = {key for key in workflows if free[key] >= _COMMAND_CONFIDENCE}
    shared = [own for group in duplicates if (own := [key for key in group if key in sure])]
    for group in best_first(shared + [[key] for key in sure.difference(*shared)]):
        yield "command", group
    for group in related:
        if len(group) >= _AGENT_MEMBERS and _mean(group, free) >= _AGENT_CONFIDENCE:
            yield "agent", group


def _mean(group: list[str], levels: dict[str, float]) -> float:
    return round(fmean(levels[key] for key in group), 4)


def propose(workspace: Workspace, clusters: Sequence[Cluster], limit: int, dry_run: bool) -> list[Proposal]:
    """Propose the first `limit` undecided clusters of each kind, or all of them if `limit` is 0."""
    with intake(workspace.store, dry_run) as batch:
        for kind in KINDS:
            taken = 0
            for cluster in clusters:
                if cluster.kind == kind and (not limit or taken < limit):
                    taken += batch.offer(propose_skill(workspace, _draft(workspace, cluster)))
        _withdraw_outdated(batch, workspace)
    return batch.offered


def _draft(workspace: Workspace, cluster: Cluster) -> SkillDraft:
    kind, name, members, confidence = cluster
    scope = min((row.scope for row in members), key=workspace.scopes.index)
    ids = sorted(row.id for row in members)
    return SkillDraft(
        key=" ".join([scope, *ids]),
        reason=f"Made of {one_line(', '.join(ids), 300)}, at a mean confidence of {confidence:.2f}.",
        scope=scope,
        kind=kind,
        name=name,
        members=members,
        steps=[Step(row.text, row.cue) for row in members],
        example=next(filter(None, (_example(workspace, row) for row in members)), ""),
    )


def _example(workspace: Workspace, row: Row) -> str:
    file = objects.read(objects.tree_of(workspace.store.repo, workspace.store.head), row.path)
    body = parse(file.text).body if file else ""
    section = markdown.find_section(body, "Example", "Examples")
    return markdown.content(body, section) if section else ""


def _withdraw_outdated(batch: Intake, workspace: Workspace) -> None:
    """Withdraw the earlier proposal of each cluster that has since gained or lost members."""
    fresh = {proposal.id: proposal.whole_files for proposal in batch.offered if proposal.whole_files}
    paths = {change.record_path for change in fresh.values()}
    members = {(change.kind, key) for change in fresh.values() for key in change.evolves}
    for old in list(batch.proposals.values()):
        change = old.whole_files
        if old.id in fresh or not (change and change.evolves) or old.project["id"] != workspace.project.id:
            continue
        if change.record_path in paths or any((change.kind, key) in members for key in change.evolves):
            del batch.proposals[old.id]


def _topic(members: Sequence[Row], vectors: Mapping[str, Vector]) -> str:
    """Name a cluster after the words that its members share."""
    lead = members[0]
    shared = _shared_words(members, vectors) if len(members) > 1 else []
    if len(shared) > 1:
        return _joined(shared)
    if lead.id.isascii() and (name := _joined(shared or words(lead.id))):
        return name
    # Agent Skills names are ASCII, and this cluster's own words may be in another script.
    latin = _latin(f"{lead.id} {lead.cue} {lead.text}")
    topic = _joined(shared or list(latin.values())[:_TOPIC_WORDS] or words(lead.topic))
    return topic if "-" in topic else f"{topic or 'learned'}-{digest(lead.id, length=6)}"


def _shared_words(members: Sequence[Row], vectors: Mapping[str, Vector]) -> list[str]:
    """Return the weightiest words that most members have in their id or trigger, in the order of writing."""
    spelling = _latin(" ".join([*(row.id for row in members), *(row.cue for row in members)]))
    scores = {}
    for term in spelling:
        weights = [weight for row in members if (weight := vectors[row.id].get(term))]
        if 2 * len(weights) > len(members):
            scores[term] = len(weights) * sum(weights)
    best = sorted(scores, key=lambda term: (-scores[term], term))[:_TOPIC_WORDS]
    return [word for term, word in spelling.items() if term in best]


def _latin(text: str) -> dict[str, str]:
    """Map each ASCII term of the text to its first spelling there."""
    spelling: dict[str, str] = {}
    for word in words(text):
        if word.isascii() and not word.isdigit() and (found := terms(word.lower())):
            spelling.setdefault(found[0], word)
    return spelling


def _joined(parts: Iterable[str]) -> str:
    name = "-".join(part.lower() for part in parts if part.isascii())
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME + 1].rsplit("-", 1)[0][:_LONGEST_NAME]
