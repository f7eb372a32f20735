"""`scope` and `selectors`."""

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.errors import HintError, WrapperFileError
from tests.wrapper.hinted import agents, card, column, homes, of, page, response


def texts(wrapper, response):
    return [" ".join(node.text.split()) for node in wrapper.read(response).nodes]


def agent_texts(number, count=3):
    return [f"{agent['name']} {agent['phone']}" for agent in agents(number, count)]


@pytest.mark.parametrize(
    "scope", ["#agents", "#agents ul", "#agents li", "//aside", "//aside//li", "//*[has-class('none')] | //aside/ul"]
)
def test_a_scope_chooses_a_slight_list_by_its_container_or_its_records(scope):
    wrapper = Wrapper.from_json(induce([page(1)], scope=scope).to_json())
    assert texts(wrapper, page(2, agent_count=5)) == agent_texts(2, 5)
    assert column(wrapper, page(2), "title") == of(agents(2), "name")


@pytest.mark.parametrize("scope", ["#results", "#results .home", "//div[@id='results']/div"])
@pytest.mark.parametrize("count", [1, 8])
def test_the_extractor_stays_within_the_scope_whatever_the_sample_held(scope, count):
    wrapper = induce([page(1, count=count)], scope=scope)
    assert column(wrapper, page(2, count=5, sold=4), "price") == of(homes(2, 5), "price")
    assert wrapper.extract(page(2, count=0, sold=4)) == []


def test_a_scope_parts_two_lists_of_one_design():
    wrapper = induce([page(1, sold=3)], scope="#sold")
    assert column(wrapper, page(2, sold=2), "price") == of(homes(52, 2), "price")


def test_several_containers_hold_one_list():
    groups = "".join(f"<section>{''.join(map(card, homes(n, n + 1)))}</section>" for n in (1, 2, 3))
    assert len(induce([response(groups)], scope="section").extract(response(groups))) == 9


def test_one_row_of_a_record_stands_for_all_its_rows():
    rows = "".join(
        f'<dt><a href="/{h["id"]}">{h["street"]}</a></dt><dd><b>£{h["price"]:,}</b> <i>{h["town"]}</i></dd>'
        for h in homes()
    )
    listing = response(f"<dl>{rows}</dl>")
    wrapper = induce([listing], scope="dt", selectors={"link": "./a/@href"})
    assert column(wrapper, listing, "price") == of(homes(), "price")
    assert column(wrapper, listing, "link")[0] == "http://homes.example/1000"


def test_each_alternative_is_chosen_by_its_scope():
    alternatives = induce([page(1)]).alternatives
    assert any(each.sample == agent_texts(1)[0] for each in alternatives)
    for each in alternatives:
        found = induce([page(1)], scope=each.scope).read(page(1)).nodes
        assert len(found) == each.records
        assert "".join(found[0].text.split()).startswith("".join(each.sample.split()))


def test_a_scope_on_detail_pages_is_the_record():
    pages = [response(f"<main>{card(home)}</main>{card(homes(9)[n])}") for n, home in enumerate(homes())]
    wrapper = induce(pages[:3], scope="main", kind="detail")
    assert (wrapper.kind, column(wrapper, pages[5], "price")) == ("detail", [homes()[5]["price"]])


def test_a_scope_that_matches_nothing_is_the_reason():
    wrapper = induce([page(1)], scope="#nowhere")
    assert (wrapper.kind, wrapper.reason) == ("none", "the scope '#nowhere' matches nothing that has content")
    assert "tbody" in induce([response("<table><tr><td>1</table>")], scope="//table/tr").reason


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        (".price::text", 120_000),
        (".price", 120_000),
        ("p:contains('£')::text", 120_000),
        (".//p[has-class('price')]/text()", 120_000),
        ("//p[@class='price']//text()", 120_000),
        ("h2 + img + p ::text", 120_000),
        ("substring-after(h2, ', ')", "Bath"),
        ("count(.//li)", 2),
        ("h2 a::attr(href)", "http://homes.example/homes/1000"),
        ("img/@src", "http://homes.example/p/1000.jpg"),
        ("div.home::attr(data-key)", "/keys/1000"),
        (".tag::text", ["garden", "garage"]),
    ],
)
def test_a_selector_gives_a_typed_field_that_comes_first(selector, expected):
    wrapper = Wrapper.from_json(induce([page(1)], selectors={"mine": selector}).to_json())
    assert wrapper.fields[0].name == "mine"
    assert column(wrapper, page(1), "mine")[0] == expected
    assert len(set(map(str, column(wrapper, page(1), "mine")))) > 1


def test_a_selector_overrides_the_inferred_field_of_its_name_and_keeps_the_ids():
    wrapper = induce([page(1)], selectors={"url": "img::attr(src)"})
    assert column(wrapper, page(2), "url")[0] == "http://homes.example/p/2000.jpg"
    assert column(wrapper, page(2), "record_id") == column(induce([page(1)]), page(2), "record_id")


@pytest.mark.parametrize(("selector", "copy"), [(".price::text", "price"), ("h2 ::text", "title")])
def test_a_selector_replaces_the_inferred_field_that_has_its_values(selector, copy):
    plain, wrapper = induce([page(1)]), induce([page(1)], selectors={"mine": selector})
    assert {field.name for field in wrapper.fields} ^ {field.name for field in plain.fields} == {"mine", copy}
    assert column(wrapper, page(2), "mine") == column(plain, page(2), copy)
    assert column(wrapper, page(2), "record_id") == column(plain, page(2), "record_id")


def test_selectors_choose_the_list_that_they_match():
    wrapper = induce([page(1)], selectors={"phone": "i::text"})
    assert column(wrapper, page(2), "phone") == of(agents(2), "phone")


def test_a_selector_reaches_a_detail_pages_head():
    pages = [response(f"<title>No. {home['id']}x</title>{card(home)}") for home in homes()]
    wrapper = induce(pages[:3], kind="detail", selectors={"heading": "title::text"})
    assert column(wrapper, pages[4], "heading") == ["No. 1004x"]


def test_a_selector_that_matches_nothing_is_reported_and_kept(caplog):
    wrapper = induce([page(1)], selectors={"badge": ".new::text"})
    assert "for the field 'badge', the selector '.new::text' matches nothing" in caplog.text
    later = response(page(2).text.replace("<h2>", '<b class="new">New</b><h2>', 1))
    assert column(wrapper, later, "badge")[:2] == ["New", None]


@pytest.mark.parametrize(
    ("hints", "message"),
    [
        ({"scope": "div["}, "The scope 'div[' is not valid CSS, XPath or JMESPath"),
        ({"scope": "//div[nope()]"}, "unknown function 'nope'"),
        ({"scope": ".home::text"}, "must select elements"),
        ({"scope": ""}, "is not valid"),
        ({"scope": ["a"]}, "must be a selector in CSS, XPath or JMESPath"),
        ({"selectors": {"price": ".price::txt"}}, "For the field 'price'"),
        ({"selectors": {"record_id": "a"}}, "can't be the name of a field"),
        ({"selectors": ".price"}, "must be a dict"),
        ({"rules": "real-estat"}, "real-estate"),
        ({"rules": 3}, "must be a file's path"),
    ],
)
def test_a_bad_hint_is_refused_without_any_page(hints, message):
    with pytest.raises(HintError) as error:
        induce([], **hints)
    assert message in str(error.value)


def test_a_wrapper_file_with_a_broken_selector_is_refused():
    data = induce([page(1)], selectors={"cost": ".price::text"}).to_json()
    with pytest.raises(WrapperFileError):
        Wrapper.from_json(data.replace(b".price::text", b".price[::text"))
