"""Generating the study document and recording its cold start, each as one numbered transaction."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ecc_git.core import clock, utf8
from ecc_git.core.errors import EccError
from ecc_git.records.document import render
from ecc_git.records.problems import Invalid
from ecc_git.store.workspace import Workspace
from ecc_git.study import citations, ledger, markup, readiness, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.document import units
from ecc_git.study.document.checks import check
from ecc_git.study.document.conventions import COMPLETE, DONE, DRAFT, length, step_id
from ecc_git.study.document.sections import Sections
from ecc_git.study.document.units import Material, joined
from ecc_git.study.ledger import Save, Trailers, unsaved
from ecc_git.study.ledger.draft import Draft, today
from ecc_git.study.markup import Sheet
from ecc_git.study.markup.edit import Edit, with_front
from ecc_git.study.markup.scan import as_prose
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA
from ecc_git.text.phrases import one_line

END = "<!-- The rest of this section comes from the ledger. -->"
SECTIONS = tuple(words.HEADINGS[words.DOCUMENT])
_HINT = (
    'Give {"units": {"<Step>": {"<key>": "…"}}, "sections": {"<key>": "…"}}. '
    f"A unit's keys: {', '.join(units.KEYS)}. Sections: {', '.join(SECTIONS)}."
)

_LEAST_EVIDENCE = 20


@dataclass
class Authored:
    units: dict[str, dict[str, str]] = field(default_factory=dict)  # by Step, then by key
    sections: dict[str, str] = field(default_factory=dict)

    def listing(self) -> list[str]:
        return [f"{step}/{key}" for step, texts in sorted(self.units.items()) for key in sorted(texts)]

    def reword(self, reworded: Callable[[str], str]) -> None:
        for texts in (self.sections, *self.units.values()):
            texts.update({key: reworded(text) for key, text in texts.items()})

    def update(self, given: Mapping[str, Any], steps: list[str]) -> None:
        """Apply an author's JSON input. Null or empty text restores the text from the ledger."""
        _object(given, "the input", ("units", "sections"))
        _set(self.sections, given.get("sections", {}), SECTIONS, "sections")
        for step, texts in _object(given.get("units", {}), "units").items():
            if step_id(step) not in steps:
                message = f"units: {step} is not a finished Step. Those are: {', '.join(steps) or 'none'}."
                raise EccError("bad-input", message, _HINT)
            _set(self.units.setdefault(step_id(step), {}), texts, units.KEYS, f"units.{step}")
        self.units = {step: texts for step, texts in self.units.items() if step in steps}


def kept_in(previous: Sheet) -> Authored:
    """Recover the author's text from the previous version of the document."""
    found = Authored()
    listed = previous.front["authored"].split(", ")
    for unit in previous.blocks("UNIT"):
        step = step_id(unit.fields["steps"])
        parts = {key: previous.content(part).partition('<a id="unit-')[0] for key, part in unit.parts.items()}
        texts = {"title": unit.title, **unit.fields, **parts}
        found.units[step] = {key: text.strip() for key, text in texts.items() if f"{step}/{key}" in listed}
    for key in SECTIONS:
        text, marker, _ = previous.content(key).partition(END)
        if marker and text.strip():
            found.sections[key] = text.strip()
    return found


def _set(texts: dict[str, str], given: Any, keys: tuple[str, ...], where: str) -> None:
    for key, text in _object(given, where, keys).items():
        if not isinstance(text, str | None):
            raise EccError("bad-input", f"{where}.{key} must be text.", _HINT)
        if text and text.strip():
            texts[key] = utf8.well_formed(text).strip()
        else:
            texts.pop(key, None)


def _object(given: Any, where: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return `given` if it is a JSON object. With `keys`, refuse any other key."""
    if not isinstance(given, dict):
        raise EccError("bad-input", f"{where} must be an object.", _HINT)
    if unknown := [key for key in given if keys and key not in keys]:
        raise EccError("bad-input", f"{where} cannot have {', '.join(unknown)}.", _HINT)
    return given


class Rendering:
    """A document rendered from the ledger and not yet validated. With `blockers` it is a draft."""

    def __init__(self, material: Material, written: Authored, revision: str, blockers: list[str]) -> None:
        self.material = material
        self.written = written
        self.revision = revision
        self.blockers = blockers
        self.status = DRAFT if blockers else COMPLETE
        self.units = units.plan(material, written.units)
        sections = Sections(material, self.units, revision)
        self._sections = {key: sections.text(key) for key in SECTIONS}
        self.body = self._body()

    def thin(self) -> list[dict[str, str]]:
        """List the parts of units for which the cards have too little text."""
        return [
            {"unit": unit.id, "step": unit.step["id"], "card": unit.step["card"], "key": key, "problem": lack}
            for unit in self.units
            for key, lack in unit.shortfalls().items()
        ]

    def empty_sections(self) -> list[str]:
        return [key for key, text in self._sections.items() if not text and key not in self.written.sections]

    def text(self, transaction: str) -> str:
        log = self.material.log
        front = {
            "document_type": words.DOCUMENT_TYPES[words.DOCUMENT],
            "schema_version": words.SCHEMAS[words.DOCUMENT],
            "status": self.status,
            "project_name": log.front["project_name"],
            "project_path": log.front["project_path"],
            "repository_revision": self.revision,
            "source_transaction_id": transaction,
            "readiness_transaction_id": transaction,
            "readiness_status": "not-ready" if self.blockers else "ready",
            "learning_goal": one_line(joined([log.values("current")["goal"]])) or words.GOALS[0],
            "audience": one_line(joined([log.values("contract")["background"]]))
            or self.material.say("audience"),
            "language": self.material.language,
            "generated_at": clock.stamp(),
            "source_ledger": words.LOG,
            "source_qa": words.QA,
            "source_artifacts": list(
                dict.fromkeys(one_line(row["location"]) for row in log.rows("evidence"))
            ),
            "authored": self.written.listing() or None,
            "validation_status": "pending",
            "cold_start_status": "not-run",
        }
        return render(front, self.body)

    def _body(self) -> str:
        material = self.material
        blocks = ["# " + material.say("title", project=one_line(material.log.front["project_name"]))]
        if self.blockers:
            blocks += [material.say("draft"), _verbatim(material.current("\n".join(self.blockers)))]
        if self.units:
            entries = (f"- {unit.link} {unit.texts['title']}" for unit in self.units)
            blocks += [f"## {words.CONTENTS.of(material.language)}", "\n".join(entries)]
        for key, term in words.HEADINGS[words.DOCUMENT].items():
            blocks.append(f"## {term.of(material.language)}")
            if own := self.written.sections.get(key):
                blocks += [as_prose(own, deepest=2), END]
            blocks.append(self._sections[key] or ("" if own else material.say("nothing")))
        return "\n\n".join(filter(None, blocks))


def _verbatim(text: str) -> str:
    """Put blockers in a code fence, since they may quote words or ids that the document must not use."""
    return "```text\n" + text.replace("```", "'''") + "\n```"


def generate(
    workspace: Workspace,
    name: str | None = None,
    text: Mapping[str, Any] | None = None,
    *,
    draft: bool = False,
    dry_run: bool = False,
    trailers: Trailers = (),
) -> dict[str, Any]:
    """Render, validate and commit the document.

    `text` is an author's: {"units": {Step: {key: …}}, "sections": {key: …}}. `draft` allows an incomplete
    document for a study that is not ready. `dry_run` returns the text and saves nothing.
    """
    study = ledger.find(workspace, name)
    unsaved.require_none(workspace.store, study)
    with ledger.saving(workspace, study) as save:
        rendering = _render(save, text or {}, draft)
        report = {
            "study": study.name,
            "path": str(workspace.store.root / study.path(DOCUMENT)),
            "status": rendering.status,
            "units": [{"id": u.id, "step": u.step["id"], "title": u.texts["title"]} for u in rendering.units],
            "thin": rendering.thin(),
            "empty_sections": rendering.empty_sections(),
            "blockers": rendering.blockers,
        }
        if dry_run:
            return report | {"receipt": "dry-run", "commit": None, "text": rendering.text(save.id)}
        _refuse_thin(rendering)
        if _is_saved_already(save, rendering):
            return report | {"receipt": "unchanged", "commit": None}
        summary = rendering.material.say("saved", file=DOCUMENT, status=rendering.status)
        log, qa = Draft(save).finished(summary)
        document = rendering.text(save.id)
        _validate(save, document, log, qa, preflight=True)
        if rendering.status == COMPLETE:
            document = with_front(document, {"validation_status": "validated"})
            _validate(save, document, log, qa)
        commit = save.commit(summary, {LOG: log, QA: qa, DOCUMENT: document}, trailers)
    return report | {"receipt": "saved", "transaction": save.id, "commit": commit}


def record_cold_start(
    workspace: Workspace, name: str | None, result: str, evidence: str, trailers: Trailers = ()
) -> dict[str, Any]:
    """Record whether a new reader could learn from the document, as an experiment in the ledger."""
    if result not in ("pass", "fail") or length(evidence) < _LEAST_EVIDENCE:
        message = f"A cold start needs pass or fail, and evidence of {_LEAST_EVIDENCE} characters or more."
        raise EccError(
            "bad-input", message, "Say who read the document alone, what was asked, and the answers."
        )
    study = ledger.find(workspace, name)
    with ledger.saving(workspace, study) as save:
        tested = markup.read(save.files.document, DOCUMENT)
        if tested.front["status"] != COMPLETE:
            raise EccError(
                "no-document", f"{study.name} has no complete document.", "Run `ecc-git study document`."
            )
        material, experiment = Material(*save.files[:2]), save.numbers.take("EXP")
        purpose = f"{material.say('cold_start', file=DOCUMENT)} ({tested.front['source_transaction_id']})"
        edit = Edit(material.log)
        row = {"id": experiment, "date": today(), "purpose": purpose}
        edit.append_row("experiments", row | {"result": result, "artifact": evidence})
        summary = f"{material.say('cold_start_saved', result=result)} ({DOCUMENT}, {experiment})"
        log, qa = Draft(save, edit.text()).finished(summary)
        _validate(save, tested.text, *save.files[:2])
        changes = {"cold_start_status": result, "cold_start_evidence": experiment}
        document = with_front(tested.text, {"source_transaction_id": save.id, **changes})
        _validate(save, document, log, qa)
        commit = save.commit(summary, {LOG: log, QA: qa, DOCUMENT: document}, trailers)
    return {"receipt": "saved", "study": study.name, "transaction": save.id, "commit": commit, **changes}


def _render(save: Save, text: Mapping[str, Any], draft: bool) -> Rendering:
    root = ledger.project_root(save.workspace)
    blockers = list(map(str, readiness.manifest(save.files.log, save.files.qa, root).blockers))
    if blockers and not draft:
        message = "\n  ".join([f"{save.study.name} is not ready for its document:", *blockers])
        hint = "`ecc-git study status` gives the next action. Add --draft for an incomplete draft."
        raise EccError("not-ready", message, hint, ready=False, blockers=blockers)
    material = Material(*save.files[:2])
    revision = material.log.front["commit"]
    if not revisions.is_fixed(revision):  # an imported ledger may have none
        revision = revisions.pin(root)
    previous = markup.read(save.files.document, DOCUMENT)
    written, earlier = kept_in(previous), previous.front["repository_revision"]
    if revisions.is_fixed(earlier) and not revision.startswith(earlier):
        written.reword(citations.Pinned(root, earlier, later=revision).carried)
    written.update(text, [step_id(row["id"]) for row in material.log.having("steps", *DONE)])
    return Rendering(material, written, revision, blockers)


def _refuse_thin(rendering: Rendering) -> None:
    thin = rendering.thin()
    if thin and rendering.status == COMPLETE:
        lines = ("Step {step} ({card}): {key} {problem}".format_map(item) for item in thin)
        example = '{{"units": {{"{step}": {{"{key}": "…"}}}}}}'.format_map(thin[0])
        message = "\n  ".join(["The cards are too thin for these units:", *lines])
        hint = f"Give fuller text to `ecc-git study document --from-json FILE`, such as {example}."
        raise EccError("too-thin", message, hint, thin=thin)


def _is_saved_already(save: Save, rendering: Rendering) -> bool:
    previous = markup.read(save.files.document, DOCUMENT)
    is_same = previous.document is not None and previous.document.body.strip() == rendering.body
    return is_same and not check(previous.text, *save.files[:2])


def _validate(save: Save, document: str, log: str, qa: str, preflight: bool = False) -> None:
    root = ledger.project_root(save.workspace)
    if problems := check(document, log, qa, preflight=preflight, project_root=root):
        hint = (
            "Nothing was saved. `ecc-git study document --dry-run` shows the text; fix its source and retry."
        )
        raise Invalid(problems, hint)
