"""Each relative link in the docs leads to a file, and to a heading if it names one."""

import os
import re
import unittest
from pathlib import Path

# WEND_MANUAL names an installed copy.
ROOT = Path(os.environ.get("WEND_MANUAL") or Path(__file__).parents[1]).resolve()
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.S | re.M)


def links(page):
    """Each link's file, and its anchor or an empty string."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if not re.match(r"\w+:", target):
            name, _, anchor = target.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    """As GitHub makes them, which numbers the repeats."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return [f"{name}-{names[:i].count(name)}" if name in names[:i] else name
            for i, name in enumerate(names)]


class Links(unittest.TestCase):
    def test_each_link_resolves(self):
        found = [(page, *link) for page in PAGES for link in links(page)]
        self.assertGreater(len(found), len(PAGES))
        for page, target, anchor in found:
            with self.subTest(page=page.name, target=target.name, anchor=anchor):
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, anchors(target))

    def test_the_readme_links_to_each_page(self):
        readme = ROOT / "README.md"
        linked = {target for target, _ in links(readme)}
        self.assertEqual(set(PAGES) - linked - {readme}, set())

    def test_each_picture_is_shown(self):
        linked = {target for page in PAGES for target, _ in links(page)}
        self.assertEqual(set(ROOT.glob("docs/images/*")) - linked, set())


unittest.main()
