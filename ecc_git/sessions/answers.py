"""What a person typed in answer to the agent's questions. An option that they picked is the agent's text."""

from collections.abc import Iterator

from ecc_git.sessions.events import Message, Reply
from ecc_git.sessions.rows import Row, as_objects, as_text
from ecc_git.sessions.typed import typed_text

# The hosts add these choices to the agent's options, or write them in place of an answer.
_PLACEHOLDERS = (
    *("Other", "__other__", "None of the above"),
    *("(notes only)", "(no option selected)", "(No answer provided)", "(Image attached)"),
)


def as_texts(value: object) -> list[str]:
    return list(map(as_text, value if isinstance(value, list) else [value]))


def typed_answer(question: Row, texts: list[str], blank: Message) -> Iterator[Reply | Message]:
    """Yield the agent's question and what the person typed in answer, unless they only picked options."""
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
