"""Includes point one way, so that each part can be built and understood without those above it."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# What each part may include besides itself, and through those, what they may.
BELOW = {
    "shared": [],
    "shared/cli": ["shared"],
    "proto": ["shared"],
    "shared/include": [],
    "client/include": ["shared/include"],
    "client/monotonic.h": [],
    "client/src": ["client/include", "client/monotonic.h", "proto"],
    "client/bots": ["client/include", "client/monotonic.h", "shared"],
    "client/json": ["client/include", "shared/cli"],
    "client/cli": ["client/bots", "client/json"],
    "client/examples": ["client/include"],
    "server/world": ["shared"],
    "server/load": ["server/world", "shared/cli"],
    "server/nav": ["server/world"],
    "server/scene": ["server/nav", "shared/cli"],
    "server/embed/include": ["shared/include"],
    "server/embed/examples": ["server/embed/include"],
    "server/embed": ["server/embed/include", "server/scene", "server/load"],
    "server/sim": ["server/nav", "proto"],
    "server/store": ["server/sim"],
    "server/net": ["server/sim", "shared/cli"],
    "server/cluster": ["server/sim"],
    "server/worlds": [],
    "server/cli": ["server/net", "server/store", "server/cluster", "server/load", "server/scene",
                   "server/worlds", "client/bots", "client/json"],
}
SEARCH_FOLDERS = [ROOT, ROOT / "server"]
SEARCH_FOLDERS += [ROOT / part for part in BELOW if part.endswith("/include")]


def part_of(path):
    parts = [part for part in BELOW if path.is_relative_to(ROOT / part)]
    return max(parts, key=len, default=None)


def reach_of(part):
    return {part}.union(*map(reach_of, BELOW[part]))


def included_by(source):
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(), re.M):
        candidates = [folder / name for folder in [source.parent, *SEARCH_FOLDERS]]
        yield from [path.resolve() for path in candidates if path.is_file()][:1]


class Includes(unittest.TestCase):
    def test_no_part_includes_one_above_it_or_beside_it(self):
        folders = [ROOT / name for name in ("client", "proto", "server", "shared")]
        sources = [path for folder in folders for path in folder.rglob("*")
                   if path.suffix in (".c", ".h", ".cpp") and "node_modules" not in path.parts]
        checked = 0
        for source in sources:
            with self.subTest(str(source.relative_to(ROOT))):
                self.assertIsNotNone(part_of(source), "add this file's folder to BELOW")
                for header in included_by(source):
                    self.assertIn(part_of(header), reach_of(part_of(source)), header)
                    checked += 1
        self.assertGreater(checked, len(sources))


unittest.main()
