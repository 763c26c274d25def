"""The history of one lesson for `ecc-git why`, from git and from the local record of sessions."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ecc_git.core import clock, files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.insights.effectiveness.identity import Attribution, reference
from ecc_git.insights.effectiveness.outcomes import Outcome, all_outcomes
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.kinds.instincts.record import course
from ecc_git.records.document import parse
from ecc_git.records.problems import Fault
from ecc_git.records.why import why_lines
from ecc_git.store import history, objects
from ecc_git.store.evidence import events_of
from ecc_git.store.history import Change
from ecc_git.store.index.lessons import as_lesson
from ecc_git.store.index.reader import Row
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


class Version(NamedTuple):
    change: Change
    text: str  # empty where the commit removed the record, or is a merge


def note_shared(store: Store, ids: list[str], team: str, where: str) -> None:
    shares = files.read_state(store.local(SHARES))
    for name in ids:
        shares.setdefault(name, []).append([clock.now(), team, where])
    files.write_state(store.local(SHARES), shares)


def tell(workspace: Workspace, lesson_id: str) -> dict[str, Any]:
    store = workspace.store
    row = workspace.index.at(lesson_id) or (
        workspace.find(lesson_id) if workspace.named(lesson_id) else workspace.inherited(lesson_id)
    )
    name, scopes = lesson_id, workspace.scopes
    if row:  # another project may use the same id; no scopes means everywhere
        name, scopes = row.id, [] if row.scope == GLOBAL or row.team else workspace.index.scopes([row.scope])
    versions = list(_versions(store, name, scopes))
    if not row and not versions:
        hint = "`ecc-git search WORDS` finds one."
        raise EccError("not-found", f"No lesson has, or had, the id {name}.", hint)
    outcomes = [outcome for outcome in all_outcomes(store) if not scopes or outcome.project in scopes]
    lesson = as_lesson(row) if row else None
    instinct = lesson if lesson and not lesson.is_edit else None
    moments = [*_commits(store, versions), *(_evidence(workspace, instinct) if instinct else ())]
    for time, team, where in files.read_state(store.local(SHARES)).get(name, ()):
        moments.append(Moment(time, "shared", f"shared with the team {team}: {where}"))
    attribution = Attribution(workspace.index)

    def is_meant(outcome: Outcome, noted: str, time: float) -> bool:
        """Tell whether an id in a session meant this record, and not a nearer lesson that hides it."""
        return noted == name and (not lesson or attribution.path(outcome.project, name, time) == lesson.path)

    moments += _in_sessions(outcomes, is_meant)
    moments.sort(key=lambda moment: moment.time)
    if row:
        undo = f"team mute {row.id}" if row.team else f"revert {reference(workspace, row)}"
    else:
        undo = f"revert {versions[-1].change.commit[:7]}"
    return {
        "id": name,
        "kind": row and row.kind,
        "text": row and (row.cue if row.kind == "playbook" else row.text),
        "team": row.team or None if row else None,
        "target": lesson.target if lesson and lesson.data else "",
        "paths": instinct.paths if instinct else [],
        "given_at_error": instinct.error if instinct else "",
        "confidence": instinct and instinct.weight,
        "effective_confidence": instinct and effective(instinct.weight, instinct.decays_from, clock.now()),
        "said": lesson.said if lesson and lesson.data else _quotes(versions),
        "events": [moment._asdict() | {"time": clock.stamp(moment.time)} for moment in moments],
        "shown": sum(is_meant(one, noted, one.time) for one in outcomes for noted in one.shown),
        "relapses": sum(moment.kind == "relapse" for moment in moments),
        "guard_hits": sum(moment.kind == "guard" for moment in moments),
        "undo": f"ecc-git {undo}",
    }


def _in_sessions(
    outcomes: list[Outcome], is_meant: Callable[[Outcome, str, float], bool]
) -> Iterator[Moment]:
    for outcome in outcomes:
        for relapse in outcome.relapses:
            if is_meant(outcome, relapse.lesson, relapse.time):
                text = f"said again in session {outcome.session}; {_SHOWN[relapse.was_shown]}"
                yield Moment(relapse.time, "relapse", text)
        for lesson, time, mode in outcome.guard_hits:
            if is_meant(outcome, lesson, time):
                yield Moment(time, "guard", f"its guard stepped in ({mode})")


def confidence_steps(workspace: Workspace, row: Row) -> list[tuple[float, str, float]]:
    """Return the time and name of each event since the confidence was stated, and the value after it."""
    events = [(event.scope, event.data | {"id": event.id}) for event in events_of(workspace.index, row)]
    return course(row.data, row.scope, events)


def _evidence(workspace: Workspace, row: Row) -> Iterator[Moment]:
    steps = confidence_steps(workspace, row) if row.data else []
    for time, event, value in steps:
        yield Moment(time, "confidence", f"{_EVENTS.get(event, event)}: confidence {value:g}")
    every = {(event.data["time"], event.data["event"]) for event in events_of(workspace.index, row)}
    for time, event in sorted(every - {step[:2] for step in steps}):
        yield Moment(time, "confidence", f"{_EVENTS.get(event, event)}, under an earlier value")


def _versions(store: Store, name: str, scopes: list[str]) -> Iterator[Version]:
    """Yield the record's text after each commit that touched it, the oldest first."""
    options = ["-r", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames"]
    folders = tuple(f"{scope_folder(scope)}/" for scope in scopes) or ""
    for change in reversed(history.of_record(store, name)):
        changed = git.split(git.run(store.root, "diff-tree", *options, change.commit))
        named = [path for path in changed if path.endswith(f"/{name}.md")]
        own = [path for path in named if path.startswith(folders)]
        if own or not named:
            tree = objects.tree_of(store.repo, change.commit)
            file = next(filter(None, (objects.read(tree, path) for path in own)), None)
            yield Version(change, file.text if file else "")


def _commits(store: Store, versions: list[Version]) -> Iterator[Moment]:
    stated = None
    for change, text in versions:
        author = git.ask(store.root, "log", "-1", "--no-show-signature", "--format=%an", change.commit)
        notes = [change.commit[:7], f"by {author}", *(f"origin {one}" for one in change.trailers(ORIGIN))]
        if (confidence := _confidence_in(text)) not in (None, stated):
            notes.append(f"confidence {confidence}")
        stated = confidence
        kind = "promoted" if ": promote " in change.subject and not change.reverts else "commit"
        yield Moment(change.time, kind, f"{change.subject} ({', '.join(notes)})")


def _confidence_in(text: str) -> object:
    try:
        return parse(text).fields.get("confidence") if text else None
    except Fault:
        return None


def _quotes(versions: list[Version]) -> list[str]:
    text = next((version.text for version in reversed(versions) if version.text), "")
    return why_lines(text)
