"""What a transcript says happened, in the same terms for every host.

`time` is in seconds since the epoch, or None where the host wrote none. `line` counts from 1.
"""

from typing import Any, NamedTuple

OUTPUT_LIMIT = 2000
_OUTPUT_END = 800


def shortened(output: str) -> str:
    """Cut a tool's output to OUTPUT_LIMIT characters. Its last lines stay, which often hold the error."""
    if len(output) <= OUTPUT_LIMIT or not (end := output[-_OUTPUT_END:].partition("\n")[2]):
        return output[:OUTPUT_LIMIT]
    return f"{output[: OUTPUT_LIMIT - len(end) - 1]}\n{end}"


class Message(NamedTuple):
    """Exactly what a person typed."""

    text: str
    time: float | None
    session: str
    cwd: str | None
    line: int
    scripted: bool = False  # the prompt of a headless run, which a program may have written
    after_rejection: bool = False  # typed into the dialog that rejects a tool call
    id: str = ""  # the host's name for the row, which a fork of the session keeps
    is_answer: bool = False  # typed into a dialog in which the agent asks questions
    source: str = ""  # the file and its author, if someone else may have typed this


class Disowned(NamedTuple):
    """A prompt that does not count as the person's: a machine wrote it, or the person took it back.

    It is not an event. It keeps the hook's record of the same prompt from counting.
    """

    text: str
    line: int


class ToolCall(NamedTuple):
    """For "Bash" and "apply_patch", `input["command"]` is the script or the patch."""

    id: str
    tool: str
    input: dict[str, Any]
    time: float | None
    line: int


class ToolResult(NamedTuple):
    """The end of the call with this id. `output` has been `shortened`."""

    id: str
    ok: bool
    output: str
    time: float | None
    line: int


class SkillUse(NamedTuple):
    """A skill or custom command was run, by the agent or by the person."""

    name: str
    time: float | None
    line: int


class Interrupt(NamedTuple):
    """The person stopped the agent."""

    time: float | None
    line: int


class Reply(NamedTuple):
    """Text from the agent."""

    text: str
    time: float | None
    line: int


class Usage(NamedTuple):
    """The tokens of one API message. `input` is the part that no cache read or write covers."""

    input: int
    cache_read: int
    cache_write: int
    output: int
    window: int | None
    model: str
    time: float | None


Event = Message | ToolCall | ToolResult | SkillUse | Interrupt | Reply | Usage


class Header(NamedTuple):
    """What the first rows of a transcript say about its session. A field is "" if they do not say."""

    session: str
    cwd: str = ""
    remote: str = ""
    branch: str = ""
