"""Starting the editor, and a page to correct."""

from contextlib import ExitStack
from threading import Thread

import pytest

from scrapy_gi.tools import editor
from scrapy_gi.tools.editor.server import EditorServer
from scrapy_gi.tools.editor.versions import Versions
from tests.tools.cli import card, offline, page, saved, title


def store_page(first=0, extra=""):
    """Each product has a constant text, which makes no field. A second list stands beside them."""
    cards = (
        card(n).replace("<img", f'<em class="terms">Ask us anything</em>{extra}<img') for n in range(first, first + 12)
    )
    news = (f'<li><a href="/news/{n}">Our {title(n)} wins a prize</a> <time>2024-03-1{n}</time></li>' for n in range(5))
    return page("".join(cards)).replace("</main>", f'</main><ol class="news">{"".join(news)}</ol>')


@pytest.fixture
def start(monkeypatch, tmp_path):
    """`start(*arguments)` starts the editor as the command does, and gives its server."""
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "pages", store_page())
    servers = []
    monkeypatch.setattr(editor, "run_editor", lambda job: servers.append(EditorServer(Versions(job), 0)))
    with ExitStack() as stack:

        def start_editor(*arguments):
            done = offline("edit", *(arguments or ["pages"]))
            assert done.status == 0, done.err
            stack.enter_context(server := servers[-1])
            Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start_editor
