"""Requested fields: they help to choose the record, and give their names and types to the fields that fit them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scrapy_gi.fields import Field, infer_fields
from scrapy_gi.fields.meaning.matching import accepts, match_names
from scrapy_gi.wrapper.draft import Draft
from scrapy_gi.wrapper.field_request import FieldRequest
from scrapy_gi.wrapper.hints.choice import Choice

_CHOICES_TRIED = 4
#: Menus have a title and a link too, so the ranking is overturned only by a list that fits this much better.
_CLEAR_LEAD = 1.5


def drafts_by_request(
    request: FieldRequest, choices: Sequence[Choice], strategy: str
) -> Iterator[tuple[Choice, Draft, tuple[Field, ...]]]:
    """The choices with their drafts and fields, in their order unless a later one clearly has what is asked for."""
    wanted = request.types
    drafted = (
        (choice, draft, infer_fields(draft.sample, wanted)) for choice in choices if (draft := choice.draft(strategy))
    )
    tried, fits = [], []
    for each in drafted if wanted else ():
        tried.append(each)
        fits.append(sum(match.score for match in match_names(wanted, each[2]).values()))
        if _CLEAR_LEAD * fits[0] >= len(wanted) or len(tried) == _CHOICES_TRIED:
            break
    if tried and max(fits) >= max(_CLEAR_LEAD * fits[0], fits[0] + 0.5):
        tried.insert(0, tried.pop(fits.index(max(fits))))
    yield from tried
    yield from drafted


def with_requested(request: FieldRequest, fields: Sequence[Field]) -> list[Field]:
    """The fields that answer the request, under its names and types, and then the others."""
    wanted = request.types
    matches = match_names(wanted, fields)
    answers = []
    for name, match in matches.items():
        field = match.field
        if name != field.name:
            reason = f"{name} was asked for"
            field = replace(field, name=name, confidence=round(match.score, 2), evidence=(reason, *field.evidence))
        answers.append(_retyped(field, wanted[name], request))
    used = [match.field for match in matches.values()]
    # The crawl follows a record's `url`, so that name stays. Another name that is asked for and doesn't fit must go.
    rest = [field for field in fields if field not in used or (field.name == "url" and "url" not in matches)]
    reserved = {*wanted, *(key for field in answers for key in field.outputs)} - {"currency"}
    return answers + [replace(each, name=f"other_{each.name}") if each.name in reserved else each for each in rest]


def _retyped(field: Field, type: str | None, request: FieldRequest) -> Field:
    if type == "text":
        # Text means the page's own words, unless a companion such as the currency is asked for too.
        is_split = any(name in field.outputs for name, _ in request.columns if name != field.name)
        stays = is_split or field.type == "url" or (request.is_class and field.type not in ("money", "number"))
    elif request.is_class:
        stays = accepts(type, field.type)
    else:
        stays = type is None or (type, field.type) in (("number", "money"), ("list", "group"))
    return field if stays else replace(field, type=type)  # type: ignore[arg-type]
