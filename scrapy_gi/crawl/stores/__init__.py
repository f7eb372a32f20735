"""Where wrappers are kept between crawls and shared between workers."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import NotConfigured
from scrapy.utils.project import data_path

from scrapy_gi.crawl.stores.folder import FolderStore
from scrapy_gi.crawl.stores.store import Store, safe_name
from scrapy_gi.errors import GIError

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings


def open_store(settings: BaseSettings) -> Store:
    """The store that GI_STORE names. Nothing is read or written yet."""
    location = settings.get("GI_STORE")
    scheme, is_url, _ = str(location).partition("://")
    if not is_url:
        return FolderStore(Path(location).expanduser() if location else _default_folder(settings))
    if scheme not in ("redis", "rediss"):
        raise GIError(f"GI_STORE must be a folder or a redis:// or rediss:// URL, not a {scheme}:// URL.")
    try:
        from scrapy_gi.crawl.stores.redis import RedisStore
    except ImportError as error:
        raise GIError("GI_STORE is a Redis URL, which needs the `redis` extra, or: pip install redis") from error
    return RedisStore(location)


def _default_folder(settings: BaseSettings) -> Path:
    try:
        return Path(data_path("gi"))
    except NotConfigured:  # Scrapyd's jobs have no scrapy.cfg, and all its projects share one working folder
        return Path(".scrapy", safe_name(settings["BOT_NAME"]), "gi")
