"""What a page states about its subject for search engines, in JSON-LD and Open Graph."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from scrapy_gi.extraction.plan import Slot, Step
from scrapy_gi.template.compile.slots import Found
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.structure.parts import Part

_MOST_PATHS = 40
_TO_THE_PAGE = Step("..")
#: Properties of schema.org that describe other things than the subject, or describe the markup.
_OTHER_THINGS = frozenset(
    "review reviews comment breadcrumb itemListElement potentialAction mainEntityOfPage isPartOf isRelatedTo "
    "isSimilarTo hasVariant hasPart video logo speakable interactionStatistic shippingDetails hasMerchantReturnPolicy "
    "additionalProperty url sameAs thumbnailUrl contentUrl bestRating worstRating valueAddedTaxIncluded "
    "priceValidUntil isAccessibleForFree unitCode offerCount "
    # A slot reads only the first member of these lists, and the page shows them whole.
    "recipeIngredient recipeInstructions".split()
)
#: Of these things, only the name is a fact about the subject.
_PARTIES = frozenset("author publisher brand seller provider organizer hiringOrganization creator image".split())
#: The Open Graph properties that are read if nothing else gives their fact, with their names in schema.org.
_OPEN_GRAPH = {
    "og:title": "name",
    "og:description": "description",
    "og:image": "image",
    "article:published_time": "datePublished",
    "product:price:amount": "price",
}
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def stated_slots(subjects: Sequence[Subject], page: Part, shown: list[Found]) -> Iterator[Found]:
    """Their slots have no ids yet. Where a statement repeats a shown value, it tells what that value is."""
    things = [subject.stated for subject in subjects]
    paths = [] if _is_site_wide(things) else list(filter(is_about_subject, dict.fromkeys(chain.from_iterable(things))))
    for path in paths[:_MOST_PATHS]:
        for found in shown:
            if not found.evidence["itemprop"] and _repeats(found, [thing.get(path) for thing in things]):
                found.evidence["itemprop"] = path.removesuffix(".name").removesuffix(".value").rpartition(".")[2]
        yield Found(Slot(0, (_TO_THE_PAGE,), "data", path), "data", page, {"tags": ("script",), "attribute": path})
    known = {*paths, *(found.evidence["itemprop"] for found in shown)}
    for name, role in _OPEN_GRAPH.items():
        stated = [subject.meta(name) for subject in subjects]
        if role not in known and any(stated) and not _is_site_wide(stated):
            yield _meta_slot(name, role, page)


def is_about_subject(path: str) -> bool:
    *things, name = path.split(".")
    if "@" in path or not _OTHER_THINGS.isdisjoint(things):
        return False
    if things and things[-1] in _PARTIES:
        return name == ("url" if things == ["image"] else "name")
    return name not in _OTHER_THINGS and not _PARTIES.intersection(things)


def _meta_slot(name: str, role: str, page: Part) -> Found:
    is_image = role == "image"
    slot = Slot(0, (_TO_THE_PAGE, Step(f'meta[property="{name}"]')), "link" if is_image else "attribute", "content")
    evidence = {"tags": ("meta",), "attribute": "content", "itemprop": role}
    return Found(slot, "image" if is_image else "attribute", page, evidence)


def _is_site_wide(statements: Sequence[object]) -> bool:
    return len(statements) > 1 and statements.count(statements[0]) == len(statements)


def _repeats(found: Found, stated: list[str | None]) -> bool:
    if found.kind != "text":
        return False
    pairs = [(_letters(node.text), _letters(stated[page] or "")) for page, node in found.part.nodes.items()]
    pairs = [(shown, value) for shown, value in pairs if value]
    return bool(pairs) and all(shown == value for shown, value in pairs) and any(len(value) > 2 for _, value in pairs)


def _letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text[:200]).lower()
