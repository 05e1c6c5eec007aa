import re
from pathlib import Path

from scripts import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def test_the_reference_is_current():
    for name, text in reference.pages().items():
        assert (reference.FOLDER / name).read_text() == text, "run `python scripts/reference.py`"


def test_links_between_pages_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    ]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def anchors(page):
    """Those that GitHub makes of the page's headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_to_headings_lead_to_one():
    links = [
        (page, page.parent / name if name else page, anchor)
        for page in PAGES
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text())
    ]
    broken = [
        (page.name, target.name, anchor) for page, target, anchor in links if anchor not in anchors(target)
    ]
    assert links and broken == []
