import csv
import json
import os
import pty
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from tests.server import Reply
from tests.tools.cli import ENVIRONMENT, SCRAPY, gi, offline, page, saved, shop, title

BASE = "https://shop.example/shop/"


def site(last=3):
    pages = {f"/shop?page={number}": shop(number, last) for number in range(1, last + 1)}
    return {**pages, "/robots.txt": Reply("User-agent: *\nDisallow: /private")}


def test_a_url_is_followed_through_its_pages_into_a_csv_for_excel(serve, tmp_path):
    server = serve(site(last=7))
    done = gi("extract", server.url("/shop?page=1"), "-O", "out/shop.csv", cwd=tmp_path)
    assert (done.status, done.out) == (0, "")
    assert done.err.endswith("Wrote 56 records to out/shop.csv\n")
    data = (tmp_path / "out/shop.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbftitle,")
    rows = list(csv.DictReader(data.decode("utf-8-sig").splitlines()))
    assert [row["title"] for row in rows] == [title(number) for number in range(56)]
    assert (rows[2]["price"], rows[2]["currency"], rows[2]["url"]) == ("1074.5", "GBP", server.url("/item/2"))
    assert json.loads(rows[2]["tags"]) == ["new, boxed", "handmade", "手工"]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_the_limit_robots_txt_and_failures_are_told_and_cost_no_other_record(serve, tmp_path):
    server = serve(site() | {"/hang": Reply("", status=0)})
    urls = [server.url(path) for path in ("/private", "/gone", "/hang", "/shop?page=1")]
    done = gi("extract", *urls, "--max-pages", 2, cwd=tmp_path)
    assert (done.status, len(done.items)) == (1, 16)
    assert not {"/private", "/shop?page=3"} & set(server.paths)
    assert "/private: Forbidden by robots.txt" in done.err
    assert "/gone: it answered with HTTP status 404" in done.err
    assert "/hang: " in done.err
    assert "Failure" not in done.err
    assert f"stopped after 2 pages, before {server.url('/shop?page=3')}" in done.err


def test_ctrl_c_writes_the_records_so_far(serve):
    reached = threading.Event()

    def endless(visit):
        number = int(visit.path.rpartition("=")[2]) if "=" in visit.path else 0
        if number == 3:
            reached.set()
        return Reply(shop(number, 1000), delay=0.2 * (number > 2)) if number else None

    command = [*SCRAPY, "gi", "extract", serve(endless).url("/shop?page=1")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=ENVIRONMENT) as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, b"ended early" in err) == (1, True)
    assert [json.loads(line)["title"] for line in out.splitlines()[:16]] == [title(number) for number in range(16)]


def test_a_projects_settings_hold_but_its_pipelines_and_feeds_get_nothing(serve, tmp_path):
    server = serve(site(last=1))
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = config\n")
    (tmp_path / "config.py").write_text(
        'USER_AGENT = "shopper"\nFEEDS = {"feed.jsonl": {"format": "jsonlines"}}\nITEM_PIPELINES = {"no.Such": 1}\n'
        'ADDONS = {"scrapy_gi.Addon": 500}\nGI_DATABASE = "all.db"\nGI_SITES = {"127.0.0.1": {"scope": "ul.menu"}}\n'
    )
    done = gi("extract", server.url("/shop?page=1"), cwd=tmp_path)
    assert (done.status, done.items[0]["title"]) == (0, "All our kettles")
    assert {visit.headers["User-Agent"] for visit in server.visits} == {"shopper"}
    assert {path.name for path in tmp_path.iterdir()} <= {"scrapy.cfg", "config.py", "__pycache__"}


def test_saved_pages_in_any_encoding_come_out_in_order_and_fetch_nothing(serve, tmp_path):
    server = serve(site())
    folder = saved(tmp_path / "pages", *(shop(number, 12) for number in range(1, 12)))
    (folder / "page2.html").write_bytes(shop(2).encode("utf-16"))
    (folder / "page3.html").write_bytes(shop(3).replace("utf-8", "gb18030").encode("gb18030"))
    (folder / "about.html").write_text(page("<p>We have sold things since 1950.</p>"))
    (folder / "._page1.html").write_bytes(b"\0\5\x16\7")
    saved(folder / "page1_files", shop(20))
    done = gi("extract", folder, "--base-url", server.url("/shop/"))
    assert done.status == 0
    assert [item["title"] for item in done.items] == [title(number) for number in range(88)]
    assert {item["currency"] for item in done.items} == {"GBP"}
    assert all("手工" in item["tags"] for item in done.items[2::3])
    assert (done.items[9]["url"], done.items[9]["image"]) == (server.url("/item/9"), server.url("/shop/img/9.jpg"))
    assert f"no records, or none that are new, in {folder / 'about.html'}" in done.err
    assert server.paths == []


def test_no_records_is_one_line_and_leaves_the_output_alone(tmp_path):
    (tmp_path / "app.html").write_text('<div id="root"></div><script src="app.js"></script>')
    (tmp_path / "out.csv").write_text("earlier")
    done = gi("extract", "app.html", "-O", "out.csv", cwd=tmp_path)
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert "JavaScript" in done.err
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_a_terminal_gets_a_table_and_none_of_a_pages_control_codes(tmp_path):
    saved(tmp_path, shop(1, extra="\x1b]0;owned\x07\x9b2J\u202e"))
    screen, terminal = pty.openpty()
    command = [*SCRAPY, "gi", "extract", tmp_path, "--base-url", BASE]
    with subprocess.Popen(command, stdout=terminal, stderr=subprocess.DEVNULL, env=ENVIRONMENT | {"COLUMNS": "100"}):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # which is how a terminal ends
            while more := os.read(screen, 65536):
                shown += more
    os.close(screen)
    header, _, *rows = shown.decode().removesuffix("\r\n").split("\r\n")
    assert header.split()[:2] == ["title", "price"]
    assert len(rows) == 8
    assert all(row.isprintable() and len(row) <= 100 for row in rows)


def test_a_saved_wrapper_writes_each_format_and_appends(tmp_path):
    folder, wrapper = saved(tmp_path / "pages", shop(1, extra="\x9b\x1b"), shop(2)), tmp_path / "shop.json"
    offline("learn", folder, "-O", wrapper, "--base-url", BASE)
    piped = offline("extract", wrapper, folder, "--base-url", BASE)
    assert piped.out.replace("\n", "").isprintable()
    assert (len(piped.items), piped.items[0]["title"]) == (16, title(0) + "\x9b\x1b")
    for flag in ("-O", "-O", "-o"):
        files = [word for name in ("out.json", "out.csv", "out.xml") for word in (flag, tmp_path / name)]
        assert offline("extract", "-w", wrapper, folder, "--base-url", BASE, *files).status == 0
    assert json.loads((tmp_path / "out.json").read_bytes()) == piped.items * 2
    assert (tmp_path / "out.csv").read_text("utf-8-sig").count("\n") == 33
    assert (tmp_path / "out.xml").read_text("utf-8").count("<item>") == 32


def test_other_commands_load_none_of_the_work():
    code = (
        "import sys, scrapy_gi.tools.cli.command; print(*sorted(m for m in sys.modules if m.startswith('scrapy_gi')))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, env=ENVIRONMENT, check=True).stdout
    assert loaded.split() == [b"scrapy_gi", b"scrapy_gi.tools", b"scrapy_gi.tools.cli", b"scrapy_gi.tools.cli.command"]


def test_a_saved_api_response_is_no_wrapper(tmp_path):
    rows = [{"id": n, "name": title(n), "price": 9.5 + n} for n in range(6)]
    (tmp_path / "api.json").write_text(json.dumps({"results": rows}))
    done = gi("extract", "api.json", "--fields", "name", cwd=tmp_path)
    assert [item["name"] for item in done.items] == [row["name"] for row in rows]
