"""What an import did, and what it had to interpret or leave."""

from dataclasses import dataclass, field

from ecc_git.text.secrets import redact


@dataclass
class Report:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    confirmed: list[str] = field(default_factory=list)
    offered: list[dict[str, str]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    notes: list[dict[str, str]] = field(default_factory=list)
    commit: str | None = None

    def skip(self, source: str, reason: str) -> None:
        self.skipped.append({"source": redact(source), "reason": redact(reason)})

    def note(self, source: str, note: str) -> None:
        self.notes.append({"source": redact(source), "note": redact(note)})
