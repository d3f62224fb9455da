"""What the self-contained client library must do on every platform."""

import re

import peers
from engines import ENGINES, ROOT, execute, header_functions

ROOM = {"ground": [{"rect": [0, 0, 12, 6]}], "spawns": [[2, 0, 2]],
        "objects": [{"id": "crate", "box": [1, 1, 2], "at": [5, 0, 2]}]}


class LibraryChecks:
    """Mixed into a ServerTest that says how to link and run a program on its platform."""

    def build(self, *libraries):
        program = self.folder / "game.exe"
        execute(f"{self.tool_prefix}gcc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror",
                "-I", self.sdk / "include", ROOT / "tests/engines/game.c", *libraries,
                "-o", program)
        return program

    @property
    def sdk(self):
        return ENGINES / self.platform / "sdk"

    def serve_with_a_key(self):
        """Returns a token."""
        self.run_program("key", "server.key")
        self.listen("serve", self.write("room.json", ROOM), "--key", "server.key")
        return self.run_program("token", "--key", "server.key").stdout.strip()

    def assert_plays_encrypted(self, program):
        token = self.serve_with_a_key()
        relay = peers.Relay(self.port)
        self.addCleanup(relay.close)
        complaint, end = self.play(program, relay.address, token).splitlines()
        self.assertIn("patrol[1]: ", complaint)
        self.assertEqual(end, "Rosalind is at 9.00, 2.00")
        self.assertGreater(len(relay.seen), len(token))
        for secret in (token, "Rosalind", "crate"):
            self.assertNotIn(secret.encode(), relay.seen)

    def test_game_plays_encrypted_through_the_shared_library(self):
        self.assert_plays_encrypted(self.link_shared())

    def test_game_plays_encrypted_through_the_static_library(self):
        archive = self.sdk / "lib/libwend-client.a"
        self.assert_plays_encrypted(self.build(archive, *self.system_libraries))

    def test_server_with_another_key_is_not_believed(self):
        token = self.serve_with_a_key()
        other_key = self.run_program("key", "other.key").stdout.strip()
        output = self.play(self.link_shared(), f"localhost:{self.port}", token, other_key, status=1)
        self.assertIn("the server does not hold the key", output)

    def test_static_library_defines_only_the_header_s_functions(self):
        listing = execute(f"{self.tool_prefix}nm", "--extern-only", "--defined-only",
                          self.sdk / "lib/libwend-client.a")
        self.assertEqual(set(re.findall(r"^\w+ \w (\S+)", listing, re.M)), header_functions())

    def test_licences_of_what_is_linked_in_are_included(self):
        self.assert_mentions((self.sdk / "THIRD-PARTY.txt").read_text(), "Lee Salzman",
                             "Frank Denis", "Recep Aslantas", "FURUHASHI", "Boost Software License")
