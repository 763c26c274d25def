"""The whole document in one pass, as `pending`."""

from ecc_git.core import clock
from ecc_git.records import document
from ecc_git.study import vocabulary as words
from ecc_git.study.document import authored, units
from ecc_git.study.document.checks_front import COMPLETE, DRAFT
from ecc_git.study.document.material import Material, flat, joined
from ecc_git.study.document.sections import Sections
from ecc_git.study.markup.scan import as_prose


class Rendering:
    """With `blockers`, a draft."""

    def __init__(
        self, material: Material, written: authored.Authored, revision: str, blockers: list[str]
    ) -> None:
        self.material = material
        self.written = written
        self.revision = revision
        self.blockers = blockers
        self.status = DRAFT if blockers else COMPLETE
        self.units = units.plan(material, written.units)
        sections = Sections(material, self.units, revision)
        self._sections = {key: sections.text(key) for key in authored.SECTIONS}
        self.body = self._body()

    def thin(self) -> list[dict[str, str]]:
        """What the cards leave too short for a unit."""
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
            "learning_goal": flat(joined([log.values("current")["goal"]])) or words.GOALS[0],
            "audience": flat(joined([log.values("contract")["background"]])) or self.material.say("audience"),
            "language": self.material.language,
            "generated_at": clock.stamp(),
            "source_ledger": words.LOG,
            "source_qa": words.QA,
            "source_artifacts": list(dict.fromkeys(flat(row["location"]) for row in log.rows("evidence"))),
            "authored": self.written.listing() or None,
            "validation_status": "pending",
            "cold_start_status": "not-run",
        }
        return document.render(front, self.body)

    def _body(self) -> str:
        material = self.material
        pieces = ["# " + material.say("title", project=flat(material.log.front["project_name"]))]
        if self.blockers:
            pieces += [material.say("draft"), _verbatim(material.current("\n".join(self.blockers)))]
        if self.units:
            entries = (f"- {unit.link} {unit.texts['title']}" for unit in self.units)
            pieces += [f"## {words.CONTENTS.of(material.language)}", "\n".join(entries)]
        for key, term in words.HEADINGS[words.DOCUMENT].items():
            pieces.append(f"## {term.of(material.language)}")
            if own := self.written.sections.get(key):
                pieces += [as_prose(own, deepest=2), authored.END]
            pieces.append(self._sections[key] or ("" if own else material.say("nothing")))
        return "\n\n".join(filter(None, pieces))


def _verbatim(text: str) -> str:
    """A blocker may quote the very words or ids that a document must not use."""
    return "```text\n" + text.replace("```", "'''") + "\n```"
