"""Ways of writing values that many APIs share."""

import json

from scrapy.http import TextResponse

from scrapy_gi import Wrapper, induce
from tests.template.pages import things


def read(record_of):
    body, headers = json.dumps({"results": list(map(record_of, things(12)))}), {"Content-Type": "application/json"}
    response = TextResponse("https://api.example/items", body=body, encoding="utf-8", headers=headers)
    return zip(things(12), Wrapper.from_json(induce([response]).to_json()).extract(response), strict=True)


def test_a_geojson_point_has_its_longitude_first():
    def feature(t):
        point = {"type": "Point", "coordinates": [-1.53125 - t.n, 53.15625 + t.n]}
        return {"type": "Feature", "geometry": point, "properties": {"name": t.title}}

    for thing, item in read(feature):
        assert (item["longitude"], item["latitude"]) == (-1.53125 - thing.n, 53.15625 + thing.n)


def test_a_records_own_value_in_a_list_of_one_is_a_text():
    for thing, item in read(lambda t: {"id": t.id, "title": [t.title], "price": t.price}):
        assert item["title"] == thing.title


def test_two_keys_for_the_ends_of_a_range_are_a_field_and_its_maximum():
    for thing, item in read(lambda t: {"title": t.title, "SalaryMin": 500 * t.area, "SalaryMax": 600 * t.area}):
        assert (item["salary"], item["salary_max"]) == (500 * thing.area, 600 * thing.area)
