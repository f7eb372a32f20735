"""All that the commands print. It passes through `visible`, so that no page can send the terminal a control code."""

import re
import shutil
import sys
import time
import unicodedata
from collections.abc import Collection, Sequence

#: Control codes, line separators, marks that reorder text, and halves of surrogate pairs.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_GAP = "  "
_NARROWEST = 8
#: Seconds until progress is first shown, and between its updates: on a terminal, and in a log.
_PACE = {True: 0.2, False: 5.0}


def visible(text: str) -> str:
    return CONTROLS.sub(lambda found: " " if found[0] in "\t\r\n" else "\ufffd", text)


def say(*lines: str) -> None:
    """Print results."""
    encoding = sys.stdout.encoding
    for line in lines:
        print(visible(line).encode(encoding, "replace").decode(encoding))


def note(line: str) -> None:
    """Print a remark, where it can't mix with results."""
    Progress.clear()
    print(visible(line), file=sys.stderr)


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Progress:
    """One line that is rewritten on a terminal, and repeated now and then in a log. Quick work shows none."""

    _is_shown = False

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._due = time.monotonic() + _PACE[self._is_terminal]

    def show(self, line: str) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _PACE[self._is_terminal]
            Progress.clear()
            print(visible(line), end="" if self._is_terminal else "\n", file=sys.stderr, flush=True)
            Progress._is_shown = self._is_terminal

    @classmethod
    def clear(cls) -> None:
        if cls._is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            cls._is_shown = False


def screen_width() -> int:
    return shutil.get_terminal_size((120, 24)).columns


def table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[str] = ()) -> list[str]:
    """Lines that fit the screen. The widest columns are cut first, and those named in `right` never are."""
    cells = [[visible(cell[:500]) for cell in row] for row in (header, *rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    flexible = [index for index, name in enumerate(header) if name not in right]
    for _ in range(sum(widths) + len(_GAP) * (len(widths) - 1) - screen_width() if flexible else 0):
        widest = max(flexible, key=lambda index: widths[index])
        widths[widest] -= widths[widest] > _NARROWEST
    cells.insert(1, ["-" * each for each in widths])
    sides = [name in right for name in header]
    return [_GAP.join(map(_fitted, row, widths, sides)).rstrip() for row in cells]


def width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    spacing = (each for each in text if unicodedata.category(each) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in spacing)


def _fitted(text: str, room: int, to_right: bool) -> str:
    if width(text) > room:
        text = text[: room - 1]
        while width(text) >= room:
            text = text[:-1]
        text += "…"
    padding = " " * (room - width(text))
    return padding + text if to_right else text + padding
