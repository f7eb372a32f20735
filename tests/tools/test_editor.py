"""The editor in a browser."""

import json

import pytest
from scrapy.http import TextResponse

from scrapy_gi import Wrapper, induce
from scrapy_gi.wrapper.continuity import carry_over
from tests.tools.cli import offline, saved, title
from tests.tools.editing import start, store_page
from tests.tools.reports import column, field, headings, visit

__all__ = ["start"]

NAMES = ["title", "url", "image", "price", "currency", "description", "tags"]


@pytest.fixture(autouse=True)
def small_window(tab):
    tab.resize(960, 600)


def click(tab, name):
    tab(f'[data-key="{name}"], button[aria-label="{name}"]').click()


def rename(tab, name):
    tab.labelled("Name").fill(name)
    tab.press("Enter")


def save(tab):
    click(tab, "Save")
    tab("#save").expect(text="Saved")


def test_columns_are_renamed_retyped_dropped_restored_and_moved(start, tab):
    visit(tab, start().url)
    field(tab, "price").tap()
    rename(tab, "cost")
    column(tab, "cost")[0].expect(text="1000.50")
    tab.labelled("Type").choose("text")
    column(tab, "cost")[0].expect(text="£1,000.50")
    click(tab, "Move left")
    headings(tab).expect(texts=["title", "url", "cost", "image", "description", "tags"])
    for name in ("image", "tags"):
        field(tab, name).tap()
        click(tab, "Drop")
        field(tab, name).expect(count=0)
    click(tab, "Restore tags")
    headings(tab).expect(texts=["title", "url", "cost", "description", "tags"])
    tab.drag(headings(tab)[2].middle(), headings(tab)[0].middle())
    headings(tab)[0].expect(text="cost")
    save(tab)
    item = offline("extract", "wrapper.json", "pages").items[0]
    assert list(item.items())[:2] == [("cost", "£1,000.50"), ("title", title(0))]
    assert list(item)[2:5] == ["url", "description", "tags"]


def test_the_next_crawl_uses_what_is_saved(start, tab, crawl, serve, tmp_path):
    url = serve({"/": store_page()}).url("/")
    assert "price" in crawl(url).items[0]
    visit(tab, start("pages", "--base-url", url, "--spider", "listings", "-s", f"GI_STORE={tmp_path / 'store'}").url)
    field(tab, "price").click()
    rename(tab, "cost")
    field(tab, "cost").expect()
    save(tab)
    assert tab("#status").text == "The next crawl uses it."
    assert crawl(url).items[0]["cost"] == 1000.5


def test_a_tapped_value_becomes_a_column_and_back_takes_it_away(start, tab):
    frame = visit(tab, start().url)
    frame("em")[1].tap()
    tab.labelled("Name").expect(is_focused=True)
    tab.press(*"returns", "Enter")
    column(tab, "returns").expect(texts=["Ask us anything"] * 12)
    tab.reload()
    column(tab, "returns").expect(count=12)
    tab.go(-1)
    field(tab, "returns").expect(count=0)
    tab.go(-1)
    headings(tab).expect(texts=NAMES)
    tab.go(1)
    headings(tab).expect(count=len(NAMES) + 1)


def test_a_picture_and_a_link_become_columns(start, tab, tmp_path):
    saved(tmp_path / "pages", store_page(extra='<img class="seal" src="/seal.png"><a href="/help">Help</a>'))
    frame = visit(tab, start("pages", "--base-url", "https://shop.example/").url)
    frame(".seal")[0].click()
    tab("#detail", "https://shop.example/seal.png").expect()
    tab.labelled("Value to add").choose("the link of Help")
    click(tab, "Add")
    tab("#detail", "https://shop.example/help").expect()


def test_the_keyboard_alone_adds_undoes_and_saves(start, tab):
    visit(tab, start().url)
    tab.labelled("Value to add").focus()
    tab.press("Tab")
    tab.press("Enter")
    tab.labelled("Name").expect(is_focused=True)
    tab.press(*"returns", "Enter")
    column(tab, "returns").expect(count=12)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        tab.press(key)
    headings(tab)[-1].expect(text="tags")
    tab.press("Control+z")
    headings(tab)[-1].expect(text="returns")
    tab.press("Control+s")
    tab("#save").expect(text="Saved")
    assert Wrapper.load("wrapper.json").fields[-1].name == "returns"


def test_another_list_is_previewed_chosen_and_learned_again(start, tab):
    visit(tab, start().url)
    for choice in ("Cancel", "Use this list"):
        headings(tab).expect(texts=NAMES)
        tab("#show-lists").click()
        tab(".offer", "wins a prize")("button").click()
        column(tab, "date").expect(count=5)
        click(tab, choice)
        tab("#notice").expect(is_visible=False)
    save(tab)
    offline("learn", "wrapper.json", "pages", "-O", "wrapper.json")
    assert [item["date"] for item in offline("extract", "wrapper.json", "pages").items][:2] == [
        "2024-03-10",
        "2024-03-11",
    ]


def test_a_name_that_was_only_typed_is_saved_and_a_double_click_drops_one_field(start, tab):
    visit(tab, start().url)
    field(tab, "image").click()
    tab("button", "Drop").expect().evaluate("{ one.click(); one.click() }")
    field(tab, "image").expect(count=0)
    field(tab, "title").click()
    tab.labelled("Name").fill("product")
    save(tab)
    assert [each.name for each in Wrapper.load("wrapper.json").fields] == ["product", "url", "price", *NAMES[-2:]]


def test_a_bad_name_is_refused_and_markup_in_a_name_stays_text(start, tab):
    visit(tab, start().url)
    field(tab, "title").click()
    for name, refusal in [
        ("URL", "url already"),
        (" ", "1 to 80"),
        ("price_text", "already"),
        ("record_id", "already"),
    ]:
        rename(tab, name)
        tab("[role=alert]", refusal).expect()
    rename(tab, "<img src=x>'\"")
    headings(tab)[0].expect(text="<img src=x>'\"")
    assert tab("img").count == 0


def test_an_unread_key_of_json_becomes_a_column(start, tab, tmp_path):
    rows = [{"name": title(n), "price": 10 + n, "__typename": "Product"} for n in range(9)]
    (tmp_path / "api").mkdir()
    (tmp_path / "api" / "1.json").write_text(json.dumps({"results": rows}))
    frame = visit(tab, start("api").url)
    frame('[title="__typename"]')[0].click()
    tab.labelled("Name").expect(is_focused=True)
    rename(tab, "kind")
    column(tab, "kind").expect(texts=["Product"] * 9)
    save(tab)
    later = TextResponse("https://api.example/", body=json.dumps({"results": rows[::-1]}).encode())
    for wrapper in (old := Wrapper.load("wrapper.json"), carry_over(old, induce([later]))):
        assert wrapper.extract(later)[0]["kind"] == "Product"
        assert not any(wrapper.read(later).unmatched())
