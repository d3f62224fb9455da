"""The HTTP port of a real server: its allowlist, its routes and the WebSocket transport."""

import contextlib
import json
import re
import socket
import struct
import unittest
from http.client import HTTPConnection

from frames import CLOSE, CONTINUATION, TEXT, Socket
from running import TIMEOUT_S, ServerTest

WORLD = {
    "ground": [{"rect": [0, 0, 30, 10]}, {"grid": "yard.map", "origin": [40, 0, 0]}],
    "objects": [{"id": "crate", "box": [2, 1, 2], "at": [15, 0, 5], "dynamic": True}],
}
YARD = "type octile\nheight 2\nwidth 3\nmap\n..@\n...\n"

# Batches and parts of them, as in docs/protocol.md.
HELLO_HOST = bytes.fromhex("91 93 01 01 02")
HELLO_PLAYER = bytes.fromhex("91 93 01 01 00")
JOIN = bytes.fromhex("91 92 03 01")
WELCOME_HOST = bytes.fromhex("40 01 02")
WELCOME_PLAYER = bytes.fromhex("40 01 00")
JOINED = bytes.fromhex("93 4d 01 01")
CHARACTER_GONE = bytes.fromhex("92 46 01")
FORBIDDEN = bytes.fromhex("94 4c 00 03")


class Http(ServerTest):
    def serve(self, *options):
        self.write("yard.map", YARD)
        self.listen("serve", self.write("room.json", WORLD), *options)
        self.addCleanup(self.stop, self.server)

    def make_token(self, *options):
        if not (self.folder / "key").exists():
            self.run_program("key", "key")
        return self.run_program("token", "--key", "key", *options).stdout.strip()

    def request(self, path, method="GET", body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.http_port, timeout=TIMEOUT_S)
        self.addCleanup(connection.close)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()

    def connect(self, path="/ws", **headers):
        peer = Socket(self.http_port, headers, path)
        self.addCleanup(peer.close)
        return peer

    def log_in(self, hello=HELLO_HOST, **headers):
        peer = self.connect(**headers)
        self.assertEqual(peer.status, 101)
        peer.send(hello)
        return peer

    def test_character_leaves_when_its_socket_closes(self):
        self.serve()
        watcher, player = self.log_in(), self.log_in(HELLO_PLAYER)
        watcher.read_until(WELCOME_HOST)
        player.send(JOIN)
        player.read_until(JOINED)
        watcher.read_until(bytes.fromhex("45 01 cd 01 90"))
        player.send(struct.pack(">H", 1000), CLOSE)
        watcher.read_until(CHARACTER_GONE)

    def test_batch_may_come_in_fragments(self):
        self.serve()
        peer = self.connect()
        peer.send(HELLO_HOST[:2], final=False)
        peer.send(b"", CONTINUATION, final=False)
        peer.send(HELLO_HOST[2:], CONTINUATION)
        peer.read_until(WELCOME_HOST)

    def test_socket_needs_a_token_too_and_resumes_after_it_breaks(self):
        token = self.make_token().encode()
        self.serve("--key", "key", "--require-encryption")
        self.log_in().read_until(b"this server needs a token")
        hello = bytes.fromhex("91 95 01 01 00 d9") + bytes([len(token)]) + token
        player = self.log_in(hello + b"\xc0")
        welcome = player.read_until(WELCOME_PLAYER)
        ticket = re.search(rb"\xd9\x20[0-9a-f]{32}", welcome)[0]
        player.send(JOIN)
        player.read_until(JOINED)
        player.close()
        self.assertIn(ticket, self.log_in(hello + ticket).read_until(bytes.fromhex("93 4d 00 01")))

    def test_bad_messages_close_the_socket_with_their_cause(self):
        self.serve()
        text, large, empty, garbled = (self.log_in() for _ in range(4))
        text.send(b"hello", TEXT)
        self.assertEqual(text.close_code(), 1003)
        large.send(bytes(65535), final=False)
        large.send(bytes(100), CONTINUATION)
        self.assertEqual(large.close_code(), 1009)
        for peer, packet in (empty, b""), (garbled, b"\xc1"):
            peer.send(packet)
            peer.read_until(bytes.fromhex("94 4c 00 01"))
            self.assertEqual(peer.close_code(), 1008)
        self.log_in().read_until(WELCOME_HOST)

    def test_foreign_origins_and_hosts_are_refused(self):
        self.serve()
        rebound = f"game.example:{self.http_port}"
        for headers in [{"Origin": "https://game.example"}, {"Origin": "null"},
                        {"Origin": "http://127.0.0.1:1"}, {"Host": "127.0.0.1.example"},
                        {"Origin": f"http://127.0.0.1:{self.http_port}.example"},
                        {"Host": rebound, "Origin": f"http://{rebound}"}]:
            with self.subTest(headers):
                self.assertEqual(self.connect(**headers).status, 403)
                status, body = self.request("/view/level", **headers)
                self.assertEqual(status, 403)
                self.assertIn(b"--allow-", body)
                self.assertEqual(self.request("/healthz", **headers), (200, b"ok\n"))
        for name in "127.0.0.1", "localhost":
            host = f"{name}:{self.http_port}"
            self.log_in(Host=host, Origin=f"http://{host}").read_until(WELCOME_HOST)

    def test_flags_allow_what_they_list_and_no_more(self):
        self.serve("--allow-origin", "https://a.example,http://localhost:5173",
                   "--allow-host", "game.example", "--open")
        self.log_in(HELLO_PLAYER, Origin="http://localhost:5173").read_until(WELCOME_PLAYER)
        self.assertEqual(self.request("/view/level", Host="Game.Example")[0], 200)
        self.assertEqual(self.connect(Origin="http://a.example").status, 403)
        self.assertEqual(self.connect(Host="a.example").status, 403)

    def test_requests_through_a_local_proxy_are_not_local(self):
        self.serve("--allow-host", "game.localhost")
        for headers in [{"Host": "game.localhost"}, {"X-Forwarded-For": "someone"},
                        {"Forwarded": "for=someone"}, {"X-Real-IP": "someone"}, {"Via": "1.1 x"}]:
            with self.subTest(headers):
                self.log_in(**headers).read_until(FORBIDDEN)
                self.log_in(HELLO_PLAYER, **headers).read_until(WELCOME_PLAYER)
                self.assertEqual(self.request("/view/cells?radius=0", **headers)[0], 403)

    def test_public_site_or_name_needs_a_key_or_open(self):
        self.write("yard.map", YARD)
        serve = ["serve", self.write("room.json", WORLD), "--port", 0]
        for flag, value in [("--allow-origin", "http://localhost:1,https://a.example"),
                            ("--allow-origin", "*"), ("--allow-origin", "http://localhost.example"),
                            ("--allow-host", "a.example"), ("--allow-host", "*")]:
            result = self.run_program(*serve, flag, value, status=2)
            self.assert_mentions(result.stderr, flag, value.split(",")[-1], "--key", "--open")
        self.serve("--allow-origin", "http://localhost:5173,http://[::1]:1,http://127.0.0.2")
        self.log_in(Origin="http://localhost:5173").read_until(WELCOME_HOST)

    def test_open_server_gives_loopback_no_more_than_anyone(self):
        self.serve("--open")
        self.log_in().read_until(FORBIDDEN)
        self.assertEqual(self.request("/view/level")[0], 200)
        for path in "cells?radius=0", "explain?from=1,1&to=2,2&radius=0":
            self.assertEqual(self.request(f"/view/{path}")[0], 403)

    def test_offer_of_http_2_is_ignored(self):
        self.serve()
        offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c",
                 "HTTP2-Settings": "AAMAAABkAAQCAAAAAAIAAAAA"}
        self.assertEqual(self.request("/healthz", **offer), (200, b"ok\n"))
        self.assertIn(b"wend_", self.request("/metrics", **offer)[1])
        self.assertEqual(self.request("/view/level", **offer), self.request("/view/level"))
        self.assertEqual(self.request("/view/level", Host="a.example", **offer)[0], 403)

    def test_flag_that_could_never_match_is_an_error(self):
        for flag, value in [("--allow-origin", "a.example"), ("--allow-origin", "http://a/"),
                            ("--allow-host", "a.example:80"), ("--allow-host", "a,")]:
            result = self.run_program("demo", "--port", 0, "--seconds", 1, flag, value, status=2)
            self.assertIn(flag, result.stderr)

    def test_routes_describe_the_level_and_explain_a_path(self):
        self.serve()
        level = json.loads(self.request("/view/level")[1])
        self.assertEqual(level["name"], "room.json")
        self.assertEqual([piece["kind"] for piece in level["ground"]], ["polygon", "grid"])
        cells = self.request("/view/ground?piece=1")[1]
        self.assertEqual([cell != 0 for cell in cells], [True, True, False, True, True, True])
        corners = set(struct.iter_unpack("<3i", self.request("/view/cells?radius=0.4")[1]))
        self.assertIn((29600, 0, 9600), corners)
        why = json.loads(self.request("/view/explain?from=2,5&to=28%2C5&radius=0.4")[1])
        self.assertEqual(why["route"], [[2, 0, 5], [28, 0, 5]])
        self.assertEqual(len(why["points"]), 4)
        self.assertTrue(why["merged"])

    def test_routes_give_areas_spawns_edge_kinds_and_the_near_misses_of_check(self):
        edge = {"from": 0, "to": 1, "kind": "climb", "lock": 0}
        world = self.write("yard.json", {
            "ground": [{"rect": [0, 0, 10, 10]}, {"rect": [10, 0, 20, 10], "y": 0.2}],
            "areas": [{"rect": [1, 1, 3, 3], "cost": 4},
                      {"rect": [2, 2, 4, 4], "cost": 0.5, "y": [-1, 2]}],
            "objects": [{"id": "ladder", "at": [5, 0, 5],
                         "graph": {"nodes": [[0, 0, 0], [0, 3, 1]], "edges": [edge]}}],
            "spawns": [[2, 0, 8]],
        })
        self.listen("serve", world)
        self.addCleanup(self.stop, self.server)
        level = json.loads(self.request("/view/level")[1])
        self.assertEqual([(area["cost"], area["y"]) for area in level["areas"]],
                         [(4, None), (0.5, [-1, 2])])
        self.assertEqual(level["spawns"], [[2, 0, 8]])
        self.assertLessEqual(edge.items(), level["models"][0]["edges"][0].items())
        checked = json.loads(self.run_program("check", world, "--json").stdout)["near_misses"]
        self.assertEqual([miss["kind"] for miss in checked], ["step"])
        for _ in range(2):
            self.assertEqual(json.loads(self.request("/view/misses?radius=0.4")[1]), checked)

    def test_level_of_a_server_with_a_key_needs_a_token(self):
        token = self.make_token("--may", "see_all")
        self.serve("--key", "key")
        for path in ["level", "ground?piece=1", "cells?radius=0",
                     "explain?from=1,1&to=2,2&radius=0"] * 2:
            for text, status in ("", 401), (f"Bearer x{token}", 401), (f"Bearer {token}", 200):
                self.assertEqual(self.request(f"/view/{path}", Authorization=text)[0], status)

    def test_player_learns_of_no_dynamic_object_from_the_port(self):
        token = self.make_token()
        self.serve("--key", "key", "--guests")
        for headers in {}, {"Authorization": f"Bearer {token}"}:
            self.assertEqual(json.loads(self.request("/view/level", **headers)[1])["objects"], [])
            for path, status in [("/view/explain?from=2,5&to=28,5&radius=0", 403),
                                 ("/view/cells?radius=0", 403), ("/view/misses?radius=0", 403),
                                 ("/edit/file", 404)]:
                self.assertEqual(self.request(path, **headers)[0], status, path)
        self.assertEqual(self.request("/view/level", Authorization=f"Bearer x{token}")[0], 401)

    def test_bad_requests_are_refused_with_their_cause(self):
        self.serve()
        for path, status, cause in [("/view/ground?piece=2", 400, b"piece"),
                                    ("/view/ground", 400, b"piece"),
                                    ("/view/cells?radius=9", 400, b"radius"),
                                    ("/view/explain?from=1,1&to=nan,1&radius=0", 400, b"to"),
                                    ("/../room.json", 404, b"not found")]:
            answer = self.request(path)
            self.assertEqual(answer[0], status, path)
            self.assertIn(cause, answer[1])
        self.assertEqual(self.request("/view/level", "POST", "x")[0], 405)
        self.assertEqual(self.request("/view/level", "HEAD"), (200, b""))
        self.assertEqual(self.connect("/other").status, 404)

    def test_odd_requests_get_an_answer_or_a_close_and_harm_nothing(self):
        self.serve()
        get = "GET /view/level HTTP/1.1\r\nHost: localhost\r\n"
        upgrade = ("GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
                   "Sec-WebSocket-Version: 13\r\nUpgrade: ")
        for text, successes in [
            (f"{get}\r\n{get}\r\n", 1),
            (f"{get}Content-Length: 0\r\n\r\n", 1),
            (f"{get}Content-Length: 99999999999999999999999\r\n\r\nx", 0),
            (f"{get}Content-Length: -1\r\n\r\n", 0),
            (f"{get}Cookie: {'x' * 20000}\r\n\r\n", 0),
            (f"{get}Host: game.example\r\n\r\n", 0),
            (f"{get}Origin: http://localhost\r\nOrigin: null\r\n\r\n", 0),
            ("GET /view/level HTTP/1.0\r\n\r\n", 0),
            ("POST /view/level HTTP/1.1\r\nHost: localhost\r\n\r\n", 0),
            (f"{upgrade}h2c\r\nHTTP2-Settings: AAMAAABk\r\n\r\n", 0),
            (f"{upgrade}websocket\r\n\r\n", 0),
        ]:
            with self.subTest(text[:120]), \
                    socket.create_connection(("127.0.0.1", self.http_port), TIMEOUT_S) as line:
                line.sendall(text.encode())
                answer = b""
                with contextlib.suppress(ConnectionResetError):
                    while piece := line.recv(65536):
                        answer += piece
                self.assertEqual(answer.count(b" 200 OK"), successes, answer[:300])
        self.log_in().read_until(WELCOME_HOST)

    def test_server_stops_cleanly_with_sockets_open(self):
        self.serve()
        self.connect()
        peer = self.log_in()
        peer.send(JOIN)
        peer.read_until(JOINED)
        self.stop()


unittest.main()
