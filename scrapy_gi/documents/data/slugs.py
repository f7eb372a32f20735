"""URLs for records that hold only a slug or an id, learned from the links and pictures that their page shows."""

import re
from collections import Counter
from typing import Any, Literal

from scrapy_gi.documents.data.source import DataColumn

_SLUG = re.compile(r"[\w.~-]+(?:/[\w.~-]+)*")
_RECORDS_READ = 100
_MOST_URLS = 2000
#: The pieces of a URL, and the paths to the values between them.
Template = tuple[tuple[str, ...], tuple[str, ...]]


def built_url(
    columns: list[DataColumn], rows: list[Any], urls: list[str], kind: Literal["link", "image"]
) -> DataColumn | None:
    """The column that gives the most of these URLs, each for another record. Two must agree on it."""
    rows, urls = rows[:_RECORDS_READ], list(dict.fromkeys(urls))[:_MOST_URLS]
    slugs = _slugs(columns, rows)
    # Only a value that tells the records apart can lead to one of them.
    unique = [found for found in slugs.values() if len(set(found) - {""}) >= 0.9 * len(rows)]
    joined = "\n".join(urls)
    votes: Counter[Template] = Counter()
    for number in range(len(rows)):
        own = [found[number] for found in unique if found[number] and found[number] in joined]
        values = {
            found[number]: path for path, found in reversed(slugs.items()) if len(found[number]) > 2 or found in unique
        }
        if own:
            linking = _any_of(own)
            votes.update({_template(url, values) for url in urls if linking.search(url)})
    (pieces, paths), count = max(
        votes.items(), key=lambda vote: (vote[1], -len("".join(vote[0][0]))), default=(((), ()), 0)
    )
    return DataColumn(paths[0], kind, template=pieces, more_paths=paths[1:]) if count > 1 and paths else None


def _slugs(columns: list[DataColumn], rows: list[Any]) -> dict[str, list[str]]:
    """The values of each column that could be part of a URL as it is."""
    texts = {each.path: each.texts(rows) for each in columns if each.kind in ("text", "number") and not each.scale}
    return {path: found for path, found in texts.items() if all(_SLUG.fullmatch(text) for text in found if text)}


def _any_of(values: list[str]) -> re.Pattern[str]:
    alternatives = "|".join(map(re.escape, sorted(filter(None, values), key=len, reverse=True)))
    return re.compile(rf"(?<![^\W_])({alternatives})(?![^\W_])")


def _template(url: str, values: dict[str, str]) -> Template:
    start = max(0, url.find("/", 8)) if "//" in url[:8] else 0
    first, *rest = _any_of(list(values)).split(url[start:])
    return (url[:start] + first, *rest[1::2]), tuple(values[value] for value in rest[::2])
