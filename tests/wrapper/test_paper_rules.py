"""Domain rules in `induce`: the record that they choose, the fields that they give, and the papers' listings."""

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.errors import HintError, WrapperFileError
from scrapy_gi.grammar import STRATEGIES
from tests.wrapper.hinted import agents, card, column, homes, of, page, response

#: After Fig. 6 of the paper on relative frequency, with its broken tags and prices.
PHONES = """<html><head><title>Listing of NOKIA Mobile Phone</title></head><body><h1>India Price</h1>
<table border=1 width=100%>
<tr><td><b><ahref="nokia-7_1146.html">Nokia E7
</a></b><br>Rs.25691<br> A business phone with a keyboard and a touchscreen.
</td></tr><tr><td><b<a href="nokia-n900_897.html">Nokia
N900</a></b><br>Rs.23529<br>
A mobile computer that runs Linux, with a fast processor and much storage.</td></tr><tr><td><b> <a
href="nokia-n97-mini_898.html">Nokia N97 Mini</a>
</b><br>Rs.17788<br> 12 MP camera phone that records HD video</td></tr>
<tr><td><b> <a href="nokia-x6-16gb_1080.html">Nokia X6 16GB</a></b>
<br>Rs. 330,00<br>Auto Exposure, Auto Focus, Flash, Geotagging, Self Timer </td></tr>
</table></body></html>"""


@pytest.fixture
def rules(tmp_path):
    def write(text):
        (tmp_path / "my.rules").write_text(text, encoding="utf-8")
        return tmp_path / "my.rules"

    return write


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("text", [None, "string title = 1\nnumber price = Rs\\. ?{[0-9]+}"])
def test_the_nokia_listing_gives_four_phones(strategy, text, rules):
    wrapper = induce([response(PHONES)], strategy=strategy, rules=text and rules(text))
    assert column(wrapper, response(PHONES), "price")[:3] == [25691, 23529, 17788]
    assert column(wrapper, response(PHONES), "title") == ["Nokia E7", "Nokia N900", "Nokia N97 Mini", "Nokia X6 16GB"]


def test_the_record_is_what_matches_the_most_rules(rules):
    wrapper = induce([page(1)], rules=rules("string phone = {0113 [0-9 ]+}\nstring firm = {.* and Sons}"))
    assert column(wrapper, page(2), "phone") == of(agents(2), "phone")


def test_a_group_of_records_has_duplicate_matches_and_is_no_record(rules):
    def cell(home):
        return f"<p>{home['street']} at £{home['price']:,}, {home['beds']} beds</p>"

    listing = response(
        "".join(f'<div><h2><a href="/{n}">Area {n}</a></h2>{"".join(map(cell, homes(n, 3)))}</div>' for n in range(5))
    )
    wrapper = induce([listing], rules=rules("number price = £{[0-9]+}\nstring street = {.* Road}"))
    assert column(wrapper, listing, "price") == [home["price"] for n in range(5) for home in homes(n, 3)]


def test_ruled_fields_come_first_override_and_are_saved(rules):
    learned = induce([page(1)], rules=rules("number bedrooms = {[0-9]+} bedroom\nstring title = 1 : {.*},"))
    wrapper = Wrapper.from_json(learned.to_json())
    names = [field.name for field in wrapper.fields]
    assert names[:2] == ["bedrooms", "title"]
    assert "title_2" not in names
    assert column(wrapper, page(2), "title") == of(homes(2), "street")
    assert column(wrapper, page(2), "bedrooms") == of(homes(2), "beds")
    with pytest.raises(WrapperFileError):
        Wrapper.from_json(learned.to_json().replace(b"{.*},", b"{.*,"))


def test_a_rule_for_another_site_does_nothing(rules):
    path = rules("[other.example]\nstring title = 2\n[homes.example]\nstring first = 1")
    assert [field.name for field in induce([page(1)], rules=path).fields[:2]] == ["first", "title"]


@pytest.mark.parametrize("pack", ["real-estate", "products", "jobs"])
def test_a_pack_keeps_the_list_and_every_value(pack):
    plain, ruled = (induce([page(1)], rules=rules).extract(page(2)) for rules in (None, pack))
    assert [{key: new[key] for key in old} for old, new in zip(plain, ruled, strict=True)] == list(map(dict, plain))


def test_the_real_estate_pack_reads_prose():
    wrapper = induce([page(1)], rules="real-estate")
    assert column(wrapper, page(2), "bedrooms") == of(homes(2), "beds")
    assert column(wrapper, page(2), "garden") == ["garden" in tags for tags in of(homes(2), "tags")]


def test_rules_on_a_detail_page_pass_over_its_menus_and_other_homes():
    def detail(home):
        similar = "".join(
            f'<li><a href="/{home["id"]}/{n}"><img src="/{n}.jpg">9 bedroom villa {n}</a> with a garden</li>'
            for n in range(3)
        )
        return response(f'<nav><a href="/7">7 bedroom homes</a></nav><ul class="more">{similar}</ul>{card(home)}')

    wrapper = Wrapper.from_json(induce(map(detail, homes()[:4]), kind="detail", rules="real-estate").to_json())
    records = [wrapper.extract(detail(home))[0] for home in homes(2)]
    assert of(records, "bedrooms") == of(homes(2), "beds")
    assert of(records, "garden") == ["garden" in tags for tags in of(homes(2), "tags")]


def test_a_pack_finds_no_records_where_there_are_none():
    menu = "".join(f'<li><a href="/{n}">{n} bedroom homes with a garden</a></li>' for n in range(1, 5))
    assert induce([response(f"<nav><ul>{menu}</ul></nav>")], rules="real-estate").kind == "none"


def test_a_bad_rule_is_refused_with_its_file_and_line(rules):
    with pytest.raises(HintError, match=r"my\.rules, line 2: unknown type 'nmber'"):
        induce([], rules=rules("string a = 1\nnmber b = 2"))
