"""A WebSocket client for tests, on a plain socket to loopback."""

import socket
import struct
from typing import Any

from running import TIMEOUT_S

CONTINUATION, TEXT, BINARY, CLOSE, PING_FRAME, PONG_FRAME = 0, 1, 2, 8, 9, 10


class Socket:
    """As much of a WebSocket client as it takes to send frames that a browser would not."""

    def __init__(self, port: int, headers: dict[str, Any], path: str = "/ws") -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), TIMEOUT_S)
        self.stream = self.socket.makefile("rb")
        headers = {"Host": f"127.0.0.1:{port}", "Upgrade": "websocket", "Connection": "Upgrade",
                   "Sec-WebSocket-Key": "A" * 22 + "==", "Sec-WebSocket-Version": 13, **headers}
        lines = [f"GET {path} HTTP/1.1", *(f"{name}: {text}" for name, text in headers.items())]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())
        self.status = int(self.stream.readline().split()[1])
        while self.stream.readline().strip():
            pass

    def close(self) -> None:
        self.stream.close()
        self.socket.close()

    def send(self, payload: bytes, opcode: int = BINARY, final: bool = True) -> None:
        size = len(payload)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + struct.pack(">H", size)
        self.socket.sendall(bytes([final << 7 | opcode]) + length + bytes(4) + payload)

    def read(self) -> tuple[int, bytes]:
        """The next frame's opcode and payload."""
        first, size = self.stream.read(2)
        if size >= 126:
            size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
        return first & 15, self.stream.read(size)

    def read_until(self, wanted: bytes, opcode: int = BINARY) -> bytes:
        while True:
            kind, payload = self.read()
            if kind == opcode and wanted in payload:
                return payload
            assert kind != CLOSE, f"closed with {payload!r}"

    def close_code(self) -> int:
        return int.from_bytes(self.read_until(b"", CLOSE)[:2], "big")
