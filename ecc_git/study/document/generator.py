"""Generating the study document and recording its cold start, each as one numbered transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecc_git.core import clock, utf8
from ecc_git.core.errors import EccError
from ecc_git.records.document import render
from ecc_git.records.problems import Invalid
from ecc_git.store.workspace import Workspace
from ecc_git.study import citations, ledger, markup, readiness, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.document import rules, units
from ecc_git.study.document.checks import check
from ecc_git.study.document.rules import COMPLETE, DONE, DRAFT, length, step_id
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
SECTIONS = tuple(words.HEADINGS[DOCUMENT])
_HINT = (
    'Give {"units": {"<Step>": {"<key>": "…"}}, "sections": {"<key>": "…"}}. '
    f"A unit's keys: {', '.join(units.KEYS)}. Sections: {', '.join(SECTIONS)}."
)

_LEAST_EVIDENCE = 20


@dataclass
class Authored:
    units: dict[str, dict[str, str]] = field(default_factory=dict)  # by Step, then by key
    sections: dict[str, str] = field(default_factory=dict)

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


def _kept_in(previous: Sheet, root: Path, revision: str) -> Authored:
    """Recover the author's text from the previous document, with its citations moved to `revision`."""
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
    earlier = previous.front["repository_revision"]
    if revisions.is_fixed(earlier) and not revision.startswith(earlier):
        pinned = citations.Pinned(root, earlier, later=revision)
        for texts in (found.sections, *found.units.values()):
            texts.update({key: pinned.carried(text) for key, text in texts.items()})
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

    def __init__(self, save: Save, text: Mapping[str, Any], draft: bool) -> None:
        self.blockers = list(map(str, readiness.manifest(*save.files[:2], save.root).blockers))
        if self.blockers and not draft:
            message = "\n  ".join([f"{save.study.name} is not ready for its document:", *self.blockers])
            hint = "`ecc-git study status` gives the next action. Add --draft for an incomplete draft."
            raise EccError("not-ready", message, hint, ready=False, blockers=self.blockers)
        self.status = DRAFT if self.blockers else COMPLETE
        self.material = Material(*save.files[:2])
        self.revision = revisions.fixed_or_pinned(self.material.log.front["commit"], save.root)
        self.previous = markup.read(save.files.document, DOCUMENT)
        self.written = _kept_in(self.previous, save.root, self.revision)
        self.written.update(text, [step_id(row["id"]) for row in self.material.log.having("steps", *DONE)])
        self.units = units.plan(self.material, self.written.units)
        sections = Sections(self.material, self.units, self.revision)
        self._sections = {key: sections.text(key) for key in SECTIONS}
        self.empty = [k for k in SECTIONS if not self._sections[k] and k not in self.written.sections]
        self.body = self._body()
        self.thin = [  # the parts of units for which the cards have too little text
            {"unit": unit.id, "step": unit.step["id"], "card": unit.step["card"], "key": key, "problem": lack}
            for unit in self.units
            for key, lack in rules.shortfalls(unit.texts, unit.texts).items()
        ]

    def text(self, transaction: str) -> str:
        log, written = self.material.log, self.written.units
        authored = [f"{step}/{key}" for step in sorted(written) for key in sorted(written[step])]
        front = {
            "document_type": words.DOCUMENT_TYPES[DOCUMENT],
            "schema_version": words.SCHEMAS[DOCUMENT],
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
            "source_ledger": LOG,
            "source_qa": QA,
            "source_artifacts": list(
                dict.fromkeys(one_line(row["location"]) for row in log.rows("evidence"))
            ),
            "authored": authored or None,
            "validation_status": "pending",
            "cold_start_status": "not-run",
        }
        return render(front, self.body)

    def _body(self) -> str:
        material = self.material
        blocks = ["# " + material.say("title", project=one_line(material.log.front["project_name"]))]
        if self.blockers:
            # The blockers go in a fence, since they may quote words or ids that the document must not use.
            listed = material.current("\n".join(self.blockers)).replace("```", "'''")
            blocks += [material.say("draft"), f"```text\n{listed}\n```"]
        if self.units:
            entries = (f"- {unit.link} {unit.texts['title']}" for unit in self.units)
            blocks += [f"## {words.CONTENTS.of(material.language)}", "\n".join(entries)]
        for key, term in words.HEADINGS[DOCUMENT].items():
            blocks.append(f"## {term.of(material.language)}")
            if own := self.written.sections.get(key):
                blocks += [as_prose(own, deepest=2), END]
            blocks.append(self._sections[key] or ("" if own else material.say("nothing")))
        return "\n\n".join(filter(None, blocks))


def generate(
    workspace: Workspace,
    name: str | None,
    text: Mapping[str, Any],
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
        rendering = Rendering(save, text, draft)
        report = {
            "study": study.name,
            "path": str(workspace.store.root / study.path(DOCUMENT)),
            "status": rendering.status,
            "units": [{"id": u.id, "step": u.step["id"], "title": u.texts["title"]} for u in rendering.units],
            "thin": rendering.thin,
            "empty_sections": rendering.empty,
            "blockers": rendering.blockers,
        }
        if dry_run:
            return report | {"receipt": "dry-run", "commit": None, "text": rendering.text(save.id)}
        if rendering.thin and rendering.status == COMPLETE:
            raise _too_thin(rendering.thin)
        old = rendering.previous.document
        if old and old.body.strip() == rendering.body and not check(save.files.document, *save.files[:2]):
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
        material, experiment = Material(*save.files[:2]), save.take_id("EXP")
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


def _too_thin(thin: list[dict[str, str]]) -> EccError:
    lines = ("Step {step} ({card}): {key} {problem}".format_map(item) for item in thin)
    example = '{{"units": {{"{step}": {{"{key}": "…"}}}}}}'.format_map(thin[0])
    message = "\n  ".join(["The cards are too thin for these units:", *lines])
    hint = f"Give fuller text to `ecc-git study document --from-json FILE`, such as {example}."
    return EccError("too-thin", message, hint, thin=thin)


def _validate(save: Save, document: str, log: str, qa: str, preflight: bool = False) -> None:
    if problems := check(document, log, qa, preflight=preflight, project_root=save.root):
        hint = (
            "Nothing was saved. `ecc-git study document --dry-run` shows the text; fix its source and retry."
        )
        raise Invalid(problems, hint)
