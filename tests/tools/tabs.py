"""A browser's tab, worked with real mouse, touch and key events."""

import base64
import json

from tests.tools.browsers import BrowserError, until

_KEYS = {
    "Tab": 4,
    "Enter": 7,
    "Control": 9,
    "Escape": 12,
    "Backspace": 3,
    "ArrowLeft": 18,
    "ArrowRight": 20,
    "ArrowDown": 21,
}
#: Each fact about some elements, as a script that has them in `all` and the first of them in `one`.
_FACTS = {
    "count": "all.length",
    "texts": "all.map(each => each.innerText)",
    "text": "one.innerText",
    "value": "one.value",
    "is_checked": "one.checked || one.ariaPressed === 'true' || one.ariaExpanded === 'true'",
    "is_focused": "one === one.ownerDocument.activeElement",
    "is_visible": "Boolean(one?.checkVisibility())",
    # The box is in the tab's coordinates, also for an element of a frame that is scaled down.
    "box": """(({ x, y, width, height }, frame) => {
        const outer = frame?.getBoundingClientRect() ?? { x: 0, y: 0 };
        const scale = frame ? outer.width / frame.offsetWidth : 1;
        return [outer.x + scale * x, outer.y + scale * y, scale * width, scale * height];
    })(one.getClientRects()[0], one.ownerDocument.defaultView.frameElement)""",
    "is_in_view": """(({ left, top, right, bottom }) => [[left + 3, top + 3], [right - 3, bottom - 3]].every(
        point => one.contains(one.ownerDocument.elementFromPoint(...point))))(one.getClientRects()[0])""",
}


class Elements:
    """The elements that a selector finds, which are looked up again each time. `_FACTS` are its attributes."""

    def __init__(self, tab, script):
        self.tab, self._script = tab, script

    def __call__(self, selector, text=""):
        """The descendants that match the selector and contain the text."""
        found = f"{self._script}.flatMap(each => [...each.querySelectorAll({json.dumps(selector)})])"
        return Elements(self.tab, f"{found}.filter(each => each.textContent.includes({json.dumps(text)}))")

    def __getitem__(self, index):
        return Elements(self.tab, f"[{self._script}.at({index})].filter(Boolean)")

    def __getattr__(self, fact):
        return self.evaluate(_FACTS[fact])

    def evaluate(self, script):
        return self.tab.evaluate(f"((all, one = all[0]) => {script})({self._script})")

    def expect(self, **facts):
        """Wait until the facts hold. With none, wait until there is such an element."""
        until(
            lambda: all(getattr(self, name) == value for name, value in facts.items()) if facts else self.count,
            lambda: f"{self._script}: wanted {facts}, and found { {name: getattr(self, name) for name in facts} }",
        )
        return self

    def middle(self):
        self.expect(is_visible=True)
        if not self.is_in_view:
            self.evaluate("one.scrollIntoView({ block: 'nearest', inline: 'nearest' })")
        x, y, width, height = self.box
        return x + min(width / 2, 60), y + height / 2

    def hover(self):
        self.tab.point("mouse", [_move(self.middle())])

    def click(self):
        self.tab.drag(self.middle())

    def tap(self):
        self.tab.touch([self.middle()])

    def focus(self):
        self.expect().evaluate("one.focus()")
        return self.tab

    def fill(self, text):
        self.expect().evaluate("{ one.focus(); one.select() }")
        self.tab.press(*text or ["Backspace"])

    def choose(self, option):
        """Choose from a menu, whose list is the system's and out of the pointer's reach."""
        self("option", option).expect()
        place = f"[...one.options].findIndex(each => each.textContent === {json.dumps(option)})"
        self.evaluate(f"{{ one.selectedIndex = {place}; one.dispatchEvent(new Event('change')) }}")


class Tab(Elements):
    def __init__(self, browser, width=1280, height=800):
        super().__init__(self, "[document]")
        self.browser, self._context = browser, browser.send("browsingContext.create", type="tab")["context"]
        #: The document in the page's frame.
        self.frame = Elements(self, "[document.querySelector('iframe').contentDocument]")
        self.resize(width, height)
        browser.events.clear()

    def send(self, method, **params):
        return self.browser.send(method, context=self._context, **params)

    def evaluate(self, script):
        expression = f"(async () => JSON.stringify(await ({script}) ?? null))()"
        target = {"context": self._context}
        outcome = self.browser.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        if outcome["type"] == "exception":
            raise BrowserError(outcome["exceptionDetails"]["text"])
        return json.loads(outcome["result"]["value"])

    def labelled(self, label):
        return self(f"[aria-label={json.dumps(label, ensure_ascii=False)}]")

    @property
    def problems(self):
        """The errors, console messages and dialogs so far."""
        return [each.get("text") or each["message"] for each in self._events("log.", "browsingContext.")]

    @property
    def requests(self):
        return [url for each in self._events("network.") if (url := each["request"]["url"]).startswith("http")]

    def resize(self, width, height):
        self.send("browsingContext.setViewport", viewport={"width": width, "height": height})

    def open(self, url):
        self.send("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self.send("browsingContext.reload", wait="complete")

    def go(self, steps):
        """The browser's Back for -1, and Forward for 1."""
        self.send("browsingContext.traverseHistory", delta=steps)

    def screenshot(self):
        return base64.b64decode(self.send("browsingContext.captureScreenshot")["data"])

    def press(self, *keys):
        """Each key is a character, a name such as "Tab", or "Control+z"."""
        actions = []
        for key in keys:
            values = [chr(0xE000 + _KEYS[each]) if each in _KEYS else each for each in key.split("+") if each] or "+"
            actions += [{"type": "keyDown", "value": value} for value in values]
            actions += [{"type": "keyUp", "value": value} for value in reversed(values)]
        self.send("input.performActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def drag(self, *points, lifts=True):
        self.point("mouse", _stroke(points)[: None if lifts else -1])

    def touch(self, *fingers):
        """Move each finger through its points. One that lifts while moving would start a fling, so they rest first."""
        strokes = [_stroke(points, rest=200 * (len(points) > 1)) for points in fingers]
        self.point("touch", *strokes)

    def point(self, kind, *strokes):
        sources = [
            {"type": "pointer", "id": f"{kind}{number}", "parameters": {"pointerType": kind}, "actions": stroke}
            for number, stroke in enumerate(strokes)
        ]
        self.send("input.performActions", actions=sources)

    def close(self):
        self.send("browsingContext.close")

    def _events(self, *modules):
        self.browser.send("session.status")  # Events are received on the way to an answer.
        return [each["params"] for each in self.browser.events if each.get("method", "").startswith(modules)]


def _move(point):
    return {"type": "pointerMove", "x": round(point[0]), "y": round(point[1])}


def _stroke(points, rest=0):
    first, *others = map(_move, points)
    down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
    return [first, down, *others, {"type": "pause", "duration": rest}, up]
