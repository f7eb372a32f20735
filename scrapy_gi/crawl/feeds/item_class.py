"""GI_ITEM_CLASS: records as instances of the user's own item class."""

import inspect
import logging
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, get_args, get_origin

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from scrapy_gi.crawl.options import item_class_of
from scrapy_gi.wrapper.field_request import annotations_of
from scrapy_gi.wrapper.items import Record, plain, type_name

logger = logging.getLogger(__name__)

#: For GI_DATABASE, which needs what the user's class may lack. By the id of each item that is on its way through the
#: pipelines: the item, its record, and the learned types of its fields.
ORIGINS: dict[int, tuple[Any, Mapping[str, Any], dict[str, str]]] = {}


def record_test(crawler: Crawler | None) -> Callable[[Any], bool]:
    """A test for whether an item holds a learned record, as opposed to being one of the project's other items."""
    if crawler is None or crawler.stats is None:
        return lambda item: isinstance(item, Record)
    stats, own_class = crawler.stats, item_class_of(crawler.settings) or Record

    def is_record(item: Any) -> bool:
        if Record in type(item).__mro__:  # `isinstance` is slow for items, whose class is abstract.
            return True
        # Hand-written spiders may use the same class, and pipelines often turn items into dicts.
        alike = isinstance(item, own_class) or (isinstance(item, dict) and "page_url" in item)
        return alike and bool(stats.get_value("gi/records"))

    return is_record


def _members(annotation: Any) -> Iterator[Any]:
    """The classes in an annotation such as `Decimal | None`."""
    if isinstance(cls := get_origin(annotation) or annotation, type) and type_name(cls):
        yield cls
    else:
        for argument in get_args(annotation):
            yield from _members(argument)


def _cast(value: Any, accepted: tuple[type, ...]) -> Any:
    """The value as one of the accepted types, if that changes nothing but its form."""
    if not accepted or type(value) in accepted:
        return value
    if isinstance(value, (int, float, Decimal)) and not isinstance(value, bool):
        if int in accepted and value == int(value):
            return int(value)
        if Decimal in accepted or float in accepted:
            return Decimal(str(value)) if Decimal in accepted else float(value)
    if isinstance(value, date) and (date in accepted or datetime in accepted):
        return value.date() if isinstance(value, datetime) else datetime.combine(value, time())
    for collection in (list, tuple, set, frozenset):
        if collection in accepted:
            return collection(value if isinstance(value, list) else [value])
    if str in accepted:
        return ", ".join(map(str, plain(value))) if isinstance(value, list) else str(plain(value))
    return value


class ItemBuilder:
    """Makes instances of the user's class from values by field name."""

    def __init__(self, cls: type, keep_origins: bool) -> None:
        self._cls = cls
        self._keep_origins = keep_origins
        annotations = annotations_of(cls)
        self._accepted = {name: tuple(_members(hint)) for name, hint in annotations.items()}
        self._warned = False
        self._keywords: dict[str, str] = {}
        self._required: dict[str, None] = {}
        if not issubclass(cls, Mapping):
            parameters = inspect.signature(cls).parameters
            for name in annotations:
                spellings = (ItemAdapter.get_field_meta_from_class(cls, name).get("alias"), name, name.lstrip("_"))
                if keyword := next((spelling for spelling in spellings if spelling in parameters), None):
                    self._keywords[name] = keyword
                    if parameters[keyword].default is inspect.Parameter.empty:
                        self._required[keyword] = None

    def unit_of(self, name: str) -> str:
        """The unit that the field's metadata states, if any."""
        meta = ItemAdapter.get_field_meta_from_class(self._cls, name)
        return str(meta.get("unit") or (meta.get("json_schema_extra") or {}).get("unit") or "")

    def is_whole_number(self, name: str) -> bool:
        return self._accepted[name] == (int,)

    def item(self, values: dict[str, Any], record: Record, types: dict[str, str]) -> Any:
        """The item, or the record if the class refuses the values."""
        values = {name: _cast(value, self._accepted.get(name, ())) for name, value in values.items()}
        try:
            item = self._build(values)
        except (TypeError, ValueError) as error:
            if not self._warned:
                self._warned = True
                logger.warning(
                    f"{self._cls.__name__} refused a record from {record.get('page_url')}. Such records are yielded "
                    f"as scrapy_gi.Record instead. If a field can be missing, give it a default. {error}"
                )
            return record
        if self._keep_origins:
            ORIGINS[id(item)] = item, record, types
        return item

    def _build(self, values: dict[str, Any]) -> Any:
        if issubclass(self._cls, Mapping):
            return self._cls(values)  # type: ignore[call-arg]
        arguments = {keyword: values.pop(name) for name, keyword in self._keywords.items() if name in values}
        item = self._cls(**self._required | arguments)
        if values:
            ItemAdapter(item).update(values)
        return item
