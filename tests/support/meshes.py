"""Small 3D levels for tests, written as OBJ or glTF, and their ground by brute force."""

import base64
import json
import math
import struct


def quad(x0, z0, x1, z1, y, far_y=None):
    """An upward face, which slopes along X if it has a `far_y`."""
    far_y = y if far_y is None else far_y
    return [[(x0, y, z0), (x0, y, z1), (x1, far_y, z1), (x1, far_y, z0)]]


def box(x0, z0, x1, z1, base, top):
    [lid] = quad(x0, z0, x1, z1, top)
    sole = [(x, base, z) for x, _, z in lid]
    sides = [[lid[i], sole[i], sole[i - 3], lid[i - 3]] for i in range(4)]
    return [lid, sole[::-1], *sides]


def tower():
    """A yard of 42 by 21 m. A ramp leads up along +X to a deck at y = 4, and stairs lead down."""
    faces = quad(0, 0, 42, 21, 0) + quad(3, 6, 12, 15, 0, 4) + box(12, 6, 30, 15, 3.8, 4)
    for step in range(19):
        faces += box(30 + 0.4 * step, 6, 30.4 + 0.4 * step, 15, 0, 3.8 - 0.2 * step)
    return faces


def triangles(faces):
    return [[face[0], face[i], face[i + 1]] for face in faces for i in range(1, len(face) - 1)]


def moved(faces, move):
    return [[move(*corner) for corner in face] for face in faces]


def obj(faces):
    lines = [f"v {x:.4f} {y:.4f} {z:.4f}" for face in faces for x, y, z in face]
    first = 1
    for face in faces:
        lines.append("f " + " ".join(map(str, range(first, first + len(face)))))
        first += len(face)
    return "\n".join(lines) + "\n"


def read_obj(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    corners = [tuple(map(float, row[1:4])) for row in rows if row[:1] == ["v"]]
    return [[corners[int(word.split("/")[0]) - 1] for word in row[1:]]
            for row in rows if row[:1] == ["f"]]


def gltf_parts(faces, nodes=None):
    """A document whose one buffer has no URI, and that buffer. The last node is the root."""
    corners = [corner for triangle in triangles(faces) for corner in triangle]
    count = len(corners)
    data = b"".join(struct.pack("<3f", *corner) for corner in corners)
    data += struct.pack(f"<{count}I", *range(count))
    nodes = nodes or [{"mesh": 0}]
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [len(nodes) - 1]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": count, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5125, "count": count, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 12 * count},
            {"buffer": 0, "byteOffset": 12 * count, "byteLength": 4 * count},
        ],
        "buffers": [{"byteLength": len(data)}],
    }, data


def gltf(document, data):
    uri = "data:application/gltf-buffer;base64," + base64.b64encode(data).decode()
    return {**document, "buffers": [{"byteLength": len(data), "uri": uri}]}


def glb(document, data):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class Ground:
    """The upward triangles of a level, indexed by the 1 m cells that their bounds cover."""

    def __init__(self, faces):
        self.squares = {}
        for triangle in triangles(faces):
            xs, _, zs = ([math.floor(value) for value in axis] for axis in zip(*triangle))
            for x in range(min(xs), max(xs) + 1):
                for z in range(min(zs), max(zs) + 1):
                    self.squares.setdefault((x, z), []).append(triangle)

    def heights(self, x, z):
        for corners in self.squares.get((math.floor(x), math.floor(z)), []):
            weights = [(b[2] - a[2]) * (x - a[0]) - (b[0] - a[0]) * (z - a[2])
                       for a, b in zip(corners[1:] + corners[:1], corners[2:] + corners[:2])]
            if min(weights) >= -1e-9 and sum(weights) > 1e-9:
                yield sum(w * corner[1] for w, corner in zip(weights, corners)) / sum(weights)

    def under(self, point):
        """The highest ground that someone at the point could be on, or None."""
        x, y, z = point
        return max((height for height in self.heights(x, z) if height < y + 1), default=None)


def samples(points, spacing=0.2):
    for start, end in zip(points, points[1:]):
        count = math.ceil(math.dist(start, end) / spacing)
        for i in range(count + 1):
            yield [a + (b - a) * i / count for a, b in zip(start, end)]


def plan_length(points):
    return sum(math.dist(a[::2], b[::2]) for a, b in zip(points, points[1:]))
