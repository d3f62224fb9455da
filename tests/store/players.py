"""What the tests of stored players share: a server with a key, and plain clients with tokens."""

import subprocess
from typing import Any

from peers import CHARACTER, JOIN, JOINED, WELCOME, Peer
from servers import StoreTest


class PlayerTest(StoreTest):
    def setUp(self) -> None:
        super().setUp()
        self.run_program("key", "server.key")

    def serve(self, *arguments: Any, **options: Any) -> None:
        super().serve("--key", "server.key", *arguments, stderr=subprocess.PIPE, **options)

    def token(self, name: str, *grants: str) -> str:
        return self.run_program("token", "--key", "server.key", "--id", name,
                                *grants).stdout.strip()

    def enter(self, name: str = "alice", *grants: str) -> Peer:
        token = self.token(name, *grants)
        peer = Peer(self.port)
        self.assertEqual(peer.hello(token)[0], WELCOME)
        return peer

    def join(self, peer: Peer) -> tuple[int, bytes]:
        """Returns the id and the game data of the character that a plain `join` gives."""
        peer.send([JOIN, 0])
        shown = peer.read(CHARACTER)
        self.assertEqual(peer.read(JOINED)[2], shown[1])
        return shown[1], shown[3] if len(shown) > 3 else b""

    def restart(self) -> None:
        self.crash()
        self.serve()
