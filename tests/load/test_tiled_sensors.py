"""Named areas, and the properties `sensor`, `lock` and `layer`."""

import unittest

from programs import LoaderTest
from tmx import element, layer, objects, properties, thing, tiled_map, tileset

WALLS = tileset() + layer("collision", [1])
BOX = {"x": 10, "y": 10, "width": 20, "height": 10}
BOWTIE = element("polygon", points="0,0 9,9 9,0 0,9")


def filters(world):
    return {item["id"]: (item["sensor"], item["lock"], item["layer"]) for item in world["objects"]}


class Sensors(LoaderTest):
    def read(self, *things, name="things"):
        return self.load("m.tmx", tiled_map(WALLS, objects(name, *things)))

    def test_a_named_area_is_a_sensor_and_changes_nothing_else(self):
        world = self.read(thing(name="Shop", **BOX), thing(name="spawn", **BOX),
                          thing(properties(cost=2), name="Marsh", **BOX))
        self.assertEqual(filters(world), {name: (True, None, None)
                                          for name in ("Shop", "spawn", "Marsh")})
        self.assertTrue(world["objects"][0]["dynamic"])
        self.assertCountEqual(world["objects"][0]["outline"], [[1, 1], [3, 1], [3, 2], [1, 2]])
        self.assertEqual(world["ground"][0]["rows"], ["#...", ".~~.", "...."])
        self.assertEqual((world["spawns"], world["warnings"]), ([[2, 0, 1.5]], []))

    def test_what_is_no_named_area(self):
        world = self.read(
            thing(**BOX), thing(element("point"), name="point"), thing(name="tile", gid=1, **BOX),
            thing(element("polyline", points="0,0 9,9 9,0"), name="line"),
            thing(element("text"), name="note", **BOX),
            thing(properties(sensor="false"), name="camera", **BOX))
        self.assertEqual((world["objects"], world["warnings"]), ([], []))

    def test_a_named_solid_still_blocks_also_when_its_layer_is_only_guessed(self):
        for name in "collision", "walls":
            world = self.load("m.tmx", tiled_map(objects(name, thing(name="Shed", **BOX)),
                                                 objects("zones", thing(name="Yard", **BOX))))
            self.assertEqual(world["ground"][0]["rows"], ["....", ".##.", "...."])
            self.assertEqual(list(filters(world)), ["Yard"])

    def test_a_faulty_named_area_is_left_out_with_a_warning(self):
        world = self.read(thing(BOWTIE, name="Knot"), thing(name="x" * 250, **BOX))
        self.assertEqual(world["objects"], [])
        self.assert_mentions(world["warnings"][0], '"Knot"', "no sensor", "crosses")

    def test_named_areas_come_last_and_give_way_to_other_ids(self):
        self.write("m.tmx", tiled_map(objects(
            "things", thing(id=1, name="gate", **BOX), thing(id=2, name="exit", **BOX),
            thing(id=3, name="exit", **BOX), thing(properties(solid="true"), width=3, height=3))))
        world = self.load("w.json", {"ground": [{"grid": "m.tmx"}],
                                     "objects": [{"id": "gate", "box": [1, 1, 1], "at": [2, 2]}]})
        self.assertEqual(list(filters(world)), ["#1", "gate", "gate-1", "exit-2", "exit-3"])

    def test_properties_give_sensors_locks_and_layers(self):
        world = self.read(
            thing(properties(sensor="true", layer=2), name="plate", **BOX),
            thing(properties(lock=0), name="door", **BOX),
            thing(properties(Lock=31, layer=7), name="vault", **BOX),
            thing(properties(dynamic="true", layer=0), name="crate", **BOX), name="collision")
        self.assertEqual(filters(world), {"plate": (True, None, 2), "door": (False, 0, None),
                                          "vault": (False, 31, 7), "crate": (False, None, 0)})
        self.assertEqual(world["ground"][0]["rows"], ["#...", "....", "...."])

    def test_a_layer_passes_them_to_its_objects(self):
        world = self.read(properties(lock=3, layer=1), thing(name="a", **BOX),
                          thing(properties(lock=4), name="b", **BOX), thing(element("point")))
        self.assertEqual(filters(world), {"a": (False, 3, 1), "b": (False, 4, 1)})

    def test_a_games_own_lock_or_layer_opens_no_wall(self):
        for marks, warning in ({"lock": "gold"}, "no key opens"), ({"layer": 2}, 'every "layer"'):
            world = self.read(thing(properties(**marks), **BOX), name="collision")
            self.assertEqual(world["ground"][0]["rows"], ["#...", ".##.", "...."])
            self.assert_mentions(world["warnings"][0], warning)


unittest.main()
