"""A real server with a key refuses each kind of bad client, while a normal one plays on."""

import base64
import hmac
import json
import subprocess
import time
import unittest

import enet
import jwt
import peers
from keyed import CRATE, Keyed, run
from peers import (CHARACTER, DONE, FORBIDDEN, GONE, HELLO, HOST, JOIN, JOINED, LIMIT, MOVE,
                   NOT_FOUND, PATIENCE_S, PLAYER, PUT, SPECTATOR, SPEED, STOP, TELEPORT,
                   UNAUTHENTICATED, WELCOME)
from running import CLIENT, read_until


def base64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Tokens(Keyed):
    def test_forged_tokens_are_refused(self):
        self.serve()
        claims = {"exp": int(time.time()) + 600, "role": "host"}
        header, _, signature = self.token().split(".")
        raised = base64url(json.dumps(claims).encode())
        for forged in [jwt.encode(claims, "x" * 43, "HS256"), jwt.encode(claims, None, "none"),
                       jwt.encode(claims, self.public_key, "HS256"), self.token()[:-1],
                       jwt.encode(claims, self.secret, "HS512"), f"{header}.{raised}.{signature}"]:
            self.assert_rejected(forged, "not signed")
        signed = base64url(b'{"alg":"none"}') + "." + raised
        signature = base64url(hmac.digest(self.secret.encode(), signed.encode(), "sha256"))
        self.assert_rejected(f"{signed}.{signature}", "must be HS256")
        self.assert_rejected(None, "needs a token")
        self.assert_rejected("letmein", "not a JWT")

    def test_expired_and_unsound_tokens_are_refused(self):
        self.serve()
        now = int(time.time())
        for cause, claims in [
            ("expired", {"exp": now - 1}), ("needs an", {"exp": None}),
            ("not milliseconds", {"exp": now * 1000}),
            ("not valid yet", {"nbf": now + 600}), ("aud", {"aud": "shop"}), ("sub", {"sub": 7}),
            ("sub", {"sub": "x" * 256}), ("role", {"role": "admin"}), ("speed", {"speed": "9"}),
            ("radius", {"radius": -1}), ("may", {"may": "edit"}), ("8192", {"x": "x" * 9000}),
        ]:
            self.assert_rejected(self.token(**claims), cause)
        self.enter(aud=["shop", "wend"], nbf=now + 5, iss="me", may=["fly"], radius=None)

    def test_another_systems_token_is_told_what_wend_expects(self):
        self.serve()
        self.assert_rejected(self.token(role="authenticated"),
                             'is "authenticated", but Wend expects "player", "spectator"')
        self.assert_rejected(self.token(aud=["shop", "é" * 99]), 'is ["shop","\\u00E9')
        self.assert_rejected(self.token(aud="shop"), 'is "shop", but Wend expects "wend"')

    def test_token_fixes_the_role(self):
        self.serve()
        self.assert_rejected(self.token(), "player's", FORBIDDEN, HOST)
        self.assert_rejected(self.token(role="spectator"), "spectator's", FORBIDDEN, HOST)
        self.assert_error(self.enter(role="spectator").ask(JOIN), FORBIDDEN, "a spectator")
        player = self.enter()
        self.assert_error(player.ask(JOIN, [5000, 5000]), FORBIDDEN, "where to start")
        character = player.ask(JOIN)[2]
        self.assert_error(player.ask(JOIN), FORBIDDEN, "1 character")
        self.assert_error(player.ask(TELEPORT, character, [5000, 5000]), FORBIDDEN, "teleport")
        self.assert_error(player.ask(SPEED, character, 4001), FORBIDDEN, "top speed")
        self.assert_error(player.ask(PUT, *CRATE), FORBIDDEN, "edit")
        self.assertEqual(self.enter(HOST, role="host").ask(PUT, *CRATE)[0], DONE)
        self.assertEqual(self.enter(HOST, may=["edit"]).ask(PUT, *CRATE)[0], DONE)
        self.assertEqual(self.enter(may=["place"]).ask(JOIN, [5000, 5000])[0], JOINED)

    def test_token_fixes_radius_speed_and_identity(self):
        self.serve()
        player = self.enter(sub="é", radius=1, speed=6)
        self.assert_error(player.ask(JOIN, None, 400), FORBIDDEN, "radius is 1 m, not 0.4")
        character = player.ask(JOIN)[2]
        self.assert_error(player.ask(SPEED, character, 6001), FORBIDDEN, "is 6 m/s, not 6.001")
        watcher = self.enter(SPECTATOR, sub="é", may=["spectate"])
        while (shown := watcher.read(CHARACTER))[1] != character:
            pass
        self.assertEqual(shown[2], 1000)
        self.assertEqual(player.ask(SPEED, character, 6000)[0], DONE)
        self.assertEqual(self.enter(sub="é", radius=1, speed=6).ask(JOIN)[2], character)
        self.assert_error(player.last_words(), FORBIDDEN, "another connection")

    def test_only_a_host_that_may_edit_commands_anothers_character(self):
        self.serve()
        theirs = self.bystander.character
        player = self.enter()
        # A player with no character has nobody in view, so it does not learn that the id exists.
        self.assert_error(player.ask(STOP, theirs), NOT_FOUND, "no character")
        player.ask(JOIN)
        for peer in [player, self.enter(HOST, role="host", may=["place", "see_all"])]:
            for kind, *fields in [[4], [MOVE, [0, 0]], [6, [1, 0]], [STOP], [SPEED, 1],
                                  [TELEPORT, [0, 0]], [10, theirs, 0], [11, 0, 0, 1],
                                  [12, 0, 0, [0, 0, 0]], [22, b"x"]]:
                self.assert_error(peer.ask(kind, theirs, *fields), FORBIDDEN, "someone else's")


class Encryption(Keyed):
    def test_tampered_repeated_and_short_packets_end_the_connection(self):
        self.serve()
        for spoil in [lambda packet: [packet[:-1] + bytes([packet[-1] ^ 1])],
                      lambda packet: [packet, packet], lambda packet: [packet[:5]]]:
            peer = self.enter(encrypted=True)
            for packet in spoil(peer.pack([JOIN, 1])):
                peer.send_packet(packet)
            self.assert_error(peer.last_words(), UNAUTHENTICATED, "encrypted packet")

    def test_recorded_session_cannot_be_played_again(self):
        self.serve()
        first = self.connect(encrypted=True)
        hello = first.pack([HELLO, 1, PLAYER, self.token()])
        first.send_packet(hello)
        first.read(WELCOME)
        again = self.connect()
        again.send_packet(peers.HANDSHAKE + first.cipher.public)
        again.cipher = first.cipher
        again.cipher.accept(again.next_event().packet.data, bytes.fromhex(self.public_key))
        again.send_packet(hello)
        self.assert_error(again.last_words(), UNAUTHENTICATED, "changed")

    def test_unsound_offers_are_refused(self):
        self.serve()
        for offer in [b"\xc1", b"\xc1\x02" + bytes(range(32)), peers.HANDSHAKE + bytes(32)]:
            peer = self.connect()
            peer.send_packet(offer)
            self.assert_error(peer.last_words(), UNAUTHENTICATED, "offer")

    def test_encryption_can_be_required(self):
        self.serve("--require-encryption")
        self.assert_rejected(self.token(), "must be encrypted")

    def test_encrypted_session_is_not_resumed_in_the_clear(self):
        self.serve()
        ticket = self.connect(encrypted=True).hello(self.token())[5]
        self.assert_error(self.connect().hello(None, ticket=ticket), UNAUTHENTICATED, "encrypted")
        self.assertEqual(self.connect(encrypted=True).hello(None, ticket=ticket)[5], ticket)


class Limits(Keyed):
    def test_flood_is_rejected(self):
        self.serve()
        peer = self.enter()
        character = peer.ask(JOIN)[2]
        for _ in range(5):
            peer.send(*[[MOVE, 9, character, [9000, 9000]]] * 4000)
        self.assert_error(peer.last_words(), LIMIT, "floods")

    def test_batch_may_have_its_limit_and_no_more(self):
        self.serve()
        for encrypted in [False, True]:
            peer = self.enter(encrypted=encrypted)
            # A message of an unknown type, whose batch has six bytes besides.
            peer.send([63, bytes(65536 - 6)])
            self.assertEqual(peer.ask(JOIN)[0], JOINED)
            peer.send([63, bytes(65536 - 5)])
            self.assert_error(peer.last_words(), LIMIT, "64 KiB")

    def test_count_that_would_allocate_gigabytes_is_refused(self):
        self.serve()
        peer = self.connect()
        peer.send_packet(bytes.fromhex("dd 04 00 00 00"))
        self.assertEqual(peer.last_words()[2], 1)

    def test_stalled_reader_is_dropped(self):
        self.serve("--grace", "0")
        stalled = self.enter()
        character = stalled.ask(JOIN)[2]
        host = self.enter(HOST, role="host")
        own = host.ask(JOIN)[2]
        # The bystander reads these 5 MB too.
        for round_number in range(100):
            host.send(*[[22, 0, own, bytes([round_number, i]) * 500] for i in range(50)])
            time.sleep(0.005)
            host.host.flush()
        self.assertEqual(host.read(GONE)[1], character)

    def test_half_open_connects_do_not_keep_a_client_out(self):
        self.serve()
        host = enet.Host(enet.Address(b"127.0.0.1", 0), 100, 1, 0, 0)
        for _ in range(45):
            wave = [host.connect(enet.Address(b"127.0.0.1", self.port), 1) for _ in range(100)]
            host.flush()
            for peer in wave:
                peer.reset()
            time.sleep(0.01)
        self.assertEqual(self.enter().ask(JOIN)[0], JOINED)

    def test_full_server_says_so(self):
        self.serve("--max-clients", "1")
        result = run(CLIENT, "watch", self.address, "--token", self.token(role="spectator"))
        self.assertEqual(result.returncode, 2)
        self.assertIn("the server is full", result.stderr)


class Programs(Keyed):
    def relay(self):
        relay = peers.Relay(self.port)
        self.addCleanup(relay.close)
        return relay

    def start_walk(self, address, *options):
        walker = self.start(CLIENT, "walk", address, "--token", self.token(), "--server-key",
                            self.public_key, *options, stderr=subprocess.PIPE)
        read_until(walker, reason="move")
        return walker

    def assert_fails(self, cause, *command):
        result = run(*command)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(cause, result.stderr)

    def test_key_is_private_and_never_written_over(self):
        self.assertEqual(self.key.stat().st_mode & 0o777, 0o600)
        self.assert_fails("exists", self.program, "key", self.key)
        self.key.write_bytes(b"\xef\xbb\xbf" + self.secret.encode() + b" \r\n\r\n")
        shown = self.run_program("key", "--public", self.key).stdout
        self.assertEqual(shown.strip(), self.public_key)

    def test_unsound_keys_and_options_are_named(self):
        serve = [self.program, "serve", self.room, "--port", "0"]
        self.assert_fails("one line", *serve, "--key", self.room)
        for flag in "--require-encryption", "--guests", "--allow-cleartext":
            self.assert_fails(f"{flag} needs --key", *serve, flag)
        self.assert_fails("needs --open", *serve, "--allow-spectators")
        self.assert_fails("needs --guests", *serve, "--key", self.key, "--allow-spectators")
        self.assert_fails("not both", *serve, "--key", self.key, "--require-encryption",
                          "--allow-cleartext")
        self.assert_fails("fly", self.program, "token", "--key", self.key, "--may", "edit,fly")
        self.assert_fails('did you mean "edit"', self.program, "token", "--key", self.key,
                          "--may", "edti")
        self.assert_fails("must include spectate", self.program, "token", "--key", self.key,
                          "--role", "spectator", "--may", "none")
        self.key.write_text("secret")
        self.assert_fails("32 to 1024", *serve, "--key", self.key)

    def test_issued_token_is_a_standard_one(self):
        options = "--role host --id é --radius 0.4 --speed 6.5 --may edit,see_all --seconds 60"
        token = run(self.program, "token", "--key", self.key, *options.split()).stdout.strip()
        claims = jwt.decode(token, self.secret, ["HS256"])
        self.assertAlmostEqual(claims.pop("exp"), time.time() + 60, delta=30)
        self.assertEqual(claims, {"role": "host", "sub": "é", "radius": 0.4, "speed": 6.5,
                                  "may": ["edit", "see_all"], "server_key": self.public_key})
        token = run(self.program, "token", "--key", self.key, "--may", "none").stdout.strip()
        self.assertEqual(jwt.decode(token, self.secret, ["HS256"])["may"], [])

    def test_client_encrypts_with_the_key_in_its_token(self):
        self.serve()
        issued = run(self.program, "token", "--key", self.key).stdout.strip()
        decoy = {"server_key": "00" * 32}
        for token, options, is_hidden in [
            (issued, [], True), (self.token(), ["--server-key", self.public_key], True),
            (self.token(**decoy), ["--server-key", self.public_key], True),
            (self.token(own=decoy, server_key=None), [], False),
            # This one comes last, since its character may stay on the goal for a while.
            (self.token(sub='"server_key":', own=decoy, server_key=self.public_key), [], True),
        ]:
            for command in ["walk", "--to", "3,2"], ["bots", "--count", "1", "--seconds", "1"]:
                relay = self.relay()
                result = run(CLIENT, command[0], relay.address, *command[1:], "--token", token,
                             *options)
                self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
                self.assertEqual(token.encode() not in relay.seen, is_hidden)
        self.assert_fails("server_key", CLIENT, "watch", self.address, "--token",
                          self.token(server_key="ab"))

    def test_client_refuses_a_server_that_lacks_the_key(self):
        other = run(self.program, "key", self.key.with_name("other")).stdout.strip()
        self.start_server()
        self.assert_fails("declined to encrypt", CLIENT, "watch", self.address,
                          "--server-key", other)
        self.serve()
        self.assert_fails("does not hold the key", CLIENT, "watch", self.address,
                          "--server-key", other)
        self.assert_fails("64 hexadecimal", CLIENT, "watch", self.address, "--server-key", "ab")

    def test_client_refuses_tampered_ciphertext(self):
        self.serve()
        relay = self.relay()
        walker = self.start_walk(relay.address, "--to", "29,9", "--speed", "0.1")
        relay.tampers = True
        self.assertEqual(walker.wait(PATIENCE_S), 2)
        self.assertIn("changed on its way", walker.stderr.read())

    def test_walker_resumes_by_itself_after_its_connection_is_cut(self):
        self.serve()
        relay = self.relay()
        walker = self.start_walk(relay.address, "--to", "29,2", "--timeout", "8")
        relay.cut.update(relay.backs)
        events = [json.loads(line) for line in walker.stdout]
        self.assertEqual(walker.wait(PATIENCE_S), 0, walker.stderr.read())
        self.assertEqual([event["event"] for event in events],
                         ["reconnecting", "reconnected", "arrived"])
        self.assertGreater(len(relay.backs), 1)


if __name__ == "__main__":
    unittest.main()
