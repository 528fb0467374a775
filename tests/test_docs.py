"""The manual's links lead somewhere, and its Python examples run."""

import re
import shutil
from pathlib import Path

import pytest

from sentivote.settings import Settings
from sentivote.votes import Abstention, Vote

ROOT = Path(__file__).parent.parent
PAGES = [
    page for folder in (".", "docs", "benchmarks", "data") for page in sorted((ROOT / folder).glob("*.md"))
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_option_is_described():
    page = (ROOT / "docs" / "options.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []


def test_the_python_examples_run():
    shutil.copytree(ROOT / "data", "data")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL):
        exec(example, names)
    assert len(names["scores"]) == 2
    answers = names["Refunds"]("", None).ask(["I want a refund", "Lovely"], ["en", "en"])
    assert list(map(type, answers)) == [Vote, Abstention]
