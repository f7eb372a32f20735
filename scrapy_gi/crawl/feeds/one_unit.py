"""Keeping a column in one unit, for an item class that has no field for the unit.

Without this, weekly and monthly rents, or m² and sq ft, would stand in one column with nothing to tell them apart.
"""

import logging
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from scrapy_gi.fields.meaning.matching import meaning_of
from scrapy_gi.wordlists import index

logger = logging.getLogger(__name__)

#: The unit of a column whose field doesn't state one. For other dimensions it is the unit of the first value.
_STANDARD = {"area": "m²", "distance": "km", "weight": "kg", "period": "month"}
#: How often a price for each period is paid in a year. For hours and days that isn't known.
_TIMES_A_YEAR = {"week": 52, "month": 12, "year": 1}
_PER = re.compile(r"^(?:/|per |pro |par |por |a |an )\s*")


@dataclass(frozen=True)
class Measure:
    dimension: str
    size: Decimal


@cache
def measure_of(unit: str, is_money: bool) -> Measure:
    """A unit that isn't known is a dimension by itself, so it converts into no other."""
    key = " ".join(unit.lower().replace(".", " ").split())
    if is_money:
        key = _PER.sub("", key)
        period = index("periods").get(key) or index("periods").get(unit.lower().rstrip("."), key)
        if period in _TIMES_A_YEAR:
            return Measure("period", Decimal(_TIMES_A_YEAR[period]))
        return Measure(f"per {period}", Decimal(1))
    dimension, _, size = index("unit_sizes").get(key, f"{key} 1").rpartition(" ")
    return Measure(dimension, Decimal(size))


class OneUnit:
    """Converts the values of one field."""

    def __init__(self, name: str, unit: str) -> None:
        self._name, self._unit = name, unit
        self._logged: set[str] = set()

    def convert(self, value: Decimal | float, unit: str, *, is_money: bool) -> Decimal | float | None:
        """The value in the column's unit, or None if it can't be given in that."""
        own = measure_of(unit, is_money)
        self._unit = self._unit or self._standard(own) or unit
        column = measure_of(self._unit, is_money)
        if unit not in self._logged:
            self._logged.add(unit)
            self._log(unit, is_convertible=own.dimension == column.dimension)
        if own == column:
            return value
        if own.dimension != column.dimension:
            return None
        exact = Decimal(str(value)) * own.size / column.size
        return round(exact, 2) if is_money else float(f"{exact:.6g}")

    def _standard(self, measure: Measure) -> str | None:
        is_pay = meaning_of(self._name) == "salary" and measure.dimension == "period"
        return "year" if is_pay else _STANDARD.get(measure.dimension)

    def _log(self, unit: str, *, is_convertible: bool) -> None:
        stated = f"The unit of {self._name} is {self._unit!r}"
        if not is_convertible:
            advice = f"To keep them, add the field {self._name}_unit to the item class."
            logger.warning(f"{stated}, so values in {unit!r} are left empty. {advice}")
        else:
            logger.info(stated + ("." if unit == self._unit else f", and values in {unit!r} are given in that."))
