"""The Python example against a real server, which shows that the protocol's page is enough.

Usage: test_python_example.py EXAMPLE WEND WEND_CLIENT
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXAMPLE, WEND, CLIENT = sys.argv[1:4]
TIMEOUT_S = 100
# meson's status for a test that did not run.
SKIPPED = 77


def python_with_enet():
    # Debian's modules serve only Debian's own Python, which may not be the first on PATH.
    for python in sys.executable, "/usr/bin/python3":
        probe = [python, "-c", "import enet, msgpack"]
        if Path(python).exists() and subprocess.run(probe, capture_output=True).returncode == 0:
            return python
    print("skipped: no Python has the modules enet and msgpack")
    sys.exit(SKIPPED)


PYTHON = python_with_enet()


class Example(unittest.TestCase):
    def start(self, *command):
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_it_reports_a_crate_and_walks_round_it(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        room = Path(directory.name) / "room.json"
        room.write_text(json.dumps({"ground": [{"rect": [-10, 0, 30, 10]}]}))
        server = self.start(WEND, "serve", room, "--port", "0", "--json")
        address = f"127.0.0.1:{json.loads(server.stdout.readline())['port']}"

        walker = self.start(PYTHON, EXAMPLE, address, "12,5", "-8,0,5")
        self.assertEqual(walker.stdout.readline(), "move [[12.0, 0.0, 5.0], [-8.0, 0.0, 5.0]]\n")
        crate = {"id": "crate", "box": [1, 1, 4], "at": [-3, 0, 6], "yaw": 30}
        subprocess.run([CLIENT, "edit", address], input=json.dumps({"put": crate}), text=True,
                       capture_output=True, check=True, timeout=TIMEOUT_S)
        reason, points = walker.stdout.readline().split(" ", 1)
        self.assertEqual(reason, "collision")
        self.assertGreater(len(json.loads(points)), 2)
        self.assertEqual(json.loads(points)[-1], [-8, 0, 5])
        self.assertEqual(walker.stdout.readline(), "arrived\n")
        self.assertEqual(walker.wait(TIMEOUT_S), 0)


unittest.main(argv=sys.argv[:1])
