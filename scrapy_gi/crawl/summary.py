"""The closing summary: what each site gave, and what was left out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from scrapy.http import Response

from scrapy_gi.crawl.options import Options, SiteOptions
from scrapy_gi.crawl.sampling.diagnosis import Diagnosis
from scrapy_gi.wrapper.items import TRAILING_FIELDS

#: A broad crawl's log names this many sites, and counts the others.
MOST_NAMED = 50
_UNREACHED = Diagnosis(9, "no page could be downloaded", "See the errors above, and check robots.txt and the address.")


@dataclass
class Tally:
    """What has become of one site's pages."""

    pages: int = 0
    records: int = 0
    repeats: int = 0
    fills: Counter[str] = field(default_factory=Counter)
    #: The best explanation so far of why the site has no records, and the page that it is about.
    diagnosis: Diagnosis = _UNREACHED
    url: str = ""
    #: In strict mode, that page itself.
    empty_page: Response | None = None
    #: Whether strict mode has withheld its records, and said so.
    has_failed: bool = False
    #: The required fields whose absence has been logged.
    lacking: set[str] = field(default_factory=set)
    #: What was left out, by topic: the reason, the first page concerned and the number of pages.
    left_out: dict[str, tuple[Diagnosis, str, int]] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.repeats)

    def explain(self, diagnosis: Diagnosis, response: Response, *, keep: bool) -> None:
        if self.is_empty and diagnosis.rank < self.diagnosis.rank:
            self.diagnosis, self.url = diagnosis, response.url
            self.empty_page = response.replace() if keep else None

    def leave_out(self, diagnosis: Diagnosis, url: str, pages: int) -> None:
        topic = diagnosis.topic or diagnosis.cause + diagnosis.advice
        if topic in self.left_out or len(self.left_out) < MOST_NAMED:
            diagnosis, url, earlier = self.left_out.get(topic, (diagnosis, url, 0))
            self.left_out[topic] = diagnosis, url, earlier + pages


def name_of(site: str) -> str:
    """Saved pages have no site, or the pattern that covers all."""
    return "the input" if site in ("", "*") else site


def summary_lines(tallies: Mapping[str, Tally], options: Options) -> Iterator[str]:
    total = sum(tally.records for tally in tallies.values())
    yield f"Extracted {_many(total, 'record')} from {_many(len(tallies), 'site')}"
    for site, tally in _largest(tallies):
        yield f"  {name_of(site)}: {_describe(tally, options.of(site))}"
    if len(tallies) > MOST_NAMED:
        yield f"  and {len(tallies) - MOST_NAMED} more"


def left_out_lines(tallies: Mapping[str, Tally]) -> Iterator[tuple[str, str]]:
    """Each line with its site. A site that gave nothing has none, as it gets a warning of its own."""
    for site, tally in _largest(tallies):
        for diagnosis, url, pages in () if tally.is_empty else tally.left_out.values():
            others = f" and {pages - 1:,} like it" if pages > 1 and not diagnosis.topic else ""
            yield site, f"left out on {url}{others}: {diagnosis.cause}. {diagnosis.advice}"


def _largest(tallies: Mapping[str, Tally]) -> list[tuple[str, Tally]]:
    return sorted(tallies.items(), key=lambda pair: -pair[1].records)[:MOST_NAMED]


def _describe(tally: Tally, options: SiteOptions) -> str:
    request = options.hints.get("fields")
    shown = [name for name, _ in request.columns] if request else tally.fills
    fills = (
        f"{name} {tally.fills[name] * 100 // tally.records}%"
        for name in shown
        if name in tally.fills and name not in TRAILING_FIELDS
    )
    return f"{_many(tally.records, 'record')} on {_many(tally.pages, 'page')}; {', '.join(fills)}".rstrip("; ")


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
