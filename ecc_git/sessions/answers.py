"""What a person typed in answer to the agent's questions. An option that they picked is the agent's text."""

import re
from collections.abc import Iterator

from ecc_git.sessions.events import Message, Reply
from ecc_git.sessions.rows import Row, as_object, as_objects, as_text
from ecc_git.sessions.typed import typed_text

# The hosts add these choices to the agent's options, or write them in place of an answer.
_PLACEHOLDERS = (
    *("Other", "__other__", "None of the above"),
    *("(notes only)", "(no option selected)", "(No answer provided)", "(Image attached)"),
)
_CODEX_NOTE = "user_note: "
_LISTED_FIELD = re.compile(r"\n {2}(Answer|User notes): ")


def from_claude(call: Row, result: Row, blank: Message) -> Iterator[Reply | Message]:
    """Read the answers and notes in the result of an AskUserQuestion call."""
    for question in as_objects(result.get("questions")) or as_objects(call.get("questions")):
        asked = as_text(question.get("question"))
        # The call's input has the same fields, so the agent can fill them in itself.
        typed = [
            text for text in _answer_and_note(result, asked) if text not in _answer_and_note(call, asked)
        ]
        yield from _exchange(question, typed, blank)


def from_listing(call: Row, listing: str, blank: Message) -> Iterator[Reply | Message]:
    """Read the answers that Claude Code lists in its own wording when a person leaves the dialog early."""
    for question in as_objects(call.get("questions")):
        rest = listing.partition(f'\n- "{as_text(question.get("question"))}"')[2]
        fields = _LISTED_FIELD.split(rest.partition('\n- "')[0])
        yield from _exchange(question, fields[2::2], blank)


def from_codex(call: Row, output: Row, blank: Message) -> Iterator[Reply | Message]:
    """Read the output of a request_user_input call."""
    for question in as_objects(call.get("questions")):
        if not (question.get("isSecret") or question.get("is_secret")):
            answer = as_object(as_object(output.get("answers")).get(as_text(question.get("id"))))
            texts = [text.removeprefix(_CODEX_NOTE) for text in _as_texts(answer.get("answers"))]
            yield from _exchange(question, texts, blank)


def _answer_and_note(fields: Row, asked: str) -> list[str]:
    annotation = as_object(as_object(fields.get("annotations")).get(asked))
    return [*_as_texts(as_object(fields.get("answers")).get(asked)), as_text(annotation.get("notes"))]


def _as_texts(value: object) -> list[str]:
    return list(map(as_text, value if isinstance(value, list) else [value]))


def _exchange(question: Row, texts: list[str], blank: Message) -> Iterator[Reply | Message]:
    typed = dict.fromkeys(typed_text(_without_options(question, text.strip())) for text in texts)
    if text := "\n".join(filter(None, typed)):
        if asked := as_text(question.get("question")):
            yield Reply(asked, blank.time, blank.line)
        yield blank._replace(text=text, is_answer=True)


def _without_options(question: Row, answer: str) -> str:
    options = [as_text(option.get("label")).strip() for option in as_objects(question.get("options"))]
    labels = [*filter(None, options), *_PLACEHOLDERS]
    if not question.get("multiSelect"):
        return "" if answer in labels else answer
    # Several picks and the typed text are joined by commas, which a label may hold too.
    rest = f", {answer}, "
    for label in sorted(labels, key=len, reverse=True):
        rest = rest.replace(f', "{label}", ', ", ", 1).replace(f", {label}, ", ", ", 1)
    return rest[2:-2]
