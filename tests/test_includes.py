"""Includes point one way, so that each part can be built and understood without those above it."""

import functools
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

COMMANDS_USE = ["server/net", "server/store", "server/cluster", "server/load", "server/scene",
                "server/worlds", "client/bots", "client/json"]

# What each part may include besides itself, and through those, what they may.
BELOW = {
    "shared/base": [],
    "shared/geometry": ["shared/base"],
    "shared/motion": ["shared/geometry"],
    "shared/enet": ["shared/base"],
    "shared/cli": ["shared/motion"],
    "proto": ["shared/motion"],
    "shared/include": [],
    "client/include": ["shared/include"],
    "client/monotonic.h": [],
    "client/src/prediction": ["proto"],
    "client/src/replica": ["client/include", "client/src/prediction"],
    "client/src": ["client/src/replica", "client/monotonic.h", "shared/enet"],
    "client/bots": ["client/include", "client/monotonic.h", "shared/motion"],
    "client/json": ["client/include", "shared/cli"],
    "client/cli": ["client/bots", "client/json"],
    "client/examples": ["client/include"],
    "client/godot": ["client/include", "shared/base"],
    "server/world": ["shared/motion"],
    "server/baking": ["server/world"],
    "server/regions": ["server/world"],
    "server/ground": ["server/baking", "server/regions"],
    "server/load": ["server/ground", "shared/cli"],
    "server/nav": ["server/baking"],
    "server/nav/floors": ["server/nav", "server/regions"],
    "server/nav/obstacles": ["server/nav"],
    "server/nav/navmesh": ["server/nav/floors"],
    "server/nav/drape": ["server/nav/navmesh"],
    "server/nav/links": ["server/nav/obstacles"],
    "server/nav/zones": ["server/nav/obstacles"],
    "server/nav/corners": ["server/nav/links", "server/nav/navmesh"],
    "server/nav/costs": ["server/nav/corners"],
    "server/nav/query": ["server/nav/drape", "server/nav/links"],
    "server/nav/planners": ["server/nav/query", "server/nav/costs", "server/nav/zones"],
    "server/nav/nav_state.h": ["server/nav/planners"],
    "server/nav/nav.c": ["server/nav/nav_state.h"],
    "server/nav/nav_ground.c": ["server/nav/nav_state.h"],
    "server/nav/nav_handles.c": ["server/nav/nav_state.h"],
    "server/nav/nav_jobs.c": ["server/nav/nav_state.h"],
    "server/nav/survey": ["server/nav"],
    "server/scene": ["server/nav/survey", "shared/cli"],
    "server/embed/include": ["shared/include"],
    "server/embed/examples": ["server/embed/include"],
    "server/embed": ["server/embed/include", "server/scene", "server/load"],
    "server/sim/sim.h": ["server/nav", "proto"],
    "server/sim/core": ["server/sim/sim.h", "server/nav/survey"],
    "server/sim/traffic": ["server/sim/core"],
    "server/sim/movement": ["server/sim/traffic"],
    "server/sim/requests": ["server/sim/movement"],
    "server/sim/state": ["server/sim/requests"],
    "server/sim/interest": ["server/sim/core"],
    "server/sim/hosting": ["server/sim/interest"],
    "server/sim": ["server/sim/state", "server/sim/hosting"],
    "server/store": ["server/sim", "server/ground"],
    "server/net/access": ["server/sim", "shared/cli"],
    "server/net/ops": ["server/sim", "shared/cli"],
    "server/net/sessions": ["server/net/access", "server/net/ops"],
    "server/net/enet": ["server/net/sessions", "shared/enet"],
    "server/net/web": ["server/net/sessions", "server/nav/zones"],
    "server/net": ["server/net/enet", "server/net/web"],
    "server/cluster/nats": ["server/sim"],
    "server/cluster/core": ["server/cluster/nats"],
    "server/cluster/membership": ["server/cluster/core"],
    "server/cluster/edits": ["server/cluster/membership"],
    "server/cluster/replication": ["server/cluster/edits"],
    "server/cluster/authority": ["server/cluster/replication"],
    "server/cluster/sessions": ["server/cluster/authority"],
    "server/cluster": ["server/cluster/sessions"],
    "server/worlds": ["server/load"],
    "server/cli/common": COMMANDS_USE,
    "server/cli/svg": COMMANDS_USE,
    "server/cli/edit": ["server/cli/check"],
    "server/cli/demo": COMMANDS_USE,
    "server/cli/check": ["server/cli/svg", "server/nav/floors", "server/nav/navmesh"],
    "server/cli/path": ["server/cli/svg"],
    "server/cli/serve": ["server/cli/common", "server/cli/check"],
    "server/cli/replay": ["server/cli/common", "server/cli/svg"],
    "server/cli": ["server/cli/edit", "server/cli/demo", "server/cli/path", "server/cli/serve",
                   "server/cli/replay", "server/cli/check"],
}
SEARCH_FOLDERS = [ROOT, ROOT / "server"]
SEARCH_FOLDERS += [ROOT / part for part in BELOW if part.endswith("/include")]


@functools.cache
def part_of(path):
    parts = [part for part in BELOW if path.is_relative_to(ROOT / part)]
    return max(parts, key=len, default=None)


@functools.cache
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
