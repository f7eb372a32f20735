"""Markup that hides or interrupts a page's text, rewritten plainly. Exported spiders carry a copy."""

import re
from html import escape


def plain_markup(html: str) -> str:
    """The page without the pronunciations above its words (ruby), and with its masked e-mail addresses in clear."""
    html = re.sub(
        r"(?is)<(r[tp])\b[^<>]*>(?:[^<]|<(?!/?(?:ruby|r[btp])\b)){0,400}(?:</\1>)?|</?(?:ruby|rb|rtc)\b[^<>]*>",
        "",
        html,
    )
    link = r"/cdn-cgi/l/email-protection#((?:[0-9a-f]{2}){2,})"
    html = re.sub(rf"(?:https?://[\w.:-]+)?{link}", lambda found: f"mailto:{unmasked(found[1])}", html)
    masked = r"<(a|span)\b[^<>]*\bdata-cfemail=.((?:[0-9a-f]{2}){2,})[^<>]*>[^<]*</\1>"
    return re.sub(masked, lambda found: unmasked(found[2]), html)


def unmasked(digits: str) -> str:
    """Cloudflare writes an address as a key byte, and then each of its bytes XORed with the key."""
    key, *masked = bytes.fromhex(digits)
    return escape(bytes(byte ^ key for byte in masked).decode(errors="replace"))
