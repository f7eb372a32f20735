"""A user's selector, in parsel's dialect of CSS or in XPath, run on the browser's tree."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from cssselect import SelectorError
from parsel import css2xpath
from parsel.csstranslator import GenericTranslator
from turbohtml import Document, Element, Text, XPath

from scrapy_gi.documents.data.paths import is_jmespath
from scrapy_gi.documents.text import spaced, text
from scrapy_gi.extraction.plan import UNIT

_XPATH = re.compile(r"[/(@]|\.(?:[/.\[]|$)|[\w-]+\(")
_ONLY_IN_XPATH = re.compile(r"[/@]|(?:sibling|self|ancestor|parent|child|descendant)::|\[(?:\d|[\w:-]+\()")
_PSEUDO_ELEMENT = re.compile(r"""(.*?)(?:::(text)|::attr\(\s*['"]?([^\s'"()]+)['"]?\s*\))?""", re.DOTALL)
_FROM_THE_ROOT = re.compile(r"(^[\s(]*|\|\s*|^[\w-]+\(\s*)//")
_LAST_ATTRIBUTE = re.compile(r"(?:@|::attr\(\W*)([\w:-]+)\W*$")
_FUNCTION_OR_STRING = re.compile(r"""'[^']*'|"[^"]*"|((?<![\w:])[a-zA-Z][\w:-]*)\s*\(""")


def _has_class(context: Any, *names: str) -> bool:
    return type(node := context.context_node) is Element and all(map(node.has_class, names))


class Query:
    """Raises ValueError for a selector that is not CSS, XPath or JMESPath. JMESPath matches nothing in markup."""

    def __init__(self, selector: str) -> None:
        selector = selector.strip()
        self._xpath: XPath | None = None
        self._css, self._own_text, self._attribute = "", False, ""
        last = _LAST_ATTRIBUTE.search(selector)
        #: The attribute that the selector reads, if any.
        self.attribute = last[1].lower() if last and not selector.endswith("]") else ""
        try:
            self._take(selector)
        except ValueError:
            if not is_jmespath(selector):
                raise
            self._css, self._xpath = ":not(*)", None

    def _take(self, selector: str) -> None:
        if _XPATH.match(selector):
            self._compile(selector)
        elif not self._take_as_css(selector):
            try:
                self._compile(css2xpath(selector))  # Parsel knows a few more forms, such as :contains().
            except SelectorError as error:
                if not _ONLY_IN_XPATH.search(selector):
                    raise ValueError(str(error)) from None
                self._compile(selector)

    def _take_as_css(self, selector: str) -> bool:
        css, own_text, attribute = _PSEUDO_ELEMENT.fullmatch(selector).groups("")  # type: ignore[union-attr]
        if css != css.rstrip() and attribute:
            css += "*"
        try:
            if css or not selector:
                Element("p").select(css)
        except ValueError:
            return False
        # `p::text` is the paragraph's own text, and `p ::text` all the text in it.
        self._css, self._own_text, self._attribute = css, bool(own_text) and css[-1:].strip() != "", attribute
        return True

    def _compile(self, xpath: str) -> None:
        # A field's `//a` is meant to be the record's link, and not the page's first.
        relative = _FROM_THE_ROOT.sub(r"\1.//", xpath.removesuffix("//text()") or ".")
        self._xpath = XPath(relative, smart_strings=True, extensions={(None, "has-class"): _has_class})
        try:
            self._xpath(Element("p"))
        except (TypeError, re.error) as error:
            raise ValueError(str(error)) from None
        # An unknown function in a predicate would otherwise fail only on a page that gets that far.
        for name in filter(None, _FUNCTION_OR_STRING.findall(xpath)):
            if name.rpartition("::")[2] not in ("and", "or", "div", "mod", "has-class"):
                try:
                    XPath(f"{name}()")(Element("p"))
                except ValueError as error:
                    if "unknown function" in str(error):
                        raise

    def elements(self, context: Document | Element) -> list[Element]:
        """The matches at or below the context."""
        if self._xpath:
            found = self._xpath(context)
            return [each for each in found if type(each) is Element] if isinstance(found, list) else []
        if isinstance(context, Element) and (not self._css or context.matches(self._css)):
            return [context, *(context.select(self._css) if self._css else ())]
        return context.select(self._css) if self._css else []

    def values(self, record: Element) -> list[str]:
        """One text for each element that matches and has one."""
        if self._xpath:
            found = _texts(self._xpath(record))
            if not found and record.tag == UNIT and (first := record.select_one("*")):
                found = _texts(self._xpath(first))  # The user doesn't know of the element around siblings.
            return found
        elements = self.elements(record)
        if self._attribute:
            values = (" ".join((element.attr(self._attribute) or "").split()) for element in elements)
        elif self._own_text:
            values = (_joined([node.data for node in element if type(node) is Text]) for element in elements)
        else:
            values = (text(element) for element in elements)
        return list(filter(None, values))


def _joined(strings: list[str]) -> str:
    return " ".join(" ".join(strings).split())


def _texts(found: Any) -> list[str]:
    if not isinstance(found, list):
        return list(filter(None, [_joined([str(found).removesuffix(".0") if type(found) is float else str(found)])]))
    runs: dict[object, list[str]] = {}
    for number, each in enumerate(found):
        if not isinstance(each, str):
            runs[number] = [" ".join(spaced([each]).split())]
        elif each.is_attribute:  # type: ignore[attr-defined]
            runs[number] = [each]
        else:  # An element's runs of text are one value.
            owner = each.getparent()  # type: ignore[attr-defined]
            runs.setdefault(owner.parent if each.is_tail else owner, []).append(each)  # type: ignore[attr-defined]
    return list(filter(None, map(_joined, runs.values())))


def as_xpath(selector: str, *, relative: bool) -> str:
    """A user's CSS or XPath, for running on XML. A `relative` one starts at a record, even if it begins with `//`."""
    if not _XPATH.match(selector):
        with suppress(SelectorError):
            return GenericTranslator().css_to_xpath(selector)
    return _FROM_THE_ROOT.sub(r"\1.//", selector) if relative else selector


@lru_cache(maxsize=512)
def query(selector: str) -> Query:
    return Query(selector)
