"""What a plan's steps and readers do to a page. Generated extractors call these, and so does the learner."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

from turbohtml import Document, Element, Node, Text, parse

from scrapy_gi.template.plan import UNIT, Plan, Unit
from scrapy_gi.template.query import query
from scrapy_gi.template.text import KEYS, LINKED_DATA, is_invisible, label_of, one_line, shape_of, spaced, text

_Value = TypeVar("_Value", str, Element)
_BATCH = 128
_SITE_TYPES = frozenset(["None", "BreadcrumbList", "ItemList", "Organization", "WebPage", "WebSite"])
_LAZY_SOURCES = frozenset(
    "data-src data-original data-original-src data-lazy data-lazy-src data-lazyload data-echo data-url data-image "
    "data-img data-bg data-background data-background-image lazy-src original".split()
)
_PLAIN_IMAGE = frozenset(
    "align alt border class decoding fetchpriority height id itemprop loading sizes src style title width".split()
)
_NO_SOURCE = re.compile(r"^on|set|error|fallback|default|placeholder")
_SOURCE_NAME = re.compile(r".src|src.|source|url|ima?g|lazy|thumb")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif)(?:\?|$)", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|/|[\w.-]+/|[\w.-]+\.\w{3,4}$")
_PLACEHOLDER = re.compile(r"placeholder|spacer|blank|transparent|loading|loader|spinner|lazy|1x1\.")
_SPACER = re.compile(r"(?:pixel|px|\w|gr[ae]y|empty|clear)\.gif")
_WAY_UP = re.compile(r"^((?:\.\.?/)*)")
_CSS_URL = re.compile(r"""url\(\s*['"]?([^'")]+)""")
_SRCSET = re.compile(r"\s*(\S+?)(?:\s+([\d]+)[\d.]*[wx]\s*,?|,\s|,?\s*$)")


class Base:
    """Makes a page's URLs absolute, sparing the common forms a `urljoin`, which costs more than a whole record."""

    def __init__(self, document: Document, url: str) -> None:
        base = document.select_one("base[href]")
        self.url = url
        if base is not None:
            self.url = self._join(base.attr("href") or "") or url
        scheme, host, path, _, _ = urlsplit(self.url)
        self._scheme = f"{scheme}:"
        self._origin = f"{scheme}://{host}"
        #: The page's own folder, and where `./`, `../` and their like lead.
        self._folders = {"": self._origin + (path[: path.rfind("/") + 1] or "/")}

    def absolute(self, url: str | None) -> str | None:
        if not url:
            return None
        if url[-1] not in "?#; \t\r\n" and "[" not in url and "\n" not in url and "\t" not in url:
            if (first := url[0]) == "h" and url.startswith(("https://", "http://")):
                return url
            way, rest = _WAY_UP.split(url, 1)[1:] if first == "." else ("", url)
            if "/." not in rest:
                if first == "/":
                    return (self._scheme if url[1:2] == "/" else self._origin) + url
                if rest[:1].isalnum() and ":" not in rest and "//" not in rest:
                    return (self._folders.get(way) or self._folders.setdefault(way, urljoin(self.url, way))) + rest
        return self._join(url)

    def _join(self, url: str) -> str | None:
        url = url.strip()
        if url in ("", "#") or url[:11].lower().startswith(("javascript:", "data:", "vbscript:", "about:")):
            return None
        try:
            return urljoin(self.url, url)
        except ValueError:
            return None


#: For asking whether an element has a URL at all.
ANYWHERE = Base(parse(""), "http://localhost/")


def find_records(document: Document, plan: Plan) -> list[Element]:
    if not plan.anchor or (plan.witness and document.select_one(plan.witness) is None):
        return []
    anchors = document.select(plan.anchor)
    if plan.scope:
        scopes = set(query(plan.scope).elements(document))
        anchors = [a for a in anchors if a in scopes or not (plan.scope_is_anchor or scopes.isdisjoint(a.ancestors))]
    if plan.unit:
        return units(anchors, plan.unit)
    if plan.witness and any(parent and parent.closest(plan.anchor) for parent in {each.parent for each in anchors}):
        return _unnested(anchors, plan.anchor)
    return anchors


def _unnested(records: list[Element], css: str) -> list[Element]:
    """Where a missing end tag has put records inside another, copies of them apart, so that no value is shared."""
    found: list[Element] = []
    nested: set[Element] = set()
    for record in records:
        if record in nested:
            continue
        if record.select_one(css) is None:
            found.append(record)
        else:
            nested.update(record.select(css))
            copy = deepcopy(record)
            found += [copy, *(inner.extract() for inner in copy.select(css))]
    return found


def units(anchors: list[Element], unit: Unit) -> list[Element]:
    """Puts an element around each record that spans siblings, so that it is read like any other."""
    others = set(anchors)
    starts = [_start(anchor, unit.before, others) for anchor in anchors]
    wrappers = []
    for number, (anchor, start) in enumerate(zip(anchors, starts, strict=True)):
        following = starts[number + 1] if number + 1 < len(starts) else None
        if following is not None and following is not start and following.parent is anchor.parent:
            end = following.previous_sibling
        else:
            end = _end(anchor, unit)
        if start.parent is anchor.parent and end is not None:
            wrappers.append(start.wrap_siblings(Element(UNIT), until=end))
    return wrappers


def _takes_place(node: Node) -> bool:
    return not is_invisible(node) if type(node) is Element else type(node) is Text and not node.data.isspace()


def _start(anchor: Element, before: int, anchors: set[Element]) -> Node:
    start: Node = anchor
    if before:
        for node in anchor.previous_siblings:
            if node in anchors:
                break
            if _takes_place(node):
                start, before = node, before - 1
                if not before:
                    break
    return start


def _end(anchor: Element, unit: Unit) -> Node:
    end: Node = anchor
    room = unit.longest
    for node in anchor.next_siblings:
        if type(node) is Element and not is_invisible(node):
            if not room or not node.matches(unit.members):
                break
            room -= 1
        end = node
    return end


def batches(records: list[Element]) -> Iterator[list[Element]]:
    """Records are read once for each column, so no more are taken at a time than the processor's cache holds."""
    return (records[start : start + _BATCH] for start in range(0, len(records), _BATCH))


def headings(records: list[Element], css: str, anchor: str) -> dict[Element, Element | None]:
    """For each record, the last match of `css` before it."""
    if not records:
        return {}
    document = next(filter(None, (record.closest("html") for record in records)), records[0])
    found: dict[Element, Element | None] = dict.fromkeys(records)
    candidates = set(document.select(css))
    heading = None
    for element in document.select(f"{css}, {anchor}"):
        if element in found:
            found[element] = heading
        elif element in candidates:
            heading = element
    return found


def nth(row: list[_Value], index: int, shapes: Sequence[str] = ()) -> _Value | None:
    """`shapes` are those that each place had, if the sample's rows were all of one length.

    In a row of another length, a value is taken only if the shapes leave no doubt about its place.
    """
    if not shapes or len(row) == len(shapes):
        return row[index] if -len(row) <= index < len(row) else None
    index %= len(shapes)
    found = [shape_of(value if isinstance(value, str) else text(value)) for value in row]
    if len(row) > len(shapes) and all(map(str.__contains__, shapes, found)):
        return row[index]  # what is new comes last
    forwards = _paired(found, shapes).get(index)
    backwards = _paired(found[::-1], shapes[::-1]).get(len(shapes) - 1 - index)
    return row[forwards] if forwards is not None and backwards == len(row) - 1 - forwards else None


def _paired(found: list[str], shapes: Sequence[str]) -> dict[int, int]:
    """For each place, the first value that can stand there, passing over places or values, whichever are more."""
    pairs: dict[int, int] = {}
    place = value = 0
    while place < len(shapes) and value < len(found):
        if found[value] in shapes[place]:
            pairs[place] = value
            place, value = place + 1, value + 1
        elif len(found) < len(shapes):
            place += 1
        else:
            value += 1
    return pairs


def next_element(element: Element) -> Element | None:
    return next((node for node in element.next_siblings if type(node) is Element and not is_invisible(node)), None)


def keyed(elements: list[Element], key: str) -> dict[str, Element]:
    """The first element of each wording."""
    key_of = KEYS[key]
    return {key_of(element): element for element in reversed(elements)}


def other(elements: dict[str, Element], keys: Collection[str]) -> Element | None:
    return next((element for key, element in reversed(elements.items()) if key not in keys), None)


def after(element: Element, through: Collection[str]) -> str:
    return one_line(spaced(element.next_siblings, through, None))


def own(element: Element, through: Collection[str], wrapper: str) -> str:
    """`wrapper` is CSS for a child that is no part of the template, and so can only have been put around the text."""
    if value := one_line(spaced(element.children, through)):
        return value
    return text(child) if wrapper and (child := element.select_one(wrapper)) else ""


def labelled(lines: list[str], label: str) -> str | None:
    return next((value for value in lines if label_of(value) == label), None)


def attribute(element: Element, name: str) -> str | None:
    return (value := element.attr(name)) and " ".join(value.split())


def classes(element: Element, constants: Collection[str]) -> str:
    return " ".join(name for name in (element.attr("class") or "").split() if name not in constants)


def image(element: Element, base: Base) -> str | None:
    """The real picture of an <img>, wherever lazy loading has put it."""
    source = element.attr("src") or ""
    known, possible, is_plain = _source_attributes(*element.attrs)
    if lazy := known and _lazy_source(element, known):
        return base.absolute(lazy)
    if source and is_plain and element.closest("picture") is None:
        return base.absolute(source)  # there is nowhere else for the picture to be
    stands_in = not source or source.startswith("data:") or _is_placeholder(source)
    if stands_in:
        if lazy := _lazy_source(element, (name for name in possible if _may_be_source(element, name))):
            return base.absolute(lazy)
        picture = element.closest("picture")
        sources = [element, *(picture.select("source") if picture else ())]
        srcsets = (each.attr(name) for each in sources for name in ("data-srcset", "srcset"))
        source = next(filter(None, map(_largest, srcsets)), source)
    return base.absolute(source)


@lru_cache(maxsize=256)  # a list's pictures all have the same attributes
def _source_attributes(*names: str) -> tuple[list[str], list[str], bool]:
    """Those that are known to hold a lazy picture, those that may, and whether `src` is the only place for one."""
    possible = [name for name in names if name not in _PLAIN_IMAGE and not _NO_SOURCE.search(name)]
    is_plain = not possible and not any(name.endswith("srcset") for name in names)
    return [name for name in possible if name in _LAZY_SOURCES], possible, is_plain


def _may_be_source(element: Element, name: str) -> bool:
    return bool(_SOURCE_NAME.search(name) or _PICTURE_FILE.search(element.attr(name) or ""))


def _lazy_source(element: Element, names: Iterable[str]) -> str | None:
    """The picture that a script will load, from the first of these attributes that has one."""
    for name in names:
        url = element.attr(name) or ""
        if _ADDRESS.match(url) and not _is_placeholder(url):
            return url
    return None


def _is_placeholder(url: str) -> bool:
    name = url.partition("?")[0].rpartition("/")[2].lower()
    return len(name) <= 40 and bool(_PLACEHOLDER.search(name) or (len(name) < 10 and _SPACER.match(name)))


def _largest(srcset: str | None) -> str | None:
    if not srcset or srcset.startswith("data:") or len(srcset) > 20_000:
        return None
    return max(((float(size or 0), url) for url, size in _SRCSET.findall(srcset)), default=(0, None))[1]


def background(element: Element, base: Base) -> str | None:
    found = _CSS_URL.search(element.attr("style") or "")
    lazy = (
        None
        if element.attr("href") or element.attr("data-url")
        else _lazy_source(element, filter(_LAZY_SOURCES.__contains__, element.attrs))
    )
    return base.absolute(lazy or (found and found[1]))


def selected(element: Element, selector: str, base: Base) -> list[str]:
    """The values of a user's selector, with addresses made absolute."""
    compiled = query(selector)
    values = compiled.values(element)
    is_address = compiled.attribute in ("href", "data-href", "src", "poster") or compiled.attribute in _LAZY_SOURCES
    return [url for value in values if (url := base.absolute(value))] if is_address else values


def linked_data(element: Element) -> dict[str, str]:
    """The plain values of the fullest thing that JSON-LD in the element describes, by their dotted paths."""
    things: list[Any] = []
    for script in element.iter_elements("script", include_self=True):
        if script.attr("type") == LINKED_DATA:
            with suppress(ValueError, RecursionError):
                things.append(json.loads(script.text, strict=False, parse_float=str, parse_int=str))
    for thing in things:
        members = thing.get("@graph") if isinstance(thing, dict) else thing
        things += members if isinstance(members, list) else []
    subjects = (thing for thing in things if isinstance(thing, dict) and str(thing.get("@type")) not in _SITE_TYPES)
    pending: list[tuple[str, Any]] = [("", max(subjects, key=len, default=None))]
    values = {}
    for path, value in pending:
        if isinstance(value, dict):
            pending.extend((f"{path}.{key}" if path else key, member) for key, member in value.items())
        elif isinstance(value, list):
            pending.extend((path, member) for member in value[:1])  # one slot, one value
        elif isinstance(value, str):
            values[path] = " ".join(value.encode(errors="replace").decode().split())
    return values


def nested(
    read: Callable[[list[Element], Base], list[Any]], members: Sequence[list[Element] | None], base: Base
) -> list[list[Any]]:
    """Reads the members of all records at once, and deals the values back to their records."""
    values = iter(read([member for found in members if found for member in found], base))
    return [list(filter(None, islice(values, len(found)))) if found else [] for found in members]
