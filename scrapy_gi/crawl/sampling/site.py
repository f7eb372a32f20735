"""One site's pages. Those that no template reads are held, in groups of like structure, until a group is learned."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from scrapy_gi.crawl.sampling import events
from scrapy_gi.crawl.sampling.comparison import distinct, is_repeat, read_all
from scrapy_gi.crawl.sampling.diagnosis import diagnose
from scrapy_gi.crawl.sampling.events import Event
from scrapy_gi.crawl.sampling.evidence import DOUBTFUL
from scrapy_gi.crawl.sampling.learner import Learner, Rejection
from scrapy_gi.crawl.sampling.library import Library, Overtaken, Result
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.sampling.signature import (
    Signature,
    are_alike,
    are_twins,
    repeated,
    repeated_characters,
    repeated_share,
)
from scrapy_gi.errors import HintError
from scrapy_gi.wrapper.wrapper import Wrapper

#: Each held page is compared with each group, and a group may never fill, so both are limited.
_MOST_GROUPS = 50
_MOST_REJECTED = 100
#: With this support in the crawl, or less, a doubtful wrapper is not used even on a site that has nothing better.
_HOPELESS = -1.0


@dataclass(eq=False)
class PageGroup:
    signature: Signature
    address: str
    #: Pages that wait for a learning run.
    pages: list[Page] = field(default_factory=list)
    #: Pages in which a learning run found no records. They wait for the site's first wrapper, which may yet read them.
    rejected: list[Page] = field(default_factory=list)
    #: The last learning run that found no records, and the places that repeat on the pages of such runs.
    rejection: Rejection | None = None
    rejected_places: set[int] = field(default_factory=set)

    def takes(self, page: Page) -> bool:
        # A slight likeness to pages without records is no reason to think that this one has none.
        neighbours = self.rejection is None and page.is_neighbour([self.address])
        is_copy = are_twins(page.signature, self.signature) and are_twins(self.signature, page.signature)
        return is_copy or are_alike(page.signature, self.signature, neighbours=neighbours)


class Site:
    """Each page that is given to `read` or `place` gets exactly one Result, at once or from a later `learn`."""

    def __init__(self, library: Library, *, strict: bool) -> None:
        self._library, self._learner = library, Learner(library, strict=strict)
        self._groups: list[PageGroup] = []
        #: Pages that had to be learned from alone, as a callback was waiting. They add to later samples.
        self._answered: deque[Page] = deque(maxlen=self._library.sample_pages)

    @property
    def held(self) -> list[Page]:
        return [page for group in self._groups for page in group.pages + group.rejected]

    @property
    def exemplars(self) -> list[Page]:
        """Pages whose records are out, and that are kept to learn from again."""
        return [*self._answered, *(page for template in self._library.templates for page in template.exemplars)]

    def forget_exemplars(self) -> None:
        self._answered.clear()
        for template in self._library.templates:
            template.exemplars = []

    def open(self) -> None:
        self._library.refresh()
        if names := ", ".join(template.name for template in self._library.templates):
            self._library.tell(Event("loaded", f"using the saved {names}"))

    def read(self, page: Page) -> Result | None:
        """Read the page by a known route, which is cheap. If that gives None, call `place`."""
        return self._safely(lambda page: self._library.route(page, quickly=True), page)

    def place(self, page: Page) -> Result | None:
        """Route the page by its structure, or hold it and return None."""
        return self._safely(lambda page: self._library.route(page) or self._hold(page), page)

    def has_address_of(self, page: Page) -> bool:
        """Whether a template has found records under the page's address."""
        return any(template.has_address_of([page]) for template in self._library.templates)

    def is_barren(self, page: Page) -> bool:
        """Whether a held page is of a kind that is known to have no records."""
        return any(page in group.rejected for group in self._groups)

    @property
    def is_due(self) -> bool:
        """Whether `learn` has work to do."""
        return bool(self._groups) and (self._due(final=False) is not None or self._has_too_many_rejected)

    def learn(self, *, final: bool) -> list[Result]:
        """Learn from each group that has a full sample or, with `final`, from all that is held."""
        results = self._learn_due(final=final)
        must_release = final or self._has_too_many_rejected
        if must_release and not self._library.templates and (adopted := self._adopt_the_likeliest()):
            results += adopted + self._learn_due(final=True)
        if must_release or self._has_given_records:
            results += self._release_rejected()
        self._groups = [group for group in self._groups if group.pages or group.rejection]
        for group in [group for group in self._groups if not group.pages + group.rejected][:-_MOST_GROUPS]:
            self._groups.remove(group)
        return results

    @property
    def _has_given_records(self) -> bool:
        return any(template.used for template in self._library.templates)

    @property
    def _has_too_many_rejected(self) -> bool:
        return sum(len(group.rejected) for group in self._groups) > _MOST_REJECTED

    def _safely(self, step: Callable[[Page], Result | None], page: Page) -> Result | None:
        """Take the step, so that an error in it costs only this page."""
        try:
            return step(page)
        except Exception as error:
            return self._failed(page, error)

    def _failed(self, page: Page, error: Exception) -> Result:
        self._library.tell(events.failure(page, error))
        return Result(page, [], failed=True)

    def _hold(self, page: Page) -> Result | None:
        group = next((group for group in self._groups if group.takes(page)), None)
        if group is None:
            self._groups.append(group := PageGroup(page.signature, page.address))
        is_rejected = group.rejection and repeated(page.signature).keys() <= group.rejected_places
        has_small_sample = page.is_awaited and len(self._answered) < self._library.sample_pages
        if not is_rejected or has_small_sample or self._library.owner_of(page):
            group.pages.append(page)
        elif self._has_given_records:
            return Result(page, [])
        else:
            group.rejected.append(page)
        return None

    def _due(self, *, final: bool) -> PageGroup | None:
        waiting = [group for group in self._groups if group.pages]
        if not final and len(waiting) <= _MOST_GROUPS:
            waiting = [group for group in waiting if len(group.pages) >= self._library.sample_pages]
        # The likeliest list goes first, since its wrapper may read the other groups' pages too.
        return max(waiting, key=lambda group: (len(group.pages), *_list_likeness(group.pages[0])), default=None)

    def _learn_due(self, *, final: bool) -> list[Result]:
        results: list[Result] = []
        while group := self._due(final=final):
            if self._library.refresh():  # Another worker has learned something meanwhile.
                results += self._route_held()
            if group.pages:
                results += self._learn_from(group, self._sample_of(group))
        return results

    def _sample_of(self, group: PageGroup) -> list[Page]:
        earlier = [page for page in reversed(self._answered) if group.takes(page)]
        self._answered.extend(page for page in group.pages if page.is_awaited and page not in self._answered)
        return distinct(group.pages + earlier)[: self._library.sample_pages]

    def _learn_from(self, group: PageGroup, sample: list[Page], trusted: Wrapper | None = None) -> list[Result]:
        try:
            readings = read_all(trusted, sample) if trusted else {}
            outcome = self._learner.adopt(readings) if readings else self._learner.learn(sample, self._others(group))
        except Overtaken:
            return self._route_held()
        except HintError as error:
            outcome = Rejection(str(error))
        except Exception as error:
            if len(sample) > 1:  # One page must not cost the others their records.
                return self._learn_from(group, sample[:1])
            outcome = [self._failed(sample[0], error)]
        if isinstance(outcome, Rejection):
            return self._reject(group, sample, outcome)
        # The sample may include pages whose records are out already.
        results = [result for result in outcome if result.page in group.pages]
        for result in results:
            group.pages.remove(result.page)
        return results + self._route_held() if results else self._reject(group, sample, Rejection())

    def _others(self, group: PageGroup) -> list[Signature]:
        """The signatures of the site's other kinds of page."""
        groups = [each.signature for each in self._groups if each is not group and (each.pages or each.rejection)]
        return groups + [template.signature for template in self._library.templates]

    def _reject(self, group: PageGroup, sample: list[Page], rejection: Rejection) -> list[Result]:
        """Set the sample aside. Its pages have no results yet, as a later wrapper may read them."""
        rejected = [page for page in group.pages if any(is_repeat(page, each) for each in sample)]
        group.pages = [page for page in group.pages if page not in rejected]
        group.rejected += rejected
        group.rejection = rejection
        # Suggestions may have the very markup of the results, and must not hide those before they are learned.
        if self._has_given_records or not rejection.has_no_results:
            group.rejected_places.update(*(repeated(page.signature) for page in rejected))
        return []

    def _route_held(self) -> list[Result]:
        results = []
        for pages in (pages for group in self._groups for pages in (group.pages, group.rejected)):
            for page in list(pages):
                if result := self._safely(self._library.route, page):
                    pages.remove(page)
                    results.append(result)
                else:
                    page.shed()
        return results

    def _adopt_the_likeliest(self) -> list[Result]:
        """On a site that has given nothing, trust the best of the wrappers that were not trusted before."""
        doubted = [(group, group.rejection) for group in self._groups if group.rejected and group.rejection]
        for group, rejection in sorted(doubted, key=lambda pair: -pair[1].support):
            if rejection.wrapper and (rejection.support > _HOPELESS or rejection.wrapper.support >= DOUBTFUL):
                wrapper, sample = rejection.wrapper, distinct(group.rejected)[: self._library.sample_pages]
                group.pages, group.rejected, group.rejection, group.rejected_places = group.rejected, [], None, set()
                return self._learn_from(group, sample, wrapper)
        return []

    def _release_rejected(self) -> list[Result]:
        results = []
        for group in self._groups:
            if group.rejected and group.rejection:
                try:
                    self._library.tell(self._explanation(group.rejected, group.rejection))
                except Exception as error:
                    self._library.tell(events.failure(group.rejected[0], error))
                results += [Result(page, []) for page in group.rejected]
                group.rejected = []
        return results

    def _explanation(self, pages: list[Page], rejection: Rejection) -> Event:
        first, templates = pages[0], self._library.templates
        why = diagnose(first, rejection.reason or "no records were found")
        if rejection.has_no_results and not why.is_obstacle:
            return events.no_results(pages)
        if rejection.wrapper and rejection.wrapper.kind == "list" and not why.is_obstacle:
            why = replace(why, advice=events.how_to_get(events.pattern_for(first), rejection.wrapper.plan.anchor))
        more = f" and {len(pages) - 1} like it" if len(pages) > 1 else ""
        message = f"no records on {first.url}{more}: {why.cause}"
        # Under a list's address, records are being missed if the page is blocked or has a list outside the scope.
        has_moved = "scope" in self._library.options.hints and (
            repeated_share(first.signature, [template.signature for template in templates], 5) > 0.5
        )
        if (why.is_obstacle or has_moved) and any(template.has_address_of(pages) for template in templates):
            return Event("unreadable", f"{message}. {why.advice}", pages, why, close_reason="gi_no_records")
        return Event("skipped", message, pages, why)


def _list_likeness(page: Page) -> tuple[bool, bool, int]:
    """A cheap guess at how likely the page is to be a list."""
    return page.trail.number > 1, not page.is_home, repeated_characters(page.signature)
