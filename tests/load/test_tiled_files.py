"""The forms in which Tiled saves a map: encodings, chunks, groups and linked files."""

import base64
import gzip
import struct
import unittest
import zlib

from programs import LoaderTest
from tmx import element, layer, objects, properties, shaped_tile, thing, tiled_map, tileset

GIDS = [1, 0, 0, 0x80000001, 0, 0, 0, 0, 0, 0xF0000002, 0, 0]
ROWS = ["#..#", "....", ".#.."]
PACKED = struct.pack("<12I", *GIDS)
HEADER = {"orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 10, "tileheight": 10}


def zstd(data):
    """A frame of one stored block."""
    block_header = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + block_header + data


PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd}


def packed(compression, data=PACKED):
    return base64.encodebytes(PACKERS[compression](data)).decode()


def xml_map(*content, **attributes):
    data = element("data", *content, **attributes)
    return tiled_map(element("layer", data, id=7, name="Collision", width=4, height=3))


def json_map(tilesets=(), name="Collision", **fields):
    tiles = {"type": "tilelayer", "name": name, "width": 4, "height": 3, **fields}
    return {**HEADER, "tilesets": tilesets, "layers": [tiles]}


class Encodings(LoaderTest):
    def test_every_encoding_gives_one_grid(self):
        forms = [
            ("a.tmx", tiled_map(layer("Collision", GIDS))),
            ("a.tmx", xml_map(*(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GIDS))),
            ("a.tmj", json_map(data=GIDS)),
            ("a.json", json_map(data=struct.unpack("<12i", PACKED))),
        ]
        for name in PACKERS:
            options = {"encoding": "base64", "compression": name}
            forms.append(("a.tmx", xml_map(packed(name), **options)))
            forms.append(("a.json", json_map(data=packed(name), **options)))
        for name, content in forms:
            with self.subTest(content):
                world = self.load(name, content)
                self.assertEqual((world["ground"][0]["rows"], world["warnings"]), (ROWS, []))
                self.assertEqual(self.load_piece(name), world)

    def test_it_reads_the_same_however_it_was_saved(self):
        text = tiled_map(layer("Collision", GIDS))
        for name, saved in [
            ("Mein Gel\u00e4nde.TMX", "\ufeff" + text),
            ("a.tmx", "\n" + text.replace("\n", " \r\n\r\n").replace(",", ", \r\n")),
            ("a.xml", text.replace("<map", '<!DOCTYPE map SYSTEM "map.dtd"><!-- hi --><map')),
            ("a.tmx", text.replace("UTF-8", "ISO-8859-1").replace("Collision", "Collision \u00e4")
             .encode("latin-1")),
        ]:
            with self.subTest(saved):
                self.assertEqual(self.load(name, saved)["ground"][0]["rows"], ROWS)

    def test_a_layer_of_over_ten_megabytes_is_read(self):
        data = element("data", "       0," * (1100 * 1100 - 1) + "1", encoding="csv")
        tiles = element("layer", data, name="collision", width=1100, height=1100)
        rows = self.load("a.tmx", tiled_map(tiles, width=1100, height=1100))["ground"][0]["rows"]
        self.assertEqual(rows[-1][-2:], ".#")

    def test_an_infinite_map_reaches_as_far_as_its_tiles(self):
        def chunk(text, x, y):
            return element("chunk", text, x=x, y=y, width=2, height=2)

        def chunked(name, *chunks):
            return element("layer", element("data", *chunks, encoding="csv"), name=name)

        text = tiled_map(chunked("ground", chunk("0,0,0,1", -4, -2), chunk("1,0,0,0", 0, 0)),
                         chunked("collision", chunk("0,0,1,0", -2, -2)), chunked("empty"),
                         infinite=1)
        grid = self.load("a.tmx", text)["ground"][0]
        self.assertEqual((grid["origin"], grid["rows"]), ([-3, -1], [".#..", "...."]))

    def test_json_from_before_tiled_1_2_is_read(self):
        box = {"objectgroup": {"objects": [{"x": 0, "y": 0, "width": 10, "height": 10}]}}
        old = {"firstgid": 1, "tilewidth": 10, "tileheight": 10, "tiles": {"1": box},
               "tileproperties": {"0": {"collides": True}}}
        world = self.load("a.json", json_map([old], "ground", data=GIDS))
        self.assertEqual(world["ground"][0]["rows"], ROWS)


class LinkedFiles(LoaderTest):
    def test_tilesets_are_found_from_the_map_in_either_format(self):
        self.write("sets/a.tsx", tileset(element("tile", properties(collides="true"), id=0)))
        self.write("sets/b.tsj", {"tilewidth": 10, "image": "missing.png", "tiles": [
            {"id": 1, "properties": [{"name": "collides", "value": True}]}]})
        world = self.load("maps/a.tmx", tiled_map(
            element("tileset", firstgid=1, source="../sets/a.tsx"),
            element("tileset", firstgid=10, source="..\\sets\\b.tsj"),
            layer("ground", [1, 2, 10, 11])))
        self.assertEqual(world["ground"][0]["rows"][0], "#..#")

    def test_a_file_that_many_paths_lead_to_is_read_once(self):
        # Read once for each path, these would pass the limit of 4,096 files.
        self.write("t/rock.tx", element("template", thing(width=10, height=10)))
        paths = [f"{'./' * i}t{'/' * j}rock.tx" for i in range(65) for j in range(1, 66)]
        things = objects("collision", *(thing(template=path) for path in paths))
        self.assertEqual(self.load("a.tmx", tiled_map(things))["ground"][0]["rows"][0], "#...")

    def test_the_automapping_tileset_needs_no_file(self):
        for source in (":/automap-tiles.tsx", "qrc:/automap-tiles.tsx"):
            world = self.load("a.tmx", tiled_map(
                tileset(element("tile", properties(collides="true"), id=0), tilecount=1),
                element("tileset", firstgid=2, source=source), layer("ground", [1, 2, 6])))
            self.assertEqual((world["ground"][0]["rows"][0], world["warnings"]), ("#...", []))

    def test_a_template_gives_what_its_instance_leaves_out(self):
        crate = thing(properties(dynamic="true"), name="crate", width=10, height=20)
        self.write("crate.tx", element("template", crate))
        world = self.load("a.tmx", tiled_map(objects(
            "things",
            thing(id=1, template="crate.tx", x=10, y=10, width=20),
            thing(properties(dynamic="false", sensor="false"), id=2, template="crate.tx"))))
        (read,) = world["objects"]
        self.assertEqual(read["id"], "crate")
        self.assertCountEqual(read["outline"], [[1, 1], [3, 1], [3, 3], [1, 3]])

    def test_a_templates_tile_counts_in_its_own_tileset(self):
        self.write("t/rock.tsx", tileset(shaped_tile(0, thing(width=5, height=5))))
        self.write("t/rock.tx", element(
            "template", element("tileset", firstgid=1, source="rock.tsx"), thing(gid=1)))
        world = self.load("a.tmx", tiled_map(
            tileset(), objects("things", thing(template="t/rock.tx", x=10, y=20))))
        self.assertEqual([read["at"] for read in world["objects"]], [[1.25, 0, 1.25]])


class Refusals(LoaderTest):
    def test_a_wrong_map_is_refused_with_the_place_and_the_cause(self):
        bomb = packed("zlib", bytes(20 << 20))
        groups = {"type": "group", "layers": []}
        for _ in range(70):
            groups = {"type": "group", "layers": [groups]}
        for content, *parts in [
            (tiled_map(orientation="oblique"), "oblique", "one of: orthogonal"),
            ({**HEADER, "orientation": "hexagonal", "hexsidelength": 99}, "hexsidelength"),
            (tileset(), "tileset; give the map"),
            ("<svg/>", "not from Tiled"),
            ("hello", "not from Tiled"),
            (tiled_map("<layer>\n"), "line 4", "mismatch"),
            ("\n\n" + tiled_map("<layer>\n"), "line 6", "mismatch"),
            (tiled_map(layer("collision", GIDS))[:-30], "line"),
            (tiled_map().encode() + b"\xff", "line"),
            (tiled_map(tilewidth=0), "tilewidth"),
            (tiled_map(width=0), "width"),
            (tiled_map(width=9000, height=9000), "at most 67108864 cells"),
            (tiled_map(layer("collision", [1] * 12)), "every tile is solid"),
            (xml_map("1,2,3", encoding="csv"), 'layer 7 "Collision" (line 3)', "3 tiles", "12"),
            (xml_map("1,x", encoding="csv"), "tile 2"),
            (xml_map("1", encoding="hex"), "encoding"),
            (xml_map("AA*A", encoding="base64"), "not base64"),
            (xml_map(packed(""), encoding="base64", compression="lzma"), "lzma"),
            (xml_map(packed("zlib")[:-9], encoding="base64", compression="zlib"), "damaged"),
            (xml_map(packed("zstd", PACKED * 2), encoding="base64", compression="zstd"), "more"),
            (xml_map(bomb, encoding="base64", compression="zlib"), "more than the 12 tiles"),
            (json_map(data=GIDS[:-1] + [0.5]), "tile 12"),
            ({**HEADER, "layers": {}}, "layers: expected a list"),
            ({**HEADER, "layers": [groups]}, "64 deep"),
            (tiled_map("<group>" * 70 + "</group>" * 70), "nested"),
            ('<!DOCTYPE map [<!ENTITY a "aaaa">]><map>&a;</map>', "entities"),
            (tiled_map(element("tileset", firstgid=1, source="gone.tsx")), "gone.tsx", "embedded"),
            (tiled_map(element("tileset", firstgid=1, source="a.tmx")), "not a tileset"),
            (tiled_map(tileset(firstgid=9), tileset(firstgid=1)), "firstgid"),
            (tiled_map(objects("a", thing(id=3, template="gone.tx"))), "object 3", "gone.tx"),
            (tiled_map(objects("collision", thing(x="1,5"))), "x:", "decimals with a point"),
            (tiled_map(objects("collision", thing(x=1e11, width=1, height=1))), "500000 m"),
        ]:
            with self.subTest(parts):
                self.assert_refused("a.tmx", content, *parts)


unittest.main()
