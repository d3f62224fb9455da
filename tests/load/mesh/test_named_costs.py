"""A mesh's "costs" reach the found ground, by material and by node, in every format."""

import unittest
from pathlib import Path

from meshes import gltf, gltf_parts, obj, quad
from programs import LoaderTest

HERE = Path(__file__).resolve().parent
# Strips of 10, 20, 30 and 40 square metres.
STRIPS = [quad(0, 0, 1, 10, 0), quad(1, 0, 3, 10, 0), quad(3, 0, 6, 10, 0), quad(6, 0, 10, 10, 0)]


def labelled_obj(*parts):
    """Each part is the statements that precede a quad, and that quad."""
    return "".join(f"{labels}\n" + obj(faces).replace("f 1 2 3 4", "f -4 -3 -2 -1")
                   for labels, faces in parts)


class NamedCosts(LoaderTest):
    def areas(self, name, content, costs, *more, kind="mesh"):
        """The square metres of ground at each cost."""
        ground = [{kind: self.write(name, content), "costs": costs}, *more]
        found = self.load("w.json", {"ground": ground})["facet_costs"]
        return {float(cost): round(area, 1) for cost, area in found.items()}

    def test_obj_material_overrules_group_and_group_overrules_object(self):
        text = labelled_obj(*zip(
            ["o Land", "g path Wet", "usemtl Old  road \r", "o Other\nusemtl Stone"], STRIPS))
        costs = {"Land": 2, "Wet": 3, "Old road": 0.5}
        self.assertEqual(self.areas("a.obj", text, costs), {2: 10, 3: 20, 0.5: 30, 1: 40})
        self.assertEqual(self.areas("a.obj", text, costs, kind="navmesh"),
                         {2: 10, 3: 20, 0.5: 30, 1: 40})

    def test_a_copy_has_the_cost_of_its_original_unless_it_has_its_own(self):
        names = ["Mud.001", "Mud.002", "Mud.x", "Muddy"]
        text = labelled_obj(*zip([f"usemtl {name}" for name in names], STRIPS))
        self.assertEqual(self.areas("a.obj", text, {"Mud": 2, "Mud.002": 3}), {2: 10, 3: 20, 1: 70})

    def test_gltf_material_overrules_node_and_node_overrules_ancestors(self):
        nodes = [{"mesh": 0, "name": "Plain"},
                 {"mesh": 0, "name": "Bog", "translation": [0, 0, 20], "scale": [2, 1, 1]},
                 {"mesh": 1, "name": "Bog", "translation": [0, 0, 40], "scale": [3, 1, 1]},
                 {"name": "Land", "children": [0, 1, 2]}]
        document, data = gltf_parts(STRIPS[0], nodes)
        [primitive] = document["meshes"][0]["primitives"]
        document["meshes"].append({"primitives": [{**primitive, "material": 0}]})
        document["materials"] = [{"name": "Road"}]
        self.assertEqual(
            self.areas("a.gltf", gltf(document, data), {"Land": 2, "Bog": 3, "Road": 0.5}),
            {2: 10, 3: 20, 0.5: 30})

    def test_collada_nodes_and_materials(self):
        text = (HERE / "floor.dae").read_text().replace('id="first"', 'id="first" name="Land"')
        self.assertEqual(self.areas("a.dae", text, {"Land": 2}), {2: 81})
        text = text.replace("<library_geometries>", """
            <library_effects><effect id="fx"><profile_COMMON><technique sid="common"><lambert/>
            </technique></profile_COMMON></effect></library_effects>
            <library_materials><material id="m" name="Road"><instance_effect url="#fx"/></material>
            </library_materials><library_geometries>""")
        text = text.replace("<polylist", '<polylist material="slot"').replace(
            '<instance_geometry url="#floor"/>', """<instance_geometry url="#floor">
            <bind_material><technique_common><instance_material symbol="slot" target="#m"/>
            </technique_common></bind_material></instance_geometry>""")
        self.assertEqual(self.areas("a.dae", text, {"Land": 2, "Road": 0.5}), {0.5: 81})

    def test_fbx_nodes_and_materials(self):
        text = """; FBX 7.4.0 project file
FBXHeaderExtension: {\nFBXVersion: 7400\n}
GlobalSettings: {\nProperties70: {\nP: "UnitScaleFactor", "double", "", "",100\n}\n}
Objects: {
Geometry: 1, "Geometry::", "Mesh" {
Vertices: *18 {\na: 0,0,0,0,0,9,9,0,9,9,0,0,10,0,9,10,0,0\n}
PolygonVertexIndex: *8 {\na: 0,1,2,-4,3,2,4,-6\n}
LayerElementMaterial: 0 {
MappingInformationType: "ByPolygon"\nReferenceInformationType: "IndexToDirect"
Materials: *2 {\na: 0,1\n}\n}
Layer: 0 {\nLayerElement: {\nType: "LayerElementMaterial"\nTypedIndex: 0\n}\n}
}
Model: 2, "Model::Land", "Mesh" {\nVersion: 232\n}
Material: 3, "Material::Grass", "" {\nShadingModel: "phong"\n}
Material: 4, "Material::Road", "" {\nShadingModel: "phong"\n}
}
Connections: {\nC: "OO",2,0\nC: "OO",1,2\nC: "OO",3,2\nC: "OO",4,2\n}
"""
        self.assertEqual(self.areas("a.fbx", text, {"Land": 2, "Road": 0.5}), {2: 81, 0.5: 9})
        self.assert_refused("w.json", {"ground": [{"mesh": "a.fbx", "costs": {"Raod": 2}}]},
                            'did you mean "Road"')

    def test_a_face_with_a_cost_takes_the_place_of_the_floor_that_it_lies_on(self):
        for lift in 0, 0.05:
            text = labelled_obj(("", quad(0, 0, 10, 10, 0)), ("usemtl Top", quad(2, 2, 4, 7, lift)))
            self.assertEqual(self.areas("a.obj", text, {"Top": 3}), {1: 90, 3: 10})
            self.assertEqual(self.areas("a.obj", text, {"Top": 0}), {1: 90})

    def test_a_grid_that_joins_a_mesh_keeps_its_costs(self):
        grid = self.write("a.map", "type octile\nheight 2\nwidth 3\nmap\n.SS\n..@\n")
        piece = {"grid": grid, "origin": [1, 0, 0], "costs": {"S": 5}}
        self.assertEqual(self.areas("a.obj", obj(STRIPS[0]), {}, piece), {1: 13, 5: 2})

    def test_a_name_that_matches_nothing_is_refused(self):
        self.write("named.obj", labelled_obj(("o Land\nusemtl Marsh", STRIPS[0])))
        self.write("bare.obj", obj(STRIPS[0]))
        for name, costs, *parts in [
            ("named.obj", {"marsh": 2}, "costs", 'did you mean "Marsh"'),
            ("named.obj", {"Highway": 2}, "one of: Land, Marsh"),
            ("named.obj", {"Marsh": -1}, "costs.Marsh"),
            ("named.obj", ["Marsh"], "costs", "an object"),
            ("bare.obj", {"Marsh": 2}, "no material and no node"),
        ]:
            self.assert_refused("w.json", {"ground": [{"mesh": name, "costs": costs}]}, *parts)


unittest.main()
