"""A random map gives the same world whether it is saved as XML or as JSON."""

import json
import random
import re
import unittest

from programs import LoaderTest
from tmx import element

PROJECT = {"propertyTypes": [
    {"name": "Kind", "type": "enum", "storageType": "int", "values": ["static", "dynamic", "none"]},
    {"name": "Body", "type": "class", "members": [
        {"name": "bodyType", "type": "int", "propertyType": "Kind", "value": 2}]},
    {"name": "Fence", "type": "class", "useAs": ["tile", "object", "layer"], "members": [
        {"name": "collides", "type": "bool", "value": True}]},
]}
PROPERTIES = [
    ("collides", True), ("collides", False), ("solid", 0.0), ("solid", 1), ("collider", ""),
    ("collidable", "two\nlines"), ("cost", 3), ("cost", 0.5), ("spawn", True), ("note", "a"),
    ("collision", {}), ("collision", {"friction": 1.0}), ("physics", {"collides": True}),
    ("physics", {"collides": False}), ("physics", {"bodyType": 0}), ("collide", [True]),
]
KINDS = {bool: "bool", int: "int", float: "float", str: "string", dict: "class", list: "list"}
SIZE = {"width": 8, "height": 6}


def json_property(name, value):
    custom = {"propertytype": "Body"} if isinstance(value, dict) else {}
    return {"name": name, "type": KINDS[type(value)], "value": value, **custom}


def xml_property(name, value):
    head = {"name": name, "type": KINDS[type(value)]}
    if isinstance(value, dict):
        members = [xml_property(*item) for item in value.items()]
        return element("property", element("properties", *members) if members else "", **head,
                       propertytype="Body")
    if isinstance(value, list):
        return element("property", '<item type="bool" value="true"/>', **head)
    if isinstance(value, str):
        return (f'<property name="{name}">{value}</property>' if "\n" in value
                else element("property", name=name, value=value))
    custom = {"propertytype": "Kind"} if name == "bodyType" else {}
    return element("property", value=json.dumps(value), **head, **custom)


def to_xml(tag, node):
    """Writes a node of a JSON map as Tiled would in XML."""
    children, attributes = [], {}
    for key, value in node.items():
        if key == "properties":
            children.append(element(key, *(xml_property(p["name"], p["value"]) for p in value)))
        elif key == "layers":
            children += [to_xml(item["type"].replace("tilelayer", "layer"), item) for item in value]
        elif key in ("tilesets", "tiles", "objects"):
            children += [to_xml(key[:-1], item) for item in value]
        elif key == "polygon":
            children.append(element(key, points=" ".join(f"{p['x']},{p['y']}" for p in value)))
        elif key == "data":
            children.append(element(key, ",".join(map(str, value)), encoding="csv"))
        elif isinstance(value, dict):
            children.append(to_xml(key, value))
        elif value is True:
            children.append(element(key))
        elif value != "" and (key != "type" or tag in ("tile", "object")):
            attributes[key] = value
    return element(tag, *children, **attributes)


class Maker(random.Random):
    def marks(self, class_key="type"):
        chosen = dict(self.sample(PROPERTIES, self.choice([0, 0, 1, 2])))
        return {class_key: self.choice(["", "", "", "Fence", "Item", "Other"]),
                "properties": [json_property(*item) for item in sorted(chosen.items())]}

    def gid(self):
        return self.randint(1, 4) | self.choice([0, 0, self.randrange(8) << 29])

    def shape(self, reach):
        corners = [{"x": 0, "y": 0}, {"x": 9, "y": 1.5}, {"x": 3, "y": 8}]
        return {"x": self.randint(0, reach) / 2, "y": self.randint(0, reach) / 2,
                "width": self.randint(2, 20), "height": self.randint(2, 20),
                "rotation": self.choice([0, 0, 90, 33.5]), **self.marks(),
                **self.choice([{}, {}, {"ellipse": True}, {"polygon": corners}])}

    def thing(self):
        placed = {"id": self.randint(1, 99), "name": self.choice(["", "rock", "start"])}
        at = {"x": self.randint(0, 70), "y": self.randint(0, 50), **self.marks()}
        return placed | self.choice([self.shape(100), at | {"template": "template"},
                                     at | {"gid": self.gid(), "width": 12, "height": 25}])

    def layer(self):
        head = {"name": self.choice(["a", "b", "collision", "walls", "items"]),
                "offsetx": self.choice([0, 0, 10, 2.5]), **self.marks("class")}
        kind = self.choice(["tilelayer", "objectgroup"] * 2 + ["group", "imagelayer"])
        if kind == "tilelayer":
            head |= SIZE | {"data": [self.gid() * (self.random() < 0.15) for _ in range(48)]}
        elif kind == "objectgroup":
            head["objects"] = [self.thing() for _ in range(4)]
        elif kind == "group":
            head["layers"] = [self.layer(), self.layer()]
        return head | {"type": kind}

    def tileset(self):
        tiles = [{"id": i, **self.marks(), "objectgroup": {
            "objects": [self.shape(8) for _ in range(self.randint(0, 2))]}} for i in range(3)]
        return {"name": "set", "tilewidth": self.choice([10, 20]), "tileheight": 10, "tiles": tiles,
                "tileoffset": {"x": self.choice([0, 3]), "y": self.choice([0, -2])},
                "tilerendersize": self.choice(["tile", "grid"]),
                "fillmode": self.choice(["stretch", "preserve-aspect-fit"])}

    def files(self):
        return {"tileset": self.tileset(), "template": {"object": self.shape(0) | {"name": "box"}},
                "map": {"orientation": "orthogonal", **SIZE, "tilewidth": 10, "tileheight": 10,
                        "tilesets": [{"firstgid": 1, "source": "tileset"}],
                        "layers": [self.layer() for _ in range(4)]}}


class Formats(LoaderTest):
    def read(self, files, convert):
        for name, node in files.items():
            self.write(name, convert(name, node))
        world = self.load("map")
        world["warnings"] = [re.sub(r" \(line \d+\)", "", text) for text in world["warnings"]]
        return world

    def test_both_formats_give_one_world(self):
        self.write("game.tiled-project", PROJECT)
        object_count = 0
        for seed in range(40):
            with self.subTest(seed=seed):
                files = Maker(seed).files()
                world = self.read(files, to_xml)
                self.assertEqual(self.read(files, lambda _, node: node), world)
                object_count += len(world["objects"])
        self.assertGreater(object_count, 100)


if __name__ == "__main__":
    unittest.main()
