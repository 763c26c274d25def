"""A lesson's story, from git and from the local record of sessions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ecc_git import clock, files, git
from ecc_git.errors import EccError
from ecc_git.index.reader import Row
from ecc_git.instincts.confidence import effective
from ecc_git.instincts.record import course
from ecc_git.learning.sticking.outcomes import all_outcomes
from ecc_git.records import markdown
from ecc_git.records.document import parse
from ecc_git.records.kind import WHY
from ecc_git.records.problems import Fault
from ecc_git.store import history
from ecc_git.store.evidence import events_of
from ecc_git.store.history import Change
from ecc_git.store.messages import ORIGIN
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

SHARES = "shares.json"
_EVENTS = {"confirm": "confirmed", "contradict": "contradicted", "uncontested": "shown and not corrected"}
_SHOWN = {
    True: "the agent had been shown it",
    False: "the agent had not been shown it",
    None: "it is unknown whether it was shown",
}


class Moment(NamedTuple):
    time: float
    kind: str
    text: str


def note_shared(store: Store, ids: list[str], team: str, where: str) -> None:
    shares = files.read_state(store.local(SHARES))
    for name in ids:
        shares.setdefault(name, []).append([clock.now(), team, where])
    files.write_state(store.local(SHARES), shares)


def tell(workspace: Workspace, lesson_id: str) -> dict[str, Any]:
    store = workspace.store
    row = workspace.find(lesson_id) if workspace.named(lesson_id) else workspace.inherited(lesson_id)
    name = row.id if row else lesson_id
    changes = history.of_record(store, name)[::-1]
    if not row and not changes:
        raise EccError(
            "not-found", f"No lesson has, or had, the id {name}.", "`ecc-git search WORDS` finds one."
        )
    outcomes = all_outcomes(store)
    moments = [*_commits(store, name, changes), *(_evidence(workspace, row) if row else ())]
    moments += [
        Moment(time, "shared", f"shared with the team {team}: {where}")
        for time, team, where in files.read_state(store.local(SHARES)).get(name, ())
    ]
    moments += [
        Moment(r.time, "relapse", f"said again in session {o.session}; {_SHOWN[r.was_shown]}")
        for o in outcomes
        for r in o.relapses
        if r.lesson == name
    ]
    moments += [
        Moment(time, "guard", f"its guard stepped in ({mode})")
        for o in outcomes
        for hit, time, mode in o.guard_hits
        if hit == name
    ]
    return {
        "id": name,
        "kind": row.kind if row else None,
        "text": row.text if row else None,
        "team": row.data.get("team") if row else None,
        "confidence": effective(row.weight, row.decays_from, clock.now())
        if row and row.kind == "instinct"
        else None,
        "said": _quotes(store, name, changes),
        "events": [
            {**m._asdict(), "time": clock.stamp(m.time)} for m in sorted(moments, key=lambda m: m.time)
        ],
        "shown": sum(name in outcome.shown for outcome in outcomes),
        "relapses": sum(moment.kind == "relapse" for moment in moments),
        "guard_hits": sum(moment.kind == "guard" for moment in moments),
        "undo": f"ecc-git {'team mute' if 'team' in row.data else 'revert'} {name}"
        if row
        else f"ecc-git revert {changes[-1].commit[:7]}",
    }


def confidence_steps(workspace: Workspace, row: Row) -> list[tuple[float, str, float]]:
    """Each event since the value was stated: when, what, and the confidence after it."""
    events = [(event.scope, event.data | {"id": event.id}) for event in events_of(workspace.index, row)]
    return course(row.data, row.scope, events)


def _evidence(workspace: Workspace, row: Row) -> Iterator[Moment]:
    if row.kind != "instinct" or not row.data:
        return
    steps = confidence_steps(workspace, row)
    for time, event, value in steps:
        yield Moment(time, "confidence", f"{_EVENTS.get(event, event)}: confidence {value:g}")
    for data in (event.data for event in events_of(workspace.index, row)):
        if (data["time"], data["event"]) not in {step[:2] for step in steps}:
            yield Moment(
                data["time"],
                "confidence",
                f"{_EVENTS.get(data['event'], data['event'])}, under an earlier value",
            )


def _commits(store: Store, name: str, changes: list[Change]) -> Iterator[Moment]:
    stated = None
    for change in changes:
        text = _text_at(store, name, change)
        try:
            confidence = parse(text).fields.get("confidence") if text else None
        except Fault:
            confidence = None
        author = git.ask(store.root, "log", "-1", "--no-show-signature", "--format=%an", change.commit)
        notes = [
            change.commit[:7],
            f"by {author}",
            *(f"origin {origin}" for origin in change.trailers(ORIGIN)),
        ]
        notes += [f"confidence {confidence}"] if confidence not in (None, stated) else []
        stated = confidence
        kind = "promoted" if ": promote " in change.subject and not change.reverts else "commit"
        yield Moment(change.time, kind, f"{change.subject} ({', '.join(notes)})")


def _text_at(store: Store, name: str, change: Change) -> str | None:
    options = ["-r", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames", "--diff-filter=AM"]
    paths = git.split(git.run(store.root, "diff-tree", *options, change.commit))
    path = next((path for path in paths if path.endswith(f"/{name}.md")), None)
    return git.ask(store.root, "cat-file", "blob", f"{change.commit}:{path}") if path else None


def _quotes(store: Store, name: str, changes: list[Change]) -> list[str]:
    text = next(filter(None, (_text_at(store, name, change) for change in reversed(changes))), "")
    why = markdown.find_section(text, WHY)
    return (
        [line.removeprefix("- ") for line in markdown.content(text, why).splitlines() if line] if why else []
    )
