"""Looking at the report and the editor in a browser."""


def visit(tab, url):
    tab.open(url)
    tab("#fields > div").expect()
    return tab.frame


def field(tab, label):
    return tab(f'[data-key="field {label}"]')


def headings(tab):
    return tab("#records th .chip")


def column(tab, name):
    """The column's cells, once it is there."""
    field(tab, name).expect()
    return tab(f"#records td:nth-child({headings(tab).texts.index(name) + 2})")
