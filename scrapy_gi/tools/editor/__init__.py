"""`scrapy gi edit`: the report with controls, served to the user's browser."""

import signal
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from scrapy_gi.tools.cli.inputs import CommandInputs
from scrapy_gi.tools.cli.terminal import note, say
from scrapy_gi.tools.editor.server import EditorServer
from scrapy_gi.tools.editor.versions import Versions

__all__ = ["run_editor"]


def run_editor(job: CommandInputs) -> None:
    """Runs until Ctrl-C."""
    versions = Versions(job)
    # Fetching the pages has left Scrapy's handlers in place.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with (
        EditorServer(versions, job.arguments.port) as server,
        TemporaryDirectory() as folder,
        suppress(KeyboardInterrupt),
    ):
        note(f"Editing {versions.destination}. Open this address, and press Ctrl-C here when you are done.")
        say(server.url)
        sys.stdout.flush()
        if sys.stdout.isatty() and not job.arguments.no_browser:
            # Other users can read a browser's command line, so it gets a private file that leads to the address.
            link = Path(folder, "editor.html")
            link.write_text(f'<meta http-equiv="refresh" content="0;url={server.url}">', "utf-8")
            Thread(target=webbrowser.open, args=[link.as_uri()], daemon=True).start()
        server.serve_forever()
    if versions.has_unsaved_changes:
        note("warning: the last changes were not saved")
