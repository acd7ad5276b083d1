"""The manual's code is cut from files that are compiled or run, and its links lead somewhere."""

import re

import pytest
from programs import INPUTS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = {
    "cpp": list((ROOT / "apps/examples").glob("*/*.cpp")),
    "yaml": list(INPUTS.glob("*.yaml")),
}


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    text = page.read_text()
    for language, code in re.findall(r"```(cpp|yaml)\n(.*?)```", text, re.DOTALL):
        assert any(squeezed(code) in squeezed(path.read_text()) for path in SOURCES[language]), code
    for link in re.findall(r"\]\(([^)#:]+)[)#]", re.sub("`[^`]*`", "", text)):
        assert (page.parent / link).exists(), link
