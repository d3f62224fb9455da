"""Joins a server, walks from one point to another, and reports the boxes that land in its way.

    python3 walk.py 127.0.0.1:7450 2,5 28,5

It speaks docs/protocol.md directly, with Debian's python3-enet and python3-msgpack. To stay short
it looks out only for boxes that stand still. The server steers it round everything else.
"""

import math
import sys
import time
from dataclasses import dataclass
from typing import Any, Iterator

import enet
import msgpack

HELLO, PING, JOIN, MOVE, COLLISION = 1, 2, 3, 5, 11
WELCOME, PONG, PATH, OBJECT, OBJECT_GONE, DONE, ERROR, JOINED = 64, 65, 71, 72, 73, 75, 76, 77
CHARACTER = 69
REASONS = ["spawn", "move", "steer", "collision", "blocked", "pushed", "resumed"]
BOX = 1
INTERIM = 32
LOOK_AHEAD_MS = 300
STEP_MS = 10
SLACK_MM = 4

Point = tuple[float, float, float]


def read_varints(data: bytes) -> Iterator[int]:
    value = shift = 0
    for byte in data:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield value
            value = shift = 0


def unzigzag(number: int) -> int:
    return (number >> 1) ^ -(number & 1)


@dataclass
class Path:
    seq: int
    flags: int
    points: list[Point]
    # When each point is reached.
    times_ms: list[float]

    @staticmethod
    def decode(seq: int, flags: int, motion: bytes) -> "Path":
        numbers = read_varints(motion)
        start_ms, speed = next(numbers), next(numbers)
        x, y, z = (unzigzag(next(numbers)) for _ in range(3))
        path = Path(seq, flags, [(x, y, z)], [start_ms])
        for head in numbers:
            x += unzigzag(head >> 1)
            y += unzigzag(next(numbers)) if head & 1 else 0
            z += unzigzag(next(numbers))
            length = math.ceil(math.dist(path.points[-1], (x, y, z)))
            path.points.append((x, y, z))
            path.times_ms.append(path.times_ms[-1] + math.ceil(length * 1e6 / speed) / 1000)
        return path

    def position(self, time_ms: float) -> Point:
        for i in range(1, len(self.points)):
            if self.times_ms[i - 1] <= time_ms < self.times_ms[i]:
                share = (time_ms - self.times_ms[i - 1]) / (self.times_ms[i] - self.times_ms[i - 1])
                x, y, z = (a + (b - a) * share for a, b in zip(self.points[i - 1], self.points[i]))
                return x, y, z
        return self.points[0 if time_ms < self.times_ms[0] else -1]


@dataclass(frozen=True)
class Box:
    number: int
    size: Point
    at: Point
    yaw: float

    def touches(self, point: Point, radius: int, headroom: int) -> bool:
        x, y, z = (a - b for a, b in zip(point, self.at))
        sin, cos = math.sin(self.yaw), math.cos(self.yaw)
        margin = radius - SLACK_MM
        return (abs(x * cos - z * sin) < self.size[0] / 2 + margin
                and abs(z * cos + x * sin) < self.size[2] / 2 + margin
                and -headroom < y < self.size[1])


def local_ms() -> int:
    return round(time.monotonic() * 1000)


class Walker:
    def __init__(self, peer: Any, start: list[int], goal: list[int]) -> None:
        self.peer = peer
        self.goal = goal
        self.character = self.headroom = self.clock_offset_ms = 0
        self.round_trip_ms = math.inf
        self.radii: dict[int, int] = {}
        self.boxes: dict[int, Box] = {}
        self.path: Path | None = None
        self.under_way = False
        self.reported: tuple[int, Box] | None = None
        self.send([HELLO, 1], [PING, local_ms()], [JOIN, 1, start])

    def send(self, *messages: list[Any]) -> None:
        self.peer.send(0, enet.Packet(msgpack.packb(messages), enet.PACKET_FLAG_RELIABLE))

    def now_ms(self) -> int:
        return local_ms() + self.clock_offset_ms

    def receive(self, kind: int, fields: list[Any]) -> None:
        if kind == WELCOME:
            self.clock_offset_ms, self.headroom = fields[2] - local_ms(), fields[3]
        elif kind == PONG and local_ms() - fields[0] <= self.round_trip_ms:
            self.round_trip_ms = local_ms() - fields[0]
            self.clock_offset_ms = round(fields[1] + self.round_trip_ms / 2) - local_ms()
        elif kind == CHARACTER:
            self.radii[fields[0]] = fields[1]
        elif kind == JOINED:
            self.character = fields[1]
            self.send([MOVE, 2, self.character, self.goal], [PING, local_ms()])
        elif kind == DONE:
            self.under_way = True
        elif kind == PATH and fields[0] == self.character:
            self.path = Path.decode(fields[1], fields[3], fields[4])
            name = REASONS[fields[2]] if fields[2] < len(REASONS) else f"reason {fields[2]}"
            print(name, [[mm / 1000 for mm in point] for point in self.path.points], flush=True)
        elif kind in (OBJECT, OBJECT_GONE):
            self.boxes.pop(fields[0], None)
            # Optional fields may be left out, and a later server may add more.
            number, _, dynamic, form, at, yaw, patrol = (fields + [None] * 7)[:7]
            if kind == OBJECT and dynamic and form and form[0] == BOX and not patrol:
                self.boxes[number] = Box(number, form[1:4], at, math.radians(yaw / 1000))
        elif kind == ERROR:
            sys.exit(f"refused: {fields[2]}")

    def has_arrived(self) -> bool:
        if not self.under_way or not self.path or self.path.flags & INTERIM:
            return False
        return self.now_ms() >= self.path.times_ms[-1]

    def look_ahead(self, path: Path) -> None:
        from_ms = max(self.now_ms(), path.times_ms[0])
        until_ms = min(self.now_ms() + self.round_trip_ms + LOOK_AHEAD_MS, path.times_ms[-1])
        for time_ms in range(round(from_ms), round(until_ms), STEP_MS):
            for box in self.boxes.values():
                if box.touches(path.position(time_ms), self.radii[self.character], self.headroom):
                    if self.reported != (path.seq, box):
                        self.reported = path.seq, box
                        self.send([COLLISION, 0, self.character, path.seq, time_ms, box.number])
                    return


def main(address: str, *places: str) -> None:
    name, port = address.split(":")
    start, goal = ([round(float(part) * 1000) for part in place.split(",")] for place in places)
    host = enet.Host(None, 1, 1, 0, 0)
    peer = host.connect(enet.Address(name.encode(), int(port)), 1)
    if host.service(5000).type != enet.EVENT_TYPE_CONNECT:
        sys.exit(f"no answer from {address}")
    walker = Walker(peer, start, goal)
    while not walker.has_arrived():
        event = host.service(STEP_MS)
        if event.type == enet.EVENT_TYPE_DISCONNECT:
            sys.exit("the server closed the connection")
        if event.type == enet.EVENT_TYPE_RECEIVE:
            for kind, *fields in msgpack.unpackb(event.packet.data):
                walker.receive(kind, fields)
        if walker.path:
            walker.look_ahead(walker.path)
    print("stopped short" if walker.path and walker.path.flags & 7 else "arrived")
    peer.disconnect_now()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
