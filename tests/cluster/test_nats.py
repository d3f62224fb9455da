"""A node outlasts NATS's refusals and names them, and acknowledges only what JetStream has."""

import re
import signal
import subprocess
import unittest
from pathlib import Path

from nodes import NATS, ClusterTest, await_true, metres
from peers import (CHARACTER, DONE, ERROR, HOST, JOIN, LEAVE, NOT_STORED, PUT, READY, SET_DATA,
                   TELEPORT, Peer)
from running import put
from proxy import Proxy

MANUAL_SETTINGS = Path(__file__).resolve().parents[2] / "docs/examples/nats.conf"
BOX = [1, 500, 500, 500]


class NewerConflicts(Proxy):
    """Has NATS report each lost race with the code that its later releases also use."""

    conflicts = 0

    def rewrite(self, command):
        self.conflicts += command.count(b'"err_code":10071')
        return command.replace(b'"err_code":10071', b'"err_code":10164')


class UnknownAtFirst(Proxy):
    """Has JetStream once deny a bucket that the node has just made."""

    stage = "before"

    def rewrite(self, command):
        if self.stage == "before" and b"stream_create_response" in command:
            self.stage = "made"
        elif self.stage == "made" and b"stream_info_response" in command:
            self.stage = "denied"
            body = b'{"error":{"code":404,"err_code":10059,"description":"stream not found"}}'
            return b"%s %d\r\n%s\r\n" % (b" ".join(command.split()[:3]), len(body), body)
        return command


class Refusals(ClusterTest):
    columns = 1

    def set_password(self, password):
        settings = {"jetstream": "enabled", "authorization": {"user": "ada", "password": password}}
        return self.folder / self.write("nats.conf", settings)

    def test_a_node_that_nats_refuses_logs_why_and_reconnects(self):
        self.nats = self.start_nats("guarded", "-c", self.set_password("first"))
        node, = self.add_nodes(1, "--nats-creds", self.write("ada", "ada:first"))
        host, _ = self.log_in(node, HOST)

        def restart_with(password):
            self.nats.kill()
            self.set_password(password)
            self.nats.start()

        def await_refusal(password):
            restart_with(password)
            await_true(lambda: "uthorization" in node.get("/healthz")[1], "the cause")
            self.assertIn("uthorization", node.log())

        def await_recovery():
            await_true(lambda: host.ask(PUT, "crate", None, BOX, metres(9, 9))[0] == DONE,
                       "an edit")
            self.assertEqual(node.get("/healthz")[0], 200)

        await_refusal("second")
        restart_with("first")
        await_recovery()
        await_refusal("third")
        self.write("ada", "ada:third")
        await_recovery()
        await_refusal("fourth")
        self.stop_node(node)
        self.assertNotRegex(node.log(), "first|second|third")

    def test_full_storage_is_logged_in_the_words_of_jetstream(self):
        settings = self.write("nats.conf", {"jetstream": {"max_file_store": 64 * 1024}})
        self.nats = self.start_nats("small", "-c", self.folder / settings)
        node, = self.add_nodes(1)
        host, _ = self.log_in(node, HOST)
        answers = [host.ask(PUT, f"crate-{number}", None, BOX, metres(9, 9), None, None, None,
                            bytes(1000))[0] for number in range(100)]
        self.assertEqual((answers[0], answers[-1]), (DONE, ERROR))
        await_true(lambda: re.search(r"JetStream refuses.*resource.*error 100\d\d", node.log()),
                   "the cause")
        self.assertEqual(node.log().count("JetStream refuses"), 1)

    def test_an_edit_that_loses_a_race_under_the_newer_code_is_written_again(self):
        proxies = [NewerConflicts(self.nats.port) for _ in range(2)]
        hosts = []
        for proxy in proxies:
            self.addCleanup(proxy.close)
            hosts.append(self.log_in(self.add_node(url=proxy.url), HOST)[0])
        for proxy in proxies:
            proxy.conflicts = 0

        def race():
            self.nats.process.send_signal(signal.SIGSTOP)
            for x, host in enumerate(hosts):
                host.send([PUT, 1, "crate", None, BOX, metres(9 + x, 9)])
                host.ask(LEAVE, 999)
            self.nats.process.send_signal(signal.SIGCONT)
            self.assertEqual([host.read(DONE, ERROR) for host in hosts], [[DONE, 1]] * 2)
            return sum(proxy.conflicts for proxy in proxies)

        await_true(race, "a lost race")

    def test_a_node_waits_for_a_new_bucket_that_jetstream_does_not_know_yet(self):
        proxy = UnknownAtFirst(self.nats.port)
        self.addCleanup(proxy.close)
        self.at(self.add_node(url=proxy.url)).edit(put("crate", 5, 5))
        self.assertEqual(proxy.stage, "denied")

    def test_the_manuals_settings_sync_every_write(self):
        release = subprocess.run([NATS, "--version"], capture_output=True, text=True).stdout
        if [int(part) for part in re.findall(r"\d+", release)[:2]] < [2, 10]:
            self.skipTest("this NATS cannot sync every write")
        settings = re.sub(r"store_dir.*", "", MANUAL_SETTINGS.read_text())
        self.nats = self.start_nats("manual", "-c", self.folder / self.write("nats.conf", settings),
                                    "-m", -1, "--ports_file_dir", self.folder / "manual")
        self.at(self.add_node()).edit(put("crate", 5, 5))
        self.assertTrue(self.nats.report("/varz")["jetstream"]["config"]["sync_always"])


class Records(ClusterTest):
    columns = 2

    def data_at(self, node, ticket):
        host = Peer(node.port)
        self.assertEqual(host.hello(None, HOST, ticket)[5], ticket)
        await_true(node.held, "a failover")
        viewer, _ = self.log_in(node, HOST)
        shown = {}
        while (message := viewer.read(CHARACTER, READY))[0] == CHARACTER:
            shown[message[1]] = message[3]
        return shown

    def test_data_that_is_acknowledged_outlives_its_node(self):
        west, east = self.add_nodes(2)
        host, ticket = self.log_in(west, HOST)
        character = host.ask(JOIN, metres(170, 4))[2]
        await_true(east.held, "a hand-off")
        # So many changes in a row use up the writes that a record gets at once.
        for number in range(12):
            self.assertEqual(host.ask(SET_DATA, character, b"%d" % number)[0], DONE)
        self.kill_node(east)
        self.assertEqual(self.data_at(west, ticket), {character: b"11"})

    def test_a_change_that_jetstream_has_not_confirmed_is_not_acknowledged(self):
        node, proxy = self.add_proxied_node()
        self.await_shares()
        host, _ = self.log_in(node, HOST)
        ids = [host.ask(JOIN, metres(5, z))[2] for z in (2, 4, 6)]
        proxy.loses_replies = proxy.loses_replies_to_sessions = True
        host.send([SET_DATA, 11, ids[0], b"new"], [LEAVE, 12, ids[1]],
                  [TELEPORT, 13, ids[2], metres(9, 9)])
        for _ in ids:
            self.assert_error(host.read(DONE, ERROR), NOT_STORED, "not confirmed")
        proxy.loses_replies = proxy.loses_replies_to_sessions = False
        await_true(lambda: host.ask(SET_DATA, ids[0], b"newer")[0] == DONE, "a confirmed change")

    def test_changes_are_acknowledged_across_hand_offs(self):
        west, east = self.add_nodes(2)
        host, _ = self.log_in(west, HOST)
        character = host.ask(JOIN, metres(5, 4))[2]
        for number in range(10):
            host.send([SET_DATA, 101, character, b"%d" % number],
                      [TELEPORT, 102, character, metres(5 if number % 2 else 170, 4)])
            self.assertEqual([host.read(DONE, ERROR) for _ in range(2)], [[DONE, 101], [DONE, 102]])
        self.assertGreater(west.metric("wend_cluster_handed_out_total"), 0)
        self.assertEqual(host.ask(LEAVE, character)[0], DONE)
        self.assertEqual(self.stop_all_and_check_recordings(), 1)


if __name__ == "__main__":
    unittest.main()
