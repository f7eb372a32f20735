"""One site's pages: those that no wrapper reads are held, in groups of the same structure, until a group is learned."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from scrapy_gi.crawl.sampling import diagnosis
from scrapy_gi.crawl.sampling.events import Event, failure
from scrapy_gi.crawl.sampling.learner import Learner, Verdict
from scrapy_gi.crawl.sampling.library import Overtaken, Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.signature import Signature, are_alike, are_twins, repeated_places, repeated_share
from scrapy_gi.errors import HintError

#: A page is compared with each group, and a group may wait for ever, so both are limited.
_MOST_GROUPS = 50
_MOST_REJECTED = 100


@dataclass(eq=False)
class Group:
    signature: Signature
    address: str
    #: Pages that wait for a learning run.
    pages: list[Page] = field(default_factory=list)
    #: Pages in which a learning run found no records. They wait for the site's first wrapper, which may yet read them.
    rejected: list[Page] = field(default_factory=list)
    #: The last learning run that found no records, and the repeated places that such learning runs have seen.
    verdict: Verdict | None = None
    barren: set[int] = field(default_factory=set)

    def takes(self, page: Page) -> bool:
        # A page that is a little like some without records is no reason to think that it has none.
        neighbours = self.verdict is None and page.is_neighbour([self.address])
        return are_alike(page.signature, self.signature, neighbours=neighbours)


class Site:
    """Pages go in through `read` or `place`, and each comes out once, as a Result."""

    def __init__(self, learner: Learner, sample_pages: int) -> None:
        self._learner = learner
        self._library = learner.library
        self._tell = learner.tell
        self._sample_pages = sample_pages
        self._groups: list[Group] = []

    @property
    def held(self) -> list[Page]:
        return [page for group in self._groups for page in group.pages + group.rejected]

    @property
    def exemplars(self) -> list[Page]:
        return [page for template in self._library.templates for page in template.exemplars]

    def forget_exemplars(self) -> None:
        for template in self._library.templates:
            template.exemplars = []

    def open(self) -> None:
        self._library.refresh(self._tell)
        if names := ", ".join(template.name for template in self._library.templates):
            self._tell(Event("loaded", f"using the saved {names}"))

    def read(self, page: Page) -> Result | None:
        """The cheap way, which most pages take. If it gives None, `place` the page."""
        return self._guarded(self._library.route_quickly, page)

    def place(self, page: Page) -> Result | None:
        """Route the page by its structure, or hold it."""
        return self._guarded(lambda page: self._library.route(page) or self._hold(page), page)

    def is_barren(self, page: Page) -> bool:
        """Whether a held page is of a kind that is known to have no records."""
        return any(page in group.rejected for group in self._groups)

    @property
    def is_due(self) -> bool:
        return self._due(final=False) is not None or self._has_too_many_rejected

    def learn(self, *, final: bool) -> list[Result]:
        """Learn from each group that has a full sample, or, with `final`, from all that is held."""
        results: list[Result] = []
        while group := self._due(final=final):
            # Another worker may have done the work by now.
            known = [template.wrapper for template in self._library.templates]
            self._library.refresh(self._tell)
            if any(all(t.wrapper is not wrapper for wrapper in known) for t in self._library.templates):
                results += self._route_held()
            if group.pages:
                results += self._study(group, alone=final and len(self._groups) == 1)
        if final or self._has_too_many_rejected:
            results += self._last_resort()
            results += self._give_up()
        elif self._is_productive:
            results += self._give_up()
        self._groups = [group for group in self._groups if group.pages or group.verdict]
        for group in [group for group in self._groups if not group.pages + group.rejected][:-_MOST_GROUPS]:
            self._groups.remove(group)
        return results

    @property
    def _is_productive(self) -> bool:
        return any(template.used for template in self._library.templates)

    @property
    def _has_too_many_rejected(self) -> bool:
        return sum(len(group.rejected) for group in self._groups) > _MOST_REJECTED

    def _guarded(self, step: Callable[[Page], Result | None], page: Page) -> Result | None:
        try:
            return step(page)
        except Exception as error:
            return self._failed(page, error)

    def _failed(self, page: Page, error: Exception) -> Result:
        self._tell(failure(page, error))
        return Result(page, [], failed=True)

    def _hold(self, page: Page) -> Result | None:
        group = next((group for group in self._groups if group.takes(page)), None)
        if group is None:
            self._groups.append(group := Group(page.signature, page.address))
        if group.verdict is None or not repeated_places(page.signature) <= group.barren:
            group.pages.append(page)
        elif self._is_productive:
            return Result(page, [])
        else:
            group.rejected.append(page)
        return None

    def _due(self, *, final: bool) -> Group | None:
        waiting = [group for group in self._groups if group.pages]
        if not final and len(waiting) <= _MOST_GROUPS:
            waiting = [group for group in waiting if len(group.pages) >= self._sample_pages]
        # The likeliest list goes first, since its wrapper may read the others' pages too.
        return max(waiting, key=lambda group: (len(group.pages), *_promise(group.pages[0])), default=None)

    def _study(self, group: Group, *, alone: bool, most_pages: int | None = None) -> list[Result]:
        sample = _distinct(group.pages)[: most_pages or self._sample_pages]
        others = [each.signature for each in self._groups if each is not group and (each.pages or each.verdict)]
        others += [template.signature for template in self._library.templates]
        try:
            verdict = self._learner.study(sample, others, alone=alone and not self._library.templates)
        except Overtaken:
            return self._route_held()
        except HintError as error:
            verdict = Verdict(reason=str(error))
        except Exception as error:
            if len(sample) > 1:  # one page must not cost the others their records
                return self._study(group, alone=alone, most_pages=1)
            verdict = Verdict([self._failed(sample[0], error)])
        if not verdict.results:
            twins = [page for page in group.pages if page in sample or any(_repeats(page, each) for each in sample)]
            group.pages = [page for page in group.pages if page not in twins]
            group.rejected += twins
            group.verdict = verdict
            group.barren.update(*(repeated_places(page.signature) for page in twins))
            return []
        done = [result.page for result in verdict.results]
        group.pages = [page for page in group.pages if page not in done]
        return verdict.results + self._route_held()

    def _route_held(self) -> list[Result]:
        results = []
        for pages in (pages for group in self._groups for pages in (group.pages, group.rejected)):
            for page in list(pages):
                if result := self._guarded(self._library.route, page):
                    pages.remove(page)
                    results.append(result)
                else:
                    page.shed()
        return results

    def _last_resort(self) -> list[Result]:
        """On a site that has given nothing, the benefit of the doubt goes to the likeliest pages."""
        weights = {
            g: g.verdict.weight for g in self._groups if g.rejected and g.verdict and g.verdict.weight is not None
        }
        if self._library.templates or not weights:
            return []
        group = max(weights, key=lambda group: (len(group.rejected), weights[group]))
        group.pages, group.rejected, group.verdict, group.barren = group.rejected, [], None, set()
        results = self._study(group, alone=True)
        while group.pages:
            results += self._study(group, alone=False)
        return results

    def _give_up(self) -> list[Result]:
        results = []
        for group in self._groups:
            if group.rejected and group.verdict:
                self._guarded(partial(self._explain, group.rejected, group.verdict.reason), group.rejected[0])
                results += [Result(page, []) for page in group.rejected]
                group.rejected = []
        return results

    def _explain(self, pages: list[Page], reason: str, first: Page) -> None:
        found = diagnosis.diagnose(first, reason)
        which = first.url + (f" and {len(pages) - 1} like it" if len(pages) > 1 else "")
        # Where a list used to be, a page that is more than just empty means that records are being missed.
        lists = {address for template in self._library.templates for address in template.profile.addresses}
        message = f"no records on {which}: {found.cause}"
        signatures = [template.signature for template in self._library.templates]
        has_moved = "scope" in self._learner.options.hints and repeated_share(first.signature, signatures, 5) > 0.5
        if (found.is_obstacle or has_moved) and any(page.address in lists for page in pages):
            self._tell(Event("unreadable", f"{message}. {found.advice}", pages, found, close_reason="gi_no_records"))
        else:
            self._tell(Event("skipped", message, pages, found))


def _promise(page: Page) -> tuple[bool, bool, int]:
    repeated = sum(mark.characters for mark in page.signature.values() if mark.times > 2)
    return page.trail.number > 1, not page.is_front, repeated


def _repeats(page: Page, earlier: Page) -> bool:
    if page.url == earlier.url or page.response.body == earlier.response.body:
        return True
    return page.trail.number > 1 and are_twins(page.signature, earlier.signature)


def _distinct(pages: list[Page]) -> list[Page]:
    """The pages without repeats, to which the records would look like a constant part of the site."""
    kept: list[Page] = []
    for page in pages:
        if not any(_repeats(page, earlier) for earlier in kept):
            kept.append(page)
    return kept
