"""Where a real server puts characters on a mesh."""

import math
import os
import unittest

from furniture import LEDGES, yard_with_ledges
from house import Mesh
from peers import DONE, HOST, JOIN, JOINED, PATH, TELEPORT, Peer
from running import ServerTest


def first_point(motion):
    """A motion's varints are its start time, its speed, and then signed coordinates."""
    numbers, number, shift = [], 0, 0
    for byte in motion:
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            numbers.append(number)
            number = shift = 0
    return [(number >> 1 ^ -(number & 1)) / 1000 for number in numbers[2:5]]


@unittest.skipUnless(os.environ["WEND_MESHES"] == "true", "this build reads no meshes")
class Placement(ServerTest):
    def serve(self, mesh):
        mesh.write(self.folder / "level.obj")
        self.listen("serve", "level.obj")
        self.host = Peer(self.port)
        self.addCleanup(self.host.close)
        self.host.hello(None, HOST)

    def place(self, kind, *fields):
        """Returns the character and its place in metres."""
        self.host.request += 1
        self.host.send([kind, self.host.request, *fields])
        seen = {}
        while len(seen) < 2:
            event = self.host.read(PATH, JOINED, DONE)
            seen[event[0] == PATH] = event
        return seen[True][1], first_point(seen[True][5])

    def test_a_join_or_teleport_onto_a_ledge_lands_on_the_nearest_ground(self):
        self.serve(yard_with_ledges())
        for name, *_, (x, y, z) in LEDGES:
            point = [round(1000 * metres) for metres in (x, y, z)]
            character, joined = self.place(JOIN, point)
            self.place(TELEPORT, character, [1000, 0, 9000])
            for at in joined, self.place(TELEPORT, character, point)[1]:
                self.assertEqual(at[1], 0, name)
                self.assertLess(math.hypot(at[0] - x, at[2] - z), 0.9, name)

    def test_characters_start_on_a_hill_and_not_on_the_roof_over_it(self):
        def at(x, z):
            return x, 9 - math.hypot(x, z) / 3, z

        mesh = Mesh([[at(x, z), at(x, z + 5), at(x + 5, z + 5), at(x + 5, z)]
                     for x in range(-15, 15, 5) for z in range(-15, 15, 5)])
        mesh.box((-17, 17), (12, 12.2), (-17, 17))
        self.serve(mesh)
        for _ in range(30):
            x, y, z = self.place(JOIN)[1]
            self.assertAlmostEqual(y, at(x, z)[1], delta=1)


if __name__ == "__main__":
    unittest.main()
