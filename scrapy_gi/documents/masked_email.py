"""E-mail addresses that Cloudflare masks in a page, and that its script shows to readers."""

import re

MASKED_LINK = "/cdn-cgi/l/email-protection#"


def unmasked(digits: str | None) -> str:
    """The address is written in hexadecimal: a key byte, and then each of its bytes XORed with the key."""
    found = re.search(r"(?:^|#)((?:[0-9a-f]{2})+)$", digits or "")
    key, *masked = bytes.fromhex(found[1]) if found else b"\0"
    return "".join(filter(str.isprintable, bytes(byte ^ key for byte in masked).decode(errors="replace")))
