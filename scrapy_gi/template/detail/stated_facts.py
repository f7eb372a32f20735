"""What a page states about its subject for programs: in microdata, JSON-LD, meta tags and embedded state.

A statement that repeats a shown value tells what that value is. Only the others become columns of their own.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from turbohtml import Element

from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.extraction.stated_values import AS_LIST, embedded_state
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.detail.main_picture import is_icon
from scrapy_gi.template.detail.stated_lists import IN_PIECES
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.structure.parts import Part
from scrapy_gi.template.tree import TEXT, Node
from scrapy_gi.wordlists import index, table, terms

_MOST_PATHS = 40
_TO_THE_PAGE = Step("..")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
#: A subject has one of each, however differently a statement words it.
_SINGLE = ("name", "description", "image")


@dataclass
class _Statement:
    #: What it states, as a schema.org property or a script's key.
    name: str
    #: Its value on each page, or "".
    values: list[str]
    slot: Slot
    kind: str
    source: str
    #: Whether it may be a column. If not, it only tells what a shown value is.
    is_fact: bool = True

    @property
    def evidence(self) -> dict[str, object]:
        tag, sign = "script" if self.kind == "data" else "meta", f"it is in {self.source}"
        return {"tags": (tag,), "attribute": self.slot.name, "itemprop": self.name, "signs": (sign,)}


def property_of(path: str) -> str:
    """What a path of schema.org properties says of the subject, or "". `brand.name` is `brand`."""
    *things, name = steps = path.split(".")
    if "@" in path or AS_LIST in path or not terms("other things", "statements").isdisjoint(things):
        return ""
    if parties := terms("parties", "statements").intersection(things):
        return things[-1] if {things[-1]} == parties and name == ("url" if "image" in parties else "name") else ""
    if name in terms("other things", "statements") or (things and name in ("image", "description", "headline")):
        return ""
    return _same_as().get(name, name) if len(steps) == 1 or name not in ("name", "value") else _owner(things)


def _owner(things: list[str]) -> str:
    """The property that has a name or a value. An offer's name is no fact, and neither is an identifier's."""
    name = next((each for each in reversed(things) if each != "value"), "")
    return "" if name in terms("wholes", "statements") else name


def _same_as() -> dict[str, str]:
    return {other: name for name in _SINGLE for other in terms(name, "statements")}


def microdata_of(node: Node) -> str:
    """The property that microdata gives the element's value, or "" if there is none or it is another thing's."""
    own = node.element if node.tag != TEXT else None
    around = (each.element for each in islice(node.ancestors(), 3) if each.size == node.size > 0)
    holder = next((each for each in chain([own], around) if each and each.attr("itemprop")), None)
    if holder is None:
        return ""
    scopes = [each for each in node.ancestors() if each.element is not holder and "itemscope" in each.element.attrs]
    if any(_is_another_thing(each.element) for each in scopes):
        return ""
    steps = [(each.attr("itemprop") or "").partition(" ")[0] for each in (holder, *(s.element for s in scopes))]
    name = property_of(".".join(step for step in reversed(steps) if step and step != "mainEntity"))
    return "" if name in terms("wholes", "statements") else name


def _is_another_thing(scope: Element) -> bool:
    """Whether it is an item of its own, such as a video or the site's owner, that doesn't hold the page's heading."""
    is_of_that_type = (scope.attr("itemtype") or "").rpartition("/")[2] in terms("other types", "statements")
    return is_of_that_type and not scope.attr("itemprop") and scope.select_one("h1") is None


def stated_slots(subjects: Sequence[Subject], page: Part, shown: list[Found]) -> Iterator[tuple[Found, Found | None]]:
    """The slots for what is stated, which have no ids yet. One that is only a spare for a shown value comes with it."""
    title = next((found for found in shown if found.evidence["itemprop"] == "name"), None)
    #: The pages on which each property already has a column.
    known = {found.evidence["itemprop"]: set(found.part.nodes) for found in reversed(shown)}
    for each in chain(_in_json_ld(subjects), _in_meta_tags(subjects), _in_scripts(subjects, title)):
        pages = {number for number, value in enumerate(each.values) if value}
        copies = _named_copies(each, shown)
        is_known = each.name in known and (each.name in _SINGLE or each.source != "JSON-LD")
        is_shown = any(pages <= set(found.part.nodes) for found in copies) or (is_known and pages <= known[each.name])
        known[each.name] = known.get(each.name, set()) | pages
        twins = (found for found in copies if is_shown and each.source == "JSON-LD" and _is_twin(found, each.values))
        twin = next(twins, None)
        if each.is_fact and pages and (twin or not is_shown):
            yield Found(each.slot, each.kind, page, each.evidence), twin


def _named_copies(statement: _Statement, shown: list[Found]) -> list[Found]:
    """The shown values that the statement repeats. They get its name."""
    copies = [found for found in shown if _repeats(found, statement.values)]
    for found in copies:
        found.evidence["signs"] += (f"{statement.source} repeats it",)
        if not found.evidence["itemprop"] and statement.name.lower() not in _SINGLE:
            found.evidence["itemprop"] = statement.name
    return copies


def _in_json_ld(subjects: Sequence[Subject]) -> Iterator[_Statement]:
    things = [subject.stated for subject in subjects]
    paths = () if _is_site_wide(things) else filter(property_of, dict.fromkeys(chain.from_iterable(things)))
    for path in islice(paths, _MOST_PATHS):
        values, slot = [thing.get(path, "") for thing in things], Slot(0, (_TO_THE_PAGE,), "data", path)
        is_fact = not any(path.partition(".")[0] in terms(key, "statements") for key in IN_PIECES)
        yield _Statement(property_of(path), values, slot, "data", "JSON-LD", is_fact)


def _in_meta_tags(subjects: Sequence[Subject]) -> Iterator[_Statement]:
    is_article = subjects[0].meta("og:type") == "article"
    for key, tags in table("statements").items():
        name = key.removeprefix("meta ")
        for tag in tags if name != key else ():
            values = [subject.meta(tag) for subject in subjects]
            # An author may be given as the address of a profile.
            if any(values) and (name == "image" or "://" not in max(values)):
                step = Step(f'meta:is([property="{tag}"], [name="{tag}" i])')
                slot = Slot(0, (_TO_THE_PAGE, step), "link" if name == "image" else "attribute", "content")
                kind = "image" if name == "image" else "attribute"
                # What two pages share is the site's default, though a blog may well have only one author.
                is_shared = len(set(values)) < len(values) and name in _SINGLE
                is_fact = not (is_shared or _is_site_wide(values)) or (name == "author" and is_article)
                is_fact = is_fact and not (name == "image" and is_icon(max(values)))
                yield _Statement(name, values, slot, kind, "a meta tag", is_fact)


def _in_scripts(subjects: Sequence[Subject], title: Found | None) -> Iterator[_Statement]:
    """Scripts hold much that is no fact, so only the keys that name a well-known one may be columns."""
    if title is None:
        return
    headings = (title.part.nodes.get(number) for number in range(len(subjects)))
    things = [embedded_state(node.element) if node else {} for node in headings]
    for path in dict.fromkeys(chain.from_iterable(things)):
        name = property_of(path)
        values = [thing.get(path, "") for thing in things]
        if name and path.count(".") < 3 and not _is_site_wide(values):
            is_fact = index("names").get(_CAMEL.sub(" ", name).lower()) in terms("in scripts", "statements")
            is_fact = is_fact and all(values) and path.count(".") < 2
            yield _Statement(name, values, Slot(0, title.slot.path, "state", path), "data", "a script", is_fact)


def _is_site_wide(statements: Sequence[object]) -> bool:
    return len(statements) > 1 and statements.count(statements[0]) == len(statements)


def _repeats(found: Found, stated: list[str]) -> bool:
    """Whether the value, with or without its label, is the stated one on all pages that have both."""
    pairs = [(node.text, _letters(stated[page])) for page, node in found.part.nodes.items() if stated[page]]
    if found.kind not in ("text", "list") or not any(len(value) > 2 for _, value in pairs):
        return False
    return all(value in (_letters(text), _letters(text.partition(":")[2])) for text, value in pairs)


def _is_twin(found: Found, stated: list[str]) -> bool:
    """Whether the statement has the very words that are shown. Numbers and dates are written otherwise for programs."""
    texts = [(node.text, stated[page]) for page, node in found.part.nodes.items()]
    return found.kind == "text" and all(shown == value and value[0].isalpha() for shown, value in texts)


def _letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text[:200]).lower()[:60]
