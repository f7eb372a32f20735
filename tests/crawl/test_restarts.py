"""Stopping, killing and starting again."""

import os
import pickle
import signal
import threading
import time
from types import SimpleNamespace

import pytest
from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.settings import Settings, default_settings

from scrapy_gi import Record
from scrapy_gi.crawl.extension import Extension
from scrapy_gi.crawl.jobdir import Job
from scrapy_gi.crawl.navigation.details import Details
from scrapy_gi.crawl.sampling import site_cache as sites
from scrapy_gi.crawl.sampling.page import Page, Trail
from tests.crawl import shop
from tests.crawl.worker import until

#: Set to 2000 for the whole broad crawl.
SITES = int(os.environ.get("BROAD_CRAWL_SITES", "40"))
OLD_IN_HAND = "SCRAPER_SLOT_MAX_ACTIVE_SIZE"


def pausing(serve, page):
    """A server that withholds one page until `go` is set."""
    pages, go = shop.catalogue(8), threading.Event()
    return serve(lambda visit: (visit.path != shop.path(page) or go.wait(60)) and pages.get(visit.path)), go


def titles(items):
    return sorted(item["title"] for item in items)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_while_sampling_loses_nothing_and_the_job_resumes(serve, crawl, start_worker, tmp_path, stop):
    server, go = pausing(serve, 3)
    job = {"JOBDIR": str(tmp_path / "job")}
    worker = start_worker(job, server.url("/products"))
    until(lambda: len(server.paths) == 3)
    worker.process.send_signal(stop)
    until(lambda: "Closing spider" in worker.log)
    go.set()
    assert titles(worker.finish()) == shop.titles(1, 2, 3)
    assert "ERROR" not in worker.log
    resumed = crawl(server.url("/products"), job)
    assert (shop.found(resumed), resumed.messages()) == (shop.titles(4, 5, 6, 7, 8), [])


@pytest.mark.parametrize(("site_is_gone", "pages"), [(True, 3), (False, 8)])
def test_held_pages_survive_a_kill_and_come_out_once(serve, crawl, start_worker, tmp_path, site_is_gone, pages):
    server, go = pausing(serve, 4)
    job = {"JOBDIR": str(tmp_path / "job")}
    worker = start_worker(job, server.url("/products"))
    until(lambda: len(server.paths) == 4)
    worker.process.kill()
    assert worker.finish() == []
    go.set()
    if site_is_gone:
        server.pages = {}
    assert shop.found(crawl(server.url("/products"), job)) == shop.titles(*range(1, pages + 1))
    assert not list((tmp_path / "job").rglob("*.page"))


def test_records_that_wait_for_their_page_survive_a_kill(serve, crawl, start_worker, tmp_path):
    pages, go = {**shop.catalogue(3), **shop.details(1, 2, 3)}, threading.Event()
    withheld = shop.details(2, 3)
    server = serve(lambda visit: (visit.path not in withheld or go.wait(60)) and pages.get(visit.path))
    job = {"JOBDIR": str(tmp_path / "job"), "GI_FOLLOW_DETAILS": True, "GI_SAMPLE_PAGES": 2}
    worker = start_worker(job, server.url("/products"))
    until(lambda: not withheld.keys().isdisjoint(server.paths) and shop.details(1).keys() <= set(server.paths))
    worker.process.kill()
    worker.finish()
    go.set()
    del pages["/products"], pages[shop.path(2)]
    resumed = crawl(server.url("/products"), job)
    assert [title for title in shop.found(resumed) if title in shop.titles(2)] == shop.titles(2)
    assert all("weight" in item for item in resumed.items)
    assert not list((tmp_path / "job").rglob("*.page"))


def test_a_crawl_spiders_waiting_records_survive_a_kill(serve, start_worker, tmp_path):
    pages, go = {**shop.catalogue(1), **shop.details(1)}, threading.Event()
    server = serve(lambda visit: (visit.path not in shop.details(1) or go.wait(60)) and pages.get(visit.path))
    job = {"JOBDIR": str(tmp_path / "job"), "FOLLOWED_LINKS": "/product/", "GI_SAMPLE_PAGES": 1}
    first = start_worker({**job, "LOG_LEVEL": "INFO"}, server.url("/products"))
    until(lambda: "learned list-1" in first.log and len(server.paths) > 1)
    time.sleep(0.5)  # A held page's file would be gone by now, if its records were taken to be out.
    first.process.kill()
    assert first.finish() == []
    go.set()
    pages.clear()
    assert titles(start_worker(job, server.url("/products")).finish()) == shop.titles(1)
    assert not list((tmp_path / "job").rglob("*.page"))


def test_a_page_is_resumed_with_its_requests_meta(tmp_path):
    request = Request("https://shop.example/", meta={"proxy": "http://proxy.example:3128", "cookiejar": 7})
    response = HtmlResponse(request.url, body=b"<p>", request=request)
    Job(str(tmp_path)).keep(Page(response, "shop.example", Trail(request.url)), None)
    [(page, _, _)] = Job(str(tmp_path)).kept_pages()
    assert page.response.meta == {**request.meta, "gi_fields": {}}


def test_a_page_is_kept_though_some_of_its_meta_does_not_pickle(tmp_path):
    request = Request("https://shop.example/", meta={"cookiejar": 7, "lock": threading.Lock()})
    response = HtmlResponse(request.url, body=b"<p>", request=request)
    Job(str(tmp_path)).keep(Page(response, "shop.example", Trail(request.url)), None)
    [(page, _, _)] = Job(str(tmp_path)).kept_pages()
    assert page.response.meta == {"cookiejar": 7, "gi_fields": {}}


def test_a_restored_record_does_not_stand_for_another_sites_record_with_its_id():
    details = Details(SimpleNamespace(settings=Settings()), None, None)
    ours, theirs = (Record(record_id="7", url=f"https://{name}.example/7") for name in ("ours", "theirs"))
    page = Page(HtmlResponse("https://portal.example/", body=b"<p>"), "portal.example", Trail("/"))
    details.restore(ours)
    assert details.follow(page, [theirs]) == [theirs]
    assert details.follow(page, [ours]) == []


def test_the_next_crawl_extracts_from_its_first_page(serve, crawl):
    server = serve(shop.catalogue(6))
    first, second = crawl(server.url("/products")), crawl(server.url("/products"))
    assert second.feed("csv").read_bytes() == first.feed("csv").read_bytes()
    assert (second.stats["gi/sites/loaded"], second.stats.get("gi/pages/held")) == (1, None)


def test_a_corrupt_wrapper_is_left_alone_and_the_site_is_learned_again(serve, crawl, tmp_path):
    server = serve(shop.catalogue(2))
    crawl(server.url("/products"))
    [file] = (tmp_path / "store").rglob("list-1.json")
    file.write_text("{ cut short")
    for learned in (1, None):
        done = crawl(server.url("/products"))
        assert (shop.found(done), done.stats.get("gi/wrappers/learned")) == (shop.titles(1, 2), learned)
        assert [str(file) in line for line in done.messages()] == [True]
    assert file.read_text() == "{ cut short"


def test_a_store_that_cannot_be_written_fails_nothing(serve, crawl, tmp_path):
    (tmp_path / "store").write_text("a file where the folder should be")
    done = crawl(serve(shop.catalogue(7)).url("/products"))
    assert (shop.found(done), done.stats["gi/wrappers/learned"]) == (shop.titles(*range(1, 8)), 1)


def test_a_broad_crawl_stays_under_its_cap_and_gives_every_record(serve, crawl, monkeypatch):
    def pages(visit):
        site = hosts[visit.host]
        if visit.query:
            return shop.listing(2 * site + 1)
        return shop.listing(2 * site, shop.path(2) if site % 2 else None)

    def weigh(self, entry, real=sites.Sites._measure):
        real(self, entry)
        sizes.append(self.size)

    sizes = []
    monkeypatch.setattr(sites.Sites, "_measure", weigh)
    monkeypatch.setattr(sites, "_MOST_RESTING", SITES // 10)
    server = serve(pages, hosts=SITES)
    hosts = {host: number for number, host in enumerate(server.hosts)}
    in_hand = "RESPONSE_MAX_ACTIVE_SIZE" if hasattr(default_settings, "RESPONSE_MAX_ACTIVE_SIZE") else OLD_IN_HAND
    settings = {"GI_MAX_HELD_BYTES": 1000 * SITES, "CONCURRENT_REQUESTS": 4, in_hand: 10_000}
    done = crawl([server.url("/products", host) for host in range(SITES)], settings)
    assert shop.found(done) == shop.titles(*(page for page in range(2 * SITES) if page % 4 != 1))
    assert (done.stats["gi/sites"], done.messages()) == (SITES, [])
    # Pages that Scrapy has in hand are held before room is made for them.
    assert max(sizes) < 1000 * SITES + 12 * 6000
    assert len(Extension.of(done.crawler).dispatcher().result()._sites._resting) <= SITES // 10 + 16


def test_a_page_that_the_first_release_kept_is_resumed(serve, crawl, tmp_path):
    server = serve(shop.catalogue(3))
    start, second, third = map(server.url, server.pages)
    onward = Request(third, meta={"gi_trail": (third, start, 3, 0, 0, 2)}).to_dict()
    page = second, server.pages.pop(shop.path(2)).encode(), "utf-8", False, "127.0.0.1", (start, 2, 0, 0, 1)
    (tmp_path / "job" / "gi").mkdir(parents=True)
    (tmp_path / "job" / "gi" / "1-a.page").write_bytes(pickle.dumps((*page, {}, None, None, onward, {})))
    server.pages["/products"] = shop.listing(1)
    assert shop.found(crawl(start, {"JOBDIR": str(tmp_path / "job")})) == shop.titles(1, 2, 3)
