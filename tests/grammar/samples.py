"""The papers' worked examples, as strings of symbols."""

PARENTHESES = {
    "()": 0.5,
    "()()": 0.125,
    "(())": 0.125,
    "()()()": 0.0625,
    "()(())": 0.03125,
    "(())()": 0.03125,
    "(()())": 0.0625,
    "((()))": 0.0625,
}


def tokens(text):
    return tuple(text.split())


def listing_page(*pictures):
    rows = "".join(f"tr td {'img br' * picture} b text /b br text br text /td /tr " for picture in pictures)
    head = "html head title text /title /head body h1 text /h1"
    return tokens(f"{head} table {rows} /table p address text /address /body /html")


LISTINGS = [listing_page(0, 1, 0, 0), listing_page(1, 1), listing_page(1, 0, 0, 1, 0), listing_page(0, 0, 1)]
DAVV = tokens("html body h1 text /h1 p img text /p p text /p p text /p /body /html")
PHONE = "tr td b a text /a /b br text br text /td /tr "
NOKIA = tokens(f"html head title text /title /head body h1 text /h1 table {PHONE * 4} /table /body /html")
