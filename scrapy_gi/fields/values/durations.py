"""A duration that is written in several units, such as `1 hr 10 mins` or `PT1H10M`, rewritten in its smallest."""

import re

from scrapy_gi.wordlists import table


def _any_of(key: str) -> str:
    return "|".join(map(re.escape, sorted(table("unit_sizes")[key], key=len, reverse=True)))


_ISO_8601 = re.compile(r"P(?:0Y)?(?:0M)?(?:(\d{1,4})D)?T(?=\d)(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,8})(?:\.0+)?S)?")
# The minutes must have their unit, since "20h30" is a time of day.
_HOURS_AND_MINUTES = re.compile(
    rf"(?<![\d.,:/-])(\d{{1,3}}) ?(?:{_any_of('minutes 60')})\.?,? ?(?:[^\W\d]{{1,3}} )?"
    rf"([0-5]?\d) ?(?:({_any_of('minutes 1')})|m)(?![^\W_])",
    re.IGNORECASE,
)


def in_one_unit(text: str) -> str:
    if text[:1] == "P" and (found := _ISO_8601.fullmatch(text)):
        days, hours, minutes, seconds = (int(each or 0) for each in found.groups())
        minutes += 60 * (hours + 24 * days)
        return f"{60 * minutes + seconds} sec" if seconds else f"{minutes} min"
    return _HOURS_AND_MINUTES.sub(lambda found: f"{60 * int(found[1]) + int(found[2])} {found[3] or 'min'}", text)
