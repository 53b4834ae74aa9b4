"""The manual's examples run, and print what it shows. For one page: `-k tutorial`."""

import re
import shutil

import pytest

from .pages import PAGES, blocks_of
from .reader import Reader
from .surroundings import closed_world, make_saved_run, supply_humaneval
from .unrun import RUN, check_block, is_pytest_option

# A newcomer starts on these, with nothing, so all their examples must run.
FIRST_PAGES = ("README.md", "tutorial.md")


def name_of(page):
    return page.name


def has_examples_to_run(page):
    return any(b.language in RUN and not b.not_run and not b.title for b in blocks_of(page))


@pytest.fixture(scope="session")
def saved_run(tmp_path_factory):
    return make_saved_run(tmp_path_factory.mktemp("saved_run"))


@pytest.mark.parametrize("page", [*filter(has_examples_to_run, PAGES)], ids=name_of)
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    blocks = blocks_of(page)
    run_text = "".join(block.text for block in blocks if not block.not_run)
    home = tmp_path / "home"
    folder = home / "project"
    folder.mkdir(parents=True)
    if page.name not in FIRST_PAGES and "run.json" in run_text:
        shutil.copy(request.getfixturevalue("saved_run"), folder)
    if "--codebench-suite=humaneval " in run_text:
        supply_humaneval(folder, home, monkeypatch)

    with closed_world(home) as (variables, refused), Reader(folder, tmp_path, variables) as reader:
        for block in blocks:
            reader.follow(block)
            assert not refused, f"{block.place}: the block needs the network"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_block_is_run_or_says_why_not(page, pytestconfig):
    blocks = blocks_of(page)
    for block in blocks:
        check_block(block, pytestconfig)
    if page.name in FIRST_PAGES:
        assert [block.place for block in blocks if block.not_run] == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_options_that_a_page_names_exist(page, pytestconfig):
    options = re.findall(r"--codebench-[a-z-]*[a-z](?![\w*-])", page.read_text())
    assert [option for option in options if not is_pytest_option(option, pytestconfig)] == []
