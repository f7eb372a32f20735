"""Looking at the report and the editor in a browser."""

import contextlib

from playwright.sync_api import expect

expect.set_options(timeout=20_000)


@contextlib.contextmanager
def watched_tab(browser, width=1280, height=800, **options):
    """A tab that notes its errors, dialogs and requests."""
    tab = browser.new_page(viewport={"width": width, "height": height}, **options)
    tab.set_default_timeout(20_000)
    tab.problems, tab.requests = [], []
    tab.on("pageerror", lambda error: tab.problems.append(error.message))
    tab.on("console", lambda message: tab.problems.append(message.text))
    tab.on("dialog", lambda dialog: (tab.problems.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: tab.requests.append(request.url))
    tab.frame_copy = tab.frame_locator("iframe")
    yield tab
    tab.close()


def visit(tab, url):
    tab.goto(url)
    tab.wait_for_selector("#fields > div", state="attached")
    return tab.frame_copy


def field(tab, label):
    return tab.locator(f'[data-key="field {label}"]')


def headings(tab):
    return tab.locator("#records th .chip")


def column(tab, name):
    """The column's cells, once it is there."""
    tab.locator(f'#records th .chip:text-is("{name}")').wait_for()
    return tab.locator(f"#records td:nth-child({headings(tab).all_inner_texts().index(name) + 2})")
