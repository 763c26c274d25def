"""What a person typed into Claude Code's dialogs: the reason for rejecting a tool call, or an answer."""

import re
from collections.abc import Iterator

from ecc_git.sessions.answers import as_texts, typed_answer
from ecc_git.sessions.events import Message, Reply
from ecc_git.sessions.rows import Row, as_object, as_objects, as_text, texts_of
from ecc_git.sessions.typed import typed_text

_REJECTION = re.compile(
    r"The user doesn't want to proceed with this tool use\.[^\n]{0,200}?"
    r"(?:reason for the rejection|the user said):"
)
_NOTE_AFTER_FEEDBACK = "\n\nNote: The user's next message"
_LISTED_FIELD = re.compile(r"\n {2}(Answer|User notes): ")
_FEEDBACK_FIELD_SINCE = (2, 1, 358)
# For some buttons and settings the host writes the reason itself, in the place of the person's.
_STOCK_REASON = re.compile(
    r"""
      (?:The\ user|User)\ (?:
          wants\ to\ (?:clarify|stay\ in\ plan|keep\ planning|continue\ planning)
        | has\ indicated\ they | chose\ to\ (?:stay|keep|continue)\ (?:in\ )?plan
        | (?:doesn't|does\ not)\ want\ to\ (?:proceed\ with|take)\ this
        | (?:has\ )?(?:denied|declined|rejected|dismissed|cancell?ed|skipped|did\ not\ answer)
          (?:\.?$ | \ (?:th(?:e|is)\ )?(?:permission|tool|plan|request|question|action|edit|to\ answer)) )
    | Permission\ (?:for\ this\ (?:tool\ use|action)|to\ use\ .{1,2000}?)\ (?:was|has\ been)\ denied
    | The\ agent\ proposed\ a\ plan | The\ tool\ use\ was\ rejected | Claude\ requested\ permissions
    | Plan\ (?:mode\ is\ (?:still\ )?active|being\ refined) | Tool\ permission\ request\ (?:failed|aborted)
    | (?:Denied|Rejected)\ by\ (?:the\ )?user | No\ (?:reason|feedback)\ (?:was\ )?(?:provided|given)
    """,
    re.VERBOSE | re.DOTALL,
)


def read_rejection(row: Row, results: list[Row], call: Row, blank: Message) -> Iterator[Reply | Message]:
    """Read the reason for a rejection. `call` is the rejected call's input, if that call asked questions."""
    reason = _reason(row, results).partition(_NOTE_AFTER_FEEDBACK)[0].strip()
    if _STOCK_REASON.match(reason):
        yield from _listed_answers(call, reason, blank)
    elif text := typed_text(reason):
        yield blank._replace(text=text, after_rejection=True)


def _reason(row: Row, results: list[Row]) -> str:
    if row.get("toolDenialKind") not in (None, "user-rejected"):
        return ""  # a rule, a hook or a classifier denied the call
    # Where the host has a field for it, only that counts: a tool can print a rejection's wording.
    version = tuple(map(int, re.findall(r"[0-9]{1,9}", as_text(row.get("version")))))
    if "userFeedback" in row or "toolDenialKind" in row or version >= _FEEDBACK_FIELD_SINCE:
        return as_text(row.get("userFeedback"))
    for block in results:
        output = "\n".join(texts_of(block.get("content")))
        if block.get("is_error") and (wording := _REJECTION.match(output)):
            return output[wording.end() :]
    return ""


def read_answers(call: Row, result: Row, blank: Message) -> Iterator[Reply | Message]:
    """Read the answers and notes in the result of an AskUserQuestion call."""
    for question in as_objects(result.get("questions")) or as_objects(call.get("questions")):
        asked = as_text(question.get("question"))
        # The call's input has the same fields, so the agent can fill them in itself.
        typed = [
            text for text in _answer_and_note(result, asked) if text not in _answer_and_note(call, asked)
        ]
        yield from typed_answer(question, typed, blank)


def _listed_answers(call: Row, listing: str, blank: Message) -> Iterator[Reply | Message]:
    """Read the answers that Claude Code lists in its own wording when a person leaves the dialog early."""
    for question in as_objects(call.get("questions")):
        rest = listing.partition(f'\n- "{as_text(question.get("question"))}"')[2]
        fields = _LISTED_FIELD.split(rest.partition('\n- "')[0])
        yield from typed_answer(question, fields[2::2], blank)


def _answer_and_note(fields: Row, asked: str) -> list[str]:
    annotation = as_object(as_object(fields.get("annotations")).get(asked))
    return [*as_texts(as_object(fields.get("answers")).get(asked)), as_text(annotation.get("notes"))]
