"""A real server as an operator meets it: behind a bad network, and through its metrics and log."""

import json
import os
import re
import subprocess
import sys
import unittest
from http.client import HTTPConnection

from relay import Relay
from running import CLIENT, TIMEOUT_S, ServerTest, read_until

HALL = {"ground": [{"rect": [0, 0, 60, 20]}], "objects": [
    {"id": "cart", "box": [2, 1, 1], "at": [40, 0, 1], "dynamic": True,
     "patrol": {"points": [[40, 0, 1], [40, 0, 19]], "speed": 1.5}}]}
SAMPLE = re.compile(r'([a-z_]+)(\{[a-z]+="[^"]*"(,[a-z]+="[^"]*")*\})? ([0-9.]+)')


def paths_of(events):
    return {(event["character"], event["seq"]): event for event in events if "seq" in event}


class Operations(ServerTest):
    def serve(self, *options, **popen_options):
        self.listen("serve", self.write("hall.json", HALL), *options, **popen_options)
        return self.server

    def patient(self, command, address, *options):
        return self.start(CLIENT, command, address, "--timeout", "60", *options)

    def metrics(self):
        connection = HTTPConnection("127.0.0.1", self.http_port, timeout=TIMEOUT_S)
        self.addCleanup(connection.close)
        connection.request("GET", "/metrics")
        response = connection.getresponse()
        self.assertIn("version=0.0.4", response.getheader("content-type"))
        samples, family = {}, None
        for line in response.read().decode().splitlines():
            if line.startswith("#"):
                family = line.split()[2]
                continue
            name, labels, _, value = SAMPLE.fullmatch(line).groups()
            self.assertTrue(name.startswith(family), line)
            samples[name + (labels or "")] = float(value)
        return samples

    def test_peers_behind_a_lossy_relay_get_the_servers_paths(self):
        seed = int(os.environ.get("WEND_SEED", 1))
        print("seed", seed, file=sys.stderr)
        self.serve()
        relay = Relay(self.port, loss=0.2, delay_s=0.2, seed=seed)
        self.addCleanup(relay.close)
        direct = self.patient("watch", self.address)
        watchers = [self.patient("watch", relay.address),
                    self.patient("watch", relay.address, "--at", "30,10", "--range", "35")]
        for watcher in [direct, *watchers]:
            read_until(watcher, event="object")
        walkers = [self.patient("walk", relay.address, "--from", f"2,{z}", "--to", f"58,{z}",
                                "--speed", "6") for z in (4, 10, 16)]
        truth = []
        for number in range(len(walkers)):
            truth += read_until(direct, reason="move")
            crate = {"id": f"crate-{number}", "box": [2, 1, 2],
                     "at": [25, 0, truth[-1]["points"][0][2]]}
            self.edit({"put": crate})
        walked = [read_until(walker, event="arrived") for walker in walkers]

        self.edit({"remove": "cart"})
        sent = paths_of(truth + read_until(direct, event="removed"))
        for watcher in watchers:
            self.assertEqual(paths_of(read_until(watcher, event="removed")), sent)
        for events in walked:
            own = paths_of(events)
            self.assertEqual(own, {key: sent[key] for key in own})
            self.assertEqual([seq for _, seq in own], list(range(1, len(own) + 1)))
            self.assertEqual(events[-1]["at"][0], 58)
        replanned = {key[0] for key in sent if sent[key]["reason"] in ("collision", "blocked")}
        self.assertEqual(len(replanned), len(walkers))
        self.assertGreater(relay.lost, relay.received / 10)
        self.assertGreater(relay.reordered, 0)

    def test_metrics_count_what_happened(self):
        self.serve()
        walker = self.patient("walk", self.address, "--from", "2,2", "--to", "30,2",
                              "--speed", "0.1")
        read_until(walker, reason="move")
        self.edit({"remove": "ghost"}, status=2)
        samples = self.metrics()
        expected = {
            "wend_characters": 1,
            "wend_objects": 1,
            "wend_connections_total": 2,
            'wend_paths_total{reason="spawn"}': 1,
            'wend_paths_total{reason="move"}': 1,
            'wend_paths_total{reason="blocked"}': 0,
            'wend_refusals_total{code="not_found"}': 1,
            'wend_plan_seconds_count{stage="route"}': 1,
            'wend_plan_seconds_bucket{stage="route",le="+Inf"}': 1,
        }
        self.assertEqual({name: samples[name] for name in expected}, expected)
        self.assertIn(samples["wend_peers"], (1, 2))
        self.assertGreater(samples["wend_udp_sent_bytes_total"], samples["wend_sent_bytes_total"])
        self.assertGreater(samples["wend_sent_bytes_total"], 0)
        buckets = [samples[name] for name in samples if name.startswith("wend_tick_seconds_bucket")]
        self.assertEqual(buckets, sorted(buckets))
        self.assertEqual(buckets[-1], samples["wend_tick_seconds_count"])

    def logged(self, *options):
        server = self.serve(*options, stderr=subprocess.PIPE)
        self.edit({"remove": 'é"\n\x1b[2J\x9bforged'}, status=2)
        server.terminate()
        return server.communicate(timeout=TIMEOUT_S)[1].splitlines()

    def test_log_has_levels_and_keeps_users_text_on_its_line(self):
        entries = [json.loads(line) for line in self.logged("--log-level", "debug", "--log-json")]
        self.assertEqual(list(entries[0]), ["time", "level", "message"])
        [refusal] = [entry for entry in entries if "forged" in entry["message"]]
        self.assertEqual(refusal["level"], "debug")
        self.assertIn('é"??[2J??forged', refusal["message"])
        lines = self.logged("--log-level", "info")
        self.assertRegex(lines[-1], r"^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z info  stopping on SIGTERM$")
        self.assertNotIn("forged", "".join(lines))
        self.assertEqual(self.logged("--log-level", "off"), [])

    def test_a_log_that_nobody_reads_does_not_stop_the_server(self):
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        self.addCleanup(os.close, writing)
        os.set_blocking(writing, False)
        with self.assertRaises(BlockingIOError):
            while os.write(writing, b"." * 4096):
                pass
        os.set_blocking(writing, True)
        self.serve("--log-level", "debug", stderr=writing)
        self.edit({"remove": "cart"})


unittest.main()
