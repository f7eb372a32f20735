import dataclasses
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis
from scrapy.settings import Settings

from scrapy_gi import induce
from scrapy_gi.crawl.stores import open_store
from scrapy_gi.crawl.stores.store import safe_name
from scrapy_gi.errors import GIError
from tests.wrapper.estate import homes, response

PLACE = ("listings", "shop.example")


@pytest.fixture(scope="module")
def wrapper():
    return induce([response(homes(1))])


@pytest.fixture(params=["folder", "redis"])
def location(request, tmp_path):
    return tmp_path / "store" if request.param == "folder" else request.getfixturevalue("redis_server").url


def store_at(location):
    return open_store(Settings({"GI_STORE": location}))


def marked(wrapper, mark):
    return dataclasses.replace(wrapper, notes={**wrapper.notes, "mark": mark})


def test_a_saved_wrapper_comes_back_for_its_spider_and_site_only(location, wrapper):
    saved = store_at(location).save(*PLACE, "list-1", wrapper)
    store = store_at(location)
    (loaded,) = store.load(*PLACE)
    assert loaded.extract(response(homes(2))) == wrapper.extract(response(homes(2))) != []
    assert loaded.notes["revision"] == saved.notes["revision"]
    assert loaded.notes["template_id"] == "list-1"
    assert store.load("other", PLACE[1]) == store.load(PLACE[0], "other.example") == []


def test_workers_that_learn_at_once_agree_on_one_wrapper(location, wrapper):
    with ThreadPoolExecutor(6) as pool:
        saved = list(pool.map(lambda n: store_at(location).save(*PLACE, "list-1", marked(wrapper, n)), range(6)))
    assert {each.notes["mark"] for each in saved} == {store_at(location).load(*PLACE)[0].notes["mark"]}


def test_the_first_to_relearn_wins_and_the_previous_wrapper_is_kept(location, wrapper):
    one, other = store_at(location), store_at(location)
    first = one.save(*PLACE, "list-1", marked(wrapper, "first"))
    one.save(*PLACE, "list-1", marked(first, "second"))
    assert other.save(*PLACE, "list-1", marked(first, "late")).notes["mark"] == "second"
    assert [each.notes["mark"] for each in other.load(*PLACE)] == ["second"]
    if isinstance(location, str):
        previous = redis.Redis.from_url(location).hget("gi:previous:listings:shop.example", "list-1")
    else:
        previous = (location / "listings/shop.example/previous/list-1.json").read_bytes()
    assert json.loads(previous)["notes"]["mark"] == "first"


@pytest.mark.parametrize("damage", ["empty", "cut", "binary", "newer"])
def test_an_unusable_file_is_reported_and_left_intact(tmp_path, wrapper, caplog, damage):
    good = wrapper.to_json()
    newer = json.dumps({**json.loads(good), "format_version": 999}).encode()
    content = {"empty": b"", "cut": good[:200], "binary": bytes(range(256)), "newer": newer}[damage]
    path = tmp_path / "listings/shop.example/list-1.json"
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    store = store_at(tmp_path)
    assert store.load(*PLACE) == []
    store.save(*PLACE, "list-1", wrapper)
    assert path.read_bytes() == content
    assert [each.fields for each in store.load(*PLACE)] == [wrapper.fields]
    (warning,) = caplog.messages
    assert str(path) in warning


def test_a_file_of_any_name_can_be_dropped_in_and_is_relearned_in_place(tmp_path, wrapper):
    folder = tmp_path / "listings/shop.example"
    folder.mkdir(parents=True)
    (folder / "my flats.json").write_bytes(b"\xef\xbb\xbf" + wrapper.to_json().replace(b"\n", b"\r\n"))
    store = store_at(tmp_path)
    (loaded,) = store.load(*PLACE)
    store.save(*PLACE, loaded.notes["template_id"], marked(loaded, "again"))
    assert [path.name for path in folder.glob("*.json")] == ["my flats.json"]
    assert store.load(*PLACE)[0].notes["mark"] == "again"


def test_odd_names_stay_apart_and_inside_the_folder(tmp_path, wrapper):
    names = ["..", "../up", "/root", "a/b", "a:b", "a_b", "", "nul", "é" * 300, "\0\ud800", "::1", "x."]
    store = store_at(tmp_path / "store")
    for number, name in enumerate(names):
        store.save(name, name, name, marked(wrapper, number))
    assert [store.load(name, name)[0].notes["mark"] for name in names] == list(range(len(names)))
    assert len(list(tmp_path.glob("store/*/*/*.json"))) == len(list(tmp_path.rglob("*.json"))) == len(names)
    assert all(safe_name(safe_name(name)) == safe_name(name) for name in names)


def test_a_folder_that_cannot_be_written_costs_one_warning(tmp_path, wrapper, caplog):
    (tmp_path / "file").touch()
    store = store_at(tmp_path / "file" / "store")
    assert store.load(*PLACE) == []
    assert [store.save(*PLACE, name, wrapper).fields for name in "ab"] == [wrapper.fields] * 2
    (warning,) = caplog.messages
    assert "Can't save wrappers" in warning


def test_the_default_folder_needs_no_scrapy_cfg(tmp_path, monkeypatch, wrapper):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "scrapy.settings.default_settings")
    store_at(None).save(*PLACE, "list-1", wrapper)
    assert (tmp_path / ".scrapy/scrapybot/gi/listings/shop.example/list-1.json").is_file()


def test_a_redis_url_may_ask_for_decoded_replies(redis_server, wrapper):
    store = store_at(f"{redis_server.url}/0?decode_responses=True")
    saved = store.save(*PLACE, "list-1", wrapper)
    assert [each.notes["revision"] for each in store.load(*PLACE)] == [saved.notes["revision"]]


def test_redis_may_go_away_and_come_back(redis_server, wrapper):
    store = store_at(redis_server.url)
    saved = store.save(*PLACE, "list-1", wrapper)
    redis_server.stop()
    assert store.load(*PLACE) == []
    relearned = store.save(*PLACE, "list-1", marked(saved, "alone"))
    redis_server.start()
    store.save(*PLACE, "list-1", relearned)
    assert store.load(*PLACE)[0].notes["mark"] == "alone"


def test_a_silent_redis_is_waited_for_only_once(monkeypatch):
    monkeypatch.setattr("scrapy_gi.crawl.stores.redis._TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        store = store_at(f"redis://127.0.0.1:{silent.getsockname()[1]}")
        assert [store.load("listings", site) for site in "abc"] == [[], [], []]
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


@pytest.mark.parametrize("form", ["redis://:s3cret@127.0.0.1:{}/0", "redis://127.0.0.1:{}/0?password=s3cret"])
def test_the_password_is_never_logged(redis_server, wrapper, caplog, form):
    redis.Redis.from_url(redis_server.url).config_set("requirepass", "another")
    store = store_at(form.format(redis_server.port))
    store.load(*PLACE)
    store.save(*PLACE, "list-1", wrapper)
    assert caplog.text.count(f"redis://127.0.0.1:{redis_server.port}/0") == 2
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize("url", ["s3://me:s3cret@bucket", "redis://:s3cret/x@127.0.0.1", "redis://127.0.0.1:s3cret"])
def test_a_bad_url_is_refused_without_quoting_it(url):
    with pytest.raises(GIError, match="GI_STORE") as refusal:
        store_at(url)
    assert "s3cret" not in str(refusal.value)
