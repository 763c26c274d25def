"""Naming a cluster of instincts after the words that its members share."""

from collections.abc import Iterable, Mapping, Sequence

from ecc_git.proposals.skills import Names
from ecc_git.store.index.reader import Row
from ecc_git.text.digest import digest
from ecc_git.text.similarity import Vector
from ecc_git.text.tokens import terms, words

_LONGEST = 48  # hosts allow 64 characters, which leaves room for the kind and a number
_TOPIC_WORDS = 3
_ENDINGS = {"skill": "practices", "command": "workflow", "agent": "agent"}


def claim_name(names: Names, kind: str, members: Sequence[Row], vectors: Mapping[str, Vector]) -> str:
    stem = _topic(members, vectors)
    # A single word could hide one of the host's own commands, such as /review.
    if kind == "agent" or "-" not in stem or stem in names.taken:
        stem = f"{stem}-{_ENDINGS[kind]}"
    return names.claim(stem)


def _topic(members: Sequence[Row], vectors: Mapping[str, Vector]) -> str:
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
    return name if len(name) <= _LONGEST else name[: _LONGEST + 1].rsplit("-", 1)[0][:_LONGEST]
