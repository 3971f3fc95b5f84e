"""Reading and writing GEDCOM, with no library."""

import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from famtag.errors import FamtagError
from famtag.family.households import as_pedigree, links_in
from famtag.family.tree import KINDS, NATURES, Link, Tree
from famtag.formats.gedcom import lines
from famtag.formats.gedcom.dates import write_date
from famtag.formats.gedcom.model import SLASH, Individual, Pedigree, plain_name, written_name
from famtag.formats.gedcom.read import read_gedcom
from famtag.formats.gedcom.write import write_gedcom
from famtag.services.exchange.gedcom_wording import days_in
from famtag.services.periods import format_period, in_years, parse_life_date
from tests.exchange.conftest import any_name, quick


def names_in(file):
    return [plain_name(one.name) for one in read_gedcom(file).people.values()]


@pytest.mark.parametrize(
    ("charset", "codec"),
    [
        ("UTF-8", "utf-8"),
        ("ANSI", "utf-8-sig"),
        ("ANSI", "cp1252"),
        ("IBM WINDOWS", "cp1252"),
        ("IBMPC", "cp437"),
        ("MACINTOSH", "mac-roman"),
        ("UNICODE", "utf-16"),
        ("UNICODE", "utf-16-be"),
        ("UNICODE", "utf-8"),
    ],
)
def test_the_declared_encoding_is_used(ged, charset, codec):
    assert names_in(ged("I1 INDI|NAME Zoë /Müller/", charset=charset, codec=codec)) == ["Zoë Müller"]


def test_ansel_accents_are_joined_to_their_letters(ged):
    assert names_in(ged("I1 INDI|NAME Zo\xe8e /\xa2st/", charset="ANSEL", codec="latin-1")) == ["Zoë Øst"]


@pytest.mark.parametrize("end", [b"\r", b"\r\n", b"\n\r", b"\n\n  ", b"\n\t"])
def test_any_line_end_and_indent(ged, end):
    file = ged("I1 INDI|NAME An|>CONC na /Berg/|NOTE a", "I2 INDI|NAME //|>GIVN Bo|>SURN Ek")
    file.write_bytes(file.read_bytes().replace(b"NOTE a", b"NOTE a\nbroken line").replace(b"\n", end))
    assert names_in(file) == ["Anna Berg", "Bo Ek"]


def test_a_line_may_be_broken_inside_a_letter(ged):
    assert names_in(ged("I1 INDI|NAME Zo\xc3|>CONC \xab", codec="latin-1")) == ["Zoë"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.replace(b"Anna", b"Zo\xeb"), "should be in UTF-8, but line 6"),
        (lambda data: data.replace(b"UTF-8", b"KLINGON"), "unknown encoding, KLINGON"),
        (lambda data: data.replace(b"UTF-8", b"HEX"), "should be in HEX"),
        (lambda data: data[:-10], "cut short"),
        (lambda data: data.replace(b"I2", b"I1"), "two records called @I1@"),
        (lambda data: b"", "not GEDCOM"),
        (lambda data: data * 1000, "larger than"),
    ],
)
def test_a_bad_file_names_the_cause(ged, monkeypatch, change, cause):
    monkeypatch.setattr(lines, "LARGEST", 10_000)
    file = ged("I1 INDI|NAME Anna", "I2 INDI")
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(FamtagError, match=cause):
        read_gedcom(file)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("15 MAR 1920", "1920-03-15"),
        ("Dec 1859", "1859-12"),
        ("17 November 2007", "2007-11-17"),
        ("Nov 17, 2007", "2007-11-17"),
        ("950", "0950"),
        ("abt. 1947", "about 1947"),
        ("EST MAY 1947", "about 1947-05"),
        ("BEF 1828", "before 1828"),
        ("AFT 2 JAN 1900", "after 1900-01-02"),
        ("BET 1900 AND 1910", "1900..1910"),
        ("FROM MAR 1900 TO 1901", "1900-03..1901-12"),
        ("INT 1900 (at the turn of the century)", "1900"),
        ("1 FEB 1700/01", "1701-02-01"),
        ("@#DJULIAN@ 4 OCT 1582", "1582-10-14"),
        ("HEBREW 1 TSH 5700", "1939-09-14"),
        ("@#DFRENCH R@ 18 BRUM 8", "1799-11-09"),
        ("01/02/1900", "1900"),
        ("31 FEB 1900", None),
        ("44 B.C.", None),
        ("(in the war)", None),
    ],
)
def test_dates(written, shown):
    days = days_in(written)
    assert format_period(*days) == shown
    if shown:
        assert parse_life_date(shown) == days == days_in(write_date(shown))


def test_lifetimes_in_years():
    shown = [in_years(one) for one in ("1950-06", "about 1950", "1950..1952", "before 1950-01", None)]
    assert shown == ["1950", "c. 1950", "c. 1950", "before 1950", ""]


@pytest.mark.parametrize(
    ("child", "family", "natures"),
    [
        ("FAMC @F1@", "", {1: "birth", 2: "birth"}),
        ("FAMC @F1@|>PEDI ADOPTED", "|CHIL @C@", {1: "adoptive", 2: "adoptive"}),
        ("FAMC @F1@|>PEDI stepchild", "|CHIL @C@", {1: "step", 2: "step"}),
        ("FAMC @F1@|>PEDI OTHER|>>PHRASE Guardian", "", {1: "foster", 2: "foster"}),
        ("SEX F", "|CHIL @C@|>_FREL Step|>_MREL Natural", {1: "step", 2: "birth"}),
        ("FAMC @F1@|>PEDI adopted|ADOP|>FAMC @F1@|>>ADOP WIFE", "|CHIL @C@", {1: "birth", 2: "adoptive"}),
        ("FAMC @F1@|>STAT disproven", "|CHIL @C@", {}),
        ("SEX F", "|CHIL @VOID@|CHIL @NOBODY@", {}),
    ],
)
def test_how_a_child_came_to_a_family(ged, child, family, natures):
    tree = read_gedcom(ged("A INDI", "B INDI|FAMS @F1@", f"C INDI|{child}", f"F1 FAM|HUSB @A@{family}"))
    assert {link.a: link.nature for link in links_in(tree) if link.kind == "parent"} == natures


@quick
@given(name=any_name)
def test_any_name_comes_back(tmp_path, name):
    data = write_gedcom(Pedigree({1: Individual("", written_name(name))}, []))
    (file := tmp_path / "tree.ged").write_bytes(data)
    assert names_in(file) == [unicodedata.normalize("NFC", name).replace(SLASH, "/")]
    assert all(len(line) < 255 and not line.endswith(" ") for line in data.decode().split("\n"))


PERSON = st.integers(1, 7)
LINK = st.builds(Link.of, PERSON, PERSON, st.sampled_from(KINDS), st.sampled_from(NATURES))


@settings(quick, max_examples=150)
@given(links=st.lists(LINK.filter(lambda link: link.a != link.b), max_size=9, unique_by=lambda link: link[:3]))
def test_any_tree_goes_out_with_every_link_and_no_other(tmp_path, links):
    whole = as_pedigree({key: Individual("") for key in range(1, 8)}, links, [])
    (file := tmp_path / "tree.ged").write_bytes(write_gedcom(whole))
    before, back = Tree(links), set(links_in(read_gedcom(file)))
    assert all(link.a != link.b for link in back | before.settled(range(1, 8)))
    assert back <= before.settled(range(1, 8))
    assert {link for link in links if link.kind != "sibling"} <= back
    for a, b, *_ in (link for link in links if link.kind == "sibling"):
        assert any({a, b} <= family.children.keys() for family in whole.families)


WORDS = (
    "0 1 2 3 99 @I1@ @I2@ @F1@ @VOID@ INDI FAM HEAD TRLR NAME BIRT DATE HUSB WIFE CHIL FAMC FAMS ADOP CONC PEDI / @ é"
)
DATE_WORDS = "ABT BEF BET AND TO JULIAN HEBREW FRENCH_R JAN TSH ADS COMP 0 1 31 99 9999 1/2 - ( ² ٣"


@settings(quick, max_examples=150)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=3).map(" ".join).map(str.encode) | st.binary()))
def test_no_file_gives_a_traceback(tmp_path, noise):
    start = b"0 HEAD\n0 @I1@ INDI\n0 @I2@ INDI\n0 @F1@ FAM\n"
    (file := tmp_path / "tree.ged").write_bytes(start + b"\n".join(noise) + b"\n0 TRLR")
    with suppress(FamtagError):
        tree = read_gedcom(file)
        assert all(link.a in tree.people and link.b in tree.people for link in links_in(tree))


@settings(quick, max_examples=200)
@given(st.lists(st.sampled_from(DATE_WORDS.split()), max_size=5).map(" ".join) | st.text())
def test_any_date_that_is_read_can_be_shown_and_read_again(text):
    days = days_in(text)
    assert parse_life_date(format_period(*days) or "unknown", past=False) == days


def test_a_header_that_is_no_line_is_refused(tmp_path):
    (tmp_path / "tree.ged").write_text("0 HEAD:\n0 TRLR:\n")
    with pytest.raises(FamtagError, match="not GEDCOM"):
        read_gedcom(tmp_path / "tree.ged")
