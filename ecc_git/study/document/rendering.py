"""Rendering the document from the ledger, the text that the last document kept, and new text."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.records.document import render
from ecc_git.study import citations, markup, readiness, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.checks import claims
from ecc_git.study.document import authored, rules, wording
from ecc_git.study.document.authored import SECTIONS, Authored
from ecc_git.study.document.book import Book
from ecc_git.study.document.checks import check
from ecc_git.study.document.form import Form
from ecc_git.study.document.material import Material, Unit, joined
from ecc_git.study.document.rules import COMPLETE, DRAFT
from ecc_git.study.document.sections import Sections
from ecc_git.study.ledger import Files
from ecc_git.study.markup import word
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA
from ecc_git.text.phrases import one_line


class Pages(NamedTuple):
    body: str
    front: dict[str, list[str] | None]  # the keys by which the next run finds the added text
    units: list[Unit]
    thin: list[dict[str, str]]  # the parts of units for which the cards have too little text
    empty: list[str]


class Rendering:
    """A study's next document, which is not yet validated. With `blockers` it is a draft."""

    def __init__(self, files: Files, root: Path) -> None:
        self._files, self._root = files, root
        self.blockers = list(map(str, readiness.manifest(files.log, files.qa, root).blockers))
        self.status = DRAFT if self.blockers else COMPLETE
        self.material = Material(files.log, files.qa)
        self.revision = revisions.fixed_or_pinned(self.material.log.front["commit"], root)
        self.previous = markup.read(files.document, DOCUMENT)
        self.written = authored.kept_in(self.previous, root, self.revision)
        self._sources = wording.sources(self.material)
        self._is_book = self.material.language == words.ENGLISH
        self._outdated = self.written.drop_outdated(self._sources)
        self._refused: list[str] = []

    @property
    def notices(self) -> list[str]:
        dropped = (wording.described(name) for name in self._outdated if name not in self.written.texts)
        why = "was worded from entries that have changed since, so it was removed. History keeps it."
        return [*(f"{what} {why}" for what in dropped), *self._refused]

    def unworded(self, again: bool) -> dict[str, str]:
        """Return the data for each text that nobody has written. `again` repeats what a model was asked."""
        done = {*self.written.texts, *(() if again else self.written.worded)}
        return {name: line for name, line in self._sources.items() if name not in done}

    def take(self, texts: Mapping[str, str], asked: Collection[str]) -> None:
        """Add each worded text that passes the checks. None of them replaces an author's text."""
        pinned, good = citations.Pinned(self._root, self.revision), {}
        for name, text in texts.items():
            if name not in self._sources:
                self._refuse(name, "the study has no such finished Step")
            elif name in self.written.texts and name not in self.written.worded:
                self._refuse(name, "an author has written it already")
            elif faults := wording.faults(name, text, self._sources.values(), pinned):
                self._refuse(name, faults[0])
            else:
                good[name] = text
        before = self._problems({})
        if self._problems(good) - before:
            offered, good = good, {}
            for name, text in offered.items():
                if added := self._problems(good | {name: text}) - before:
                    self._refuse(name, min(added))
                else:
                    good[name] = text
        unused = {name: "" for name in asked if name in self._sources and name not in self.written.texts}
        self.written = self.written.with_worded(unused | good, self._sources)

    def _refuse(self, name: str, reason: str) -> None:
        self._refused.append(f"{wording.described(name)} was not used: {reason}.")

    def _problems(self, texts: Mapping[str, str]) -> set[str]:
        pages = self.pages(self.written.with_worded(texts, self._sources))
        text = self.text(pages, self.material.log.front["last_transaction_id"])
        found = check(text, self._files.log, self._files.qa, preflight=True, project_root=self._root)
        found += claims.problems(text, self._files.log, self._files.qa, self._root)
        return {problem.message for problem in found}

    def pages(self, written: Authored) -> Pages:
        material, units, titles = self.material, [], set()
        for unit in material.units:
            title = one_line(written.of_unit(unit.key).get("title", unit.title))
            units.append(
                unit._replace(title=f"{title} (Step {unit.key})" if word(title) in titles else title)
            )
            titles.add(word(title))
        sections = Sections(material, self.revision, any(name in written.texts for name in written.worded))
        layout = Book(sections, units, written) if self._is_book else Form(sections, units, written)
        title = "# " + material.say("title", project=one_line(material.log.front["project_name"]))
        thin = [
            {"unit": unit.id, "step": unit.step["id"], "card": unit.step["card"], "key": key, "problem": lack}
            for unit in units
            for key, lack in layout.shortfalls(unit).items()
        ]
        empty = [key for key in SECTIONS if not layout.texts.get(key) and key not in written.texts]
        body = "\n\n".join(filter(None, [title, self._warning(), *layout.blocks()]))
        return Pages(body, written.front(), units, thin, empty)

    def _warning(self) -> str:
        """List a draft's blockers in a fence, since they may quote ids that the document must not use."""
        material = self.material
        lines = [
            f"{line.partition(': ')[0]}: {material.say('retired')}" if material.is_retired(line) else line
            for line in self.blockers
        ]
        listed = "\n".join(lines).replace("```", "'''")
        return f"{material.say('draft')}\n\n```text\n{listed}\n```" if lines else ""

    def is_unchanged(self, pages: Pages) -> bool:
        old = self.previous
        if not old.document or old.document.body.strip() != pages.body:
            return False
        has_same_marks = old.front["worded"] == ", ".join(pages.front["worded"] or ())
        texts = (self._files.document, self._files.log, self._files.qa)
        return has_same_marks and not check(*texts) and not claims.problems(*texts, None)

    def text(self, pages: Pages, transaction: str) -> str:
        log = self.material.log
        front = {
            "document_type": words.DOCUMENT_TYPES[DOCUMENT],
            "schema_version": words.SCHEMAS[DOCUMENT],
            "layout": rules.BOOK if self._is_book else None,
            "status": self.status,
            "project_name": log.front["project_name"],
            "project_path": log.front["project_path"],
            "repository_revision": self.revision,
            "source_transaction_id": transaction,
            "readiness_transaction_id": transaction,
            "readiness_status": "not-ready" if self.blockers else "ready",
            "learning_goal": one_line(joined([self.material.values("current")["goal"]])) or words.GOALS[0],
            "audience": one_line(joined([self.material.values("contract")["background"]]))
            or self.material.say("audience"),
            "language": self.material.language,
            "generated_at": clock.stamp(),
            "source_ledger": LOG,
            "source_qa": QA,
            "source_artifacts": list(dict.fromkeys(one_line(r["location"]) for r in log.rows("evidence"))),
            "chapter_steps": [unit.key for unit in pages.units] if self._is_book else None,
            **pages.front,
            "validation_status": "pending",
            "cold_start_status": "not-run",
        }
        return render(front, pages.body)
