"""Real Tiled, LDtk and ROS files, from WEND_DATA."""

import json
import re
import unittest

from programs import LoaderTest, public_data

DATA = public_data()


def blocked_cells(world):
    return "".join(world["ground"][0]["rows"]).count("#")


class PublicLevels(LoaderTest):
    def read(self, name):
        return self.load(str(DATA / name))

    def test_each_map_loads(self):
        patterns = ("tiled/**/*.tm[xj]", "tiled/**/map.json", "tiled/phaser/*.json", "ros/*.yaml")
        paths = [path for pattern in patterns for path in DATA.glob(pattern)]
        self.assertGreater(len(paths), 30)
        for path in paths:
            with self.subTest(path.name):
                self.assertTrue(self.load(str(path))["ground"])

    def test_an_ldtk_project_has_its_walls_and_coins_where_the_editor_says(self):
        world = self.read("ldtk/collectathon.ldtk")
        levels = json.loads((DATA / "ldtk/collectathon.ldtk").read_text())["levels"]
        corners = []
        for level, piece in zip(levels, world["ground"], strict=True):
            entities, walls = level["layerInstances"]
            self.assertEqual(piece["origin"], [level["worldX"] / 16, level["worldY"] / 16])
            self.assertEqual([int(cell == "#") for cell in "".join(piece["rows"])],
                             walls["intGridCsv"])
            corners += [[coin["__worldX"] / 16, coin["__worldY"] / 16]
                        for coin in entities["entityInstances"] if coin["__identifier"] == "Coin"]
        self.assertGreater(len(corners), 9)
        self.assertCountEqual([min(item["outline"]) for item in world["objects"]
                               if "/Coin" in item["id"] and item["sensor"]], corners)

    def test_a_heightmap_is_told_from_the_images_of_robots(self):
        self.assert_refused(str(DATA / "heightmap/winding_valley.png"), None, '"heightmap"')
        for name in "depot.pgm", "depot_speed.pgm", "tb3_sandbox.pgm", "testmap.png":
            self.assertTrue(self.read(f"ros/{name}")["ground"])

    def test_a_map_saved_as_xml_and_as_json_is_one_world(self):
        for name in ("phaser/tuxemon-town", "phaser/simple-map-collision-mapped"):
            world = self.read(f"tiled/{name}.tmx")
            self.assertGreater(blocked_cells(world), 100)
            self.assertEqual(self.read(f"tiled/{name}.json"), world)

    def test_a_map_saved_in_each_encoding_is_one_grid(self):
        names = ("csv", "base64", "base64_gzip", "base64_zlib", "base64_zstandard")
        paths = [str(DATA / f"tiled/rs-tiled/tiled_{name}.tmx") for name in names]
        worlds = [self.load_piece(path, collision="Tile Layer 1") for path in paths]
        self.assertGreater(blocked_cells(worlds[0]), 100)
        for world in worlds:
            self.assertEqual(world["ground"], worlds[0]["ground"])

    def test_a_collision_layer_blocks_the_cells_that_it_paints(self):
        name = "tiled/manaworld/maps/001-1.tmx"
        text = re.search('name="Collision".*?csv">(.*?)<', (DATA / name).read_text(), re.S)[1]
        painted = "".join(".#"[int(gid) != 0] for gid in text.split(","))
        self.assertEqual("".join(self.read(name)["ground"][0]["rows"]), painted)

    def test_grey_is_free_or_unknown_by_each_maps_thresholds(self):
        for name, size, darkest_free in [("depot", 604 * 307, 205), ("tb3_sandbox", 384**2, 206)]:
            pixels = (DATA / f"ros/{name}.pgm").read_bytes()[-size:]
            expected = "".join(".#"[value < darkest_free] for value in pixels)
            self.assertEqual("".join(self.read(f"ros/{name}.yaml")["ground"][0]["rows"]), expected)


unittest.main()
