"""The page as it is used, in headless Chromium. Each test ends by asking the library what it holds."""

import pytest
from playwright.sync_api import expect

import famtag

HOSTILE = "<img src=x onerror=alert(1)>\"'&{{7*7}}`"

expect.set_options(timeout=30_000)


def press(page, *keys):
    """And waits until the page shows the result."""
    for key in keys:
        page.keyboard.press(key)
    page.locator("body:not([aria-busy])").wait_for()


def hold(page, key):
    for _ in range(3):
        page.keyboard.down(key)
    page.keyboard.up(key)
    press(page)


def enter(page, *lines):
    """Without a pause between them."""
    page.keyboard.type("".join(f"{line}\n" for line in lines))
    press(page)


def names():
    return [person.name for person in famtag.people()]


def confirmed():
    return {(one.a, one.kind, one.b) for one in famtag.relations() if one.status == "confirmed"}


def test_name_with_completion_merge_and_undo_by_keyboard(family, page):
    family.add("old.jpg", "old anna")
    family.scan()
    page.goto("./")
    press(page, "n")
    page.keyboard.type("Anna Berg\nBert ")
    press(page, "ArrowDown", "Enter")
    assert names() == ["Anna Berg", "Bert Berg", None, None]

    press(page, "Escape")
    page.locator(f"#name-{family.face('old.jpg').person}").focus()
    page.keyboard.type("anna berg")
    press(page, "ArrowDown", "Enter")
    assert family.face("old.jpg").person == family.anna
    expect(page.locator(".tile")).to_have_count(3)
    expect(page.locator(".toast")).to_contain_text("Merged")

    press(page, "Escape", "u", "u")
    assert names() == ["Anna Berg", None, None, None]
    expect(page.locator(".tile")).to_have_count(4)
    expect(page.locator(f"#name-{family.bert}")).to_have_value("")


def test_a_grandson_with_his_grandfathers_name_stays_himself(family, page):
    family.add("old.jpg", "old anna")
    family.scan()
    famtag.name(family.anna, "John Berg")
    page.goto("./")
    page.locator(f"#name-{family.face('old.jpg').person}").focus()
    enter(page, "John Berg")
    assert names().count("John Berg") == 2
    page.locator("#search").focus()
    press(page, "Escape", "=")
    expect(page.locator(".side")).to_have_count(2)


def test_a_typed_name_is_kept_by_a_click_elsewhere_and_dropped_by_escape(bergs, page):
    asked = famtag.next_question()
    page.goto("relations")
    page.locator(f"#name-{asked.b}").fill("Dropped")
    press(page, "Escape")
    page.locator(f"#name-{asked.a}").fill("Kept")
    page.locator("button[data-key=y]").click()
    press(page)
    assert ("Kept" in names(), "Dropped" in names()) == (True, False)
    assert confirmed() == {(asked.a, asked.kind, asked.b)}


def test_a_double_click_or_a_held_key_acts_once(family, page):
    page.goto(f"people/{family.anna}")
    press(page, "ArrowRight")
    page.get_by_role("button", name="Hide").dblclick()
    press(page)
    assert len(famtag.history()) == 1
    press(page, "h", "h")
    page.keyboard.down("Control")
    hold(page, "z")
    page.keyboard.up("Control")
    assert len(famtag.history()) == 2
    page.locator("#undo button").focus()
    hold(page, "Enter")
    assert len(famtag.history()) == 1


def test_keys_work_on_a_russian_keyboard_and_leave_an_input_method_alone(family, page):
    page.goto("./")
    browser = page.context.new_cdp_session(page)
    browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "т", "code": "KeyN"})
    field = page.locator(f"#name-{family.anna}")
    expect(field).to_be_focused()
    browser.send("Input.imeSetComposition", {"text": "やま", "selectionStart": 2, "selectionEnd": 2})
    for key in ("Enter", "Escape"):
        browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "code": key})
    expect(field).to_be_focused()
    assert famtag.history() == []


def test_going_back_selects_nobody_else(family, page):
    page.goto("./")
    press(page, "ArrowRight", "Shift+ArrowRight", "m")
    page.wait_for_url("**/compare?*")
    press(page, "y")
    page.go_back()
    expect(page.locator(".tile")).to_have_count(2)
    assert not page.locator(f"#{family.cleo} [type=checkbox]").is_checked()


def test_the_page_of_someone_whom_a_command_has_merged_says_why_it_leaves(family, page):
    page.goto(f"people/{family.cleo}")
    famtag.merge(family.cleo, family.anna)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".toast")).to_contain_text("merged or forgotten")
    expect(page.locator(f"#{family.anna}")).to_be_visible()


def test_two_people_are_merged_side_by_side_and_the_toast_undoes_it(family, page):
    page.goto("./")
    press(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight", "m")
    page.wait_for_url("**/compare?*")
    expect(page.locator(".note")).to_contain_text("in a photo together")
    press(page, "y")
    expect(page.locator(".tile")).to_have_count(2)
    page.locator(".toast button").click()
    expect(page.locator(".tile")).to_have_count(3)
    assert len(famtag.people()) == 3


def test_a_refused_name_stays_in_its_field_with_the_hint(family, page):
    page.goto("./")
    press(page, "n")
    enter(page, "1234")
    expect(page.locator(".toast.problem")).to_contain_text("Guest 1234")
    expect(page.locator(f"#name-{family.anna}")).to_have_value("1234")


def test_faces_are_sorted_with_one_key_each(family, page):
    page.goto(f"people/{family.anna}")
    first, second, third, fourth = (int(tile.get_attribute("id")[1:]) for tile in page.locator(".tile").all())
    press(page, "ArrowRight", "m")
    enter(page, "Twin")
    press(page, "a", "b", "h")
    assert {face.id for face in famtag.faces("Twin")} == {first, third}
    assert [(face.id, face.source) for face in famtag.faces(family.anna)] == [(second, "user")]
    assert [face.id for face in famtag.faces(only="ignored")] == [fourth]


def test_a_or_b_and_a_suggested_merge(family, page):
    family.add("old.jpg", "old anna")
    family.scan()
    face, old = family.face("bert.jpg").id, family.face("old.jpg").person
    family.sql("DELETE FROM label WHERE face_id = ?", face)
    family.sql("INSERT INTO open_face VALUES (?, ?, ?)", face, family.anna[1:], family.bert[1:])
    family.sql("INSERT INTO merge_suggestion VALUES (?, ?, 0.9)", old[1:], family.anna[1:])
    page.goto("merges")
    press(page, "y")
    assert family.face("old.jpg").person == family.anna
    page.goto("look-alikes")
    press(page, "b")
    assert family.face("bert.jpg").person == family.bert


def test_relations_are_answered_and_the_next_question_follows(bergs, page):
    first = famtag.next_question()
    page.goto("relations")
    press(page, "y")
    assert confirmed() == {(first.a, first.kind, first.b)}
    second = famtag.next_question()
    expect(page.locator(f"#r{second.id}")).to_be_visible()

    press(page, "s")
    third = famtag.next_question(skip=[second.id])
    expect(page.locator(f"#r{third.id}")).to_be_visible()
    press(page, "n")
    assert third.id not in [one.id for one in famtag.relations()]

    fourth = famtag.next_question(skip=[second.id])
    press(page, "o", "3")
    assert (fourth.a, fourth.b, "step") in [(one.a, one.b, one.nature) for one in famtag.relations()]


def test_the_tree_is_moved_and_its_dashed_links_are_decided(bergs, page):
    page.goto("tree")
    member = page.locator(".member.centre")
    before = member.bounding_box()
    press(page, "ArrowLeft")
    assert member.bounding_box()["x"] > before["x"]
    press(page, "-")
    assert member.bounding_box()["width"] < before["width"]

    page.locator("[data-asks] text").first.click()
    expect(page.locator("#panel")).to_be_visible()
    press(page, "y")
    clicked = confirmed()
    assert clicked
    press(page, "a")
    assert confirmed() > clicked
    expect(page.locator(".line.proposed")).to_have_count(0)
    press(page, "u")
    assert confirmed() == clicked

    press(page, "/")
    enter(page, "frie")
    expect(page.locator(".member.centre")).to_contain_text("Friend")
    press(page, "i", "s", "Tab")
    enter(page, "da")
    assert confirmed() - clicked == {(bergs.ids["Dad"], "sibling", bergs.ids["Friend"])}


def test_a_missed_face_is_drawn_with_the_mouse_or_the_keys(family, page):
    page.goto(f"people/{family.cleo}")
    press(page, "ArrowRight", "Enter")
    page.wait_for_url("**/photos/*")
    photo = page.locator(".paper").bounding_box()
    page.mouse.move(photo["x"] + 0.9 * photo["width"], photo["y"] + 0.8 * photo["height"])
    page.mouse.down()
    page.mouse.move(photo["x"] + 0.7 * photo["width"], photo["y"] + 0.6 * photo["height"])
    page.mouse.up()
    press(page)
    enter(page, "Dora")
    (dora,) = famtag.faces("Dora")
    assert dora.box == pytest.approx((0.7, 0.6, 0.9, 0.8), abs=0.01)

    press(page, "Escape", "d", *["ArrowDown"] * 3, "Shift+ArrowRight", "Enter")
    assert max(famtag.faces(), key=lambda face: face.id).box == pytest.approx((0.44, 0.46, 0.57, 0.62), abs=0.001)
    press(page, "Escape", "e")
    enter(page, "1962")
    assert famtag.photos("Dora")[0].date == "1962"


def test_a_hostile_name_stays_text_in_a_narrow_dark_window(bergs, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    asked = famtag.next_question()
    page.goto(f"people/{asked.a}")
    press(page, "n")
    enter(page, HOSTILE)
    assert famtag.person(asked.a).name == HOSTILE
    expect(page.locator(".toast")).to_contain_text(HOSTILE)
    for path in ("./", f"people/{asked.b}", "relations", f"tree?links={asked.id}"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(HOSTILE)
        expect(page.locator("img[src=x]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, "/")
    page.keyboard.type("<img")
    expect(page.get_by_role("listbox")).to_contain_text(HOSTILE)


def test_a_grid_loads_as_it_scrolls_and_is_hidden_in_one_step(family, page, monkeypatch):
    monkeypatch.setattr("famtag.web.context.PAGE", 1)
    page.goto("./")
    expect(page.locator(".tile")).to_have_count(3)
    press(page, "Control+a", "h")
    assert famtag.people() == []
    press(page, "u", "?")
    expect(page.locator(".tile")).to_have_count(3)
    expect(page.locator("#help")).to_contain_text("Undo")
