"""A store of files: SPIDER/SITE/TEMPLATE.json, with the wrapper that each replaced under previous/."""

from __future__ import annotations

from pathlib import Path

from scrapy_gi.crawl.stores.store import Store, safe_name

_LOCK_SECONDS = 10


class FolderStore(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def __str__(self) -> str:
        return str(self.folder)

    def _files(self, spider: str, site: str) -> dict[str, Path]:
        # A file that a user put here may have any name. Hidden ones belong to editors and archivers.
        paths = (self.folder / spider / site).glob("[!.]*.json")
        return {safe_name(path.stem): path for path in paths if path.is_file()}

    def _path(self, spider: str, site: str, template: str) -> Path:
        return self._files(spider, site).get(template, self.folder / spider / site / f"{template}.json")

    def _read(self, spider: str, site: str) -> dict[str, bytes]:
        return {template: path.read_bytes() for template, path in self._files(spider, site).items()}

    def _swap(self, spider: str, site: str, template: str, expected: bytes | None, data: bytes) -> bool:
        from filelock import FileLock

        from scrapy_gi.wrapper.file_format import write_atomically

        path = self._path(spider, site, template)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock", timeout=_LOCK_SECONDS):
            if (path.read_bytes() if path.exists() else None) != expected:
                return False
            if expected is not None:
                (path.parent / "previous").mkdir(exist_ok=True)
                write_atomically(path.parent / "previous" / path.name, expected)
            write_atomically(path, data)
        return True

    def _read_note(self, spider: str, name: str) -> bytes | None:
        path = self.folder / spider / f".{name}"
        return path.read_bytes() if path.exists() else None

    def _write_note(self, spider: str, name: str, data: bytes) -> None:
        from scrapy_gi.wrapper.file_format import write_atomically

        (self.folder / spider).mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / spider / f".{name}", data)

    def _describe(self, spider: str, site: str, template: str) -> str:
        return str(self._path(spider, site, template))
