"""The manual's code is cut from files that are compiled or run, and its links lead somewhere."""

import re

import pytest
from programs import INPUTS, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SOURCES = {
    "cpp": [*ROOT.glob("apps/examples/*/*.cpp"), *ROOT.glob("tests/*/*/*_test.cpp")],
    "yaml": [*INPUTS.glob("*.yaml"), *(ROOT / "apps/examples").glob("*/*.yaml")],
    "python": [*ROOT.glob("apps/python/examples/*.py")],
}


def squeezed(text):
    return "".join(text.split())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    text = page.read_text()
    for language, code in re.findall(r"```(cpp|yaml|python)\n(.*?)```", text, re.DOTALL):
        if code.startswith("import h5py"):  # it reads a file that the reader has just made
            continue
        assert any(squeezed(code) in squeezed(path.read_text()) for path in SOURCES[language]), code
    for link, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", re.sub("`[^`]*`", "", text)):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), f"{link}#{anchor}"
