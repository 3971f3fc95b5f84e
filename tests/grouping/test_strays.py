"""A face that fits a much photographed person too weakly to join them by its looks alone."""

from dataclasses import replace

import pytest

from famtag.services.grouping import sorting


def with_first_face(studio, photo, embedding):
    first, *others = studio.photos[photo].faces
    studio.photos[photo] = replace(studio.photos[photo], faces=(replace(first, embedding=embedding), *others))
    return photo


@pytest.mark.parametrize("later", [False, True])
def test_it_joins_only_in_their_usual_company(studio, monkeypatch, later):
    monkeypatch.setattr(sorting, "SETTLED_FACES", 2)
    ann, bert = studio.sitter(), studio.sitter()
    couple = studio.series(22, ann, bert)
    elsewhere = [studio.sitter() for _ in range(40)]  # who make a meeting of any two by chance unlikely
    for at in range(0, 40, 8):
        studio.series(22, *elsewhere[at : at + 8])
    if later:
        studio.scan()
    with_bert, with_other, beside_ann = (
        with_first_face(studio, studio.shoot(ann, *mates), studio.sitter(ann, 0.31))
        for mates in ([bert], [elsewhere[0]], [bert, ann])
    )
    studio.scan()
    assert studio.people_in(with_bert) == studio.people_in(couple[0])
    assert len(studio.people_in(couple[0], with_other, beside_ann) - {None}) == 3
