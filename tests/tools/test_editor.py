"""The editor in a browser. Tests that crawl can't share a module with one."""

import json

import pytest
from playwright.sync_api import expect
from scrapy.http import TextResponse

from scrapy_gi import Wrapper, induce
from scrapy_gi.wrapper.continuity import carry_over
from tests.tools.cli import offline, saved, title
from tests.tools.editing import start, store_page
from tests.tools.reports import column, field, headings, visit, watched_tab

__all__ = ["start"]

NAMES = ["title", "url", "image", "price", "currency", "description", "tags"]


@pytest.fixture
def tab(browser):
    with watched_tab(browser, 960, 600, has_touch=True) as tab:
        yield tab
        assert [each for each in tab.problems if "400" not in each] == []


def click(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def rename(tab, name):
    tab.get_by_label("Name").fill(name)
    tab.keyboard.press("Enter")


def save(tab):
    click(tab, "Save")
    expect(tab.locator("#save")).to_have_text("Saved")


def test_columns_are_renamed_retyped_dropped_restored_and_moved(start, tab):
    visit(tab, start().url)
    field(tab, "price").tap()
    rename(tab, "cost")
    expect(column(tab, "cost").first).to_have_text("1000.50")
    tab.get_by_label("Type").select_option("text")
    expect(column(tab, "cost").first).to_have_text("£1,000.50")
    click(tab, "Move left")
    expect(headings(tab)).to_have_text(["title", "url", "cost", "image", "description", "tags"])
    for name in ("image", "tags"):
        field(tab, name).tap()
        click(tab, "Drop")
        expect(field(tab, name)).to_have_count(0)
    click(tab, "Restore tags")
    expect(headings(tab)).to_have_text(["title", "url", "cost", "description", "tags"])
    headings(tab).nth(2).drag_to(headings(tab).first)
    expect(headings(tab).first).to_have_text("cost")
    save(tab)
    item = offline("extract", "wrapper.json", "pages").items[0]
    assert list(item.items())[:2] == [("cost", "£1,000.50"), ("title", title(0))]
    assert list(item)[2:5] == ["url", "description", "tags"]


def test_a_tapped_value_becomes_a_column_and_back_takes_it_away(start, tab):
    frame = visit(tab, start().url)
    frame.locator("em").nth(1).tap()
    expect(tab.get_by_label("Name")).to_be_focused()
    tab.keyboard.type("returns\n")
    expect(column(tab, "returns")).to_have_text(["Free returns"] * 12)
    tab.reload()
    expect(column(tab, "returns")).to_have_count(12)
    tab.go_back()
    expect(field(tab, "returns")).to_have_count(0)
    tab.go_back()
    expect(headings(tab)).to_have_text(NAMES)
    tab.go_forward()
    expect(headings(tab)).to_have_count(len(NAMES) + 1)


def test_a_picture_and_a_link_become_columns(start, tab, tmp_path):
    saved(tmp_path / "pages", store_page(extra='<img class="seal" src="/seal.png"><a href="/help">Help</a>'))
    frame = visit(tab, start("pages", "--base-url", "https://shop.example/").url)
    frame.locator(".seal").first.click()
    expect(tab.locator("#detail")).to_contain_text("https://shop.example/seal.png")
    tab.get_by_label("Value to add").select_option("the link of Help")
    click(tab, "Add")
    expect(tab.locator("#detail")).to_contain_text("https://shop.example/help")


def test_the_keyboard_alone_adds_undoes_and_saves(start, tab):
    visit(tab, start().url)
    tab.get_by_label("Value to add").focus()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("Name")).to_be_focused()
    tab.keyboard.type("returns\n")
    expect(column(tab, "returns")).to_have_count(12)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    expect(headings(tab).last).to_have_text("tags")
    tab.keyboard.press("Control+z")
    expect(headings(tab).last).to_have_text("returns")
    tab.keyboard.press("Control+s")
    expect(tab.locator("#save")).to_have_text("Saved")
    assert Wrapper.load("wrapper.json").fields[-1].name == "returns"


def test_another_list_is_previewed_chosen_and_learned_again(start, tab):
    visit(tab, start().url)
    for choice in ("Cancel", "Use this list"):
        expect(headings(tab)).to_have_text(NAMES)
        tab.click("#show-lists")
        tab.locator(".offer", has_text="wins a prize").get_by_role("button").click()
        expect(column(tab, "date")).to_have_count(5)
        click(tab, choice)
        expect(tab.locator("#notice")).to_be_hidden()
    save(tab)
    offline("learn", "wrapper.json", "pages", "-O", "wrapper.json")
    assert [item["date"] for item in offline("extract", "wrapper.json", "pages").items][:2] == [
        "2024-03-10",
        "2024-03-11",
    ]


def test_a_name_that_was_only_typed_is_saved_and_a_double_click_drops_one_field(start, tab):
    visit(tab, start().url)
    field(tab, "image").click()
    tab.get_by_role("button", name="Drop", exact=True).evaluate("button => { button.click(); button.click(); }")
    expect(field(tab, "image")).to_have_count(0)
    field(tab, "title").click()
    tab.get_by_label("Name").fill("product")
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
        expect(tab.get_by_role("alert")).to_contain_text(refusal)
    rename(tab, "<img src=x>'\"")
    expect(headings(tab).first).to_have_text("<img src=x>'\"")
    assert tab.locator("img").count() == 0


def test_an_unread_key_of_json_becomes_a_column(start, tab, tmp_path):
    rows = [{"name": title(n), "price": 10 + n, "__typename": "Product"} for n in range(9)]
    (tmp_path / "api").mkdir()
    (tmp_path / "api" / "1.json").write_text(json.dumps({"results": rows}))
    frame = visit(tab, start("api").url)
    frame.locator('[title="__typename"]').first.click()
    expect(tab.get_by_label("Name")).to_be_focused()
    rename(tab, "kind")
    expect(column(tab, "kind")).to_have_text(["Product"] * 9)
    save(tab)
    later = TextResponse("https://api.example/", body=json.dumps({"results": rows[::-1]}).encode())
    for wrapper in (old := Wrapper.load("wrapper.json"), carry_over(old, induce([later]))):
        assert wrapper.extract(later)[0]["kind"] == "Product"
        assert not any(wrapper.read(later).unmatched())
