"""LDtk projects: levels, IntGrid walls and entities."""

import unittest

from programs import LoaderTest


def definition(uid, name, *values, size=16, groups=()):
    """A value is its name, or that and the uid of its group."""
    pairs = [value if isinstance(value, tuple) else (value, 0) for value in values]
    return {"__type": "IntGrid", "identifier": name, "uid": uid, "gridSize": size,
            "intGridValuesGroups": [{"uid": i + 1, "identifier": group}
                                    for i, group in enumerate(groups)],
            "intGridValues": [{"value": i + 1, "identifier": own, "groupUid": group}
                              for i, (own, group) in enumerate(pairs)]}


def int_grid(defined, *rows, **changes):
    return {"__type": "IntGrid", "__identifier": defined["identifier"], "__cWid": len(rows[0]),
            "__cHei": len(rows), "__gridSize": defined["gridSize"], "layerDefUid": defined["uid"],
            "intGridCsv": [int(cell) for cell in "".join(rows)], **changes}


def entity(name, /, px=(16, 16), pivot=(0, 0), size=(16, 16), tags=(), **fields):
    return {"__identifier": name, "px": px, "__pivot": pivot, "width": size[0], "height": size[1],
            "__tags": tags,
            "fieldInstances": [{"__identifier": key, "__value": value}
                               for key, value in fields.items()]}


def entities(*instances, **changes):
    return {"__type": "Entities", "__identifier": "Things", "entityInstances": instances, **changes}


def level(*layers, **changes):
    return {"identifier": "Hall", "worldX": 0, "worldY": 0, "worldDepth": 0, "pxWid": 64,
            "pxHei": 32, "externalRelPath": None, "layerInstances": layers, **changes}


WALLS = definition(1, "Walls", None)
CORNER = int_grid(WALLS, "1000", "0000")


def project(*levels, layers=(WALLS,), **changes):
    return {"jsonVersion": "1.5.3", "defaultGridSize": 16, "worldLayout": "Free", "worlds": [],
            "defs": {"layers": layers}, "levels": levels, **changes}


class Ldtk(LoaderTest):
    def rows(self, defined, *rows, **options):
        self.write("a.ldtk", project(level(int_grid(defined, *rows)), layers=[defined]))
        return self.load_piece("a.ldtk", **options)["ground"][0]["rows"]

    def test_a_value_is_solid_by_its_name_its_group_or_its_layer(self):
        land = definition(1, "Land", "grass", "stone_wall", ("tree", 1), "water", groups=["Solid"])
        self.assertEqual(self.rows(land, "1234", "0000"), [".##.", "...."])
        marked = definition(1, "Collisions", "dirt", "ladder", None, "Floor")
        self.assertEqual(self.rows(marked, "1234", "0000"), ["#.#.", "...."])

    def test_collision_names_a_value_a_group_or_a_layer(self):
        land = definition(1, "Land", "grass", "wall", ("tree", 1), "water", groups=["Plants"])
        self.assertEqual(self.rows(land, "1234", "0000", collision=["Water", "plants"])[0], "..##")
        self.assertEqual(self.rows(land, "1234", "0000", collision="Land")[0], "####")
        self.assert_refused("w.json", {"ground": [{"grid": "a.ldtk", "collision": "watre"}]},
                            'did you mean "water"')

    def test_a_project_with_nothing_solid_gets_one_warning(self):
        world = self.load("a.ldtk", project(level(), level(worldX=64)))
        self.assertEqual(len(world["warnings"]), 1)
        self.assertIn("IntGrid", world["warnings"][0])

    def test_a_cell_is_that_of_the_finest_grid_and_layers_may_be_moved(self):
        coarse = definition(2, "Rocks", "solid", size=32)
        hall = level(int_grid(coarse, "01"), {**CORNER, "__pxTotalOffsetY": 16})
        world = self.load("a.ldtk", project(hall, layers=[WALLS, coarse]))
        self.assertEqual(world["ground"][0]["rows"], ["..##", "#.##"])

    def test_levels_lie_at_their_pixels_and_depths_or_in_a_row(self):
        levels = level(CORNER, worldX=-64, worldY=8), level(CORNER, worldDepth=1)
        for layout, expected in [("GridVania", [[-4, 0.5], [0, 0]]),
                                 ("LinearHorizontal", [[0, 0], [5, 0]]),
                                 ("LinearVertical", [[0, 0], [0, 3]])]:
            ground = self.load("a.ldtk", project(*levels, worldLayout=layout))["ground"]
            self.assertEqual([piece["origin"] for piece in ground], expected)
            self.assertEqual([piece["y"] for piece in ground], [0, 3.8])

    def test_external_levels_and_a_json_extension_give_the_same_world(self):
        hall = level(CORNER, entities(entity("Coin")), worldX=32)
        whole = self.load("a.ldtk", project(hall))
        self.write("a/Hall.ldtkl", hall)
        stub = {**hall, "layerInstances": None, "externalRelPath": "a/Hall.ldtkl"}
        self.assertEqual(self.load("a.ldtk", project(stub, externalLevels=True)), whole)
        self.assertEqual(self.load("a.json", project(hall)), whole)
        self.assert_refused("a/Hall.ldtkl", None, "give the project")

    def test_one_of_several_worlds_is_chosen_by_name(self):
        worlds = [{"identifier": name, "worldLayout": "Free", "levels": [level(CORNER, worldX=x)]}
                  for name, x in (("Town", 16), ("Mine", 32))]
        only = self.load("a.ldtk", project(worlds=worlds[:1]))
        self.assertEqual(only["ground"][0]["origin"], [1, 0])
        self.assert_refused("a.ldtk", project(worlds=worlds), "2 worlds", '"world": "Town"')
        self.assertEqual(self.load_piece("a.ldtk", world="Mine")["ground"][0]["origin"], [2, 0])

    def test_entities_are_spawns_solids_doors_or_else_sensors(self):
        things = entities(
            entity("Player", (24, 32), pivot=(0.5, 1), sensor=False),
            entity("Pillar", (48, 0), tags=["solid"]),
            entity("Door", (32, 16), size=(4, 16), name="cellar", lock=2, target={"cx": 1}),
            entity("Trap", (40, 24), pivot=(0.5, 0.5), size=(8, 8), layer=3, lock=None))
        world = self.load("a.ldtk", project(level(things, CORNER, worldX=160, worldY=-16)))
        self.assertEqual((world["spawns"], world["warnings"]), ([[11.5, 0, 0.5]], []))
        self.assertEqual(world["ground"][0]["rows"], ["#..#", "...."])
        self.assertEqual(
            [[item[key] for key in ("id", "at", "sensor", "lock", "layer")]
             for item in world["objects"]],
            [["Hall/cellar", [12.125, 0, 0.5], False, 2, None],
             ["Hall/Trap", [12.5, 0, 0.5], True, None, 3]])

    def test_refusals(self):
        for content, *parts in [
            (project(), "levels", "at least 1"),
            ({"jsonVersion": "1.5.3"}, "defs"),
            (project(level(pxWid=10**9)), '"Hall"', "at most 67108864 cells"),
            (project(level(worldX="1")), "worldX"),
            (project(level(int_grid(WALLS, "1070", "0000"))), "intGridCsv[2]", "no value 7"),
            (project(level({**CORNER, "__cHei": 3})), "intGridCsv", "12"),
            (project(level({**CORNER, "layerDefUid": 9})), "layerDefUid"),
            (project(level(int_grid(WALLS, "1111", "1111"))), "every tile is solid"),
            (project(level(entities(entity("Coin", px=[1])))), "entityInstances[0].px"),
            (project(level(layerInstances=None, externalRelPath="b.ldtkl")), "b.ldtkl", "No such"),
            (project(*[level()] * 4097), "4096"),
        ]:
            self.assert_refused("a.ldtk", content, *parts)


unittest.main()
