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

_ENTITY = r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w+);"
_ESCAPE = r"\\[pPN]\{[^{}]*\}|\\."
_TOKEN = re.compile(
    rf"(?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\])|(?P<count>\{{(?:\d+,?\d*|,\d+)\}})|{_ENTITY}|{_ESCAPE}"
    r"|(?P<call>\(\?(?:[R&]|P[>&]|[-+]?\d))|(?P<unsupported>\(\?(?:#|[\w-]*[xr]))|\((?:\?(?:[:=!>]|<[=!]))?|.",
    re.DOTALL,
)


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError with the cause."""
    import regex

    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"the pattern is longer than {LONGEST_PATTERN} characters")
    translated = _translate(unicodedata.normalize("NFC", pattern))
    try:
        return regex.compile(translated, regex.IGNORECASE | regex.MULTILINE | regex.VERSION0)
    except Exception as error:  # besides its own error, the engine raises KeyError, RecursionError and others
        raise ValueError(f"not a valid pattern: {getattr(error, 'msg', error)}") from None


def _translate(pattern: str) -> str:
    written: list[str] = []
    # Each open group's opening, with the unrolled size before it; and that size now, and of the last item.
    groups: list[tuple[str, int]] = []
    size = last = 0
    for found in _TOKEN.finditer(pattern):
        token = found[0]
        if found["call"]:
            raise ValueError("a pattern can't call itself or its groups")
        if found["unsupported"]:
            raise ValueError("a pattern can't use (?x), (?r) or (?#...)")
        if found["count"] and last:
            least = int(token[1:-1].partition(",")[0] or 0)
            size, last = size + last * least, last * (least + 1)
        elif token[0] == "(" or token == "{":
            if token == "{" and any(opening == "{" for opening, _ in groups):
                raise ValueError(r"braces mark the value and can't be nested; write \{ for a brace in the text")
            groups.append((token[0], size))
            token, last = f"(?P<{VALUE}>" if token == "{" else token, 0
        elif token in (")", "}"):
            if not groups or groups[-1][0] + token not in ("()", "{}"):
                raise ValueError(f"a {token} closes nothing; write \\{token} for one in the text")
            if token == "}" and written[-1] == f"(?P<{VALUE}>":
                raise ValueError("the braces are empty; put the value's pattern in them")
            token, last = ")", size - groups.pop()[1] + 1
        elif token == "+":
            size, last = size + last, last * 2
        else:
            token = f"(?P<{VALUE}>{token[1:-1]})" if found["count"] else _literal(token)
            size, last = size + 1, 0 if token == "|" else last if token in ("*", "?") else 1
        if size > LONGEST_UNROLLED:
            raise ValueError("the pattern's counts are too large")
        written.append(token)
    if groups:
        raise ValueError(f"a {groups[-1][0]} is never closed; write \\{groups[-1][0]} for one in the text")
    return "".join(written)


def _literal(token: str) -> str:
    token = re.sub(rf"{_ESCAPE}|({_ENTITY})|\s", _character, token)
    return r"\s" if token == " " else token


def _character(found: re.Match[str]) -> str:
    text = found[0]
    if is_entity := found[1] and (text[1] == "#" or text[1:] in html5):
        text = html.unescape(text)
    return " " if text.isspace() else re.escape(text) if is_entity else text
