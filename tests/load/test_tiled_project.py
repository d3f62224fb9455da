"""The classes and enums of a Tiled project, and how a map's project is found."""

import unittest

from programs import LoaderTest
from tmx import element, layer, objects, properties, shaped_tile, thing, tiled_map, tileset

CELL = {"width": 10, "height": 10}
ANY_USE = ["property", "map", "layer", "object", "tile", "tileset"]
# The last cell is always blocked, so that no map gets the warning that nothing is solid.
CORNER = layer("collision", [0] * 11 + [1])
FENCED = tiled_map(CORNER, objects("a", thing(type="Fence", **CELL)))


def custom_class(name, *members, uses=ANY_USE, **values):
    plain = [{"name": key, "value": value} for key, value in values.items()]
    return {"name": name, "type": "class", "useAs": uses, "members": [*members, *plain]}


def member(name, type_name, value):
    kind = "class" if isinstance(value, dict) else "int"
    return {"name": name, "type": kind, "propertyType": type_name, "value": value}


def typed(name, type_name, *children, **attributes):
    attributes = attributes or {"type": "class"}
    return element("properties", element("property", *children, name=name,
                                         propertytype=type_name, **attributes))


def project(*types, folders=(".",)):
    return {"folders": folders, "propertyTypes": types}


FENCE = custom_class("Fence", collides=True)


class Classes(LoaderTest):
    def read(self, types, *children):
        self.write("game.tiled-project", project(*types))
        world = self.load("a.tmx", tiled_map(CORNER, *children))
        self.assertEqual(world["warnings"], [])
        return world

    def row(self, types, *children):
        return self.read(types, *children)["ground"][0]["rows"][0]

    def test_whatever_has_a_class_takes_its_defaults(self):
        self.write("fence.tx", element("template", thing(type="Fence", **CELL)))
        fence_tile = tileset(element("tile", id=0, type="Fence"))
        for children in [
            [fence_tile, layer("a", [1])],
            [fence_tile, objects("a", thing(gid=1, y=10))],
            [tileset(class_="Fence"), layer("a", [1])],
            [layer("a", [1], class_="Fence")],
            [element("group", layer("a", [1]), class_="Fence")],
            [objects("a", thing(class_="Fence", **CELL))],
            [objects("a", thing(template="fence.tx"))],
        ]:
            with self.subTest(children):
                self.assertEqual(self.row([FENCE], *children), "#...")

    def test_a_class_counts_only_where_the_project_allows_it(self):
        types = [custom_class("Fence", uses=["tile"], collides=False),
                 custom_class("Fence", uses=["object"], collides=True)]
        self.assertEqual(self.row(types, layer("a", [1], class_="Fence"),
                                  objects("b", thing(type="Fence", x=10, **CELL))), ".#..")

    def test_an_object_then_its_template_then_its_tile_overrule_its_class(self):
        yes, no = properties(solid="true"), properties(collides="false")
        self.write("open.tx", element("template", thing(no, class_="Fence", **CELL)))
        tiles = tileset(element("tile", no, id=0), element("tile", id=1, type="Fence"))
        self.assertEqual(self.row([FENCE], tiles, objects(
            "a", thing(template="open.tx"), thing(yes, template="open.tx", x=10),
            thing(gid=1, type="Fence", x=20, y=10),
            thing(gid=2, type="Ghost", x=30, y=10))), ".#..")

    def test_a_default_of_false_takes_away_a_shape(self):
        tiles = tileset(shaped_tile(0, thing(type="Sensor", **CELL)),
                        element("tile", objects("", thing(**CELL)), id=1, type="Sensor"),
                        shaped_tile(2, thing(**CELL)))
        self.assertEqual(self.row([custom_class("Sensor", collides=False)], tiles,
                                  layer("a", [1, 2, 3])), "..#.")

    def test_the_members_of_a_class_value_say_what_is_solid_and_nothing_else(self):
        types = [custom_class("Body", collides=False, cost=9, start=True),
                 custom_class("Wall", member("physics", "Body", {"collides": True})),
                 custom_class("Tower", member("base", "Wall", {}))]
        world = self.read(types, objects(
            "a", thing(type="Tower", **CELL), thing(typed("physics", "Body"), x=10, **CELL),
            thing(typed("physics", "Body", properties(collides="true")), x=20, **CELL),
            thing(typed("physics", "Body"), type="Wall", x=30, **CELL)))
        self.assertEqual((world["ground"][0]["rows"][0], world["spawns"]), ("#.#.", []))

    def test_an_enum_that_is_stored_as_a_number_counts_by_its_name(self):
        kind = {"name": "Kind", "type": "enum", "storageType": "int",
                "values": ["static", "dynamic", "none"]}
        world = self.read([kind, custom_class("Rock", member("bodyType", "Kind", 0))], objects(
            "a", thing(type="Rock", **CELL),
            thing(typed("bodyType", "Kind", type="int", value=1), name="crate", x=10, **CELL),
            thing(typed("collision", "Kind", type="int", value=2), x=20, **CELL)))
        self.assertEqual(world["ground"][0]["rows"][0], "#...")
        self.assertEqual([read["id"] for read in world["objects"]], ["crate"])

    def test_a_default_cost_is_terrain_unless_it_is_zero_or_on_a_small_object(self):
        types = [custom_class("Mud", cost=3), custom_class("Sword", cost=25),
                 custom_class("Grass", cost=0)]
        self.assertEqual(self.row(types, layer("a", [1], class_="Grass"), objects(
            "b", thing(type="Sword", x=10, **CELL),
            thing(type="Mud", x=20, width=20, height=10))), "..~~")

    def test_collision_can_name_a_default(self):
        self.write("game.tiled-project", project(custom_class("Fence", wet=True)))
        self.write("a.tmx", FENCED)
        self.assertEqual(self.load_piece("a.tmx", collision="wet")["ground"][0]["rows"][0], "#...")

    def test_classes_that_branch_at_every_level_are_worked_out_once(self):
        types = [custom_class(f"C{i}", member("a", f"C{i + 1}", {}), member("b", f"C{i + 1}", {}))
                 for i in range(60)]
        self.assertEqual(self.row([*types, custom_class("C60", collides=True)],
                                  layer("a", [1], class_="C0")), "#...")

    def test_the_object_types_of_tiled_1_8_are_classes(self):
        collides = {"name": "collides", "type": "bool"}
        for name, content in [
            ("types.xml", element("objecttypes", element(
                "objecttype", element("property", default="true", **collides), name="Fence"))),
            ("types.json", [{"name": "Fence", "properties": [{**collides, "value": True}]}]),
        ]:
            self.write("game.tiled-project", {"objectTypesFile": self.write(name, content)})
            self.assertEqual(self.load("a.tmx", FENCED)["ground"][0]["rows"][0], "#...")
        self.write("game.tiled-project", {"objectTypesFile": "gone.xml"})
        self.assertIn("gone.xml", self.load("a.tmx")["warnings"][0])


class Search(LoaderTest):
    def is_fenced(self, name="game/maps/town/a.tmx"):
        return self.load(name, FENCED)["ground"][0]["rows"][0] == "#..."

    def test_the_project_lies_beside_the_map_or_above_it_or_lists_its_folder(self):
        for folder, listed, is_found in [
            ("game/maps/town", ".", True),
            ("game", "art", True),
            ("game/tiled", "../maps", True),
            ("game/tiled", "..\\maps", True),
            ("game/other", ".", False),
        ]:
            with self.subTest(folder):
                name = self.write(f"{folder}/a.tiled-project", project(FENCE, folders=[listed]))
                self.assertEqual(self.is_fenced(), is_found)
                (self.folder / name).unlink()

    def test_the_nearest_project_wins_and_then_one_that_lists_the_map(self):
        self.write("game/a.tiled-project", project())
        self.write("game/maps/a.tiled-project", project(folders=[]))
        self.write("game/maps/b.tiled-project", project(FENCE))
        self.write("game/maps/copy of b.tiled-project", project(FENCE))
        self.write("game/maps/._b.tiled-project", b"\0\5")
        self.assertTrue(self.is_fenced())

    def test_the_search_stays_in_a_repository_and_out_of_shared_folders(self):
        self.write("top/a.tiled-project", project(FENCE))
        self.write("top/repository/.git", "gitdir: elsewhere")
        self.assertFalse(self.is_fenced("top/repository/a.tmx"))
        self.assertTrue(self.is_fenced("top/maps/a.tmx"))
        (self.folder / "top").chmod(0o1777)
        self.assertFalse(self.is_fenced("top/maps/a.tmx"))

    def test_a_world_file_settles_which_project_it_is(self):
        self.write("a.tiled-project", project())
        self.write("b.tiled-project", project(FENCE))
        self.assert_refused("a.tmx", FENCED, "a.tiled-project", "b.tiled-project", '"project"')
        for name, row in [("b.tiled-project", "#..."), (False, "....")]:
            self.assertEqual(self.load_piece("a.tmx", project=name)["ground"][0]["rows"][0], row)
        for name, part in [("gone", "there is no gone"), ("a.tmx", "not a Tiled project")]:
            self.assert_refused("w.json", {"ground": [{"grid": "a.tmx", "project": name}]}, part)

    def test_a_class_value_with_no_project_gets_a_warning(self):
        world = self.load("a.tmx", tiled_map(CORNER, layer("a", [1], typed("physics", "Body"))))
        self.assert_mentions(world["warnings"][0], "no .tiled-project", '"Body"')
        self.assertEqual(self.load_piece("a.tmx", project=False)["warnings"], [])

    def test_a_wrong_project_is_refused_only_by_a_map_that_has_classes(self):
        for content, *parts in [
            ('{\n"folders": [,]}', "game.tiled-project", "line 2"),
            ("[]", "not a Tiled project"),
            ({"propertyTypes": {}}, "game.tiled-project", "expected a list"),
            (project({"name": "Fence", "members": 3}), '"Fence"', "members"),
            (project(custom_class("Fence", member("next", "Fence", {}))), "contains itself"),
        ]:
            with self.subTest(parts):
                self.write("game.tiled-project", content)
                self.assert_refused("a.tmx", FENCED, *parts)
                self.assertEqual(self.load("b.tmx", tiled_map(CORNER))["warnings"], [])


unittest.main()
