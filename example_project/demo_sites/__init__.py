"""Four generated property sites, and the truth behind them. Every place and firm in them is made up."""

from .agency import Agency
from .front import Front
from .homes import Home, a_day_later, generate_homes
from .portal import Portal
from .register import Register
from .server import Server

__all__ = ["SITES", "Agency", "Front", "Home", "Portal", "Register", "Server", "a_day_later", "generate_homes"]

SITES = {"agency": Agency, "register": Register, "portal": Portal, "front": Front}
