"""A town, and a recorded run in it with a collision, for the tests of the programs' surface."""

import os
import re
import subprocess

from running import CLIENT, TIMEOUT_S, ServerTest, put, read_until

HAS_VIEWER = "WEND_NODE" in os.environ
TOWN = {
    "ground": [{"rect": [0, 0, 60, 20]}, {"rect": [70, 0, 80, 20]}],
    "models": {"bridge": {"graph": {"nodes": [[-7, 0, 0], [7, 0, 0]],
                                    "edges": [{"from": 0, "to": 1}]}}},
    "objects": [
        {"id": "bridge", "model": "bridge", "at": [65, 0, 10]},
        {"id": "well", "cylinder": {"radius": 1, "height": 1}, "at": [75, 0, 3]},
        {"id": "hut", "outline": [[0, 0], [2, 0], [0, 2]], "height": 2, "at": [72, 0, 15]},
        {"id": "cart", "box": [1, 1, 1], "at": [78, 0, 8], "dynamic": True,
         "patrol": {"points": [[78, 0, 8], [78, 0, 18]], "speed": 1}},
    ],
    "spawns": [[2, 0, 2]],
}


class TownTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.write("town.json", TOWN)
        self.programs = {"wend": self.program, "wend-client": CLIENT}

    def run_line(self, *words, **options):
        return subprocess.run([self.programs[words[0]], *words[1:]], capture_output=True, text=True,
                              cwd=self.folder, env=self.environment, timeout=TIMEOUT_S, **options)

    def helps(self):
        """The help of each command, by its two words."""
        return {
            (program, command): self.run_line(program, command, "--help", check=True).stdout
            for program in self.programs
            for command in re.findall(r"^  (\w+) ", self.run_line(program, "--help").stdout, re.M)
        }

    def collide(self):
        """Walks into a crate, and returns what the walker printed."""
        walker = self.client("walk", "--from", "2,10", "--to", "58,10", "--speed", 12)
        events = read_until(walker, lambda event: event.get("reason") == "move")
        self.edit(put("crate", 50, 10, data="Ada"))
        events += read_until(walker, lambda event: event["event"] == "arrived")
        walker.wait(TIMEOUT_S)
        return events
