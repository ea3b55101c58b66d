"""The manual's links lead somewhere, and so do those in messages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose(target), re.M)
    return anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"]\(([^):]+)\)", prose(page))]
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_pages_that_messages_name_exist():
    sources = [path for kind in ("py", "j2") for path in (ROOT / "pii_assets").rglob(f"*.{kind}")]
    text = "\n".join(path.read_text() for path in [*sources, ROOT / "pii-assets.yml"])
    links = set(re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", text))
    assert links
    assert [link for link in links if not leads_somewhere(ROOT / "README.md", link)] == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"docs/[\w-]+\.md", prose(ROOT / "README.md").split("## Manual")[1]))
    assert listed == {f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")}
