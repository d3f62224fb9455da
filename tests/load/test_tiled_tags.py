"""What a Tiled map says is solid, dynamic, a spawn or slow."""

import unittest

from programs import LoaderTest
from tmx import element, layer, objects, properties, shaped_tile, thing, tiled_map, tileset

CELL = {"width": 10, "height": 10}
# Each way of marking blocks one cell of the first row.
FOUR_WAYS = tiled_map(
    tileset(element("tile", properties(collides="true"), id=1), shaped_tile(2, thing(**CELL))),
    layer("Ground", [1, 1, 2, 3, 1, 1, 1, 1]),
    layer("Collision", [1], visible=0),
    objects("hard colliders", thing(x=10, **CELL)),
    objects("notes", thing(y=20, type="Fence", **CELL)),
)


class Marks(LoaderTest):
    def read(self, *children):
        return self.load("a.tmx", tiled_map(*children))

    def first_row(self, *children):
        return self.read(*children)["ground"][0]["rows"][0]

    def test_all_four_markings_are_found(self):
        grid = self.load("a.tmx", FOUR_WAYS)["ground"][0]
        self.assertEqual(grid["rows"], ["####", "....", "...."])

    def test_each_can_be_chosen_by_name(self):
        self.write("a.tmx", FOUR_WAYS)
        for names, rows in [
            ("collision", "#... .... ...."),
            ("hard colliders", ".#.. .... ...."),
            ("collides", "..#. .... ...."),
            ("set", "...# .... ...."),
            (["Fence", "Collision"], "#... .... #..."),
            ([], ".... .... ...."),
        ]:
            world = self.load_piece("a.tmx", collision=names)
            self.assertEqual((world["ground"][0]["rows"], world["warnings"]), (rows.split(), []))

    def test_a_name_that_fits_nothing_is_refused(self):
        self.write("a.tmx", FOUR_WAYS)
        piece = {"grid": "a.tmx", "collision": "Colision"}
        self.assert_refused("w.json", {"ground": [piece]}, 'did you mean "Collision"')

    def test_a_group_or_a_property_marks_a_layer(self):
        self.assertEqual(self.first_row(
            element("group", element("group", layer("a", [1])), name="MyCollisions"),
            layer("b", [0, 1], properties(Collidable="true")),
            layer("no collision", [0, 0, 1]),
            layer("collision", [0, 0, 0, 1], properties(collidable="false"))), "##..")

    def test_saying_no_overrules_the_other_marks(self):
        tiles = tileset(element("tile", properties(collides="true"), id=0),
                        element("tile", properties(collides="false"), id=1))
        self.assertEqual(self.first_row(
            tiles,
            layer("collision", [1, 2]),
            layer("roof", [0, 0, 1], properties(collides="false")),
            objects("collision", thing(properties(collides="false"), x=30, **CELL),
                    thing("<text>note</text>", x=30, **CELL))), "#...")

    def test_a_map_with_no_marking_loads_with_a_warning(self):
        world = self.read(layer("ground", [1, 1]))
        self.assertEqual(world["ground"][0]["rows"][0], "....")
        self.assert_mentions(world["warnings"][0], "a.tmx", "nothing is marked")

    def test_walls_are_solid_only_if_nothing_else_is(self):
        things = objects("a", thing(name="spawn"), thing(type="dynamic", **CELL))
        world = self.read(layer("Walls", [1]), things)
        self.assertEqual(world["ground"][0]["rows"][0], "#...")
        self.assertEqual((len(world["spawns"]), len(world["objects"])), (1, 1))
        self.assertIn('"Walls"', world["warnings"][0])
        self.assertEqual(self.first_row(layer("Walls", [1]), layer("collision", [0, 1])), ".#..")

    def test_walls_that_are_passed_over_get_a_warning(self):
        world = self.read(layer("Walls", [1]), layer("collision", [0, 1]))
        self.assert_mentions(world["warnings"][0], '"Walls"', "not marked as solid")

    def test_a_tile_past_the_end_of_its_tileset_gets_one_warning(self):
        solid = layer("collision", [1])
        world = self.read(tileset(tilecount=4), solid, layer("ground", [4, 5, 99]))
        self.assertEqual(len(world["warnings"]), 1)
        self.assert_mentions(world["warnings"][0], "1, 0", "number 5")
        collection = tileset(element("tile", id=98), tilecount=1)
        self.assertEqual(self.read(collection, solid, layer("ground", [99]))["warnings"], [])

    def test_dynamic_objects_take_their_names_as_ids(self):
        world = self.read(
            objects("a", thing(properties(dynamic="true"), id=1, name="T\u00fcr &amp; Tor", **CELL),
                    thing(id=2, name="crate", class_="dynamic", **CELL)),
            objects("Dynamic", thing(id=3, name="crate", **CELL), thing(id=4, **CELL)))
        self.assertEqual([read["id"] for read in world["objects"] if read["dynamic"]],
                         ["T\u00fcr & Tor", "crate-2", "crate-3", "object-4"])

    def test_ids_stay_unique_across_pieces_and_the_world_file(self):
        self.write("a.tmx", tiled_map(objects("dynamic", thing(name="gate", **CELL))))
        world = {"ground": [{"grid": "a.tmx"}, {"grid": "a.tmx", "origin": [4, 0, 0]}]}
        self.assertEqual([read["id"] for read in self.load("w.json", world)["objects"]],
                         ["gate", "gate#2"])
        world["objects"] = [{"id": "gate", "box": [1, 1, 1], "at": [0, 0, 0]}]
        self.assert_refused("w.json", world, "already the id of an object in a level")

    def test_spawns_come_from_objects_and_tiles(self):
        world = self.read(
            objects("collision", thing("<point/>", name="Spawn Point", x=5, y=25)),
            objects("a", thing(type="spawn", x=10, y=10, width=20, height=10),
                    thing(name="restart", x=1), thing(name="player-start", x=30)),
            layer("start", [0, 1]))
        self.assertEqual(world["spawns"], [[0.5, 0, 2.5], [2, 0, 1.5], [3, 0, 0], [1.5, 0, 0.5]])

    def test_a_spawn_area_with_a_wall_in_its_middle_takes_a_free_cell(self):
        world = self.read(objects("a", thing(type="spawn", width=30, height=10)),
                          layer("collision", [1, 1]))
        self.assertEqual(world["spawns"], [[2.5, 0, 0.5]])

    def test_the_world_files_spawns_replace_the_maps(self):
        self.write("a.tmx", tiled_map(layer("start", [1])))
        world = self.load("w.json", {"ground": [{"grid": "a.tmx"}], "spawns": [[2, 2]]})
        self.assertEqual(world["spawns"], [[2, 0, 2]])

    def test_the_topmost_cost_prices_a_cell_and_solids_stay_solid(self):
        grid = self.read(
            tileset(element("tile", properties(cost=3), id=1),
                    element("tile", properties(cost=0), id=2)),
            layer("collision", [0, 0, 0, 1]),
            layer("ground", [2, 2, 3, 2, 1]),
            layer("road", [0, 1], properties(cost=0.5)),
            objects("mud", thing(properties(cost=7), element("polygon", points="0,0 40,0 0,12"),
                                 y=20)))["ground"][0]
        self.assertEqual(grid["rows"], ["~~##", "....", "~~.."])
        self.assertEqual(grid["costs"], [3, 0.5, 7, 7])

    def priced(self, *children):
        world = self.read(layer("collision", [0] * 11 + [1]), *children)
        return world["ground"][0]["rows"][0], world["warnings"]

    def test_an_items_cost_is_its_price(self):
        tiles = tileset(element("tile", properties(cost=50), id=0, type="ShopItem"),
                        element("tile", properties(cost=2500), id=1))
        for child in [
            *(objects("Items", thing(properties(cost=price), name="sword", **CELL))
              for price in (0, 25, 2500, "10 gold")),
            objects("a", thing(properties(cost=25), type="Weapon", **CELL)),
            objects("a", thing(properties(cost=2500), "<point/>")),
            objects("a", thing(gid=1, y=10), thing(gid=2, y=10, type="loot")),
            element("group", objects("a", thing(gid=2, y=10)), name="pickups"),
            layer("ground", [1]),
            layer("items", [2]),
        ]:
            with self.subTest(child):
                self.assertEqual(self.priced(tiles, child), ("....", []))

    def test_a_cost_that_may_be_a_price_gets_one_warning(self):
        for cost, row, part in [(25, "~...", "may be a price"), (2500, "....", "taken as a price")]:
            sword = thing(properties(cost=cost), id=7, name="sword", **CELL)
            read, (warning,) = self.priced(objects("a", sword, sword))
            self.assertEqual(read, row)
            self.assert_mentions(warning, 'object 7 "sword"', part)

    def test_terrain_keeps_its_cost_with_no_warning(self):
        slow = properties(cost=3)
        for child in [
            objects("a", thing(slow, name="swamp", width=10, height=20)),
            objects("Terrain", thing(slow, name="puddle", **CELL)),
            layer("items", [1], slow),
            element("group", layer("rug", [1], slow), name="items"),
            objects("item shop floor", thing(slow, **CELL)),
        ]:
            with self.subTest(child):
                self.assertEqual(self.priced(child), ("~...", []))

    def test_a_tiles_shape_has_marks_of_its_own(self):
        trigger = thing(properties(collides="false"), x=2, width=3, height=3)
        world = self.read(
            tileset(shaped_tile(0, trigger), shaped_tile(1, trigger, thing(**CELL)),
                    shaped_tile(2, thing(properties(cost=4), **CELL))),
            layer("ground", [1, 2, 3]), objects("a", thing(gid=1, x=30, y=10)))
        grid = world["ground"][0]
        self.assertEqual((grid["rows"][0], grid["costs"], world["objects"]), (".#~.", [4], []))

    def test_a_tiles_shapes_can_be_chosen_by_name(self):
        hitbox = thing(type="Hitbox", width=3, height=3)
        self.write("a.tmx", tiled_map(
            tileset(shaped_tile(0, hitbox), shaped_tile(1, hitbox, thing(type="Feet", **CELL))),
            layer("ground", [1, 2]), objects("a", thing(gid=2, x=30, y=10))))
        world = self.load_piece("a.tmx", collision="feet")
        self.assertEqual((world["ground"][0]["rows"][0], world["objects"]), (".#.#", []))

    def test_a_wrong_mark_is_refused(self):
        for child, *parts in [
            (layer("road", [1], properties(cost="1,5")), '"road"', "cost", "with a point"),
            (layer("road", [1], properties(cost=-1)), "cost", "from 0"),
            (layer("road", [1], properties(cost=0.0004)), "cost", "0 to block"),
            (layer("road", [1], properties(cost=-0.0004)), "cost", "0 to block"),
            (layer("road", [1], properties(cost=2500)), "cost", "1000"),
            (tileset(element("tile", properties(cost=2500), id=0)) + layer("road", [1]),
             "tile at 0, 0", "over 1000", '"item"'),
            (objects("dynamic", thing("<point/>", id=5)), "object 5", "needs a size"),
        ]:
            self.assert_refused("a.tmx", tiled_map(child), *parts)

    def test_a_cell_given_in_pixels_gets_a_warning(self):
        self.write("a.tmx", FOUR_WAYS)
        self.assertIn("not pixels", self.load_piece("a.tmx", cell=10)["warnings"][0])


unittest.main()
