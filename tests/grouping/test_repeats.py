from dataclasses import replace


def copied(studio, photo, **changes):
    original, path = studio.photos[photo], studio.shoot()
    faces = tuple(replace(face, **changes) for face in original.faces)
    studio.photos[path] = replace(studio.photos[path], faces=faces)
    return path


def test_copies_of_one_poor_face_do_not_make_a_person(studio):
    blur, other = studio.shoot(studio.sitter(), quality=0.2), studio.series(3, studio.sitter(), quality=0.2)
    copies = [copied(studio, blur) for _ in range(3)]
    studio.scan()
    assert studio.people_in(blur, *copies) == {None}
    assert None not in studio.people_in(*other)


def test_a_better_copy_keeps_the_persons_id(studio):
    small = studio.shoot(studio.sitter(), quality=0.5)
    studio.scan()
    before = studio.people_in(small)
    large = copied(studio, small, quality=0.9)
    studio.scan()
    assert studio.people_in(small, large) == before != {None}


def test_twins_in_a_copy_each_follow_their_own_face(studio):
    one = studio.sitter()
    photo = studio.shoot(one, one)
    twin = replace(
        studio.photos[photo].faces[1], embedding=studio.sitter(studio.photos[photo].faces[0].embedding, 0.95)
    )
    studio.photos[photo] = replace(studio.photos[photo], faces=(studio.photos[photo].faces[0], twin))
    again = copied(studio, photo)
    studio.scan()
    left, right = (studio.people_in(photo, again, at=at) for at in (0, 1))
    assert len(left) == len(right) == 1 and len(left | right | {None}) == 3
