import json
import os
import unittest

from programs import LoaderTest

FLOOR = [{"rect": [0, 0, 20, 20]}]
ELL = [[0, 0], [6, 0], [6, 2], [2, 2], [2, 6], [0, 6]]
TOWN = {
    "wend": 1,
    "radii": [1, 0.4, 1],
    "height": 2.1,
    "ground": [
        {"rect": [0, 0, 20, 20]},
        {"polygon": [[0, 0], [9, 0], [0, 9]], "holes": [[[1, 1], [2, 1], [1, 2]]], "y": 3},
    ],
    "models": {
        "crate": {"box": [2, 1, 4]},
        "stairs": {"graph": {
            "nodes": [[0, 0, 0], [4, 3, 0], [5, 3, 0]],
            "edges": [
                {"from": 0, "to": 1},
                {"from": 1, "to": 2, "passable": False, "one_way": True, "bypass": "right",
                 "bypass_width": 0.5, "max_radius": 0.6},
            ],
        }},
    },
    "objects": [
        {"id": "Kiste \u2116 1", "model": "crate", "at": [15, 0, 15], "yaw": -270, "dynamic": True},
        {"id": "upstairs", "model": "crate", "at": [3, 3]},
        {"id": "stairs", "model": "stairs", "at": [2, 0, 10], "yaw": 90},
        {"id": "cart", "cylinder": {"radius": 1, "height": 2},
         "patrol": {"points": [[10, 0, 18], [16, 18]], "speed": 1.5}},
    ],
    "spawns": [[1.2, 1.2], [18, 0, 2.0004]],
}


def with_object(**fields):
    return {"ground": FLOOR, "objects": [{"id": "a", "at": [5, 0, 5], **fields}]}


def with_edge(**fields):
    return with_object(graph={"nodes": [[0, 0, 0], [1, 0, 0]], "edges": [fields]})


class Contents(LoaderTest):
    def test_only_the_ground_is_required(self):
        world = self.load("w.json", {"ground": FLOOR})
        self.assertEqual((world["radii"], world["height"], world["objects"]), ([0.4], 1.8, []))

    def test_the_first_radius_is_the_default_and_all_are_sorted(self):
        world = self.load("w.json", TOWN)
        self.assertEqual((world["default_radius"], world["radii"]), (1, [0.4, 1]))

    def test_radii_that_look_like_a_decimal_comma_get_a_warning(self):
        world = self.load("w.json", {"radii": [0, 4], "ground": FLOOR})
        self.assertIn("comma", world["warnings"][0])
        self.assertEqual(self.load("w.json", {"radii": [0, 0.4], "ground": FLOOR})["warnings"], [])

    def test_yaw_turns_x_towards_minus_z(self):
        crate, _, stairs, _ = self.load("w.json", TOWN)["objects"]
        self.assertCountEqual(crate["outline"], [[13, 14], [17, 14], [17, 16], [13, 16]])
        self.assertEqual(stairs["edges"][0]["to"], [2, 3, 6])

    def test_copies_share_their_model(self):
        first, second, *_ = self.load("w.json", TOWN)["objects"]
        self.assertEqual(first["model"], second["model"])

    def test_edges_have_their_fields_or_the_defaults(self):
        edges = self.load("w.json", TOWN)["objects"][2]["edges"]
        keys = ("passable", "one_way", "bypass", "bypass_width")
        self.assertEqual([edges[0][key] for key in keys], [True, False, 0, 2])
        self.assertEqual([edges[1][key] for key in keys], [False, True, 2, 0.5])
        self.assertGreater(edges[0]["max_radius"], 100)
        self.assertEqual(edges[1]["max_radius"], 0.6)

    def test_a_point_in_plan_takes_the_topmost_floor_and_falls_through_holes(self):
        world = self.load("w.json", TOWN)
        self.assertEqual(world["objects"][1]["at"], [3, 3, 3])
        self.assertEqual(world["spawns"], [[1.2, 0, 1.2], [18, 0, 2]])

    def test_a_patrol_makes_an_object_dynamic_and_places_it(self):
        cart = self.load("w.json", TOWN)["objects"][3]
        self.assertEqual((cart["dynamic"], cart["at"], cart["speed"]), (True, [10, 0, 18], 1.5))
        self.assertEqual(cart["patrol"], [[10, 0, 18], [16, 0, 18]])

    def test_a_sensor_a_lock_or_a_layer_makes_an_object_dynamic(self):
        for fields, expected in [
            ({"sensor": False}, [False, False, None, None]),
            ({"sensor": True}, [True, True, None, None]),
            ({"sensor": True, "dynamic": False, "layer": 7}, [True, True, None, 7]),
            ({"lock": 0}, [True, False, 0, None]),
            ({"lock": 31, "layer": 0, "dynamic": True}, [True, False, 31, 0]),
        ]:
            read = self.load("w.json", with_object(box=[1, 1, 1], **fields))["objects"][0]
            keys = ("dynamic", "sensor", "lock", "layer")
            self.assertEqual([read[key] for key in keys], expected)

    def test_edges_have_a_kind_a_speed_a_lock_and_a_cost(self):
        for fields, expected in [
            ({}, [0, False, 0, None, 1]),
            ({"kind": "jump", "speed": 6, "lock": 0, "cost": 0.5}, [1, False, 6, 0, 0.5]),
            ({"kind": "drop"}, [2, True, 0, None, 1]),
            ({"kind": "drop", "one_way": False}, [2, False, 0, None, 1]),
            ({"kind": "climb"}, [3, False, 0, None, 1]),
        ]:
            world = self.load("w.json", with_edge(**{"from": 0, "to": 1}, **fields))
            edge = world["objects"][0]["edges"][0]
            keys = ("kind", "one_way", "speed", "lock", "cost")
            self.assertEqual([edge[key] for key in keys], expected)

    def test_areas_keep_their_order(self):
        areas = [{"rect": [1, 2, 3, 4], "cost": 0.5}, {"polygon": ELL, "cost": 4, "y": [2, 3.5]}]
        first, second = self.load("w.json", {"ground": FLOOR, "areas": areas})["areas"]
        self.assertCountEqual(first["ring"], [[1, 2], [3, 2], [3, 4], [1, 4]])
        self.assertEqual((first["cost"], first["y"]), (0.5, [-500000, 500000]))
        self.assertCountEqual(second["ring"], ELL)
        self.assertEqual((second["cost"], second["y"]), (4, [2, 3.5]))


class AsPeopleSaveThem(LoaderTest):
    def test_marks_line_ends_and_spaces_change_nothing(self):
        clean = self.load("w.json", TOWN)
        text = json.dumps(TOWN, indent=2, ensure_ascii=False)
        for saved in ("\ufeff" + text, text.replace("\n", " \t\r\n\r\n"), "\n\n" + text + "\n\n"):
            self.assertEqual(self.load("m\u00e9 world/W.JSON", saved), clean)

    def test_winding_and_a_repeated_point_change_nothing(self):
        for ring in (ELL, ELL[::-1], ELL + ELL[:1], ELL[:2] + ELL[1:]):
            world = self.load("w.json", {
                "ground": [{"polygon": ring}],
                "objects": [{"id": "a", "outline": ring, "height": 1, "at": [0, 0, 0]}],
            })
            for read in (world["ground"][0]["rings"][0], world["objects"][0]["outline"]):
                first = read.index([0, 0])
                self.assertEqual(read[first:] + read[:first], ELL[:1] + ELL[:0:-1])


class Refusals(LoaderTest):
    def check(self, cases):
        for content, *parts in cases:
            with self.subTest(parts):
                self.assert_refused("w.json", content, *parts)

    def test_broken_json_gives_the_line_and_the_cure(self):
        self.check([
            ('{\n"ground": [],\n}', "line 3", "no comma after the last"),
            ('{\n// floor\n"ground": []}', "line 2", "no comments"),
            ("{'ground': []}", "double quotes"),
            ("{\u201cground\u201d: []}", "straight double quotes"),
            ('{"height": 1,8, "ground": []}', "line 1", "decimals with a point"),
            ('{"height": 1,\n"height": 2}', "line 2", "duplicate", "height"),
            ('{"ground": [{"grid": "maps\\old.map"}]}', "forward slashes"),
            ('{"ground": [', "stops short"),
            ('{"id": "caf\u00e9"}'.encode("latin-1"), "UTF-8"),
            ('{"ground": []}'.encode("utf-16"), "UTF-16"),
            (b"\x1f\x8b\x08\x00", "binary"),
            (b"", "empty"),
            ("[" * 100000, "depth"),
            ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ])

    def test_an_unknown_name_suggests_the_nearest(self):
        self.check([
            ({"grond": FLOOR}, '"grond"', 'did you mean "ground"'),
            (with_object(box=[1, 1, 1], dinamic=True), "objects[0]", 'did you mean "dynamic"'),
            ({**with_object(model="crat"), "models": TOWN["models"]}, 'did you mean "crate"'),
            (with_edge(**{"from": 0, "to": 1, "bypass": "lft"}), "edges[0].bypass", '"left"'),
        ])

    def test_wrong_ground_is_named_by_its_key(self):
        self.check([
            ({}, "ground: missing"),
            ([], "expected an object"),
            ({"ground": []}, "at least 1"),
            ({"wend": 2, "novelty": 1}, "format 2"),
            ({"ground": [{"rect": [5, 0, 5, 9]}]}, "ground[0].rect", "max x"),
            ({"ground": [{"rect": [0, 0, 6e5, 9]}]}, "rect[2]", "500000"),
            ({"ground": [{"rect": [0, 0, "9", 9]}]}, "rect[2]", "not a string"),
            ({"ground": [{"rect": [0, 0, 9, 9], "polygon": ELL}]}, "exactly one"),
            ({"ground": [{"rect": [0, 0, 9, 9], "cell": 2}]}, '"cell"'),
            ({"ground": [{"polygon": [[0, 0], [4, 4], [4, 0], [0, 4]]}]}, "crosses", "in order"),
            ({"ground": [{"polygon": [[0, 0], [1, 1], [2, 2]]}]}, "no area"),
            ({"ground": FLOOR, "radii": [400]}, "radii[0]", "0 to 100"),
            ({"ground": FLOOR, "spawns": [[50, 50]]}, "spawns[0]", "no ground"),
        ])

    def test_a_wrong_object_is_named_by_its_key(self):
        twice = with_object(box=[1, 1, 1])
        twice["objects"] *= 2
        self.check([
            (twice, "objects[1].id", "already the id of objects[0]"),
            (with_object(), "objects[0]", "needs"),
            (with_object(box=[1, 0, 1]), "objects[0].box"),
            (with_object(box=[1, 1, 1], at=[5, 5, 0, 5]), "objects[0].at", "decimals with a point"),
            (with_object(box=[1, 1, 1], id="x" * 256), "255 bytes"),
            (with_object(box=[1, 1, 1], model="crate"), "not both"),
            (with_object(outline=ELL), "height: missing"),
            (with_object(box=[1, 1, 1], patrol={"points": [[1, 1], [1, 1]], "speed": 1}), "two"),
            (with_object(graph=TOWN["models"]["stairs"]["graph"], dynamic=True), "cannot be"),
            (with_edge(**{"from": 0, "to": 2}), "edges[0].to", "0 to 1"),
            (with_edge(**{"from": 1, "to": 1}), "no length"),
        ])

    def test_a_wrong_lock_layer_or_kind_is_named_by_its_key(self):
        box, ends = {"box": [1, 1, 1]}, {"from": 0, "to": 1}
        graph = TOWN["models"]["stairs"]["graph"]
        self.check([
            (with_object(**box, lock=32), "objects[0].lock", "0 to 31"),
            (with_object(**box, layer=-1), "objects[0].layer"),
            (with_object(**box, lock=1, dynamic=False), "objects[0].lock", "only a dynamic"),
            (with_object(**box, layer=0, dynamic=False), "objects[0].layer", "only a dynamic"),
            (with_object(**box, lock=1, sensor=True), "objects[0].lock", "blocks nobody"),
            (with_object(graph=graph, lock=1), "objects[0].lock", "on its edges"),
            (with_object(**box, graph=graph, sensor=True), "objects[0].sensor", "graph"),
            (with_edge(**ends, kind="jumb"), "edges[0].kind", 'did you mean "jump"'),
            (with_edge(**ends, kind="drop", bypass="left"), "edges[0].bypass", "step off"),
            (with_edge(**ends, speed=0), "edges[0].speed"),
            (with_edge(**ends, lock=32), "edges[0].lock", "0 to 31"),
            (with_edge(**ends, cost=0), "edges[0].cost", "passable"),
        ])

    def test_a_wrong_area_is_named_by_its_key(self):
        rect = {"rect": [0, 0, 1, 1]}
        self.check([({"ground": FLOOR, "areas": [area]}, *parts) for area, *parts in [
            (rect, "areas[0].cost: missing"),
            ({"cost": 2}, "areas[0]", "exactly one"),
            ({**rect, "cost": 0}, "areas[0].cost", "over 0"),
            ({**rect, "cost": 9999}, "areas[0].cost", "from 0.001 to 1000"),
            ({**rect, "cost": 1001}, "areas[0].cost", "1000"),
            ({**rect, "cost": 2, "y": 3}, "areas[0].y", "[low, high]"),
            ({**rect, "cost": 2, "y": [3, 1]}, "areas[0].y", "comes first"),
        ]])

    def test_what_is_no_world_file_is_told_apart(self):
        (self.folder / "folder").mkdir()
        self.assert_refused("folder", None, "directory")
        self.assert_refused("absent.json", None, "No such file")
        self.assert_refused("a.map.scen", "version 1\n", "--batch")

    def test_a_file_past_the_limit_is_refused(self):
        with open(self.folder / "big.json", "wb") as file:
            file.truncate(129 << 20)
        self.assert_refused("big.json", None, "128 MiB")

    def test_a_pipe_named_in_a_world_is_not_waited_for(self):
        os.mkfifo(self.folder / "pipe.map")
        self.assert_refused("w.json", {"ground": [{"grid": "pipe.map"}]}, "not an ordinary file")

    def test_control_characters_in_an_error_are_spelled_out(self):
        self.assert_refused("w.json", {"a\n\x1b[2J": 1}, "a\\u000a\\u001b[2J")


unittest.main()
