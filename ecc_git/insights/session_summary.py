"""A past session in figures: what it was about, and how it used the context window and the cache."""

from typing import NamedTuple

from ecc_git.hosts.transcripts import Transcript, read_events
from ecc_git.sessions.events import Message, ToolCall, Usage

FLAG_AT = 0.8
_WINDOW, _LONG_WINDOW = 200_000, 1_000_000


class Summary(NamedTuple):
    transcript: Transcript
    first_prompt: str
    prompts: int
    tool_calls: int
    started: float | None
    ended: float | None
    usage: list[Usage]


class Peak(NamedTuple):
    tokens: int
    window: int
    assumed: bool  # the transcript does not state the window

    @property
    def share(self) -> float:
        return self.tokens / self.window


def summarise(transcript: Transcript) -> Summary:
    first, prompts, calls, times, usage = "", 0, 0, [], []
    for event in read_events(transcript.path):
        times += [event.time] if event.time else []
        calls += isinstance(event, ToolCall)
        if isinstance(event, Message):
            first, prompts = first or event.text, prompts + 1
        elif isinstance(event, Usage):
            usage.append(event)
    return Summary(
        transcript, first, prompts, calls, min(times, default=None), max(times, default=None), usage
    )


def prompt_tokens(usage: Usage) -> int:
    return usage.input + usage.cache_read + usage.cache_write


def peak(usage: list[Usage]) -> Peak | None:
    """Return the request that filled the largest share of its context window."""
    is_long = any("[1m]" in one.model or prompt_tokens(one) > _WINDOW for one in usage)
    assumed = _LONG_WINDOW if is_long else _WINDOW
    peaks = (Peak(prompt_tokens(one), one.window or assumed, not one.window) for one in usage)
    return max(peaks, key=lambda one: one.share, default=None)
