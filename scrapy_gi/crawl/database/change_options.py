"""The settings for changes, checked."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from itemadapter import ItemAdapter

from scrapy_gi.crawl.database.stored_values import CHANGE_TYPE, PREVIOUS_VALUES
from scrapy_gi.crawl.options import item_class_of, switch
from scrapy_gi.errors import GIError

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_A_CENTURY = 36_500


@dataclass(frozen=True)
class ChangeOptions:
    enabled: bool
    watched: frozenset[str]
    details_max_age: timedelta

    @classmethod
    def of(cls, settings: BaseSettings) -> Self:
        enabled = bool(switch(settings, "GI_CHANGES"))
        if enabled and not settings.get("GI_DATABASE"):
            raise GIError('GI_CHANGES needs a database to compare with. Set one, as in GI_DATABASE = "records.db".')
        if enabled and (item_class := item_class_of(settings)):
            names = ItemAdapter.get_field_names_from_class(item_class)
            if names and CHANGE_TYPE not in names:
                raise GIError(
                    f"With GI_CHANGES, {item_class.__name__} needs a field {CHANGE_TYPE}, or a record that is gone "
                    f"would look like a new one. Add {PREVIOUS_VALUES} too, to get the values before a change."
                )
        given = settings.get("GI_DETAILS_MAX_DAYS")
        try:
            if not (days := float(given)) >= 0:
                raise ValueError
        except (TypeError, ValueError):
            raise GIError(f"GI_DETAILS_MAX_DAYS must be a number of days, 0 or more, not {given!r}.") from None
        watched = frozenset(filter(None, (str(name).strip() for name in settings.getlist("GI_WATCH_FIELDS"))))
        return cls(enabled, watched, timedelta(min(days, _A_CENTURY)))
