"""The Python example against a real server, which shows that the protocol's page is enough."""

import json
import subprocess
import sys
import unittest
from pathlib import Path

from programs import MESON_SKIP
from running import TIMEOUT_S, ServerTest

EXAMPLE = Path(__file__).resolve().parents[2] / "client/examples/walk.py"


def python_with_enet():
    # Debian's modules serve only Debian's own Python, which may not be the first on PATH.
    for python in sys.executable, "/usr/bin/python3":
        probe = [python, "-c", "import enet, msgpack"]
        if Path(python).exists() and subprocess.run(probe, capture_output=True).returncode == 0:
            return python
    print("skipped: no Python has the modules enet and msgpack")
    sys.exit(MESON_SKIP)


PYTHON = python_with_enet()


class Example(ServerTest):
    def test_it_reports_a_crate_and_walks_round_it(self):
        self.listen("serve", self.write("room.json", {"ground": [{"rect": [-10, 0, 30, 10]}]}))
        walker = self.spawn(PYTHON, EXAMPLE, self.address, "12,5", "-8,0,5")
        self.assertEqual(walker.stdout.readline(), "move [[12.0, 0.0, 5.0], [-8.0, 0.0, 5.0]]\n")
        crate = {"id": "crate", "box": [1, 1, 4], "at": [-3, 0, 6], "yaw": 30}
        self.edit({"put": crate})
        reason, points = walker.stdout.readline().split(" ", 1)
        self.assertEqual(reason, "collision")
        self.assertGreater(len(json.loads(points)), 2)
        self.assertEqual(json.loads(points)[-1], [-8, 0, 5])
        self.assertEqual(walker.stdout.readline(), "arrived\n")
        self.assertEqual(walker.wait(TIMEOUT_S), 0)


unittest.main()
