import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi.fields.rules import Chunk, RuleError, load_rules, parse_rules, values_of

TEXT = "# Flats\nnumber price = £{[0-9]+}\n\nstring größe = 2\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    (tmp_path / "a.rules").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert load_rules(tmp_path / "a.rules") == parse_rules(TEXT)


def test_spacing_and_the_case_of_types_are_free():
    assert parse_rules("\tNumber\xa0price=£{[0-9]+}  \n text  größe\t=\t2 :") == parse_rules(TEXT)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("price = x", "expected TYPE NAME = PATTERN"),
        ("integer price = x", "unknown type 'integer'"),
        ("string my-name = x", "try my_name"),
        ("string record_id = x", "already has a record_id"),
        ("number a = x", "a is already of type text"),
        ("string x =", "must follow the ="),
        ("string x = 0", "numbered from 1"),
        ("string x = {a", "a { is never closed"),
        ("string x = {a)", r"a \) closes nothing"),
        ("string x = {a{b}}", "can't be nested"),
        ("string x = a{}", "braces are empty"),
        ("string x = [a", "not a valid pattern: unterminated character set"),
        ("string x = Ref # {[0-9]+}", "inside a comment"),
        ("string x = <b>{.*}</b>", "not its tags"),
        ("[example.com/flats]", "expected a host name"),
        ("let x = (", "never closed"),
        ("string x = a(?R)", "can't call itself"),
        ("string x = (?x) a", r"can't use \(\?x\)"),
        ("string x = ((a{999}){999}){999}", "counts are too large"),
        ("string x = " + "(" * 30 + "a" + ")+" * 30, "counts are too large"),
        ("string x = " + "(" * 1500 + "a" + ")" * 1500, "not a valid pattern"),
        ("string x = " + "a" * 5000, "longer than 4000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_rule_is_refused_with_file_line_and_cause(tmp_path, line, cause):
    (tmp_path / "my.rules").write_text(f"string a = 1\n\n{line}\n")
    with pytest.raises(RuleError, match=rf"my\.rules, line 3: .*{cause}"):
        load_rules(str(tmp_path / "my.rules"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.encode("cp1252"), "line 2: not UTF-8"),
        (b"# nothing\n", "has no rules"),
        (b"#" * 1_000_001, "at most 1,000,000 bytes"),
    ],
    ids=["ansi", "empty", "huge"],
)
def test_a_bad_file_is_refused(tmp_path, content, cause):
    (tmp_path / "my.rules").write_bytes(content)
    with pytest.raises(RuleError, match=cause):
        load_rules(tmp_path / "my.rules")


def test_an_unknown_name_lists_the_packs():
    with pytest.raises(RuleError, match=r"cars: No such file.* jobs, products, real-estate"):
        load_rules("cars")


def test_packs_and_files_combine(tmp_path):
    (tmp_path / "my.rules").write_text(TEXT, "utf-8")
    assert load_rules(["real_estate", tmp_path / "my.rules"]) == load_rules("real-estate") + parse_rules(TEXT)


FRAGMENTS = [*"{}()[]|*+?\\^$.:#<>&;,- a1£", "{2}", "(?", "(?<=", r"\p{L}", r"\K", "&pound;", "&#0;", "(?P<value>"]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["string", "number", "money", "url"]), st.lists(st.sampled_from(FRAGMENTS), max_size=8))
def test_any_pattern_is_refused_or_runs(type, fragments):
    try:
        [rule] = parse_rules(f"{type} x = {''.join(fragments)}")
    except RuleError:
        return
    [value] = values_of(rule, [Chunk(["a1 £1,1", "{a}"], ["https://a.example/1"])])
    assert value is None or value.strip()
