"""Texts to typed values, with no word lists. An exported spider gets a copy of the functions that it calls."""

import datetime
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

Values = dict[str, Any]
Converter = Callable[[str, Any, Values], None]

NUMBER = re.compile(r"(?:(?<![\w.,])\.)?(?:\d{1,3}(?:[ '’]\d{3}(?!\d))+|\d+)(?:[.,]\d+)*")


def convert(found: Values, types: dict[str, Converter]) -> Values:
    item: Values = {}
    for name, value in found.items():
        if value and name in types:
            types[name](name, value, item)
        elif value:
            item[name] = value
    return item


def amount(kind: type, wordings: dict[str, Values], decimal: str = ".") -> Converter:
    """Reads numbers. `wordings` says what the text around one (#) means, and which other keys it sets.

    A new wording goes to NAME_text, and gives a number too if it starts as a known one does.
    """
    similar = {opening(wording): meaning for wording, meaning in reversed(wordings.items()) if "read" not in meaning}

    def put(name: str, text: str, item: Values) -> None:
        wording = NUMBER.sub("#", text)
        meaning = wordings.get(wording, similar.get(opening(wording), wordings.get("*")))
        number = None if meaning is None else number_in(text, decimal, meaning.get("read", 0))
        if meaning is None or number is None or wording not in wordings:
            item[f"{name}_text"] = text
        if meaning is not None and number is not None:
            number = Decimal(f"{(number * meaning['times']).normalize():f}") if "times" in meaning else number
            item[name] = number if kind is Decimal else float(number) if "." in str(number) else int(number)
            for key in [key for key in meaning if key not in ("read", "times")]:
                if meaning[key] is ... or item.setdefault(key, meaning[key]) != meaning[key]:
                    item[f"{name}_text"] = text

    return put


def opening(wording: str) -> tuple[str, int]:
    """The wording up to the word after its first number, and how many numbers it has."""
    return re.sub(r"(#\S*(?: \S+)?).*", r"\1", wording), wording.count("#")


def number_in(text: str, decimal: str, index: int | str) -> Decimal | None:
    """The text's number at this index. "cents" joins the first two, as in "26 99"."""
    numbers = NUMBER.findall(text)
    if isinstance(index, str):
        return Decimal(re.sub(r"\D", "", numbers[0]) + "." + numbers[1]) if re.fullmatch(r"\d\d", numbers[1]) else None
    # Only where the digits allow both readings, as in 1.250, does the site's habit decide.
    whole = r"\d*|[1-9]\d{0,2}(?P<mark>[.,' ’])(?:\d{2,3}(?P=mark))*\d{3}"
    for mark in (decimal, "," if decimal == "." else ".") if numbers else ():
        digits, _, fraction = numbers[index].partition(mark)
        if re.fullmatch(whole, digits) and re.fullmatch(r"\d*", fraction):
            return Decimal(re.sub(r"\D", "", digits) + "." + fraction)
    return None


def day(*layouts: str, months: str = "", fillers: str = "") -> Converter:
    """Reads dates: ISO ones, or a text's numbers and month names in one of the `layouts`.

    `months` are the site's own names, if not English. A text with more in it than `fillers` also goes to NAME_text.
    """

    def put(name: str, text: str, item: Values) -> None:
        parts, words = date_parts(text, months)
        value, length = date_in(text, parts, layouts)
        if value:
            item[name] = value
        if not value or length < len(parts) or not set(words) <= set(fillers.split()):
            item[f"{name}_text"] = text

    return put


def date_parts(text: str, months: str) -> tuple[list[str], list[str]]:
    """The numbers, months and am or pm of a text, and its other words."""
    english = "january february march april may june july august september october november december"
    known = {"am": "am", "pm": "pm"}
    for language in (english, months):
        for month, names in zip(english.split(), language.split(), strict=False):
            known |= {name[:length]: month[:3] for name in names.split("|") for length in (3, 4, None)}
    tokens = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=[ap])\. ?m\b", "m", text.lower()))
    parts = [known.get(token, token) for token in tokens if token in known or token.isdigit()]
    return parts, [token for token in tokens if token not in known and not token.isdigit()]


def date_in(text: str, parts: list[str], layouts: tuple[str, ...]) -> tuple[datetime.date | None, int]:
    """The first date, and how many parts it takes."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*", text):
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(text), len(parts)
    for start in range(min(len(parts), 10)):
        for layout in layouts:
            length = layout.count("%")
            with suppress(ValueError):
                value = datetime.datetime.strptime(" ".join(parts[start : start + length]), layout)
                value = value.replace(tzinfo=datetime.UTC) if re.search(r"\b(GMT|UTC)\b", text) else value
                return value if length > 3 else value.date(), length
    return None, 0


def one_of(meanings: dict[str, Any]) -> Converter:
    """Looks a text up. Any other goes to NAME_text."""

    def put(name: str, text: str, item: Values) -> None:
        item.update({name: meanings[text.lower()]} if text.lower() in meanings else {f"{name}_text": text})

    return put


def spelled(*numerals: str) -> Converter:
    """Reads numbers that are written as words, counting from zero."""

    def put(name: str, text: str, item: Values) -> None:
        item.update({name: numerals.index(text.lower())} if text.lower() in numerals else {})
        item[f"{name}_text"] = text

    return put


def has_class(flag: str) -> Converter:
    return lambda name, classes, item: item.update({name: True} if flag in classes.split() else {})


def without(prefix: str = "", suffix: str = "") -> Converter:
    def put(name: str, text: str, item: Values) -> None:
        if text != prefix.rstrip() and (rest := text.removeprefix(prefix).removesuffix(suffix)):
            item[name] = rest

    return put


def split_at(separator: str | None) -> Converter:
    def put(name: str, value: str | list[str], item: Values) -> None:
        parts = value if isinstance(value, list) else value.split(separator) if separator else [value]
        item[name] = [part.strip() for part in parts if part.strip()]

    return put


def piece(separator: str, which: str | int, put: Converter) -> Converter:
    """Of several facts in a text, takes the one in this place, or the first that has a number and this word."""

    def put_piece(name: str, text: str, item: Values) -> None:
        pieces = text.split(separator)
        if isinstance(which, int):
            pieces = pieces[which : which + 1 or None]
        else:
            pieces = [each for each in pieces if which in each and re.search(r"\d", each)]
        if pieces and pieces[0]:
            put(name, pieces[0], item)

    return put_piece


def joined(joint: str, put: Converter, most: int | None = None) -> Converter:
    return lambda name, value, item: put(name, value if isinstance(value, str) else joint.join(value[:most]), item)


def unlike(other: str, put: Converter) -> Converter:
    """Leaves out a value that only repeats another key's."""

    def put_if_different(name: str, text: str, item: Values) -> None:
        own: Values = {}
        put(name, text, own)
        if own.get(name) != item.get(other):
            put(name, text, item)

    return put_if_different


def members(types: dict[str, Converter], flat: bool = False) -> Converter:
    """Converts each sub-record. With `flat`, each becomes one text."""

    def put(name: str, found: list[Values], item: Values) -> None:
        if converted := [member for each in found if (member := convert(each, types))]:
            item[name] = [", ".join(map(str, member.values())) for member in converted] if flat else converted

    return put


def lasting(url: str, *volatile: str) -> str:
    """The URL without the parts that change from visit to visit."""
    if "=" not in url and "#" not in url:
        return url
    url, _, fragment = url.partition("#")
    path, _, query = url.partition("?")
    path = re.sub(r"(?i);\w*(?:sess|sid)\w*=[^/?]*|/ref=[^/?]*", "", path)
    query = "&".join(sorted(pair for pair in query.split("&") if pair.partition("=")[0] not in volatile))
    return path + (query and f"?{query}") + (f"#{fragment}" if re.fullmatch(r"([/!]|[^=]*\d)[^=]*", fragment) else "")


def digest(item: Values, *keys: str) -> str:
    """An id for a record that has none of its own."""
    values = [str(item.get(key, item.get(f"{key}_text", ""))) for key in keys]
    if not any(values):
        values = [*(str(value) for value in item.values() if not isinstance(value, Decimal)), "None"]
    return hashlib.blake2b("\x1f".join(values).encode(errors="replace"), digest_size=8).hexdigest()


def unique(url: str, digest: str, shared: list[str]) -> str:
    """The URL as an id, with the digest if several records share it or it only redirects."""
    return f"{url}#{digest}" if url in shared or url.partition("?")[0] in shared else url or digest


def told_apart(items: list[Values], *keys: str) -> list[Values]:
    """Adds a digest to the ids of a page's records that share a URL and yet differ."""
    digests: dict[str, set[str]] = {}
    for item in items:
        digests.setdefault(item["record_id"], set()).add(digest(item, *keys))
    return [
        {**item, "record_id": f"{item['record_id']}#{digest(item, *keys)}"}
        if len(digests[item["record_id"]]) > 1
        else item
        for item in items
    ]


def plain(value: Any) -> Any:
    """Money as a number in feeds, where Scrapy would write a string."""
    if isinstance(value, Decimal):
        return int(value) if value % 1 == 0 else float(value)
    if isinstance(value, list):
        return [{name: plain(part) for name, part in member.items()} for member in value]
    return value.isoformat() if isinstance(value, datetime.date) else value
