import itertools

import pytest

from tests.crawl.worker import Worker


@pytest.fixture
def start_worker(crawl_settings, tmp_path):
    """`start_worker(settings, *start_urls)` starts a crawl in another process; with no URL, a scrapy-redis one."""
    workers, numbers = [], itertools.count(1)

    def start(settings, *start_urls):
        workers.append(Worker(tmp_path / f"worker{next(numbers)}", {**crawl_settings, **settings}, *start_urls))
        return workers[-1]

    yield start
    for worker in workers:
        worker.process.kill()
        worker.process.wait()
