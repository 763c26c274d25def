"""What the hook remembers between the events of one session."""

from ecc_git.core import files
from ecc_git.core.lazy import json
from ecc_git.core.locations import StrPath, local
from ecc_git.text.digest import digest


class SessionState:
    """The state as it was last saved. Change its attributes, then call `save`."""

    def __init__(self, store: StrPath, session: str) -> None:
        self._path = local(store, "sessions", f"{digest(session)}.json")
        saved = files.read_state(self._path)
        self.shown: list[str] = saved.get("shown", [])  # ids of the records in the agent's context
        self.offered: list[str] = saved.get("offered", [])  # playbooks that the agent was offered
        self.told: list[str] = saved.get("told", [])  # notices that the person was given
        self.spent: int = saved.get("spent", 0)  # bytes of context added at the session's start
        self.reminders: int = saved.get("reminders", 0)  # times the agent was asked to report a lesson
        self.keep: bool = saved.get("keep", False)  # this turn's prompt asked to remember something
        self.gaps: bool = saved.get("gaps", False)  # recording was off for part of the session
        self._saved = self._encoded()

    def restart(self) -> None:
        """Forget what the agent was shown, because its context starts anew."""
        self.shown, self.offered = [], []
        self._saved = b""  # the file also marks the session as seen by the hook, so it must be written

    def save(self) -> None:
        if (data := self._encoded()) != self._saved:
            files.replace(self._path, data, files.PRIVATE, sync=False)

    def _encoded(self) -> bytes:
        return json.dumps({name: value for name, value in vars(self).items() if name[0] != "_"}).encode()
