"""The instinct kind: its path, checks, merge rules and text."""

from collections.abc import Iterator, Mapping
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.instincts import confidence
from ecc_git.kinds.instincts.paths import stored_paths
from ecc_git.records import markdown
from ecc_git.records.bookkeeping import events_since, time_faults
from ecc_git.records.document import Document, render
from ecc_git.records.guard import GUARDED, guard_data, guard_faults
from ecc_git.records.kind import LESSON, SHARD, WHY, Entry, Kind, Standing
from ecc_git.records.lines import split_lines
from ecc_git.records.merge import earliest, latest
from ecc_git.records.problems import Fault
from ecc_git.records.why import why_lines
from ecc_git.store.index.lessons import FOR_ERRORS, FOR_FILES
from ecc_git.text.error_lines import signature
from ecc_git.text.phrases import one_line
from ecc_git.text.secrets import redact

Events = list[tuple[str, dict[str, Any]]]  # each with its scope

ACTION_KEYS = ("action", "guidance", "instruction", "rule", "description")
_ORIGINS_BY_TRUST = ("agent", "imported", "observed", "team", "user")
ALWAYS = "always applies"  # ECC and earlier releases refuse a file whose trigger is blank


def trigger_of(document: Document) -> str:
    """Return when the instinct applies, or an empty string if it always applies."""
    trigger = one_line(document.string("trigger"))
    return "" if trigger.lower() == ALWAYS else trigger


def trigger_field(trigger: str) -> str:
    """Return the frontmatter value for a trigger, or for the lack of one."""
    return one_line(trigger) or ALWAYS


def action_of(document: Document) -> str:
    """Return the Action section, or else a key that holds the action, or else the body below its title."""
    body = document.body
    if section := markdown.find_section(body, "Action"):
        return markdown.content(body, section)
    for key in ACTION_KEYS:
        if isinstance(document.fields.get(key), str) and document.string(key):
            return document.string(key)
    sections = markdown.sections(body)
    title = sections[0] if sections and sections[0].level == 1 else None
    lines = split_lines(body)[title.start if title else 0 :]
    return "".join(lines).replace("\r\n", "\n").strip() or (title.title if title else "")


def with_action(document: Document, action: str) -> Document:
    newline, text = document.newline, _as_section_text(action)
    if section := markdown.find_section(document.body, "Action"):
        old_title = _title(markdown.content(document.body, section))
        body = markdown.with_content(document.body, section, text, newline)
        # A title that only repeated the old action would now contradict the new one.
        if f"# {old_title}{newline}" not in body:
            old_title = old_title.removesuffix(".")  # older files end a shortened title with two dots
        return document.with_body(body.replace(f"# {old_title}{newline}", f"# {_title(action)}{newline}", 1))
    if isinstance(document.fields.get("action"), str):
        return document.with_fields({"action": action})
    gap = "" if document.body.endswith("\n") or not document.body else "\n"
    return document.with_body(document.body + f"{gap}\n## Action\n\n{text}\n".replace("\n", newline))


def render_instinct(fields: Mapping[str, Any], action: str, why: str) -> str:
    body = resources.fill("instinct.md", title=_title(action), action=_as_section_text(action), why=why)
    return render(fields, body)


def _title(action: str) -> str:
    first_line = redact(action).strip().partition("\n")[0].lstrip("#`~-*> ")
    return one_line(one_line(first_line or action).rstrip("。").removesuffix("."), 70)


def _as_section_text(action: str) -> str:
    """Put an action into a code fence if it would otherwise end its section or swallow the next."""
    text = action.replace("\r\n", "\n").strip()
    if text[:1].isalnum() and "\n" not in text:
        return text
    probe = markdown.sections(f"## Action\n\n{text}\n\n## End\n")
    if [section.title for section in probe if section.level <= 2] == ["Action", "End"]:
        return text
    fence = "~" * (text.count("~") + 3)
    return f"{fence}\n{text}\n{fence}"


def _check(document: Document, record_id: str) -> Iterator[Fault]:
    yield from time_faults(document, "confidence_at")
    yield from guard_faults(document)
    if not action_of(document):
        yield Fault(document.body_line, "there is no action", "add `## Action` and say what to do")


def _describe(document: Document) -> Entry:
    sections = markdown.sections(document.body)
    title = sections[0].title if sections and sections[0].level == 1 else ""
    why = markdown.find_section(document.body, WHY)
    lines = split_lines(document.body)
    rest = "".join(lines[: why.heading] + lines[why.end :] if why else lines)
    created, restated = (clock.parse(document.fields.get(key)) for key in ("created", "confidence_at"))
    origin = document.string("origin") or "user"  # a record without a stamp was written by hand
    paths = stored_paths(document.fields.get("paths"))
    error = one_line(given) if isinstance(given := document.fields.get("error"), str) else ""
    error = error if signature(error) else ""
    return Entry(
        cue=trigger_of(document),
        text=action_of(document),
        name=f"{document.string('id')} {title}",
        more=f"{rest} {error}" if error else rest,
        topic=one_line(document.string("domain")) or "general",
        origin=origin,
        time=created,
        subjects=[GUARDED] * ("guard" in document.fields)
        + [FOR_FILES] * bool(paths)
        + [FOR_ERRORS] * bool(error),
        data={
            **guard_data(document),
            "learned": created,
            "said": why_lines(document.body),
            "confidence": document.fields["confidence"],
            "stated": created if restated is None else restated,
            "promoted": clock.parse(document.fields.get("promoted_date")),
            "decays": origin != "user",
            **({} if trigger_of(document) else {"always": True}),
            **{key: found for key in ("counted", "promoted_from") if (found := document.strings(key))},
            **({"paths": paths} if paths else {}),
            **({"error": error} if error else {}),
            **{key: text for key in ("imported_from",) if (text := document.string(key))},
        },
    )


def _folded(data: dict[str, Any], scope: str, about: Events) -> Iterator[tuple[dict[str, Any], float | None]]:
    """Yield each later event with the confidence after it, or with None if the value includes it."""
    value = float(data["confidence"])
    for event in events_since(about, {scope, *data.get("promoted_from", ())}, data["stated"]):
        if event["id"] in data.get("counted", ()):
            yield event, None
        else:
            value = confidence.moved(value, event["event"])
            yield event, value


def course(data: dict[str, Any], scope: str, about: Events) -> list[tuple[float, str, float]]:
    """Return the time and name of each event that counts, and the confidence after it."""
    return [(e["time"], e["event"], value) for e, value in _folded(data, scope, about) if value is not None]


def _weigh(data: dict[str, Any], scope: str, about: Events) -> Standing:
    value, last = float(data["confidence"]), data["stated"]
    for event, after in _folded(data, scope, about):
        value, last = value if after is None else after, event["time"]
    decays_from = max(last, data["promoted"] or last) if data["decays"] and last is not None else None
    # The host loads a skill that was made of it, and the context does not repeat that.
    # But a skill loads only on demand, which is too seldom for what always applies.
    evolved = not data.get("always") and any(
        other.get("covers") and not other["deprecated"] for at, other in about if at in (scope, GLOBAL)
    )
    on_demand = evolved or "paths" in data or "error" in data
    return Standing(value, decays_from, 0 if on_demand else confidence.stable_until(value, decays_from))


def _cautious(base: Any, ours: Any, theirs: Any) -> Any:
    """Merge two restatements of a confidence by taking the lower."""
    numbers = [value for value in (ours, theirs) if isinstance(value, int | float)]
    return min(numbers, default=base)


def _most_trusted(base: Any, ours: Any, theirs: Any) -> Any:
    stated = [origin for origin in (ours, theirs) if origin in _ORIGINS_BY_TRUST]
    return max(stated, key=_ORIGINS_BY_TRUST.index) if stated else latest(base, ours, theirs)


INSTINCT = Kind(
    "instinct",
    rf"instincts/{SHARD}(?P<id>[^/]+)\.md",
    LESSON,
    _describe,
    check=_check,
    weigh=_weigh,
    folder="instincts",
    shareable=True,
    inherited=True,
    merge_rules={
        "confidence": _cautious,
        "confidence_at": latest,
        "created": earliest,
        "origin": _most_trusted,
        "source": earliest,
        "imported_from": earliest,
        "project_name": earliest,
        "promoted_date": earliest,
    },
)
