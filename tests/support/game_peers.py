"""Clients for tests of a game. Each keeps all that it is sent, and all run while one waits."""

import time
from typing import Any, Callable, Optional

import enet
import jwt
from peers import (CAST, CHARACTER, DONE, ERROR, GONE, HIT, HOST, JOIN, JOINED, OBJECT, OBJECT_GONE,
                   PATH, PATIENCE_S, PING, PLAYER, PUT, READY, SET, SPECTATOR, WELCOME, Peer)

PONG = 65
ROLES = {"player": PLAYER, "spectator": SPECTATOR, "host": HOST}
CHARACTER_FIELDS = ("radius", "data", "solidity", "firm", "trusted", "yaw", "target", "limit",
                    "limit_until", "keys", "layer", "identity")
Message = list[Any]


def place(x: float, z: float) -> list[int]:
    return [round(x * 1000), round(z * 1000)]


def waypoints(path: Message) -> tuple[int, list[tuple[float, float]]]:
    """A path's speed in millimetres a second, and its points in plan, in metres."""
    numbers, value, shift = [], 0, 0
    for byte in path[5]:
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            numbers.append(value)
            value = shift = 0

    def signed(number: int) -> int:
        return number // 2 if number % 2 == 0 else -(number + 1) // 2

    points = [(signed(numbers[2]), signed(numbers[4]))]
    rest = iter(numbers[5:])
    for first in rest:
        if first % 2:
            next(rest)
        points.append((points[-1][0] + signed(first // 2), points[-1][1] + signed(next(rest))))
    return numbers[1], [(x / 1000, z / 1000) for x, z in points]


class GamePeer(Peer):
    def __init__(self, port: int, group: list["GamePeer"], key: Optional[bytes] = None) -> None:
        self.group = group
        self.log: list[Message] = []
        self.packet_sizes: list[int] = []
        self.ticket = ""
        super().__init__(port, key)
        group.append(self)

    def next_event(self) -> Any:
        deadline = time.monotonic() + PATIENCE_S
        while (event := self.host.service(0)).type == enet.EVENT_TYPE_NONE:
            assert time.monotonic() < deadline, "the server is silent"
            self.serve_others()
        return event

    def serve_others(self) -> None:
        for other in self.group:
            while other is not self and (event := other.host.service(0)).type:
                other.take(event)
        time.sleep(0.003)

    def take(self, event: Any) -> None:
        count = len(self.inbox)
        if event.type == enet.EVENT_TYPE_RECEIVE:
            self.packet_sizes.append(len(event.packet.data))
        super().take(event)
        self.log += [self.inbox[i] for i in range(count, len(self.inbox))]

    def log_in(self, token: Optional[str], role: str = "player", ticket: Optional[str] = None
               ) -> "GamePeer":
        welcome = self.hello(token, ROLES[role], ticket)
        assert welcome[0] == WELCOME, welcome
        self.ticket = welcome[5]
        self.read(READY)
        return self

    def fall_silent(self) -> None:
        self.group.remove(self)

    def close(self, data: int = 0) -> None:
        super().close(data)
        self.fall_silent()

    def until(self, condition: Callable[[], Any]) -> Any:
        while not (result := condition()):
            self.take(self.next_event())
        return result

    def sync(self) -> "GamePeer":
        """Reads all that the server has for this client so far."""
        self.send([PING, 0])
        self.read(PONG)
        return self

    def do(self, kind: int, *fields: Any) -> None:
        answer = self.ask(kind, *fields)
        assert answer[0] == DONE, answer

    def refusal(self, kind: int, *fields: Any) -> int:
        answer = self.ask(kind, *fields)
        assert answer[0] == ERROR, answer
        return int(answer[2])

    def join(self, at: Any = None, speed: Optional[int] = None, data: Optional[bytes] = None,
             solid: Optional[bool] = None, keys: Optional[int] = None, layer: Optional[int] = None
             ) -> int:
        answer = self.ask(JOIN, at, None, speed, data, solid, None, keys, layer)
        assert answer[0] == JOINED, answer
        return int(answer[2])

    def set(self, character: int, keys: Optional[int] = None, layer: Optional[int] = None,
            data: Optional[bytes] = None) -> None:
        self.do(SET, character, None, None, keys, layer, data)

    def put(self, name: str, x: float, z: float, size: float = 1, sensor: Optional[bool] = None,
            lock: Optional[int] = None, layer: Optional[int] = None, data: Optional[bytes] = None
            ) -> None:
        form = [1, round(size * 1000), 2000, round(size * 1000)]
        self.do(PUT, name, None, form, place(x, z), None, None, None, data, sensor, lock, layer)

    def hits(self, start: list[int], end: list[int]) -> bool:
        self.send([CAST, 0, 0, start, end])
        return bool(self.read(HIT)[2] != 0)

    def of_type(self, *types: int) -> list[Message]:
        return [message for message in self.log if message[0] in types]

    def paths(self, character: int) -> list[Message]:
        return [path for path in self.of_type(PATH) if path[1] == character]

    def owned_at_login(self) -> list[int]:
        before_ready = self.log[:self.log.index([READY])]
        return [message[2] for message in before_ready if message[:2] == [JOINED, 0]]

    def characters(self) -> dict[int, dict[str, Any]]:
        """The characters in view, each with the fields that are not nil."""
        view = {}
        for kind, character, *fields in self.of_type(CHARACTER, GONE):
            view[character] = {name: value for name, value in zip(CHARACTER_FIELDS, fields)
                               if value is not None and name != "radius"}
            if kind == GONE:
                del view[character]
        return view

    def objects(self) -> dict[str, Message]:
        view = {}
        for message in self.of_type(OBJECT, OBJECT_GONE):
            view[message[1]] = message
        return {message[2]: message for message in view.values() if message[0] == OBJECT}


def sign(secret: str, **claims: Any) -> str:
    return str(jwt.encode({"exp": int(time.time()) + 600, **claims}, secret, "HS256"))
