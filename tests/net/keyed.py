"""A real server with a key, and a normal client that must play on whatever the test does."""

import subprocess
import threading
import time

import jwt
from peers import (CLOSED, DONE, ERROR, JOIN, MOVE, PATIENCE_S, PLAYER, UNAUTHENTICATED, WELCOME,
                   Peer)
from running import ServerTest

ROOM = {"radii": [0.4, 1], "ground": [{"rect": [0, 0, 30, 10]}], "spawns": [[2, 0, 2]]}
CRATE = ["crate", None, [1, 500, 500, 500], [28000, 0, 8000]]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)


class Bystander(threading.Thread):
    """Walks to and fro, and ends if any move is not carried out."""

    def __init__(self, peer):
        super().__init__(daemon=True)
        self.peer = peer
        self.character = peer.ask(JOIN)[2]
        self.moves = 0
        self.stopping = False
        self.start()

    def run(self):
        while not self.stopping:
            goal = [2000 + self.moves % 2 * 9000, 2000]
            assert self.peer.ask(MOVE, self.character, goal)[0] == DONE
            self.moves += 1
            time.sleep(0.02)

    def plays_on(self):
        wanted = self.moves + 2
        while self.is_alive() and self.moves < wanted:
            time.sleep(0.01)
        self.stopping = True
        self.join()
        return self.moves >= wanted


class Keyed(ServerTest):
    def setUp(self):
        super().setUp()
        self.room = self.folder / self.write("room.json", ROOM)
        self.key = self.folder / "key"
        self.public_key = run(self.program, "key", self.key).stdout.strip()
        self.secret = self.key.read_text().strip()

    def token(self, **claims):
        return jwt.encode({"exp": int(time.time()) + 600, **claims}, self.secret, "HS256")

    def start_server(self, *options):
        self.listen("serve", self.room, "--log-level", "off", *options)
        self.addCleanup(self.stop, self.server)

    def serve(self, *options):
        self.start_server("--key", self.key, *options)
        self.bystander = Bystander(self.enter(encrypted=True))
        self.addCleanup(lambda: self.assertTrue(self.bystander.plays_on()))

    def connect(self, encrypted=False):
        return Peer(self.port, bytes.fromhex(self.public_key) if encrypted else None)

    def enter(self, asked=PLAYER, encrypted=False, **claims):
        peer = self.connect(encrypted)
        self.assertEqual(peer.hello(self.token(**claims), asked)[0], WELCOME)
        return peer

    def assert_error(self, message, code, cause):
        self.assertEqual((message[0], message[2]), (ERROR, code), message)
        self.assertIn(cause, message[3])

    def assert_rejected(self, token, cause, code=UNAUTHENTICATED, role=PLAYER):
        peer = self.connect()
        self.assert_error(peer.hello(token, role), code, cause)
        peer.read(CLOSED)
