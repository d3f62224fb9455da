"""Connections that are idle, do not read or fall silent, against a real server."""

import contextlib
import re
import resource
import socket
import time
import unittest
from http.client import HTTPConnection

import msgpack
from frames import BINARY, PING_FRAME, PONG_FRAME, Socket
from peers import (FOR_STEER, FOR_STOP, HELLO, HOST, JOIN, JOINED, MOVE, PATH, PLAYER,
                   SPECTATOR, STEER, VIEW, WELCOME, Peer)
from running import TIMEOUT_S, ServerTest

ROAD = {"ground": [{"rect": [0, 0, 2000, 10]}], "spawns": [[2, 0, 2]]}
EAST = [1, 0]
# This is well over the 2 s of silence that stop a character.
HOLD_S = 5


class Browser(Socket):
    """Sends batches, and answers pings only while it reads."""

    def say(self, *messages):
        self.send(msgpack.packb(messages))

    def read_batch(self):
        kind, payload = self.read()
        if kind == PING_FRAME:
            self.send(payload, PONG_FRAME)
        return msgpack.unpackb(payload) if kind == BINARY else []

    def await_message(self, kind):
        while not (found := [message for message in self.read_batch() if message[0] == kind]):
            pass
        return found[0]


class ConnectionTest(ServerTest):
    def serve(self, *arguments, **options):
        self.log = self.folder / "log"
        with open(self.log, "w") as log:
            self.listen("serve", self.write("road.json", ROAD), *arguments, stderr=log, **options)

    def browser(self, role=None):
        browser = Browser(self.http_port, {})
        self.addCleanup(browser.close)
        if role is not None:
            browser.say([HELLO, 1, role])
            browser.await_message(WELCOME)
        return browser

    def peer(self, role=PLAYER):
        peer = Peer(self.port)
        self.assertEqual(peer.hello(None, role)[0], WELCOME)
        return peer

    def assert_healthy(self):
        connection = HTTPConnection("127.0.0.1", self.http_port, timeout=TIMEOUT_S)
        self.addCleanup(connection.close)
        connection.request("GET", "/healthz")
        self.assertEqual(connection.getresponse().status, 200)


class Crowding(ConnectionTest):
    def setUp(self):
        super().setUp()
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if most < 4096:
            self.skipTest("the hard limit on open files is below 4,096")
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65536), most))

    def serve_with_files(self, soft, hard, *arguments):
        self.serve(*arguments,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard)))

    def open_idle(self, source):
        line = socket.create_connection(("127.0.0.1", self.http_port), TIMEOUT_S, (source, 0))
        self.addCleanup(line.close)
        return line

    def test_idle_connections_make_room_for_players_and_probes(self):
        self.serve("--max-clients", 4)
        player = self.browser(PLAYER)
        patient = self.open_idle("127.0.0.2")
        first = self.open_idle("127.0.0.1")
        for index in range(1500):
            self.browser() if index % 2 else self.open_idle("127.0.0.1")
        self.assert_healthy()
        self.browser(PLAYER)
        player.say([JOIN, 1])
        player.await_message(JOINED)
        with contextlib.suppress(ConnectionResetError):
            self.assertEqual(first.recv(1), b"")
        # The oldest of all was spared, since its address has few.
        patient.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        self.assertIn(b" 200 ", patient.recv(100))
        self.assertEqual(self.log.read_text().count("make room"), 1)
        self.stop()

    def test_browsers_count_under_max_clients_whatever_the_soft_limit_on_files(self):
        self.serve_with_files(1024, 4096, "--max-clients", 1200)
        stock = self.peer()
        for _ in range(1199):
            self.browser(PLAYER)
            stock.host.service(0)
        last = self.browser()
        last.say([HELLO, 1])
        last.read_until(b"the server is full, with 1200 clients")
        self.assert_healthy()
        self.stop()

    def test_server_with_few_files_says_so_and_stays_healthy(self):
        self.serve_with_files(256, 256)
        for _ in range(96):
            self.browser(PLAYER)
        last = self.browser()
        last.say([HELLO, 1])
        last.read_until(b"may open no more files")
        for _ in range(400):
            self.open_idle("127.0.0.1")
        self.assert_healthy()
        self.stop()


class Reading(ConnectionTest):
    def test_websocket_that_never_reads_is_dropped_for_its_bytes_and_logged(self):
        self.serve()
        host = self.browser(HOST)
        for _ in range(4):
            host.say(*[[JOIN, 0, None, 0, 0, bytes(1000)]] * 50)
        stalled = self.browser(SPECTATOR)
        # Each pair asks for 400 kB of views.
        with contextlib.suppress(ConnectionError):
            for _ in range(1000):
                stalled.say([VIEW, 0, 0, [2000, 0, 2000]], [VIEW, 0, 0, None, True])
                time.sleep(0.005)
        with self.assertRaises(ConnectionError):
            while True:
                stalled.say()
                time.sleep(0.05)
        waiting, = re.findall(r"dropped: it reads too slowly, and (\d+) KiB", self.log.read_text())
        self.assertLess(int(waiting), 64 * 1024)
        self.assert_healthy()
        self.stop()


class Steering(ConnectionTest):
    def assert_not_stopped(self, messages):
        reasons = [message[3] for message in messages if message[0] == PATH]
        self.assertIn(FOR_STEER, reasons)
        self.assertNotIn(FOR_STOP, reasons)

    def steer_in_browser(self):
        browser = self.browser(PLAYER)
        browser.say([JOIN, 1])
        character = browser.await_message(JOINED)[2]
        browser.say([STEER, 2, character, EAST])
        return browser, character

    def test_enet_client_steers_on_until_it_falls_silent_and_the_recording_verifies(self):
        self.serve("--db", "w.db")
        host = self.peer(HOST)
        steerer, walker = host.ask(JOIN)[2], host.ask(JOIN)[2]
        host.send([STEER, 0, steerer, EAST], [MOVE, 0, walker, [1900000, 2000]])
        self.assert_not_stopped(host.idle(HOLD_S))
        watcher = self.peer(SPECTATOR)
        watcher.await_path(steerer, FOR_STOP)
        self.stop()
        paths = self.json_lines("replay", "w.db", "--json", "--character", walker)
        self.assertEqual([path["reason"] for path in paths if "reason" in path], ["spawn", "move"])
        self.assertTrue(self.json_lines("replay", "w.db", "--verify", "--json")[0]["match"])

    def test_browser_steers_on_while_it_only_answers_pings(self):
        self.serve()
        browser, character = self.steer_in_browser()
        messages = []
        deadline = time.monotonic() + HOLD_S
        while time.monotonic() < deadline:
            messages += browser.read_batch()
        self.assert_not_stopped(messages)
        self.peer(SPECTATOR).await_path(character, FOR_STOP)

    def test_character_of_a_lost_connection_stops_within_its_grace_period(self):
        self.serve()
        watcher = self.peer(SPECTATOR)
        browser, character = self.steer_in_browser()
        watcher.await_path(character, FOR_STEER)
        browser.close()
        watcher.await_path(character, FOR_STOP)


if __name__ == "__main__":
    unittest.main()
