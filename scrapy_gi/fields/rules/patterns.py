"""From a pattern as the paper writes it to a regular expression.

Braces mark the value, unless they hold a count. An entity stands for its character, because the page's text comes
decoded. A space also matches the break between two pieces, which is a newline.
"""

from __future__ import annotations

import html
import re
import unicodedata
from functools import lru_cache
from html.entities import html5
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

#: The name of the group that braces become.
VALUE = "value"
LONGEST_PATTERN = 4000
#: The engine unrolls counts when it compiles, and that can't be interrupted.
LONGEST_UNROLLED = 50_000

_VALUE_GROUP = f"(?P<{VALUE}>"
_ENTITY = r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w+);"
_ESCAPE = r"\\[pPN]\{[^{}]*\}|\\."
_TOKEN = re.compile(
    rf"(?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\])|(?P<count>\{{(?:\d+,?\d*|,\d+)\}})|{_ENTITY}|{_ESCAPE}"
    r"|(?P<call>\(\?(?:[R&]|P[>&]|[-+]?\d))|(?P<unsupported>\(\?(?:#|[\w-]*[xr]))|\((?:\?(?:[:=!>]|<[=!]))?|.",
    re.DOTALL,
)


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """The compiled pattern. A bad one raises a ValueError that names the cause."""
    import regex

    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"the pattern is longer than {LONGEST_PATTERN} characters")
    translated = _translate(unicodedata.normalize("NFC", pattern))
    try:
        return regex.compile(translated, regex.IGNORECASE | regex.MULTILINE | regex.VERSION0)
    except Exception as error:  # Besides its own error, the engine raises KeyError, RecursionError and others.
        raise ValueError(f"not a valid pattern: {getattr(error, 'msg', error)}") from None


def _translate(pattern: str) -> str:
    translation = _Translation()
    for found in _TOKEN.finditer(pattern):
        if found["call"]:
            raise ValueError("a pattern can't call itself or its groups")
        if found["unsupported"]:
            raise ValueError("a pattern can't use (?x), (?r) or (?#...)")
        translation.add(found[0], is_count=bool(found["count"]))
    if translation.groups:
        opening = translation.groups[-1][0]
        raise ValueError(f"a {opening} is never closed; write \\{opening} for one in the text")
    return "".join(translation.written)


class _Translation:
    """The regular expression so far, and how large it will be once the engine has unrolled its counts."""

    def __init__(self) -> None:
        self.written: list[str] = []
        #: The opening of each group that is still open, with the size before it.
        self.groups: list[tuple[str, int]] = []
        self.size = 0
        #: The size of the item that a count would repeat, or 0 if there is none.
        self.last = 0

    def add(self, token: str, is_count: bool) -> None:
        if is_count and self.last:
            self._repeat(int(token[1:-1].partition(",")[0] or 0))
        elif token == "+":
            self._repeat(1)
        elif token[0] == "(" or token == "{":
            token = self._open(token)
        elif token in (")", "}"):
            token = self._close(token)
        else:
            # Braces that hold digits but follow nothing mark a value.
            token = f"{_VALUE_GROUP}{token[1:-1]})" if is_count else _literal(token)
            self.size += 1
            self.last = 0 if token == "|" else self.last if token in ("*", "?") else 1
        if self.size > LONGEST_UNROLLED:
            raise ValueError("the pattern's counts are too large")
        self.written.append(token)

    def _repeat(self, least: int) -> None:
        self.size, self.last = self.size + self.last * least, self.last * (least + 1)

    def _open(self, token: str) -> str:
        if token == "{" and any(opening == "{" for opening, _ in self.groups):
            raise ValueError(r"braces mark the value and can't be nested; write \{ for a brace in the text")
        self.groups.append((token[0], self.size))
        self.last = 0
        return _VALUE_GROUP if token == "{" else token

    def _close(self, token: str) -> str:
        if not self.groups or self.groups[-1][0] + token not in ("()", "{}"):
            raise ValueError(f"a {token} closes nothing; write \\{token} for one in the text")
        if token == "}" and self.written[-1] == _VALUE_GROUP:
            raise ValueError("the braces are empty; put the value's pattern in them")
        self.last = self.size - self.groups.pop()[1] + 1
        return ")"


def _literal(token: str) -> str:
    token = re.sub(rf"{_ESCAPE}|({_ENTITY})|\s", _character, token)
    return r"\s" if token == " " else token


def _character(found: re.Match[str]) -> str:
    text = found[0]
    if is_entity := found[1] and (text[1] == "#" or text[1:] in html5):
        text = html.unescape(text)
    return " " if text.isspace() else re.escape(text) if is_entity else text
