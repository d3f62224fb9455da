"""What the tests of the 3D readers share. Their program is print_soup."""

from meshes import triangles
from programs import ProgramTest


def from_least(corners):
    """A triangle with its least corner first, and still wound as it was."""
    first = corners.index(min(corners))
    return corners[first:] + corners[:first]


class SoupTest(ProgramTest):
    def read(self, name, content=None):
        """The file's triangles, in millimetres. The whole report is kept in `self.report`."""
        if content is not None:
            self.write(name, content)
        [self.report] = self.json_lines(name)
        return [[tuple(row[i:i + 3]) for i in (0, 3, 6)] for row in self.report["triangles"]]

    def assert_reads_as(self, name, content, faces):
        expected = [[tuple(round(1000 * value) for value in corner) for corner in triangle]
                    for triangle in triangles(faces)]
        self.assertEqual(sorted(map(from_least, self.read(name, content))),
                         sorted(map(from_least, expected)))

    def assert_refused(self, name, content, *parts):
        self.assert_mentions(self.run_program(self.write(name, content), status=2).stderr, *parts)
