"""Three scrapy-redis workers that share a queue and their wrappers."""

import pytest
import redis

from tests.conftest import Redis
from tests.crawl.test_redesigns import assert_same_values
from tests.crawl.worker import until
from tests.server import Reply
from tests.wrapper import estate


@pytest.fixture
def store(tmp_path):
    """Apart from the queue's server, so that it can go away alone."""
    server = Redis(tmp_path)
    yield server
    server.stop()


def test_workers_share_wrappers_through_a_redesign_and_outlive_the_store(serve, start_worker, redis_server, store):
    def pages(visit):
        page = int(visit.query["page"])
        design = estate.cards if page < 300 else estate.DESIGNS["reordered and hashed"]
        onward = f"/homes?page={page + 1}" if page % 10 < 3 else None
        return Reply(estate.page(estate.homes(page), design, onward), delay=0.05)

    def run(first):
        """Nine searches of three pages each."""
        seen = len(server.paths)
        queue.lpush("listings:start_urls", *(server.url(f"/homes?page={first + 10 * n + 1}") for n in range(9)))
        until(lambda: len(server.paths) == seen + 27)
        return [first + 10 * n + page for n in range(9) for page in (1, 2, 3)]

    server, queue = serve(pages), redis.Redis.from_url(redis_server.url)
    settings = {
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "SCHEDULER_PERSIST": True,
        "REDIS_URL": redis_server.url,
        "CONCURRENT_REQUESTS": 1,
        "GI_SAMPLE_PAGES": 2,
        "GI_STORE": store.url,
        "TWISTED_REACTOR_ENABLED": True,
    }
    workers = [start_worker(settings) for _ in range(3)]
    until(lambda: all("Spider opened" in worker.log for worker in workers))
    numbers = run(100) + run(300)
    until(lambda: "learned list-2" in "".join(worker.log for worker in workers))
    numbers += run(400)
    store.stop()
    numbers += run(500)
    for worker in workers:
        worker.process.terminate()

    shares = [worker.finish() for worker in workers]
    items, logs = [item for share in shares for item in share], "".join(worker.log for worker in workers)
    homes = [home for page in numbers for home in estate.homes(page)]
    expected = [{"url": server.url(f"/homes/{h['id']}"), "address": h["address"], "agent": h["agent"]} for h in homes]
    assert_same_values(items, expected)
    assert all(shares)
    assert len({frozenset(item) for item in items}) == 1
    assert (logs.count("learned list-1"), logs.count("learned list-2"), logs.count("ERROR")) == (1, 1, 0)
