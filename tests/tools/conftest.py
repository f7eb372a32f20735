from contextlib import ExitStack
from functools import cache

import pytest

from tests.tools.browsers import Browser
from tests.tools.tabs import Tab


@pytest.fixture(scope="session")
def browsers(tmp_path_factory):
    """`browsers(name)` gives that browser, which is started when it is first needed."""
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(Browser(name, tmp_path_factory.mktemp(name))).start())


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, browsers):
    """A new tab, in each browser in turn. The test fails if its page raises an error, logs or shows a dialog."""
    tab = Tab(browsers(request.param))
    yield tab
    problems = tab.problems
    tab.close()
    assert problems == []
