"""The values that a script writes out: JSON, JavaScript literals, `JSON.parse("...")` and Nuxt 2's function.

This reads literals and nothing else. An expression that would have to be run counts as null.
"""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

_TOKEN = re.compile(
    r"""(?:\s|//[^\n]*|/\*.*?(?:\*/|\Z))*+("(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
    r"|-?(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)n?|[\w$]+|.|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_VALUE_START = re.compile(
    r"""[=(,:]\s*(?=\{\s*["'\w$]|\[\s*[{\[]|JSON\.parse\(|["'](?:\[?\{\\?"|%7B|%5B))|=\s*(?=\(function\s*\()"""
)
_NAME_BEFORE = re.compile(r"""([a-zA-Z_$][\w$]*)["'\]\s]*$""")


def script_values(script: str, wanted: str = "") -> Iterator[tuple[str, Any]]:
    """Each object or array that the script assigns or passes, with the name that stands before it."""
    # A library's code has thousands of small objects and no records, so only its JSON is worth reading.
    is_code = script.count("function") > 5 + len(script) / 500
    position, failures = 0, 0
    while failures < 20 and (start := _VALUE_START.search(script, position)):
        position = start.end()
        if is_code and not script.startswith(('{"', '[{"', "JSON"), position):
            continue
        before = _NAME_BEFORE.search(script[max(0, start.start() - 60) : start.start()])
        name = before[1] if before else "script"
        try:
            value, position = literal_at(script, position)
        except (ValueError, RecursionError):
            failures += 1 + len(script) // 100_000  # Each failure may have read the whole script.
        else:
            if value and isinstance(value, dict | list) and wanted in ("", name):
                yield name, value


def literal_at(script: str, position: int) -> tuple[Any, int]:
    """The value that starts at this position, and where it ends. A string is taken to hold JSON."""
    value, end = None, 0
    if script.startswith(('{"', '[{"'), position):
        with suppress(ValueError):
            value, end = json.JSONDecoder(strict=False).raw_decode(script, position)
    if not end:
        reader = LiteralReader(script, position)
        value, end = reader.value(), reader.start
    if isinstance(value, str):
        value = json.loads(unquote(value) if value.startswith("%") else value, strict=False)
    return value, end


class LiteralReader:
    """Reads by recursive descent. `token` is the next token, which is empty at the end of the script."""

    def __init__(self, script: str, position: int) -> None:
        self.script, self.token = script, "start"
        self.names: dict[str, Any] = {"true": True, "false": False}
        self.start = self.end = position
        self.take()

    def take(self) -> str:
        taken, found = self.token, _TOKEN.match(self.script, self.end)
        if not taken or found is None:
            raise ValueError("the script ends inside a value")
        self.token, self.start, self.end = found[1], self.end, found.end()
        return taken

    def skip_to(self, *ends: str) -> None:
        """Passes over code, up to one of these tokens or to the bracket that closes the code's own level."""
        depth = 0
        while depth or self.token not in (*ends, ")", "]", "}"):
            token = self.take()
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))

    def member(self, end: str = ",") -> Any:
        """A value that reaches up to the next comma. If more code follows it, the value is unknown."""
        value = None if self.token in (end, "]", ")", "}") else self.value()
        if self.token not in (end, "]", ")", "}"):
            self.skip_to(end)
            value = None
        if self.token == end:
            self.take()
        return value

    def members(self) -> list[Any]:
        found = []
        while self.token not in ("]", ")", "}"):
            found.append(self.member())
        self.take()
        return found

    def value(self) -> Any:
        token = self.take()
        if token == "{":
            return self.object()
        if token == "[":
            return self.members()
        if token == "(":
            return self.called_function() if self.token == "function" else [None, *self.members()][-1]
        if token == "!":
            return {"0": True, "1": False}.get(self.take())
        if token[0] in "\"'`":
            pieces = [string_value(token)]
            while self.token == "+" and self.take() and self.token[:1] in ('"', "'"):
                pieces.append(string_value(self.take()))
            return "".join(pieces)
        if re.match(r"-?\.?[0-9]", token):
            digits = token.removesuffix("n").lower()
            return int(digits, 16) if "x" in digits else int(digits) if digits.lstrip("-").isdigit() else float(digits)
        return self.named(self.take() if token == "new" else token)

    def object(self) -> dict[str, Any]:
        found = {}
        while self.token not in ("]", ")", "}"):
            key = self.take() if self.token not in ("[", "(", "{") else ""
            if self.token == ":":
                self.take()
                found[string_value(key) if key[:1] in ('"', "'") else key] = self.member()
            else:  # a method, a spread or a computed key
                self.skip_to(",")
                self.member()
        self.take()
        return found

    def named(self, name: str) -> Any:
        """A variable, or one of the calls by which serialisers write what JSON lacks."""
        while self.token == "." and self.take():
            name = f"{name[:40]}.{self.take()}"
        if self.token != "(" or name == "function":
            return self.names.get(name)
        self.take()
        first = [*self.members(), None][0]
        if isinstance(first, str) and name in ("JSON.parse", "decodeURIComponent", "unescape", "atob"):
            if name == "JSON.parse":
                return json.loads(first, strict=False)
            return b64decode(first).decode(errors="replace") if name == "atob" else unquote(first)
        if name in ("Array", "Object.create"):
            return [] if name == "Array" else {}
        return first if name in ("Date", "Set", "BigInt", "URL", "Object.freeze") else None

    def called_function(self) -> Any:
        """`(function(a,b){a.x=b;return {...}}({},1))`, in which each repeated value is an argument."""
        self.skip_to("(")
        self.take()
        parameters = []
        while (token := self.take()) != ")":
            parameters += [token] * (token != ",")
        self.take()
        body = LiteralReader(self.script, self.start)
        self.skip_to()
        self.take()
        is_closed = self.token == ")" and self.take()
        if self.take() != "(":
            return None
        body.names.update(zip(parameters, self.members(), strict=False))
        if not is_closed:
            self.take()
        while body.token not in ("return", "]", ")", "}"):
            body.assignment()
        return body.value() if body.take() == "return" else None

    def assignment(self) -> None:
        """One of `let a={};`, `a.key=value;` and `a[0]=value;`. Any other statement is passed over."""
        holder: Any = self.names
        key: Any = self.take() if self.token not in ("[", "(", "{") else ""
        if key in ("let", "var", "const"):
            key = self.take()
        if self.token in (".", "["):
            holder, key = self.names.get(key), self.take() if self.take() == "." else [*self.members(), None][0]
        if self.token != "=":
            self.skip_to(";")
        else:
            self.take()
        value = self.member(";")
        if isinstance(holder, dict) and isinstance(key, str):
            holder[key] = value
        elif isinstance(holder, list) and key == len(holder):
            holder.append(value)


def string_value(token: str) -> str:
    if "\\" not in token:
        return token[1:-1]
    with suppress(ValueError):
        return str(json.loads(token, strict=False))
    value = re.sub(r"(?s)\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]{1,5})\}|(.))", unescaped_js, token[1:-1])
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def unescaped_js(escape: re.Match[str]) -> str:
    if escape[4] is None:
        return chr(int(escape[1] or escape[2] or escape[3], 16))
    return {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "\n": ""}.get(escape[4], escape[4])
