import http.client
import re
import signal
import subprocess
from urllib.parse import urlsplit

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.tools.editor.versions import Action
from scrapy_gi.wrapper.continuity import carry_over
from tests.tools.cli import ENVIRONMENT, NOUNS, SCRAPY, offline, page, responses, saved, title
from tests.tools.editing import start, store_page

__all__ = ["start"]


def perform(server, do, name=None, **details):
    labels = [each["label"] for each in server.versions.perform(Action("show"))["fields"]]
    return server.versions.perform(Action(do, index=labels.index(name) if name else 0, **details))


def pick(server, text):
    html = perform(server, "show")["pages"][0]["html"]
    number = html.partition(f'">{text}<')[0].rpartition('data-gi="')[2]
    return server.versions.perform(Action("pick", index=int(number)))


@pytest.mark.parametrize("edits_only", [False, True])
def test_learning_again_keeps_every_kind_of_edit(start, edits_only):
    server = start()
    added = pick(server, "Ask us anything")["fields"][-1]["name"]
    perform(server, "move", added, target=0)
    perform(server, "drop", "image")
    server.versions.perform(Action("rename", index=1, name="product"))
    perform(server, "retype", "price", type="text")
    perform(server, "save")
    wrapper = Wrapper.load("wrapper.json")
    redesign = responses(store_page(20).replace('div class="product"', 'div class="tile"'))
    for _ in range(2):
        wrapper = Wrapper.from_json(carry_over(wrapper, induce(redesign), edits_only=edits_only).to_json())
        assert [each.name for each in wrapper.fields] == [added, "product", "url", "price", "description", "tags"]
        record = wrapper.extract(redesign[0])[0]
        assert (record[added], record["price"]) == ("Ask us anything", "£1,740.50")


@pytest.mark.parametrize("has_crawled", [False, True])
def test_the_next_crawl_uses_what_was_saved(start, serve, crawl, crawl_settings, has_crawled):
    url = serve({"/shop": store_page()}).url("/shop")
    if has_crawled:
        crawl(url)
    server = start("pages", "--base-url", url, "--spider", "listings", "-s", f"GI_STORE={crawl_settings['GI_STORE']}")
    added = pick(server, "Ask us anything")["fields"][-1]["name"]
    perform(server, "drop", "image")
    perform(server, "save")
    items = crawl(url).items
    assert [(item[added], "image" in item) for item in items] == [("Ask us anything", False)] * 12
    lists = [each["sample"] for each in perform(server, "show")["lists"]]
    server.versions.perform(Action("preview", index=next(n for n, each in enumerate(lists) if "prize" in each)))
    perform(server, "save")
    for _ in range(2):
        assert [item["date"][-2:] for item in crawl(url).items] == ["10", "11", "12", "13", "14"]


@pytest.mark.parametrize("is_other_list", [False, True])
def test_a_crawl_that_learns_a_new_field_keeps_the_corrections(start, serve, crawl, crawl_settings, is_other_list):
    pages = {}
    site = serve(pages)
    store = f"GI_STORE={crawl_settings['GI_STORE']}"
    server = start("pages", "--base-url", site.url("/shop"), "--spider", "listings", "-s", store)
    if is_other_list:
        lists = [each["sample"] for each in perform(server, "show")["lists"]]
        server.versions.perform(Action("preview", index=next(n for n, each in enumerate(lists) if "prize" in each)))
    else:
        pick(server, "Ask us anything")
    server.versions.perform(Action("rename", index=0, name="mine"))
    names = [each["name"] for each in perform(server, "save")["fields"]]
    for number in range(3):
        parts = re.split(
            "(?<=</time>)" if is_other_list else "(?<=</h2>)",
            store_page(12 * number).replace("/news/", f"/news/{number}"),
        )
        brands = (f'{part}<p class="brand">{NOUNS[(n + number) % 11]} works</p>' for n, part in enumerate(parts[:-1]))
        pages[f"/shop?page={number}"] = "".join(brands) + parts[-1]
    items = crawl([site.url(path) for path in pages]).items
    assert len(items) == (15 if is_other_list else 36)
    assert {name for item in items for name in (*names, "brand") if name not in item} == set()
    assert all(item["brand"].endswith("works") for item in items)


def test_sub_records_are_corrected_too(start, tmp_path):
    def building(n):
        units = range(1 + n % 3)
        rooms = (f'<tr><td class="price">£{500 + 9 * n + k}</td><td class="area">{120 + n + k} m²</td>' for k in units)
        return f'<div class="block"><h2><a href="/{n}">{title(n)}</a></h2><table>{"".join(rooms)}</table></div>'

    saved(tmp_path / "pages", page("".join(map(building, range(12)))))
    server = start("pages", "--scope", ".block")
    group = next(each["name"] for each in perform(server, "show")["fields"] if each["type"] == "group")
    assert perform(server, "drop", f"{group}.area")["dropped"] == [f"{group}.area"]
    last = len(pick(server, "120 m²")["fields"]) - 1
    server.versions.perform(Action("rename", index=last, name="size"))
    perform(server, "save")
    offline("learn", "wrapper.json", "pages", "-O", "wrapper.json")
    assert offline("extract", "wrapper.json", "pages").items[0][group][0]["size"] == 120


def test_requested_columns_follow_the_corrections(start):
    server = start("pages", "--fields", "title,price,description")
    perform(server, "drop", "description")
    server.versions.perform(Action("rename", index=0, name="product"))
    added = pick(server, "Ask us anything")["fields"][-1]["name"]
    perform(server, "move", added, target=0)
    perform(server, "save")
    assert list(offline("extract", "wrapper.json", "pages").items[0])[:4] == [added, "product", "price", "currency"]


def test_in_a_project_the_spider_and_its_store_are_found(start, tmp_path, monkeypatch):
    spider = "import scrapy\nclass Shop(scrapy.Spider):\n name = 'shop'\n custom_settings = {'GI_STORE': 'own'}"
    (tmp_path / "edited_spiders.py").write_text(spider)
    monkeypatch.syspath_prepend(tmp_path)
    arguments = ["pages", "--base-url", "https://shop.example/", "-s", "SPIDER_MODULES=edited_spiders"]
    perform(server := start(*arguments), "drop", "image")
    perform(server, "save")
    assert (tmp_path / "own/shop/shop.example/list-1.json").exists()
    view = start(*arguments).versions.perform(Action("restore"))
    assert view["fields"][-1]["name"] == "image"
    assert "no spider named" in offline("edit", *arguments, "--spider", "other").err


def ask(server, method="POST", body='{"do": "save"}', path=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.server_port)
    headers = {"Origin": f"http://127.0.0.1:{server.server_port}", **headers}
    connection.request(method, path or server.secret_path, body, {name: each for name, each in headers.items() if each})
    with connection.getresponse() as response:
        return response.status


def test_only_the_printed_address_drives_the_editor(start, tmp_path):
    server = start()
    other = f"shop.example:{server.server_port}"
    assert server.server_address[0] == "127.0.0.1"
    refused = [
        ask(server, path="/"),
        ask(server, "GET", None, path=server.secret_path[:-1], Origin=None),
        ask(server, "GET", None, Host=other, Origin=None),
        ask(server, Host=other, Origin=f"http://{other}"),
        *(ask(server, Origin=origin) for origin in ("https://shop.example", "http://127.0.0.1:1", "null", None)),
    ]
    assert set(refused) == {403}
    bad = ["", "{", '{"do": "run"}', '{"do": "drop", "index": 99}', '{"do": "show", "version": 7}', "1" * 20_000]
    assert {ask(server, body=body) for body in bad} == {400}
    assert not (tmp_path / "wrapper.json").exists()
    assert (ask(server), (tmp_path / "wrapper.json").exists()) == (200, True)


def test_a_file_that_changed_meanwhile_is_replaced_only_on_asking_twice(start, tmp_path):
    server = start()
    (tmp_path / "wrapper.json").write_text("theirs")
    assert (ask(server), (tmp_path / "wrapper.json").read_text()) == (400, "theirs")
    assert ask(server) == 200


def test_the_command_fetches_serves_and_stops_on_ctrl_c(serve, tmp_path):
    command = [*SCRAPY, "gi", "edit", serve({"/shop": store_page()}).url("/shop")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT, text=True, **pipes) as process:
        try:
            address = urlsplit(process.stdout.readline().strip())
            connection = http.client.HTTPConnection(address.netloc)
            connection.request("POST", address.path, '{"do": "drop"}', {"Origin": f"http://{address.netloc}"})
            assert connection.getresponse().read()
        finally:
            process.send_signal(signal.SIGINT)
        assert "not saved" in process.stderr.read()
    assert process.returncode == 0
