"""The manual is complete, and refers only to what exists."""

import re

import pytest
from typer.main import get_command

import famtag
from famtag.cli.main import app
from tests.docs import reference
from tests.docs.pages import PAGES, ROOT, text_of

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_command_reference_is_up_to_date():
    assert text_of(reference.PAGE) == reference.up_to_date(), "Run `python tests/docs/reference.py`."


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[[^]]+\]\((docs/[^)#]+)\) \|", text_of(ROOT / "README.md"))
    assert sorted(ROOT / one for one in listed) == PAGES[1:]


def test_the_python_page_lists_the_public_names():
    rows = "".join(re.findall(r"(?m)^\| \[.*", text_of(ROOT / "docs" / "python.md")))
    assert {*re.findall(r"(?<!for )`(\w+)`", rows), "FamtagError"} == set(famtag.__all__)


@each_page
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        titles = re.findall("#+ (.*)", text_of(page.parent / target if target else page))
        assert not heading or heading in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in titles]


@each_page
def test_commands_and_options_in_the_prose_exist(page):
    for mention in re.findall(r"`famtag ([a-z-][^`]*)`", text_of(page)):
        command, words = get_command(app), mention.split()
        while words and hasattr(command, "commands") and re.match("[a-z]", words[0]):
            assert words[0] in command.commands, mention
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for one in command.params for name in (*one.opts, *one.secondary_opts))}
        assert set(re.findall(r"--[a-z-]+", mention)) <= known, mention
