"""What the pages show, and what their forms do."""

import os
import sys
import tempfile

import pytest

import famtag
from famtag.services.family.tree_shapes import RADIUS
from famtag.services.review import certainty
from famtag.store.opening import open_library
from tests.library.conftest import ToyWorkers

PAGES = ("", "faces/hidden", "faces/unsorted", "merges", "look-alikes", "relations", "tree", "who")


def photo_id(album, name):
    return album.sql("SELECT photo_id FROM face WHERE id = ?", album.face(name).id)[0][0]


def test_with_no_library_or_no_faces_every_page_opens(album, site, library):
    for path in PAGES:
        assert "famtag scan" in site.page(path).text_content()
    assert not library.exists()
    album.add("view.jpg")
    album.scan()
    assert "famtag scan" in site.page().text_content()
    for path in PAGES:
        assert site.get(path).status_code == 200


def test_a_long_grid_comes_in_pages_that_hold_everybody_once(family, site, monkeypatch):
    family.add("crowd.jpg", "dora", "emil", "finn", "gus")
    family.scan()
    monkeypatch.setattr("famtag.web.context.PAGE", 2)
    assert len(site.page().xpath("//li[@class='tile']")) == 2
    assert site.tiles() == [person.id for person in famtag.people()]
    assert sorted(site.tiles(f"people/{family.anna}")) == sorted(f"f{face.id}" for face in famtag.faces(family.anna))


def test_search_ignores_case_and_accents(family, site):
    famtag.name(family.anna, "Émilie Berg-Lund")
    famtag.name(family.bert, "Bert Berg")
    assert site.tiles("?q=lund+emi") == [family.anna]
    assert site.tiles("?q=BERG") == [family.anna, family.bert]
    assert site.tiles("?q=%25") == []
    assert site.tiles("?show=unnamed") == [family.cleo]
    famtag.name(family.cleo, "山田太郎")
    assert site.tiles("?q=太郎") == [family.cleo]


def test_a_known_name_gives_a_face_to_that_person_but_merges_only_by_choice(family, site):
    famtag.name(family.anna, "Anna Berg")
    famtag.name(family.cleo, "Cleo Bergman")
    meant = "//li[@data-meant]/@data-person"
    assert site.page("names?q=anna+berg").xpath(meant) == [family.anna]
    assert site.page(f"names?q={family.anna}&about={family.bert}").xpath(meant) == [family.anna]
    whole = site.page(f"names?q=anna+berg&about={family.bert}")
    assert (whole.xpath(meant), whole.xpath("//li[2]/@data-person")) == ([], [family.anna])
    assert site.page(f"names?q=Anna+&about={family.bert}").xpath("//li[2]/@data-name") == ["Anna Berg"]
    assert site.page("names?q=Anna").xpath(meant) == []
    assert "Bert Berg" in site.page("names?q=Bert+b").xpath("//li/@data-name")


def test_hiding_all_strangers_spares_whom_the_user_knows(family, site, monkeypatch):
    family.add("crowd.jpg", "dora", "emil", "finn", "gus")
    family.scan()
    dora, emil, *rest = family.faces("crowd.jpg")
    famtag.name(dora.person, "Dora")
    famtag.relate(emil.person, "sibling", dora.person)
    site.post("do/hide-strangers")
    assert {person.id for person in famtag.people()} == {family.anna, family.bert, dora.person, emil.person}
    monkeypatch.setattr("famtag.web.context.PAGE", 2)
    assert len(site.tiles("faces/hidden")) == 3
    site.post("do/faces/unignore", selected=[face.id for face in rest])
    assert len(site.tiles("faces/hidden")) == 1


def test_unsorted_faces_are_found_beyond_an_empty_stretch(family, site, monkeypatch):
    family.sql("DELETE FROM label WHERE face_id IN (1, 7)")
    monkeypatch.setattr("famtag.store.browsing.SEARCHED_FACES", 2)
    assert site.tiles("faces/unsorted") == ["f7", "f1"]


def test_the_least_certain_faces_come_first(family, site):
    famtag.name(family.anna, "Anna")
    famtag.move(odd := family.face("bert.jpg").id, family.anna)
    family.add("new.jpg", "anna")
    family.scan()
    assert site.tiles(f"people/{family.anna}")[:2] == [f"f{family.face('new.jpg').id}", f"f{odd}"]


def test_someone_with_many_faces_is_ranked_after_the_page_has_opened(family, site, monkeypatch):
    family.add("late.jpg", "dora")
    family.scan()
    famtag.name(family.anna, "Anna")
    famtag.move(odd := family.face("late.jpg").id, family.anna)
    monkeypatch.setattr(certainty, "AT_ONCE", 2)
    first = site.page(f"people/{family.anna}")
    assert first.xpath("//ul[@id='grid']/li/@id")[0] != f"f{odd}"
    site.post(*first.xpath("//form[@id='rank']/@action"))
    assert site.tiles(f"people/{family.anna}")[0] == f"f{odd}"
    assert not site.page(f"people/{family.anna}").xpath("//form[@id='rank']")


def test_a_person_through_the_years_with_details_and_relatives(family, site):
    famtag.name(family.cleo, "Cleo")
    site.post("do/details", who=family.anna, born="1940")
    site.post("do/details", who=family.cleo, gender="female")
    site.post("do/relate", who=family.anna, kind="adoptive child", name="cleo")
    page = site.page(f"people/{family.anna}")
    assert page.xpath("//ol[@class='years']//time/text()") == ["1960", "1975", "1980"]
    assert page.xpath("//input[@name='born']/@value") == ["1940"]
    assert "Cleoadopted daughter" in page.get_element_by_id("family").text_content()
    site.post("do/details", who=family.anna, born="")
    site.post("do/name", who=family.cleo, name="")
    assert (famtag.person(family.anna).born, famtag.person(family.cleo).name) == (None, None)


def test_errors_come_with_their_hint_and_notices_with_the_toast(family, site):
    refused = site.post("do/details", who=family.anna, born="last week")
    assert refused.status_code == 400
    assert "1950-06-17" in refused.text
    assert "more than one face" in site.post("do/merge", who=family.bert, into=family.anna).text


def test_undo_never_takes_back_an_edit_that_the_page_has_not_shown(family, site):
    famtag.name(family.anna, "Anna")
    (shown,) = site.page().xpath("//form[@id='undo']/input/@value")
    famtag.name(family.bert, "Bert")
    assert site.post("do/undo", edit=shown).status_code == 400
    assert len(famtag.history()) == 2


def test_an_offline_photo_shows_its_stored_faces_and_can_be_dated(family, site):
    number, faces = photo_id(family, "both.jpg"), family.faces("both.jpg")
    family.folder.rename(family.folder.with_name("elsewhere"))
    pictures = site.page(f"photos/{number}").xpath("//image/@href")
    assert [one.rpartition("/")[2] for one in pictures] == [f"{face.id}.webp" for face in faces]
    assert {site.get(one).mimetype for one in pictures} == {"image/webp"}
    assert site.get(f"photos/{number}.jpg").status_code == 404
    site.post(f"do/photos/{number}", date="1950s")
    assert [photo.path for photo in famtag.photos(until=1959)] == [faces[0].photo]


def test_pages_and_edits_work_during_a_scan(family, site):
    family.add("new.jpg", "dora")
    family.scan()
    new = family.face("new.jpg").id
    family.sql("DELETE FROM label WHERE face_id = ?", new)
    family.sql("INSERT INTO ungrouped VALUES (?)", new)
    with open_library() as lib, lib.scanning():
        with lib.write():
            assert {site.get(path).status_code for path in PAGES} == {200}
        site.post("do/name", who=family.anna, name="Anna")
        site.post("do/catch-up", propose="yes")
        assert "A scan has found new faces" in site.get().text
    site.post("do/catch-up")
    assert "A scan has found new faces" not in site.get().text
    assert famtag.people()[0].name == "Anna"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_is_text_whatever_its_bytes(album, site):
    name = os.fsdecode(b"<b>caf\xe9.jpg")
    album.add(name, "anna")
    album.scan()
    (caption,) = site.page(f"photos/{photo_id(album, name)}").xpath("//figcaption/bdi")
    assert caption.text.endswith("<b>caf\N{REPLACEMENT CHARACTER}.jpg")


def test_a_relation_is_asked_with_faces_of_like_ages(bergs, site):
    bergs.add("young.jpg", "lund/mum/f/12")
    bergs.scan()
    famtag.merge(bergs.face("young.jpg").person, "Mum")
    site.post("do/catch-up", propose="yes")
    asked = next(one for one in famtag.relations() if (one.a, one.b) == (bergs.ids["Mum"], bergs.ids["Girl"]))
    page = site.page(f"relations?first={asked.id}")
    assert " ".join(page.findtext(".//h1/bdi").split()) == "Mum"
    assert page.xpath("//section/ul/li[1]/small/text()") == ["looks 12", "looks 11"]
    assert len(page.xpath("//ul[@class='evidence']/li")) == len(asked.evidence) > 0


def test_the_tree_shows_a_family_that_has_no_photos_among_the_first(family, site, monkeypatch):
    famtag.relate(family.bert, "parent", family.cleo)
    monkeypatch.setattr("famtag.services.review.families.CONSIDERED", 1)
    page = site.page("tree?least=100")
    assert set(page.xpath("//svg/g/@id")) == {family.bert, family.cleo}
    assert not page.xpath("//a[contains(@class, 'proposed')]")


def test_a_line_in_the_tree_starts_just_below_its_parents_words(family, site):
    famtag.relate(family.anna, "parent", family.cleo)
    for name in ("Anna", "Anna Maria Magdalena Berg"):
        famtag.name(family.anna, name)
        page = site.page("tree?least=100")
        parent = page.get_element_by_id(family.anna)
        words_end = float(parent.get("transform").split()[1][:-1]) + float(parent.xpath(".//text/@y")[-1])
        line_starts = min(float(path.split()[0].split(",")[1]) for path in page.xpath("//svg/a/path/@d"))
        assert 0 < line_starts - words_end < 12


def test_a_grandparents_line_goes_around_the_parent_between(family, site):
    famtag.relate(family.anna, "grandparent", family.cleo)
    famtag.relate(family.bert, "parent", family.cleo)
    page = site.page("tree?least=100")
    (path,) = page.xpath("//svg/a[contains(@class, 'grandparent')]/path[1]/@d")
    xs = [float(point.strip("MC").split(",")[0]) for point in path.split()]
    parent = float(page.get_element_by_id(family.bert).get("transform").split()[0].removeprefix("translate("))
    assert abs((xs[0] + 3 * xs[1] + 3 * xs[2] + xs[3]) / 8 - parent) > RADIUS


def test_someone_with_few_faces_is_compared_with_their_photos_while_those_are_online(family, site):
    address, scenes = f"compare?people={family.anna},{family.cleo}", "//section[2]/div[@class='scenes']/a/@href"
    ((number,),) = family.sql("SELECT photo_id FROM face WHERE id = ?", famtag.faces(family.cleo)[0].id)
    assert site.page(address).xpath(scenes) == [f"{site.prefix}photos/{number}"]
    family.folder.rename(family.folder.with_name("elsewhere"))
    assert site.page(address).xpath(scenes) == []


def test_who_is_this_asks_about_each_face_and_keeps_nothing(bergs, site, monkeypatch, tmp_path):
    monkeypatch.setattr(ToyWorkers, "portraits", ToyWorkers.analyse, raising=False)
    for module in ("review.stranger", "grouping.candidates", "kinship.relatives"):
        monkeypatch.setattr(f"famtag.services.{module}.Workers", lambda pack, **_: ToyWorkers(bergs, pack))
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    picture, before = bergs.add("old.jpg", "lund/gran/f/68", "kim/friend/m/35").read_bytes(), famtag.status()
    for number, name in enumerate(("Gran", "Friend"), 1):
        answer = site.upload(picture, "../../old.jpg", face=number).text
        assert answer.split("<bdi>")[1].startswith(name)
    assert "Mum" in site.upload(picture, face=1).text.partition("Whose relative")[2]
    assert "Cannot use &lt;b&gt;.txt" in site.upload(b"no picture", "<b>.txt").text
    assert not list(temporary.iterdir())
    assert famtag.status() == before
