"""Reading rule files."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from scrapy_gi.fields.meaning.names import safe_name
from scrapy_gi.fields.rules.patterns import LONGEST_PATTERN, compile_pattern
from scrapy_gi.fields.rules.rule import Context, Rule, RuleType

Source = str | os.PathLike[str]

PACKS = Path(__file__).with_name("packs")
LARGEST_FILE = 1_000_000
TYPES: dict[str, RuleType] = {
    "string": "text",
    "text": "text",
    "number": "number",
    "money": "money",
    "date": "date",
    "boolean": "boolean",
    "url": "url",
}
RESERVED = ("record_id", "page_url")

_LINE_BREAK = re.compile(r"\r\n?|\n")
_COMMENT = re.compile(r"^\s*#|\s#(?:\s|$)")
_PIECE = re.compile(r"(\d{1,9})\s*(?::\s*(.*))?")
_SECTION = re.compile(r"\[\s*(?:https?://)?(?:www\.)?([\w*.-]+)/?\s*\]", re.IGNORECASE)
_PART = re.compile(r"(?<!\\)(?<!\\[gL])(?<!\(\?)(?<!\(\?P)<(\w+)>")


class RuleError(ValueError):
    """A rule file can't be used. The message has the file, the line and the cause."""


def pack_names() -> list[str]:
    return sorted(path.stem for path in PACKS.glob("*.rules"))


def load_rules(sources: Source | Iterable[Source]) -> tuple[Rule, ...]:
    """The rules of a file or a bundled pack, or of several in order."""
    if not isinstance(sources, str | os.PathLike):
        return tuple(rule for source in sources for rule in load_rules(source))
    path = Path(sources).expanduser()
    pack = re.sub("[_ ]", "-", str(sources).lower())
    if pack in pack_names() and not path.is_file():
        return tuple(replace(rule, bundled=True) for rule in load_rules(PACKS / f"{pack}.rules"))
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise RuleError(f"{path}: {error.strerror}. The bundled packs are {', '.join(pack_names())}") from None
    if len(data) > LARGEST_FILE:
        raise RuleError(f"{path}: a rule file may have at most {LARGEST_FILE:,} bytes")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise RuleError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    return parse_rules(text, str(path))


def parse_rules(text: str, origin: str = "<rules>") -> tuple[Rule, ...]:
    parser = _RuleFileParser()
    for number, line in enumerate(_LINE_BREAK.split(unicodedata.normalize("NFC", text)), 1):
        try:
            parser.read(line.strip("\ufeff\x1a"))
        except ValueError as error:
            raise RuleError(f"{origin}, line {number}: {error}") from None
    if not parser.rules:
        raise RuleError(f"{origin}: the file has no rules")
    return tuple(parser.rules.values())


class _RuleFileParser:
    def __init__(self) -> None:
        self.rules: dict[tuple[str, str], Rule] = {}
        self.site = ""
        self.parts: dict[str, str] = {}

    def read(self, line: str) -> None:
        if comment := _COMMENT.search(line):
            if comment.start() and "{" in line[comment.end() :] and "{" not in line[: comment.start()]:
                raise ValueError(r"the braces are inside a comment; write \# for a # in the text")
            line = line[: comment.start()]
        if not (line := line.strip()):
            return
        if line.startswith("["):
            if not (section := _SECTION.fullmatch(line)):
                raise ValueError("expected a host name in brackets, such as [example.com], or [*] for all sites")
            self.site = "" if section[1] == "*" else section[1].lower()
            return
        head, equals, body = line.partition("=")
        if not equals or len(head.split()) != 2:
            raise ValueError(f"expected TYPE NAME = PATTERN, not {line[:60]!r}")
        type, name = head.split()
        if type.lower() == "let":
            self.parts[name] = self._expanded(body.strip())
            compile_pattern(self.parts[name])
        else:
            self._add(_type(type), _name(name), body.strip())

    def _add(self, type: RuleType, name: str, body: str) -> None:
        piece = _PIECE.fullmatch(body)
        context = Context(self._expanded(piece[2] or "" if piece else body), int(piece[1]) if piece else None)
        rule = self.rules.get((self.site, name), Rule(name, type, (), self.site))
        if rule.type != type:
            raise ValueError(f"{name} is already of type {rule.type}")
        self.rules[self.site, name] = replace(rule, contexts=(*rule.contexts, context))

    def _expanded(self, pattern: str) -> str:
        def part(found: re.Match[str]) -> str:
            if found[1] not in self.parts:
                raise ValueError(f"no 'let {found[1]}' comes before {found[0]}; rules see a page's text, not its tags")
            return f"(?:{self.parts[found[1]]})"

        return _PART.sub(part, pattern) if len(pattern) <= LONGEST_PATTERN else pattern


def _type(word: str) -> RuleType:
    if word.lower() not in TYPES:
        raise ValueError(f"unknown type {word!r}; the types are {', '.join(TYPES)}")
    return TYPES[word.lower()]


def _name(word: str) -> str:
    if word.lower() in RESERVED:
        raise ValueError(f"every record already has a {word.lower()}; choose another name")
    if safe_name(word) != word.lower():
        raise ValueError(f"{word!r} can't name a field; try {safe_name(word) or 'letters, digits and _'}")
    return word
