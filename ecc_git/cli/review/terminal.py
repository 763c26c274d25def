"""The windows and key bindings that run the checklist as a full-screen prompt_toolkit application."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from prompt_toolkit import layout
from prompt_toolkit.application import Application
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.styles import Attrs

from ecc_git.cli.review import drawing
from ecc_git.cli.review.checklist import Checklist, Editing, Menu, Reading
from ecc_git.cli.review.selection import Selection
from ecc_git.core.errors import EccError
from ecc_git.text.phrases import one_line

_STYLES = {
    "title": "bold",
    "dim": "dim" if "dim" in Attrs._fields else "",  # prompt_toolkit has it from 3.0.52 on
    "good": "ansigreen",
    "bad": "ansired",
    "warn": "ansiyellow",
    "name": "ansicyan",
}
_ESCAPE_SECONDS = 0.1  # how long Esc waits to see whether it starts another key


def ask(selection: Selection) -> bool:
    """Show the checklist, and return whether the user confirmed the marks."""
    return _Terminal(Checklist(selection)).application.run(set_exception_handler=False)


class _Terminal:
    def __init__(self, checklist: Checklist) -> None:
        self.checklist = checklist
        self.screen = drawing.Screen([])
        text = layout.FormattedTextControl(
            lambda: _fragments(self.screen.above), focusable=True, show_cursor=False
        )
        self.above = layout.Window(text, height=lambda: len(self.screen.above))
        self.editor = layout.Window(
            layout.BufferControl(checklist.buffer),
            height=lambda: self.screen.editor_height,
            wrap_lines=True,
            get_line_prefix=self._editor_prefix,
        )
        below = layout.Window(layout.FormattedTextControl(lambda: _fragments(self.screen.below)))
        editor = layout.ConditionalContainer(self.editor, self._in_view(Editing))
        self.application: Application[bool] = Application(
            layout.Layout(layout.HSplit([self.above, editor, below])),
            key_bindings=self._bindings(),
            full_screen=True,
            before_render=self._draw,
        )
        self.application.ttimeoutlen = self.application.timeoutlen = _ESCAPE_SECONDS

    def _draw(self, application: Application[bool]) -> None:
        size = application.output.get_size()
        # Writing the last column makes some terminals scroll.
        self.screen = drawing.draw(self.checklist, max(1, size.columns - 1), size.rows)

    def _editor_prefix(self, line: int, wraps: int) -> StyleAndTextTuples:
        prefix = drawing.editor_prefix(self.checklist)
        return [(_STYLES["name"], " " * len(prefix) if line or wraps else prefix)]

    def _in_view(self, *kinds: type) -> Condition:
        return Condition(lambda: isinstance(self.checklist.view, kinds))

    def _bindings(self) -> KeyBindings:
        checklist, bindings = self.checklist, KeyBindings()

        def bind(where: Condition, actions: dict[str, Callable[[], None]]) -> None:
            for names, action in actions.items():
                for name in names.split():
                    bindings.add(name, filter=where)(partial(self._run, action))

        moving: dict[str, Callable[[], None]] = {
            "up k c-p": partial(checklist.move, -1),
            "down j c-n": partial(checklist.move, 1),
            "pageup": partial(self._turn_page, -1),
            "pagedown": partial(self._turn_page, 1),
            "home g": partial(checklist.move, -sys.maxsize),
            "end G": partial(checklist.move, sys.maxsize),
        }
        on_an_item: dict[str, Callable[[], None]] = {
            "space x": checklist.toggle_tick,
            "a": checklist.toggle_all,
            "r": checklist.toggle_reject,
            "b": checklist.toggle_keep_both,
            "e": checklist.reword,
            "c": checklist.show_fields,
            "d right": checklist.show_details,
            "tab": checklist.switch_page,
        }
        bind(Condition(lambda: checklist.view is None and bool(checklist.items)), moving | on_an_item)
        bind(self._in_view(type(None)), {"enter": lambda: self.application.exit(result=True)})
        bind(self._in_view(type(None)), {"q escape": lambda: self.application.exit(result=False)})
        bind(
            self._in_view(Reading), moving | {"space": partial(self._turn_page, 1), "d enter": checklist.back}
        )
        bind(self._in_view(Menu), {str(number): partial(checklist.choose, number) for number in range(1, 10)})
        bind(self._in_view(Reading, Menu), {"q escape left": checklist.back})
        bind(self._in_view(Editing), {"enter": checklist.finish_editing, "escape": checklist.back})
        bindings.add("<bracketed-paste>", filter=self._in_view(Editing))(
            lambda event: checklist.buffer.insert_text(one_line(event.data))
        )
        for name in ("c-c", "<sigint>"):
            bindings.add(name)(lambda event: event.app.exit(exception=KeyboardInterrupt()))
        return bindings

    def _run(self, action: Callable[[], None], event: KeyPressEvent) -> None:
        self.checklist.message = ""
        try:
            action()
        except EccError as error:
            self.checklist.message = f"{error.message} {error.hint}"
        except Exception as error:  # the event loop would print a traceback and carry on
            event.app.exit(exception=error)
        event.app.layout.focus(self.editor if isinstance(self.checklist.view, Editing) else self.above)

    def _turn_page(self, direction: int) -> None:
        self.checklist.move(direction * max(1, self.application.output.get_size().rows - 4))


def _fragments(lines: Sequence[drawing.Line]) -> StyleAndTextTuples:
    pieces = [piece for line in lines for piece in [*line, ("", "\n")]]
    return [(_STYLES.get(style, ""), text) for style, text in pieces[:-1]]
