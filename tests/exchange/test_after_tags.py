"""Importing into a library whose people have their names from tags."""

from famtag.services.exchange.decisions_export import export_csv
from famtag.services.exchange.import_file import import_file
from famtag.services.people.face_edits import name
from famtag.services.people.listings import people
from famtag.services.people.merging import merge
from tests.tags.conftest import album, packet  # noqa: F401


def test_people_from_tags_are_reused_and_the_users_word_wins(album, tmp_path):  # noqa: F811
    album.add("all.jpg", "anna", "bert", xmp=packet("Ann", "Bert"))
    album.add("young.jpg", "young bert", xmp=packet("Bertie"))
    album.scan()
    name("Ann", "Anna")
    merge("Bertie", "Bert")
    file, fresh = export_csv(tmp_path).path, tmp_path / "fresh"
    album.scan(library=fresh)
    assert {one.name for one in people(library=fresh)} == {"Ann", "Bert", "Bertie"}
    assert import_file(file, library=fresh).conflicts == []
    album.add("later.jpg", "old bert", xmp=packet("Bertie"))
    album.scan(library=fresh)
    assert {(one.name, one.faces) for one in people(library=fresh)} == {("Anna", 1), ("Bert", 3)}
