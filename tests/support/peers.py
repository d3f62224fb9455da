"""Clients for tests, written from docs/protocol.md on stock ENet, MessagePack and libsodium."""

import select
import socket
import threading
import time
from collections import deque
from typing import Any, Optional

import enet
import msgpack
from nacl import bindings as sodium

PATIENCE_S = 90
HELLO, PING, JOIN, MOVE, STOP, SPEED, TELEPORT, PUT = 1, 2, 3, 5, 7, 8, 9, 13
LEAVE, STEER, FOLLOW, COLLISION, REMOVE, CAST, PAINT, SET_DATA = 4, 6, 10, 11, 14, 17, 20, 22
VIEW, SET, FACE, SET_LIMIT, PUSH, SEND = 21, 23, 24, 25, 26, 27
OBJECT_GONE, ENTERED, EXITED, MESSAGE = 73, 84, 85, 86
PATH, OBJECT, HIT, HANDOFF, NODE = 71, 72, 79, 82, 83
WELCOME, READY, CHARACTER, GONE, DONE, ERROR, JOINED = 64, 68, 69, 70, 75, 76, 77
PLAYER, SPECTATOR, HOST = range(3)
INVALID = 1
FORBIDDEN, NOT_FOUND, LIMIT, UNAUTHENTICATED, NOT_STORED, UNAVAILABLE = 3, 4, 6, 7, 8, 9
# The reasons of paths.
FOR_STEER, FOR_STOP = 2, 9
# This value in the inbox marks the end of the connection.
CLOSED = -1
HANDSHAKE = b"\xc1\x01"


class Cipher:
    def __init__(self) -> None:
        self.public, self.secret = sodium.crypto_box_keypair()
        self.incoming = sodium.crypto_secretstream_xchacha20poly1305_state()
        self.outgoing = sodium.crypto_secretstream_xchacha20poly1305_state()
        self.incoming_key = b""
        self.header = b""

    def accept(self, answer: bytes, server_key: bytes) -> None:
        assert answer[:2] == HANDSHAKE
        theirs = sodium.crypto_box_open(answer[26:], answer[2:26], server_key, self.secret)
        self.incoming_key, key = sodium.crypto_kx_client_session_keys(
            self.public, self.secret, theirs)
        self.header = sodium.crypto_secretstream_xchacha20poly1305_init_push(self.outgoing, key)

    def encrypt(self, batch: bytes) -> bytes:
        header, self.header = self.header, b""
        body = sodium.crypto_secretstream_xchacha20poly1305_push(self.outgoing, batch)
        return header + bytes(body)

    def decrypt(self, packet: bytes) -> bytes:
        if self.incoming_key:
            sodium.crypto_secretstream_xchacha20poly1305_init_pull(
                self.incoming, packet[:24], self.incoming_key)
            packet, self.incoming_key = packet[24:], b""
        return bytes(sodium.crypto_secretstream_xchacha20poly1305_pull(self.incoming, packet)[0])


class Peer:
    """One connection to a server on loopback. It is serviced only while it waits for something."""

    def __init__(self, port: int, server_key: Optional[bytes] = None) -> None:
        self.host = enet.Host(enet.Address(b"127.0.0.1", 0), 1, 1, 0, 0)
        self.peer = self.host.connect(enet.Address(b"127.0.0.1", port), 1)
        self.inbox: deque[list[Any]] = deque()
        self.cipher: Optional[Cipher] = None
        self.request = 0
        assert self.next_event().type == enet.EVENT_TYPE_CONNECT
        if server_key:
            self.cipher = Cipher()
            self.send_packet(HANDSHAKE + self.cipher.public)
            self.cipher.accept(self.next_event().packet.data, server_key)

    def next_event(self) -> Any:
        deadline = time.monotonic() + PATIENCE_S
        # A service that waited would keep the other threads from running.
        while (event := self.host.service(0)).type == enet.EVENT_TYPE_NONE:
            assert time.monotonic() < deadline, "the server is silent"
            time.sleep(0.002)
        return event

    def pack(self, *messages: list[Any]) -> bytes:
        batch = bytes(msgpack.packb(messages))
        return self.cipher.encrypt(batch) if self.cipher else batch

    def send_packet(self, packet: bytes) -> None:
        self.peer.send(0, enet.Packet(packet, enet.PACKET_FLAG_RELIABLE))

    def send(self, *messages: list[Any]) -> None:
        self.send_packet(self.pack(*messages))

    def read(self, *types: int) -> list[Any]:
        """The next message of one of the types."""
        while True:
            while self.inbox:
                message = self.inbox.popleft()
                if message[0] in types:
                    return message
                assert message[0] != CLOSED, "the server closed the connection"
            self.take(self.next_event())

    def take(self, event: Any) -> None:
        if event.type == enet.EVENT_TYPE_DISCONNECT:
            self.inbox.append([CLOSED])
        else:
            data = event.packet.data
            self.inbox += msgpack.unpackb(self.cipher.decrypt(data) if self.cipher else data)

    def idle(self, seconds: float) -> list[list[Any]]:
        """Lets ENet run, and sends no message. Takes all the messages that have come."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if (event := self.host.service(0)).type == enet.EVENT_TYPE_NONE:
                time.sleep(0.002)
            else:
                self.take(event)
        messages = list(self.inbox)
        self.inbox.clear()
        return messages

    def await_path(self, character: int, reason: int) -> None:
        while (path := self.read(PATH))[1] != character or path[3] != reason:
            pass

    def hello(self, token: Any, role: int = PLAYER, ticket: Optional[str] = None) -> list[Any]:
        self.send([HELLO, 1, role, token, ticket])
        return self.read(WELCOME, ERROR)

    def ask(self, kind: int, *fields: Any) -> list[Any]:
        self.request += 1
        self.send([kind, self.request, *fields])
        while (answer := self.read(DONE, ERROR, JOINED))[1] != self.request:
            pass
        return answer

    def close(self, data: int = 0) -> None:
        self.peer.disconnect(data)
        self.read(CLOSED)

    def last_words(self) -> list[Any]:
        """The last error before the server closes the connection."""
        last: list[Any] = []
        while (message := self.read(ERROR, CLOSED))[0] == ERROR:
            last = message
        return last


class Relay(threading.Thread):
    """Passes datagrams between clients and a server on loopback, and keeps them."""

    def __init__(self, server_port: int) -> None:
        super().__init__(daemon=True)
        self.server = ("127.0.0.1", server_port)
        self.front = socket.socket(type=socket.SOCK_DGRAM)
        self.front.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.front.getsockname()[1]}"
        self.backs: dict[Any, socket.socket] = {}
        self.seen = bytearray()
        # The clients whose datagrams are dropped, and whether to corrupt the next long reply.
        self.cut: set[Any] = set()
        self.tampers = False
        self.stopping = False
        self.start()

    def pass_up(self) -> None:
        data, client = self.front.recvfrom(4096)
        if client not in self.backs:
            self.backs[client] = socket.socket(type=socket.SOCK_DGRAM)
            self.backs[client].bind(("127.0.0.1", 0))
        if client not in self.cut:
            self.seen += data
            self.backs[client].sendto(data, self.server)

    def pass_down(self, client: Any) -> None:
        data = bytearray(self.backs[client].recv(4096))
        if self.tampers and len(data) > 40:
            data[-1] ^= 1
        if client not in self.cut:
            self.seen += data
            self.front.sendto(data, client)

    def run(self) -> None:
        while not self.stopping:
            ready = select.select([self.front, *self.backs.values()], [], [], 0.05)[0]
            if self.front in ready:
                self.pass_up()
            for client, back in self.backs.items():
                if back in ready:
                    self.pass_down(client)

    def close(self) -> None:
        self.stopping = True
        self.join()
        for each in [self.front, *self.backs.values()]:
            each.close()
