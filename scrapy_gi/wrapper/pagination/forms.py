"""Submitting a pager's own form, as a click on its "Next" would. No other form is ever submitted."""

import re
from urllib.parse import urlencode, urljoin

from scrapy.http import TextResponse
from turbohtml import Element

from scrapy_gi.documents.urls import Base
from scrapy_gi.wrapper.pagination.addresses import Address, followable
from scrapy_gi.wrapper.pagination.buttons import Button
from scrapy_gi.wrapper.pagination.parameters import Role, role_of, whole_number
from scrapy_gi.wrapper.pagination.turns import FORM, Turn

#: ASP.NET's two ways of naming the control that was clicked, and its argument.
_POSTBACK = re.compile(r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*['"]([^'"]+)['"]\s*,\s*['"]([^'"]*)['"]""")
#: A script that takes only a page number: `goPage(2)`, or `form.page.value = 2`.
_NUMBER_IN_SCRIPT = re.compile(r"""(?:\w\(|\.value\s*=)\s*['"]?(\d{1,9})['"]?\s*[);]""")
_NAMES_A_PAGER = re.compile(r"pag(?:e|ing|inat)", re.IGNORECASE)
_NAMES_AN_ACTION = re.compile(r"wizard|step|checkout|cart|basket|delete|remove|logout|subscribe|vote", re.IGNORECASE)
#: A form with these asks the visitor for something. A pager's form, even one with filters, doesn't.
_QUESTIONS = "textarea, input:is([type=password], [type=file], [type=email], [required]:not([value]))"


def pager_form(button: Button, response: TextResponse, base: Base, *, says_more: bool) -> Turn | None:
    """The request that a pager's button would make. `says_more` is whether the page states that it is not the last."""
    control = button.element
    form, clicked = _click(control)
    if form is None:
        return None
    action = (control.attr("formaction") or form.attr("action") or "").strip()
    url = followable(action, base, response.url)
    if url is None and action and urljoin(response.url, action).partition("#")[0] != response.url:
        return None
    url = url or response.url
    if not _is_pager(button, form, clicked, says_more, stays=Address(response.url).is_same_list(Address(url))):
        return None
    passwords = {field.attr("name") for field in form.select("input[type=password]")}
    fields = [(name, value) for name, value in form.form_data() if name not in clicked and name not in passwords]
    data = urlencode([*fields, *clicked.items()], encoding=response.encoding, errors="xmlcharrefreplace")
    if (control.attr("formmethod") or form.attr("method") or "").lower() == "post":
        return Turn(url, FORM, "POST", data.encode())
    return Turn(f"{url.partition('?')[0]}?{data}", FORM)


def _click(control: Element) -> tuple[Element | None, dict[str, str]]:
    """The form that a click on the control would submit, and the values that the click would set."""
    script = f"{control.attr('href') or ''} {control.attr('onclick') or ''}"
    if postback := _POSTBACK.search(script):
        return control.closest("form"), {"__EVENTTARGET": postback[1], "__EVENTARGUMENT": postback[2]}
    if number := _NUMBER_IN_SCRIPT.search(script):
        return _form_with_page_field(control, number[1])
    if control.matches("button:not([type=button], [type=reset]), input:is([type=submit], [type=image])"):
        return _form_of(control), _as_clicked(control)
    return None, {}


def _is_pager(button: Button, form: Element, clicked: dict[str, str], says_more: bool, *, stays: bool) -> bool:
    """A "Next" also moves through a checkout or a survey, so the form itself has to show that it turns pages."""
    names = " ".join([*clicked, *clicked.values()])
    is_whole_page = form.select_one("input[name=__VIEWSTATE]") is not None  # ASP.NET puts a page in one form.
    if _NAMES_AN_ACTION.search(f"{names} {'' if stays else form.attr('action')}"):
        return False
    if not is_whole_page and _asks_questions(form):
        return False
    is_among_pages = not button.evidence.isdisjoint({"pager", "successor"})
    if any(_is_place(name, value) for name, value in clicked.items()) or _page_field(form) is not None:
        return stays or is_among_pages or says_more
    if is_among_pages or says_more or _NAMES_A_PAGER.search(names):
        return stays
    is_link = "__EVENTTARGET" in clicked and button.element.tag == "a"
    return stays and is_link and not _asks_questions(form) and not _NAMES_AN_ACTION.search(form.attr("action") or "")


def _asks_questions(form: Element) -> bool:
    choices = form.select("input[type=radio]")
    unanswered = {radio.attr("name") for radio in choices} - {radio.attr("name") for radio in choices if radio.checked}
    return len(unanswered) > 1 or form.select_one(_QUESTIONS) is not None


def _is_place(name: str, value: str) -> bool:
    """Whether the field holds a place in a list. A field named "next" usually holds a URL to return to."""
    if (role := role_of(name)) is Role.CURSOR:
        return name.lower() != "next"
    return role in (Role.PAGE, Role.OFFSET) and whole_number(value) is not None


def _page_field(form: Element) -> str | None:
    """The name of the form's hidden page number, offset or cursor."""
    fields = ((field.attr("name") or "", field.attr("value") or "0") for field in form.select("input[type=hidden]"))
    return next((name for name, value in fields if _is_place(name, value)), None)


def _forms(control: Element) -> list[Element]:
    return [*control.ancestors][-1].select("form")


def _form_of(control: Element) -> Element | None:
    if name := control.attr("form"):
        return next((form for form in _forms(control) if form.attr("id") == name), None)
    return control.closest("form")


def _as_clicked(control: Element) -> dict[str, str]:
    if not (name := control.attr("name")):
        return {}
    return (
        {f"{name}.x": "1", f"{name}.y": "1"} if control.attr("type") == "image" else {name: control.attr("value") or ""}
    )


def _form_with_page_field(control: Element, number: str) -> tuple[Element | None, dict[str, str]]:
    """The form into which a script writes the page number: the control's own, or the only one that has the field."""
    fields = {form: name for form in _forms(control) if (name := _page_field(form))}
    form = own if (own := control.closest("form")) in fields else next(iter(fields)) if len(fields) == 1 else None
    return (form, {fields[form]: number}) if form is not None else (None, {})
