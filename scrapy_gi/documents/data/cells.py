"""One value of a record as the text that fields are read from."""

import re
from decimal import Decimal
from html import unescape
from math import isfinite
from typing import Any

from scrapy_gi.documents.text import INLINE

_MARKUP = re.compile(r"</[a-zA-Z][\w:]*>|<(?:br|p|img|li|hr)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"(?is)<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|</?([a-z][\w:-]*+)[^<>]*+>")
#: Currencies whose minor unit is not a hundredth, by ISO 4217.
_WITHOUT_CENTS = frozenset("BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF".split())
_WITH_THOUSANDTHS = frozenset("BHD IQD JOD KWD LYD OMR TND".split())
_ENTITY = re.compile(r"&#?\w{2,8};")


def text_of(value: Any) -> str:
    """A number exactly, a truth value as its word, and HTML as the text that it shows. Containers give nothing."""
    if type(value) is str:
        if "&" in value and "&lt;" in value and "<" not in value and _MARKUP.search(unescape(value)):
            value = unescape(value)
        if "<" in value and _MARKUP.search(value):
            value = _TAG.sub(lambda tag: "" if (tag[2] or "").lower() in INLINE else " ", value)
        return _ENTITY.sub(lambda entity: unescape(entity[0]), value) if "&" in value else value
    if type(value) is bool:
        return "true" if value else "false"
    if type(value) is float and isfinite(value):
        return f"{Decimal(repr(value)):f}".removesuffix(".0")
    if type(value) is dict:
        return text_of(value.get("#text")) if type(value.get("#text")) is str else ""
    return str(value) if type(value) is int else ""


def address_of(value: Any, kind: str) -> str:
    """The URL of a "link" or an "image": the value itself, or that of the first <a> or <img> in its HTML."""
    if type(value) is not str or "<" not in value:
        return text_of(value)
    start = r"<a\b[^<>]*?\shref" if kind == "link" else r"<img\b[^<>]*?\ssrc"
    found = re.search(start + r"""=["']?([^"'\s<>]+)""", value, re.IGNORECASE)
    return unescape(found[1]) if found else ""


def in_whole_units(amount: Any, scale: Any, is_divisor: bool = False) -> str:
    """An amount of cents or their like, divided. `scale` is a number of decimal places, a currency or a divisor."""
    digits, by = text_of(amount), text_of(scale).upper()
    if re.fullmatch("[A-Z]{3}", by):
        by = "0" if by in _WITHOUT_CENTS else "3" if by in _WITH_THOUSANDTHS else "2"
    if not re.fullmatch(r"-?[0-9]{1,25}(?:\.[0-9]+)?", digits) or not re.fullmatch(
        "10{0,9}" if is_divisor else "[0-9]", by
    ):
        return ""
    return f"{Decimal(digits).scaleb(1 - len(by) if is_divisor else -int(by)):f}"


def with_currency(amount: str, code: Any) -> str:
    return f"{amount} {code.upper()}" if amount and type(code) is str and len(code) == 3 and code.isalpha() else amount


def filled_in(template: list[str] | tuple[str, ...], values: list[Any]) -> str:
    """The pieces of a template with the values between them, or nothing if one is missing."""
    texts = [text_of(value) for value in values]
    return "".join(map(str.__add__, template, [*texts, ""])) if all(texts) else ""


def members_in(value: Any) -> list[Any]:
    return value if type(value) is list else [] if value is None else [value]


def page_of(fragments: list[Any]) -> str:
    """Pieces of HTML as one page. Rows get a table, since a parser drops their tags outside one."""
    html = "\n".join(dict.fromkeys(each for each in fragments if type(each) is str))
    return f"<table>{html}</table>" if html.lstrip()[:3].lower() == "<tr" else html
