"""`python -m demo_sites` serves the sites, to look at in a browser."""

from contextlib import suppress
from threading import Event

from . import SITES, Server

for name, build in SITES.items():
    print(f"{name}: {Server(build()).url}", flush=True)
with suppress(KeyboardInterrupt):
    Event().wait()
