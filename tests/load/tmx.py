"""Writes the small Tiled maps that the tests read: 4 by 3 tiles of 10 pixels, unless set."""

from typing import Any


def element(tag: str, /, *children: str, **attributes: Any) -> str:
    """A trailing underscore is dropped from an attribute's name, for the sake of `class_`."""
    written = "".join(f' {key.rstrip("_")}="{value}"' for key, value in attributes.items())
    return f"<{tag}{written}>\n" + "".join(children) + f"</{tag}>\n"


def properties(**values: Any) -> str:
    listed = (element("property", name=name, value=value) for name, value in values.items())
    return element("properties", *listed)


def tiled_map(*children: str, **changes: Any) -> str:
    usual = dict(orientation="orthogonal", width=4, height=3, tilewidth=10, tileheight=10)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + element("map", *children, **usual | changes)


def tileset(*children: str, **changes: Any) -> str:
    usual = {"firstgid": 1, "name": "set", "tilewidth": 10, "tileheight": 10}
    return element("tileset", *children, **usual | changes)


def layer(name: str, gids: list[int], *children: str, **changes: Any) -> str:
    """The gids are those of the first cells, and the rest are empty."""
    data = element("data", ",".join(map(str, gids + [0] * (12 - len(gids)))), encoding="csv")
    return element("layer", *children, data, name=name, width=4, height=3, **changes)


def objects(name: str, *children: str, **changes: Any) -> str:
    return element("objectgroup", *children, name=name, **changes)


def thing(*children: str, **attributes: Any) -> str:
    return element("object", *children, **attributes)


def shaped_tile(number: int, *shapes: str) -> str:
    return element("tile", objects("", *shapes), id=number)
