"""A record's last step: keeping the columns that GI_FIELDS or GI_ITEM_CLASS ask for, and saying what is missing.

Wrappers keep their other fields up to here, so that ids and detail pages are the same whatever is asked for.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scrapy.settings import BaseSettings

from scrapy_gi.crawl.feeds.item_class import ItemBuilder
from scrapy_gi.crawl.feeds.one_unit import OneUnit
from scrapy_gi.crawl.options import Options, item_class_of
from scrapy_gi.fields import Field
from scrapy_gi.fields.meaning.matching import accepts, match_names
from scrapy_gi.wrapper.field_request import COMPANIONS, FieldRequest, is_companion, requested_class, unfilled
from scrapy_gi.wrapper.items import TRAILING_FIELDS, Record, record_of, type_name

logger = logging.getLogger(__name__)

#: A price annotated as a float is still a price, and a link annotated as a str is still a link.
_FINER = {("number", "money"), ("text", "url"), ("list", "group")}


@dataclass(frozen=True)
class _Selection:
    """What is kept of the records that have one set of keys."""

    #: For each key that goes out, the record's key that fills it, and its type.
    sources: dict[str, str]
    types: dict[str, str]
    record_class: type[Record]


class Columns:
    def __init__(self, settings: BaseSettings, options: Options) -> None:
        self._options = options
        cls = item_class_of(settings)
        self._builder = ItemBuilder(cls, keep_origins=bool(settings.get("GI_DATABASE"))) if cls else None
        self._of_class = FieldRequest.of(cls)
        self._selections: dict[tuple[Any, ...], _Selection] = {}
        self._units: dict[str, OneUnit] = {}

    def item(self, record: Record, site: str) -> Any:
        """What goes out for the record."""
        if (selection := self._selection_for(record, site)) is None:
            return record
        known = record._values
        values = {name: value for name, source in selection.sources.items() if (value := known.get(source)) is not None}
        if self._builder is None:
            return record_of(selection.record_class, values)
        for name, source in selection.sources.items() if self._of_class.columns else ():
            if f"{source}_unit" in known and f"{name}_unit" not in selection.sources:
                self._unify(values, name, known[f"{source}_unit"], is_money=selection.types[name] == "money")
        return self._builder.item(values, record, selection.types)

    def sources(self, record: Record, site: str) -> Mapping[str, str] | None:
        """For each key that goes out, the record's key that fills it. None if the record goes out as it is."""
        selection = self._selection_for(record, site)
        return selection.sources if selection else None

    def _selection_for(self, record: Record, site: str) -> _Selection | None:
        request = self._of_class if self._of_class.columns else self._options.of(site).hints.get("fields")
        if request is None and self._builder is None:
            return None
        key = (request and site, type(record), *record.fields)
        if key not in self._selections:
            self._selections[key] = _selection(request, record, site)
        return self._selections[key]

    def _unify(self, values: dict[str, Any], name: str, unit: str, *, is_money: bool) -> None:
        assert self._builder is not None
        if name not in self._units:
            self._units[name] = OneUnit(name, self._builder.unit_of(name))
        for key in (name, f"{name}_max"):
            if key in values and not isinstance(values[key], str):
                given = values.pop(key)
                value = self._units[name].convert(given, unit, is_money=is_money)
                if value is not None:
                    values[key] = round(value) if value != given and self._builder.is_whole_number(key) else value


def _selection(request: FieldRequest | None, record: Record, site: str) -> _Selection:
    learned = {
        name: field.get("type") or type_name(type(record.get(name))) or "text" for name, field in record.fields.items()
    }
    if request is None:
        return _Selection({name: name for name in learned}, learned, type(record))
    wanted = dict(request.columns)
    sources = _sources(wanted, learned)
    if "image_urls" in wanted and "image_urls" not in sources and "image" in learned:
        sources["image_urls"] = "image"
    _report(request, sources, learned, site)
    types = {name: learned[source] for name, source in sources.items()}
    # What no wrapper declared was added by the spider, through gi_fields, and stays.
    constants = [name for name in learned if name not in type(record).fields and not name.startswith("detail_")]
    cls = requested_class((*request.columns, *((name, None) for name in constants)), types)
    sources = {name: sources[name] for name in (wanted if request.is_class else cls.fields) if name in sources}
    return _Selection(sources, {name: _declared(wanted.get(name), types[name]) for name in sources}, cls)


def _declared(wanted: str | None, learned: str) -> str:
    return wanted if wanted and (wanted, learned) not in _FINER else learned


def _sources(wanted: Mapping[str, str | None], learned: Mapping[str, str]) -> dict[str, str]:
    """A wrapper that was learned for the request has its names. Any other is matched by what its names say."""
    sources = {name: name for name in learned}
    lacking = {name: type for name, type in wanted.items() if name not in learned}
    spare = [Field(name, type, ()) for name, type in learned.items() if name not in wanted]  # type: ignore[arg-type]
    for name, match in match_names(lacking, spare).items():
        if accepts(wanted[name], match.field.type):
            own = match.field.name
            sources |= {name + end: own + end for end in ("", *COMPANIONS) if own + end in learned}
    for name in lacking.keys() - sources.keys():
        if name.endswith("_currency") and name.removesuffix("_currency") in sources and "currency" in learned:
            sources[name] = "currency"
    return sources


def _report(request: FieldRequest, sources: Mapping[str, str], learned: Mapping[str, str], site: str) -> None:
    if lacking := unfilled(request.columns, sources):
        used = {sources[name] for name, _ in request.columns if name in sources}
        others = [name for name in learned if name not in (*used, *TRAILING_FIELDS) and not is_companion(name, learned)]
        offer = f" The records also have {', '.join(others)}; to use one, rename it in the wrapper." if others else ""
        logger.warning(f"{site}: {lacking}.{offer}")
