"""A store in Redis: the hash gi:wrappers:SPIDER:SITE maps templates to wrappers, and gi:previous:... keeps the last."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from scrapy_gi.crawl.stores.store import Store
from scrapy_gi.errors import GIError

_TIMEOUT_SECONDS = 2
#: After a timeout the server is left alone this long, or each site of a broad crawl would wait for its own.
_REST_SECONDS = 30

_SWAP = """
local current = redis.call('HGET', KEYS[1], ARGV[1])
if (current or '') ~= ARGV[2] then return 0 end
if current then redis.call('HSET', KEYS[2], ARGV[1], current) end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1
"""


class RedisStore(Store):
    _failures = (redis.RedisError, OSError)

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            parts = urlsplit(url)
            if "@" in parts.path + parts.fragment or ("@" in parts.query and "password=" not in parts.query):
                raise ValueError  # a password cut in two: its first half would be taken for the host and logged
            self._client = redis.Redis.from_url(
                url,
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),  # once, for a connection that has gone stale
            )
        except ValueError:
            # Not chained, because the cause can quote the password.
            raise GIError(
                "GI_STORE is not a valid Redis URL. Write redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], "
                "with any / ? # in the password percent-encoded."
            ) from None
        # A URL that is shared with other programs may ask for decoded replies, but wrappers are read as bytes.
        self._client.connection_pool.connection_kwargs["decode_responses"] = False
        self._name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self._resting_until = 0.0

    def __str__(self) -> str:
        return self._name

    @contextmanager
    def _server(self) -> Iterator[redis.Redis]:
        if time.monotonic() < self._resting_until:
            raise redis.TimeoutError("it timed out a moment ago")
        try:
            yield self._client
        except redis.TimeoutError:
            self._resting_until = time.monotonic() + _REST_SECONDS
            raise

    def _read(self, spider: str, site: str) -> dict[str, bytes]:
        with self._server() as server:
            saved = cast("dict[bytes, bytes]", server.hgetall(_key("wrappers", spider, site)))
        return {template.decode(errors="replace"): data for template, data in saved.items()}

    def _swap(self, spider: str, site: str, template: str, expected: bytes | None, data: bytes) -> bool:
        keys = _key("wrappers", spider, site), _key("previous", spider, site)
        with self._server() as server:
            return bool(server.register_script(_SWAP)(keys, (template, expected or b"", data)))

    def _read_note(self, spider: str, name: str) -> bytes | None:
        with self._server() as server:
            return cast("bytes | None", server.get(f"gi:{name}:{spider}"))

    def _write_note(self, spider: str, name: str, data: bytes) -> None:
        with self._server() as server:
            server.set(f"gi:{name}:{spider}", data)

    def _describe(self, spider: str, site: str, template: str) -> str:
        return f"{template} in {_key('wrappers', spider, site)} at {self}"


def _key(kind: str, spider: str, site: str) -> str:
    return f"gi:{kind}:{spider}:{site}"
