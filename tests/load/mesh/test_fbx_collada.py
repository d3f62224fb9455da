"""FBX and Collada: units, axes and names, and files that would crash Assimp."""

import unittest
from pathlib import Path

from meshes import moved, quad, triangles
from soups import SoupTest

HERE = Path(__file__).resolve().parent
LEVELS = HERE.parent / "cases/levels"
COLLADA = (HERE / "floor.dae").read_text()
FLOOR = quad(0, 0, 9, 9, 0)


def fbx(name="Floor", **settings):
    """FLOOR as an FBX file in text."""
    rows = "".join(f'P: "{key}", "{"double" if key == "UnitScaleFactor" else "int"}", "", "",'
                   f"{value}\n" for key, value in settings.items())
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\nFBXVersion: 7400\n}}
GlobalSettings: {{\nProperties70: {{\n{rows}}}\n}}
Objects: {{
Geometry: 1, "Geometry::", "Mesh" {{
Vertices: *12 {{\na: 0,0,0,0,0,9,9,0,9,9,0,0\n}}
PolygonVertexIndex: *4 {{\na: 0,1,2,-4\n}}
}}
Model: 2, "Model::{name}", "Mesh" {{\nVersion: 232\n}}
}}
Connections: {{\nC: "OO",2,0\nC: "OO",1,2\n}}
"""


class Fbx(SoupTest):
    def test_house_from_blender_matches_its_glb(self):
        found, expected = ({corner for row in self.read(LEVELS / name) for corner in row}
                           for name in ("blender-house.fbx", "blender-house.glb"))
        self.assertEqual(found, expected)

    def test_units_and_axes(self):
        self.assert_reads_as("a.fbx", fbx(UnitScaleFactor=100), FLOOR)
        self.assert_reads_as("cm.FBX", fbx(UnitScaleFactor=1), quad(0, 0, 0.09, 0.09, 0))
        z_up = fbx(UnitScaleFactor=100, UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
        self.assert_reads_as("z.fbx", z_up, moved(FLOOR, lambda x, y, z: (x, z, -y)))
        mirrored = moved(triangles(FLOOR), lambda x, y, z: (-x, y, z))
        self.assert_reads_as("left.fbx", fbx(UnitScaleFactor=100, CoordAxisSign=-1),
                             [face[::-1] for face in mirrored])

    def test_refusals(self):
        self.assert_refused("a.fbx", fbx(UpAxis=2), "not three axes")
        self.assert_refused("a.fbx", fbx("Guide-noimp"), "no faces")
        self.assert_refused("a.fbx", (LEVELS / "blender-house.fbx").read_bytes()[:9000], "Assimp")


class Collada(SoupTest):
    def test_units_and_axes(self):
        self.assert_reads_as("a.dae", COLLADA, FLOOR)
        text = COLLADA.replace('meter="1"', 'meter="0.5"').replace("Y_UP", "Z_UP")
        self.assert_reads_as("z.dae", text, moved(FLOOR, lambda x, y, z: (x / 2, z / 2, -y / 2)))
        self.assert_refused("a.dae", COLLADA.replace("Y_UP", " Z_UP "), "<up_axis>")

    def test_node_names(self):
        other = '<node name="{}"><scale>2 2 2</scale><instance_geometry url="#floor"/></node>'
        text = COLLADA.replace("</visual_scene>", other + "</visual_scene>")
        self.assert_reads_as("a.dae", text.format("Big"), FLOOR + quad(0, 0, 18, 18, 0))
        for name in "Big-noimp", "Big-navmesh":
            self.assert_reads_as("a.dae", text.format(name), FLOOR)

    def test_node_that_holds_itself_is_an_error_and_no_crash(self):
        text = COLLADA.replace('<node id="part">', '<node id="part"><instance_node url="#part"/>')
        self.assert_refused("loop.dae", text, "damaged")

    def test_scene_with_no_mesh_gets_none(self):
        self.assert_refused("a.dae", COLLADA.replace('<instance_geometry url="#floor"/>', ""),
                            "no faces")


if __name__ == "__main__":
    unittest.main()
