"""GI_ITEM_CLASS: records as instances of the user's own item class."""

from __future__ import annotations

import dataclasses
import inspect
import logging
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

from itemadapter import ItemAdapter
from scrapy.utils.misc import load_object

from scrapy_gi.crawl.feeds.item_class_match import fits, match_fields
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.items import Record, plain, type_name

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

    from scrapy_gi.wrapper.wrapper import Wrapper

logger = logging.getLogger(__name__)

TRAILING_FIELDS = ("record_id", "page_url")

#: For GI_DATABASE, which needs what the user's class may lack. By the id of each item that is on its way through the
#: pipelines: the item, its record, and the learned types of its fields.
ORIGINS: dict[int, tuple[Any, Mapping[str, Any], dict[str, str]]] = {}


def record_test(crawler: Crawler | None) -> Callable[[Any], bool]:
    """A test for whether an item holds a learned record, as opposed to being one of the project's other items."""
    if crawler is None or crawler.stats is None:
        return lambda item: isinstance(item, Record)
    stats, own_class = crawler.stats, _load(crawler.settings) or Record

    def is_record(item: Any) -> bool:
        if isinstance(item, Record):
            return True
        # Hand-written spiders may use the same class, and pipelines often turn items into dicts.
        alike = isinstance(item, own_class) or (isinstance(item, dict) and "page_url" in item)
        return alike and bool(stats.get_value("gi/records"))

    return is_record


def converter(settings: BaseSettings) -> Callable[[Record], Any]:
    """The function that turns a record into the item to yield."""
    cls = _load(settings)
    return _Converter(cls, bool(settings.get("GI_DATABASE"))) if cls else lambda record: record


def guide(wrapper: Wrapper, settings: BaseSettings) -> Wrapper:
    """The wrapper, with its fields retyped where the class's annotations ask for it. Names are left as learned."""
    from scrapy_gi.wrapper.likeness import converted_share

    cls = _load(settings)
    if cls is None:
        return wrapper
    wanted = {name: type_name(hint) for name, hint in _annotations(cls).items()}
    learned = {name: kind for field in wrapper.fields for name, kind in field.outputs.items()}
    asked = {source: wanted[name] for name, source in match_fields(wanted, learned).items()}
    fields = []
    for field in wrapper.fields:
        kind: Any = asked.get(field.name)
        retyped = dataclasses.replace(field, type=kind)
        if kind == "text":
            # The page's own words, unless the class has taken part of them (the currency) into another field.
            change = field.type in ("money", "number") and len(asked.keys() & field.outputs.keys()) == 1
        else:
            change = field.type == "text" and not fits(kind, "text") and converted_share(retyped) > 0.5
        fields.append(retyped if change else field)
    return dataclasses.replace(wrapper, fields=tuple(fields))


def _load(settings: BaseSettings) -> type | None:
    path = settings.get("GI_ITEM_CLASS")
    if not path:
        return None
    try:
        cls = load_object(path)
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise GIError(f"GI_ITEM_CLASS {path!r} can't be imported: {error}") from error
    if not (isinstance(cls, type) and ItemAdapter.is_item_class(cls)):
        raise GIError(f"GI_ITEM_CLASS {path!r} is not a scrapy.Item, dataclass, attrs or pydantic class, or dict.")
    return cls


def _annotations(cls: type) -> dict[str, Any]:
    """Each of the class's fields, with its annotation or None."""
    names = ItemAdapter.get_field_names_from_class(cls) or ()
    try:
        hints = get_type_hints(cls)
    except NameError as error:
        raise GIError(f"GI_ITEM_CLASS {cls.__name__} has an annotation that can't be resolved: {error}") from error
    return {name: hints.get(name) for name in names}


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


class _Converter:
    def __init__(self, cls: type, keep_origins: bool) -> None:
        self._cls = cls
        self._keep_origins = keep_origins
        annotations = _annotations(cls)
        self._wanted = {name: type_name(hint) for name, hint in annotations.items()}
        self._accepted = {name: tuple(_members(hint)) for name, hint in annotations.items()}
        self._plans: dict[tuple[Any, ...], tuple[dict[str, str], dict[str, str]]] = {}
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

    def __call__(self, record: Record) -> Any:
        key = (type(record), *record.fields)
        if key not in self._plans:
            self._plans[key] = self._plan(record)
        sources, types = self._plans[key]
        values = {
            name: _cast(record[source], self._accepted.get(name, ()))
            for name, source in sources.items()
            if record.get(source) is not None
        }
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

    def _plan(self, record: Record) -> tuple[dict[str, str], dict[str, str]]:
        """For records like this one: where each of the class's fields comes from, and its type."""
        learned = {
            name: field.get("type") or type_name(type(record.get(name))) or "text"
            for name, field in record.fields.items()
        }
        if not self._wanted:  # a dict takes everything
            return {name: name for name in learned}, learned
        offered = learned | {"image_urls": "list"} if "image" in learned and "image_urls" in self._wanted else learned
        sources = match_fields(self._wanted, offered)
        renamed = [f"{name} from {source}" for name, source in sources.items() if name != source]
        unfilled = [name for name in self._wanted if name not in sources]
        unused = [name for name in learned if name not in sources.values() and name not in TRAILING_FIELDS]
        notes = {"it fills": renamed, "nothing fills": unfilled, "it has no place for": unused}
        if summary := "; ".join(f"{what} {', '.join(names)}" for what, names in notes.items() if names):
            level = logging.WARNING if unfilled and unused else logging.INFO
            advice = " To choose for yourself, rename the fields in the wrapper file." if unfilled and unused else ""
            logger.log(level, f"{self._cls.__name__} on {record.get('page_url')}: {summary}.{advice}")
        wanted = {name: self._wanted[name] or offered[source] for name, source in sources.items()}
        # A price annotated as a float is still a price, and a link annotated as a str is still a link.
        finer = {("number", "money"), ("text", "url"), ("list", "group")}
        return sources, {
            name: offered[sources[name]] if (kind, offered[sources[name]]) in finer else kind
            for name, kind in wanted.items()
        }
