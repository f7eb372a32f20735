"""Chromium and Firefox, both driven through the standard WebDriver BiDi protocol.

The client is synchronous and has no event loop, so a test can crawl and use a browser too.
"""

import itertools
import json
import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from urllib.request import ProxyHandler, build_opener

from websockets.sync.client import connect

from tests.conftest import program

SECONDS = 20
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "dom.w3c_touch_events.enabled": 1,
    "dom.events.testing.asyncClipboard": True,
    "general.smoothScroll": False,
    # One content process that stays alive is much quicker than a new one for each tab.
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.keepProcessesAlive.file": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "toolkit.cosmeticAnimations.enabled": False,
    "ui.prefersReducedMotion": 1,
}
_CHROMIUM_ARGUMENTS = [
    "--headless",
    "--disable-gpu",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


class BrowserError(Exception):
    pass


def until(condition, failure=lambda: "The condition never held."):
    """The condition's first true value. While a page loads, a script can fail, and that is tried again too."""
    deadline = time.monotonic() + SECONDS
    while time.monotonic() < deadline:
        with suppress(BrowserError):
            if value := condition():
                return value
        time.sleep(0.02)
    raise AssertionError(failure())


class Browser(ExitStack):
    """It runs until it is closed."""

    def __init__(self, name, folder):
        super().__init__()
        self.name, self._folder, self._numbers = name, folder, itertools.count()
        #: What the browser has told us of its own accord: logs, dialogs and requests.
        self.events = []

    def start(self):
        self._start_firefox() if self.name == "firefox" else self._start_chromium()
        self.send("session.subscribe", events=["log", "browsingContext.userPromptOpened", "network.beforeRequestSent"])
        return self

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(SECONDS))).get("id") != number:
            self.events.append(message)
        if message["type"] == "error":
            raise BrowserError(f"{method}: {message['message']}")
        return message["result"]

    def _start_firefox(self):
        lines = (
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _FIREFOX_PREFERENCES.items()
        )
        (self._folder / "user.js").write_text("".join(lines))
        command = [program("firefox-esr"), "--headless", "--no-remote", "--profile", self._folder]
        address = self._run([*command, "--remote-debugging-port", "0"], r"BiDi listening on (\S+)\s")
        self._connect(f"{address}/session")
        self.send("session.new", capabilities={})

    def _start_chromium(self):
        port = self._run([program("chromedriver"), "--port=0"], r"successfully on port (\d+)\.")
        # Chromium's sandbox refuses to run as root.
        arguments = [*_CHROMIUM_ARGUMENTS, f"--user-data-dir={self._folder}", *["--no-sandbox"] * (os.geteuid() == 0)]
        wanted = {"webSocketUrl": True, "goog:chromeOptions": {"binary": program("chromium"), "args": arguments}}
        request = json.dumps({"capabilities": {"alwaysMatch": wanted}}).encode()
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/session", request) as answer:
            self._connect(json.load(answer)["value"]["capabilities"]["webSocketUrl"])

    def _run(self, command, announcement):
        """Start the program, and return the address that it announces."""
        log = self._folder / "output.log"
        with log.open("w") as file:
            process = self.enter_context(subprocess.Popen(command, stdout=file, stderr=file, start_new_session=True))
        self.callback(os.killpg, process.pid, signal.SIGKILL)
        return until(lambda: re.search(announcement, log.read_text()), log.read_text)[1]

    def _connect(self, address):
        self._socket = self.enter_context(connect(address, max_size=None, max_queue=None, proxy=None))
