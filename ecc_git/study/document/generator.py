"""Generating the study document and recording its cold start, each as one numbered transaction."""

from collections.abc import Collection, Mapping
from typing import Any

from ecc_git.core.errors import EccError
from ecc_git.model.call import ModelUnavailable
from ecc_git.model.wording import WordingRequest, agent_answer
from ecc_git.records.problems import Invalid, Problem
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger, markup
from ecc_git.study.checks import claims
from ecc_git.study.document import wording
from ecc_git.study.document.checks import check
from ecc_git.study.document.material import Material
from ecc_git.study.document.rendering import Rendering
from ecc_git.study.document.rules import COMPLETE, length
from ecc_git.study.ledger import Save, Trailers, unsaved
from ecc_git.study.ledger.draft import Draft, today
from ecc_git.study.markup.edit import Edit, with_front
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA

_LEAST_EVIDENCE = 20


def generate(
    workspace: Workspace,
    name: str | None,
    text: Mapping[str, Any],
    *,
    draft: bool = False,
    dry_run: bool = False,
    trailers: Trailers = (),
    asked: Collection[str] = (),
) -> dict[str, Any]:
    """Render, validate and commit the document. No model is called.

    `text` is an author's, as {"units": {Step: {key: …}}, "sections": {key: …}}, or an answer to the wording
    request. `draft` allows an incomplete document for a study that is not ready. `dry_run` returns the text
    and saves nothing. `asked` names the texts that a model was paid for, which it is not asked for again.
    """
    study = ledger.find(workspace, name)
    unsaved.require_none(workspace.store, study)
    with ledger.saving(workspace, study) as save:
        rendering = Rendering(save.files, save.root)
        if rendering.blockers and not draft:
            raise _not_ready(study.name, rendering.blockers)
        is_answer = wording.is_answer(text)
        rendering.written.update({} if is_answer else text, [unit.key for unit in rendering.material.units])
        if is_answer:
            rendering.take(wording.texts_in(agent_answer(wording.NAME, dict(text))), asked)
        pages = rendering.pages(rendering.written)
        report = {
            "study": study.name,
            "path": str(workspace.store.root / study.path(DOCUMENT)),
            "status": rendering.status,
            "units": [{"id": unit.id, "step": unit.step["id"], "title": unit.title} for unit in pages.units],
            "thin": pages.thin,
            "empty_sections": pages.empty,
            "blockers": rendering.blockers,
            "notices": rendering.notices,
        }
        if dry_run:
            return report | {"receipt": "dry-run", "commit": None, "text": rendering.text(pages, save.id)}
        if pages.thin and rendering.status == COMPLETE:
            raise _too_thin(pages.thin)
        if rendering.is_unchanged(pages):
            return report | {"receipt": "unchanged", "commit": None}
        summary = rendering.material.say("saved", file=DOCUMENT, status=rendering.status)
        log, qa = Draft(save).finished(summary)
        document = rendering.text(pages, save.id)
        _validate(save, document, log, qa, preflight=True)
        if rendering.status == COMPLETE:
            document = with_front(document, {"validation_status": "validated"})
            _validate(save, document, log, qa)
            _refuse(claims.problems(document, log, qa, save.root))
        commit = save.commit(summary, {LOG: log, QA: qa, DOCUMENT: document}, trailers)
    return report | {"receipt": "saved", "transaction": save.id, "commit": commit}


def generate_with_model(workspace: Workspace, name: str | None) -> dict[str, Any]:
    """Commit the document, and then each of the model's answers, so that a failed call loses nothing."""
    result = generate(workspace, name, {})
    rendering = _rendering(workspace, name)
    for request, names in wording.requests(rendering.material, rendering.unworded(again=False)):
        try:
            answer = request.ask(workspace.store)
        except ModelUnavailable as error:
            result["notices"].append(f"{error.message} The document quotes the cards instead. {error.hint}")
            break
        worded = generate(workspace, name, answer, asked=names)
        result = (worded if worded["commit"] else result) | {"notices": result["notices"] + worded["notices"]}
    return result


def wording_requests(workspace: Workspace, name: str | None = None) -> list[WordingRequest]:
    """Return the requests for the introduction and the explanations that nobody has written yet."""
    rendering = _rendering(workspace, name)
    if rendering.blockers:
        raise _not_ready(ledger.find(workspace, name).name, rendering.blockers)
    return [request for request, _ in wording.requests(rendering.material, rendering.unworded(again=True))]


def _rendering(workspace: Workspace, name: str | None) -> Rendering:
    return Rendering(ledger.read(workspace, ledger.find(workspace, name)), ledger.project_root(workspace))


def _not_ready(name: str, blockers: list[str]) -> EccError:
    message = "\n  ".join([f"{name} is not ready for its document:", *blockers])
    hint = "`ecc-git study status` gives the next action. Add --draft for an incomplete draft."
    return EccError("not-ready", message, hint, ready=False, blockers=blockers)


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
    _refuse(check(document, log, qa, preflight=preflight, project_root=save.root))


def _refuse(problems: list[Problem]) -> None:
    if problems:
        hint = (
            "Nothing was saved. `ecc-git study document --dry-run` shows the text; fix its source and retry."
        )
        raise Invalid(problems, hint)
