"""Taking logins, session tokens and keys out of URLs, for files that people commit and share.

A secret can't always be told by its name, so any value that looks generated goes too.
"""

import re
from typing import Any

_MASK = "…"
_URL = re.compile(r"""(?P<scheme>\b[a-z]{2,8}://)(?:[^/\s"'<>]*@)?(?P<host>[^/?#\s"'<>]*)(?P<path>[^?#\s"'<>\\]*)""")
_PARAMETER = re.compile(r"""(?<=[?&;#])([\w.%\[\]$-]{1,60})=(?!=)([^&#;\s"'<>\\]+)""")
_SECRET_NAME = re.compile(
    r"token|key(?!word)|secret|sess|sid$|^s$|auth(?!or(?!iz))|sig(?:nature)?$|pass|pwd|credential|jwt|ticket|nonce"
    r"|[cx]srf|hash|hmac|^(?:code|otp|pin|cfid|zenid|appid|app_id|client_id|login|email)$",
    re.IGNORECASE,
)
#: Letters and digits mixed, a very long word or number, or another URL's parameters in escaped form.
_GENERATED = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}|[a-z\d]{16}|%3d", re.IGNORECASE)
_ESCAPE = re.compile(r"%(?!3d)[\da-f]{2}", re.IGNORECASE)
#: A path names things by generated ids too, so there only a long one counts, or ASP.NET's `(S(...))`.
_GENERATED_IN_PATH = re.compile(
    r"\([A-Z]\([\w-]+\)[^/]*\)|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
    r"|(?<![\w:-])(?=[\w:-]*?(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{20})[\w:-]+"
)
_LONGEST_PATH = 2000


def redacted(text: str) -> str:
    """The text with "…" in place of each secret in its URLs."""
    if "://" in text:
        text = _URL.sub(_without_login_and_tokens, text)
    return _PARAMETER.sub(_without_secret, text) if "=" in text else text


def redacted_data(data: Any, spared: frozenset[str] = frozenset()) -> Any:
    """The same for every string in JSON data, except those under the `spared` keys."""
    if isinstance(data, dict):
        return {
            redacted_data(key): value if key in spared and _is_text(value) else redacted_data(value, spared)
            for key, value in data.items()
        }
    if isinstance(data, (list, tuple)):
        return [redacted_data(member, spared) for member in data]
    return redacted(data) if isinstance(data, str) else data


def _is_text(value: Any) -> bool:
    return all(isinstance(part, str) for part in value) if isinstance(value, (list, tuple)) else isinstance(value, str)


def _without_login_and_tokens(url: re.Match[str]) -> str:
    path = _GENERATED_IN_PATH.sub(_MASK, url["path"]) if len(url["path"]) < _LONGEST_PATH else f"/{_MASK}"
    return url["scheme"] + url["host"] + path


def _without_secret(pair: re.Match[str]) -> str:
    name, value = pair.groups()
    is_secret = _SECRET_NAME.search(name) or _GENERATED.search(_ESCAPE.sub(" ", value)[:_LONGEST_PATH])
    return f"{name}={_MASK}" if is_secret else pair[0]
