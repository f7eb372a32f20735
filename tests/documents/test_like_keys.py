"""Which of a JSON record's like keys gets a name."""

import json
from datetime import datetime

from scrapy.http import TextResponse

from scrapy_gi import induce

TITLES = ["Seed swap", "Night market", "River walk", "Poetry slam", "Repair cafe", "Choir practice"]


def records(more):
    rows = [{"id": 4100 + 7 * n, "title": title, **more(n)} for n, title in enumerate(TITLES)]
    response = TextResponse("https://town.example/api/events", body=json.dumps({"events": rows}), encoding="utf-8")
    return list(induce([response]).extract(response))


def test_an_events_date_is_its_start_and_its_end_on_that_day_is_kept():
    def times(n):
        day = f"2025-06-1{n}"
        return {
            "date": f"2025-01-2{n} 09:41:0{n}",
            "start_date": f"{day} 18:00:00",
            "end_date": f"{day} 2{n % 3}:30:00",
        }

    first = records(times)[0]
    assert (first["date"], first["end_date"]) == (datetime(2025, 6, 10, 18), datetime(2025, 6, 10, 20, 30))


def test_the_same_time_in_another_zone_is_left_out():
    first = records(lambda n: {"published": f"2025-06-1{n}T20:00:00-07:00", "stamp": f"2025-06-1{n + 1}T03:00:00Z"})[0]
    assert "date" in first
    assert "stamp" not in first


def test_the_only_date_is_the_records_date():
    assert records(lambda n: {"updated": f"2025-06-1{n}"})[0]["date"].day == 10


def test_a_link_for_reporting_a_record_is_not_its_url():
    assert "url" not in records(lambda n: {"reportUrl": f"https://town.example/report?event={n}"})[0]


def test_ids_that_serve_as_keys_name_no_column():
    first = records(lambda n: {"media": {f"k{n}x{m}": {"caption": f"{TITLES[n]} view {m}"} for m in range(2)}})[0]
    assert not any("k0x" in name for name in first)


def test_a_zero_in_place_of_an_old_price_is_left_out():
    rows = records(lambda n: {"price": f"{20 + n}.00", "compare_at_price": f"{(30 + n) * (n % 2)}.00"})
    assert [row.get("old_price") for row in rows] == [None, 31, None, 33, None, 35]
