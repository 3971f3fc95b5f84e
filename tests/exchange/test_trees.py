"""Trees into a library and out again."""

import gzip
import io
import json
import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from famtag.errors import FamtagError
from famtag.family.households import links_in
from famtag.formats.decisions import Record, write_json
from famtag.formats.gedcom.read import read_gedcom
from famtag.services.editing import history, undo
from famtag.services.exchange.gedcom_export import export_gedcom
from famtag.services.exchange.import_file import import_file
from famtag.services.family.family_tree import tree
from famtag.services.family.relation_edits import reject, relate
from famtag.services.family.relations import propose, relations
from famtag.services.people.face_edits import name
from famtag.services.people.listings import people
from famtag.services.people.merging import merge
from famtag.services.people.person_edits import person
from famtag.services.upkeep.forget import forget
from tests.exchange.conftest import AWKWARD, decided, links

BERGS = (
    "I1 INDI|NAME Bert /Berg/|SEX M|BIRT|>DATE ABT 1930|DEAT|>DATE (at sea)",
    "I2 INDI|NAME Anna /Berg/|SEX F|BIRT|>DATE BEF 1935",
    "I3 INDI|NAME Cleo /Berg/",
    "I4 INDI|SEX M",
    "F1 FAM|HUSB @I1@|WIFE @I2@|CHIL @I3@|CHIL @I4@|>_FREL Step",
)


def edited(*changes):
    text = "\n".join(BERGS)
    for old, new in changes:
        text = text.replace(old, new)
    return text.split("\n")


def records(file, tag):
    return sum(line.startswith("0 ") and line.endswith(f"@ {tag}") for line in file.read_text("utf-8").split("\n"))


def test_a_tree_comes_in_once_and_can_be_undone(ged, library):
    first = import_file(file := ged(*BERGS))
    assert (first.added, first.relations, first.open) == (4, 5, [])
    assert [(one.name, one.gender, one.born) for one in people()] == [
        ("Bert Berg", "male", "about 1930"),
        ("Anna Berg", "female", "before 1935"),
        ("Cleo Berg", None, None),
        (None, "male", None),
    ]
    assert {"Bert Berg step None", "Anna Berg parent None", "Anna Berg partner Bert Berg"} < links()
    assert not import_file(file).changed
    assert len(history()) == 1
    undo()
    assert not any(decided(library).values())


def test_a_second_import_leaves_the_users_edits(ged):
    import_file(file := ged(*BERGS))
    name("Cleo Berg", "Chloe")
    person("Bert Berg", clear="born")
    relate("Anna Berg", "partner", "Bert Berg", remove=True)
    merge("p4", "Chloe")
    assert not import_file(file).changed


def test_the_files_own_words_go_out_until_they_are_changed(ged, tmp_path):
    import_file(ged(*BERGS, "X9 INDI|NAME Jo /van Dyk/ Jr|REFN 7|_UID 0123456789ABCDEF"))
    person("Anna Berg", born="about 1933")
    export_gedcom(out := tmp_path / "out.ged")
    text = out.read_text()
    for line in ("ABT 1930", "(at sea)", "ABT 1933", "@X9@ INDI", "Jo /van Dyk/ Jr", "REFN 7", "_UID 0123456789ABCDEF"):
        assert f" {line}\n" in text
    assert "1935" not in text


def test_a_later_version_of_a_tree_is_followed_unless_the_user_spoke(ged, tmp_path):
    import_file(ged(*BERGS))
    person("Anna Berg", born=1931)
    later = edited(("Cleo", "Cleon"), ("ABT 1930", "1 MAY 1920"), ("BEF 1935", "1932"), ("Step", "Step|CHIL @I5@"))
    result = import_file(ged(*later, "I5 INDI|NAME Dag /Berg/"))
    assert (result.added, result.relations) == (1, 2)
    assert result.conflicts == ["Anna Berg (p2): kept born 1931; the file has 1932."]
    assert (person("p1").born, person("p2").born, person("p3").name) == ("1920-05-01", "1931", "Cleon Berg")
    assert export_gedcom(tmp_path / "out.ged").families == 1


def test_a_tree_that_another_program_renumbered_is_the_same_tree(ged):
    import_file(ged(*BERGS))
    result = import_file(ged(*edited(("I1", "X"), ("I2", "I1"), ("I3", "I2"), ("I4", "I3"))))
    assert (result.added, result.relations, result.conflicts) == (0, 0, [])


def test_an_xref_that_passed_to_a_sibling_renames_nobody(ged):
    import_file(ged(*BERGS))
    assert import_file(ged(*edited(("Cleo", "Dag")))).added == 1
    assert person("p3").name == "Cleo Berg"


def test_strangers_with_the_same_xref_and_name_stay_apart(ged):
    def couple(wife):
        return ged("I1 INDI|NAME John /Smith/|_UID 1", f"I2 INDI|NAME {wife}", "I3 INDI", "F1 FAM|HUSB @I1@|WIFE @I2@")

    import_file(couple("Jane /Doe/"))
    result = import_file(couple("Mary /Roe/"))
    assert (result.added, [(one.person, one.candidates[0].person) for one in result.open]) == (3, [("p4", "p1")])


def test_a_uid_finds_a_person_whatever_else_has_changed(ged):
    import_file(ged("I1 INDI|NAME Anna /Lund/|_UID 0123456789ABCDEF0123456789ABCDEF1A2B"))
    import_file(ged("P7 INDI|NAME Annie /Berg/|UID 01234567-89ab-cdef-0123-456789abcdef", version="7.0"))
    assert [one.name for one in people()] == ["Annie Berg"]


def test_people_in_photos_are_matched_by_a_name_that_is_unambiguous(family, ged):
    for who, called in ((family.anna, "anna berg"), (family.bert, "Bert Berg"), (family.cleo, "Cleo Berg")):
        name(who, called)
    person(family.bert, born=1931)
    namesakes = ("I5 INDI|NAME Bert /Berg/|BIRT|>DATE 1850", "I6 INDI|NAME Cleo /Berg/")
    result = import_file(ged(*BERGS, *namesakes))
    assert (result.matched, person(family.anna).born) == (2, "before 1935")
    assert [one.candidates[0].person for one in result.open] == [family.cleo] * 2


def test_an_unnamed_face_is_not_taken_for_a_record_without_a_name(family, ged):
    name(family.anna, "Anna")
    relate(family.anna, "parent", family.cleo)
    result = import_file(ged("I1 INDI|NAME Anna", "I2 INDI|NAME Living", "F1 FAM|WIFE @I1@|CHIL @I2@"))
    assert (result.matched, result.added) == (1, 1)


def test_someone_who_died_before_the_photos_is_asked_about(family, ged, famtag_cli):
    name(family.anna, "Anna Berg")
    run = famtag_cli("import", file := ged("I1 INDI|NAME Anna /Berg/|DEAT|>DATE 1890"))
    assert f"famtag merge p4 {family.anna}" in run.out
    undo()
    result = import_file(file, ask=lambda question: question.candidates[0])
    assert (result.added, result.open, person(family.anna).died) == (0, [], "1890")


def test_an_impossible_tree_is_kept_and_can_be_worked_with(family, ged, tmp_path):
    for who, called in ((family.anna, "A"), (family.bert, "B"), (family.cleo, "C")):
        name(who, called)
    result = import_file(
        ged(
            *(f"{one} INDI|NAME {one}" for one in "ABCDE"),
            "G INDI|NAME 12|BIRT|>DATE 2999|DEAT|>DATE 1800",
            "F1 FAM|HUSB @A@|WIFE @C@|CHIL @B@|CHIL @A@",
            "F2 FAM|HUSB @B@|WIFE @C@|CHIL @A@",
            "F3 FAM|HUSB @D@|WIFE @G@|CHIL @B@",
            "F4 FAM|CHIL @A@|CHIL @C@",
        )
    )
    assert {"A parent B", "B parent A", "C parent A", "A partner C", '"12" parent B'} < links()
    assert result.conflicts == ["Left out that A (p1) is a parent of A (p1): that is one person."]
    propose()
    assert len(tree(svg=tmp_path / "tree.svg").people) == 5
    merge("E", "D")
    name('"12"', "G")
    person("G", gender="f")
    reject(next(one.id for one in relations() if (one.a, one.b, one.status) == ("p2", "p1", "confirmed")))
    assert links() & {"A parent B", "B parent A"} == {"A parent B"}
    assert export_gedcom(tmp_path / "out.ged").relations == len(links())


def test_a_relation_that_is_turned_round_keeps_its_id_unless_both_ways_are_stated(ged):
    two = ("A INDI|NAME A|_UID 0123456789ABCDEF", "B INDI|NAME B", "F1 FAM|HUSB @A@|CHIL @B@")
    import_file(ged(*two))
    (first,) = relations()
    relate("A", "parent", "B", remove=True)
    relate("B", "parent", "A")
    assert [one.id for one in relations()] == [first.id]
    undo(), undo()
    import_file(ged(*two, "F2 FAM|HUSB @B@|CHIL @A@"))
    assert len({one.id for one in relations()}) == 2


def test_in_a_terminal_the_user_is_asked(family, ged, famtag_cli, monkeypatch):
    name(family.anna, "Anna")
    name(family.bert, "Anna")
    monkeypatch.setattr("sys.stdin", typed := io.StringIO("what\n2\n"))
    typed.isatty = lambda: True
    monkeypatch.setattr("famtag.cli.exchange.err._force_terminal", True)
    run = famtag_cli("import", ged("I1 INDI|NAME Anna|BIRT|>DATE 1950"))
    assert f"2. Anna ({family.bert}, 3 faces)" in run.err
    assert (person(family.anna).born, person(family.bert).born, len(people())) == (None, "1950", 3)


def test_families_keep_their_number(ged, tmp_path):
    twice, alone, orphans = "F2 FAM|HUSB @I1@|WIFE @I2@", "F3 FAM|WIFE @I3@", "F4 FAM|CHIL @I1@|CHIL @I5@"
    import_file(ged(*BERGS, "I5 INDI", "I6 INDI", twice, alone, orphans))
    export_gedcom(out := tmp_path / "out.ged")
    assert (records(out, "INDI"), records(out, "FAM")) == (6, 4)


def test_a_forgotten_person_is_in_no_export(ged, tmp_path):
    import_file(ged(*BERGS))
    export_gedcom(out := tmp_path / "out.ged")
    forget("Bert Berg")
    export_gedcom(out)
    assert "Bert" not in out.read_text()
    import_file(out, library=tmp_path / "fresh")
    assert links(tmp_path / "fresh") == links() == {"Anna Berg parent Cleo Berg", "Anna Berg parent None"}


@pytest.fixture
def made_here(family, tmp_path):
    """People who came from no tree, with a link of every kind. Those in the photos have no name."""
    names = ["Mum", "Dad", "Girl", "Boy", "Gran", "Step", "Ward", "Twin", "Half", *AWKWARD]
    everyone = [Record("person", f"p{at}", called, "f" * (called == "Mum")) for at, called in enumerate(names)]
    stated = "Mum parent Girl, Dad parent Girl, Girl sibling Boy, Gran grandparent Ward, Twin sibling Half, "
    stated += "Step parent Girl step, Mum parent Ward adoptive, Step partner Mum"
    related = [
        Record("relation", f"p{names.index(a)}", relation=kind, other=f"p{names.index(b)}", nature="".join(nature))
        for a, kind, b, *nature in map(str.split, stated.split(","))
    ]
    (file := tmp_path / "made.json").write_bytes(write_json(everyone + related))
    import_file(file)
    return names


def test_our_own_export_changes_nothing_and_fills_a_fresh_library(made_here, tmp_path, library):
    result = export_gedcom(out := tmp_path / "out.ged")
    assert (result.people, result.placeholders) == (len(made_here), 1)
    first = out.read_bytes()
    assert not import_file(out).changed
    export_gedcom(out)
    assert out.read_bytes() == first

    import_file(out, library=(fresh := tmp_path / "fresh"))
    assert {one.name for one in people(library=fresh)} == set(made_here)
    assert links(fresh) ^ links() == {"Boy sibling Girl", "Mum parent Boy", "Dad parent Boy"}
    assert export_gedcom(tmp_path / "again.ged", library=fresh).families == result.families

    name("Girl", "Gerda")
    merge("=1+1", "Gran")
    before = decided(library)
    assert len(import_file(out).conflicts) == 2
    assert decided(library) == before


def test_an_export_replaces_only_an_earlier_export(ged):
    import_file(file := ged(*BERGS))
    before = file.read_bytes()
    with pytest.raises(FamtagError, match="not an earlier export"):
        export_gedcom(file)
    assert file.read_bytes() == before


def test_the_samples_keep_their_counts(shared, tmp_path):
    expected = json.loads((shared / "samples/expected.json").read_text("utf-8"))["gedcom"]
    for number, (sample, counts) in enumerate(expected.items()):
        folder, out = tmp_path / str(number), tmp_path / "out.ged"
        result = import_file(shared / "samples" / sample, library=folder)
        export_gedcom(out, library=folder)
        assert (result.added, records(out, "INDI"), records(out, "FAM")) == (*[counts["persons"]] * 2, result.families)
        for found in (relations(library=folder), links_in(read_gedcom(out))):
            kinds = [kind for *_, kind in {(one.a, one.b, one.kind) for one in found}]
            assert (kinds.count("parent"), kinds.count("partner")) == (counts["parent_child_links"], counts["couples"])


@pytest.mark.skipif(not shutil.which("gramps"), reason="Gramps is not installed")
def test_gramps_reads_the_export_and_its_own_export_changes_nothing(made_here, tmp_path):
    result = export_gedcom(out := tmp_path / "out.ged")
    (home := tmp_path / "home").mkdir()
    run = subprocess.run(
        ["gramps", "-i", out, "-e", tmp_path / "tree.gramps", "-e", tmp_path / "back.ged"],
        env=os.environ | {"GRAMPSHOME": str(home), "LANG": "C.UTF-8", "LANGUAGE": "en"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "No errors detected" in run.stdout + run.stderr
    xml = ElementTree.fromstring(gzip.decompress((tmp_path / "tree.gramps").read_bytes()))
    names = {
        one.get("handle"): " ".join(
            filter(None, (one.findtext(f"{{*}}name/{{*}}{part}") for part in ("first", "surname")))
        )
        for one in xml.iterfind(".//{*}person")
    }
    assert sorted(names.values()) == sorted([*made_here, ""])
    families = xml.findall(".//{*}family")
    assert len(families) == result.families
    assert {
        f"{names[parent.get('hlink')]} {child.get(key, 'Birth')} {names[child.get('hlink')]}"
        for family in families
        for role, key in (("father", "frel"), ("mother", "mrel"))
        for parent in family.findall(f"{{*}}{role}")
        for child in family.findall("{*}childref")
    } == {
        *(f"{parent} Birth {child}" for parent in ("Mum", "Dad") for child in ("Girl", "Boy")),
        *("Step Stepchild Girl", "Mum Adopted Ward", "Gran Birth ", " Birth Ward"),
    }
    back = import_file(tmp_path / "back.ged")
    assert (back.changed, back.conflicts) == (False, [])
