"""Which nodes a cluster admits, and how they connect to NATS."""

import os
import re
import shutil
import subprocess
import unittest

from nodes import FIELD, ClusterTest, Watcher, await_true
from running import of_kind, put


class RefusalTest(ClusterTest):
    def refuse(self, arguments, *parts):
        message = self.run_program(*arguments, status=2).stderr
        self.assert_mentions(message, *parts)
        return message


class Options(RefusalTest):
    def test_invalid_options_are_named(self):
        nats = ["--nats", self.nats.url]
        for options, cause in [
            (["--regions", "2x1"], "--regions needs --nats"),
            ([*nats, "--regions", "2"], "such as 4x2"), ([*nats, "--regions", "0x1"], "such as"),
            ([*nats, "--regions", "2x1x1"], "such as"), ([*nats, "--regions", "17x16"], "256"),
            ([*nats, "--regions", "99999999999999999999x1"], "--regions"),
            ([*nats, "--advertise", "a b"], "--advertise"),
            ([*nats, "--advertise", "a:0"], ":PORT"),
            ([*nats, "--advertise-ws", "http://a"], "wss://"),
            ([*nats, "--cluster", "a.b"], "letters"),
            ([*nats, "--bind", "0.0.0.0", "--open"], "needs --advertise"),
            ([*nats, "--advertise", "0.0.0.0:7450"], "its own address"),
            ([*nats, "--nats-cert", "c"], "go together"),
            ([*nats, "--nats-ca", "none"], "none: No such"),
            ([*nats, "--nats-creds", "none"], "none: No such"),
            (["--nats", ","], "URLs"),
        ]:
            with self.subTest(options):
                self.refuse(["serve", "world.json", "--port", 0, *options], cause)

    def test_a_nats_that_is_missing_or_has_no_jetstream_is_named(self):
        plain = self.start_nats("plain")
        self.refuse(self.serve_arguments(url=plain.url), "no JetStream")
        plain.kill()
        url = plain.url.replace("//", "//ada:sesame@")
        self.assertNotIn("sesame", self.refuse(self.serve_arguments(url=url), "no server answers"))


class Metrics(ClusterTest):
    def test_those_that_users_rely_on_keep_their_names_and_kinds(self):
        page = self.add_node().get("/metrics")[1]
        kinds = dict(re.findall(r"# TYPE wend_cluster_(\S+) (\S+)", page))
        gauges = ["nodes", "regions", "vacant_regions", "held_characters", "clock_offset_seconds"]
        counters = ["handed_out", "handed_in", "rescued", "relayed", "gaps", "news_bytes", "writes",
                    "sent_bytes", "received_bytes"]
        self.assertEqual(kinds, {**{name: "gauge" for name in gauges},
                                 **{f"{name}_total": "counter" for name in counters}})


class Agreement(RefusalTest):
    def test_another_level_planner_or_grid_is_refused_until_it_replaces_the_last(self):
        node = self.add_node()
        self.at(node).edit(put("crate", 5, 5))
        self.write("other.json", {**FIELD, "spawns": [[1, 0, 1]]})
        other = self.serve_arguments("other.json")
        self.refuse(other, "level differs", "--new-level")
        self.refuse([*self.serve_arguments()[:-1], "2x2"], "--regions 3x1, not 2x2")
        self.refuse([*other, "--new-level"], "all other nodes to be stopped")
        apart = self.add_node("--cluster", "apart", world="other.json")
        self.assertEqual(apart.metric("wend_cluster_nodes"), 1)

        self.stop_node(node)
        watcher = Watcher(self, self.add_node("--new-level", world="other.json"))
        await_true(lambda: "crate" in watcher.objects(), "the edit")
        self.refuse(self.serve_arguments(), "level differs")

    def test_another_key_or_the_same_address_is_refused(self):
        self.run_program("key", "k")
        node = self.add_node()
        self.refuse([*self.serve_arguments(), "--key", "k"], node.address, "another --key")
        self.refuse([*self.serve_arguments(), "--advertise", node.address], "its own --advertise")
        self.kill_node(node)
        self.add_node("--advertise", node.address, "--key", "k")

    def test_a_database_of_another_world_is_refused_and_its_own_goes_on(self):
        self.listen("serve", "world.json", "--db", "lone.db")
        self.stop()
        self.refuse([*self.serve_arguments(), "--db", "lone.db"], "lone.db", "another --db")
        node = self.add_node()
        self.at(node).edit(put("crate", 5, 5))
        self.stop_node(node)
        self.refuse(["serve", "world.json", "--port", 0, "--db", node.db], "Add --nats")
        shutil.copy(self.folder / node.db, self.folder / "alone.db")
        self.listen("serve", "world.json", "--db", "alone.db", "--new-level")
        self.edit({"remove": "crate"})
        self.at(self.add_node()).edit({"remove": "crate"})
        watcher = Watcher(self, self.add_node(db=node.db))
        await_true(lambda: "cart" in watcher.objects(), "a view")
        self.assertNotIn("crate", watcher.objects())
        self.all_nodes.pop()
        self.stop_all_and_check_recordings()

    def test_a_node_whose_clock_is_off_says_so_and_takes_no_region_until_it_is_right(self):
        right = self.add_node()
        self.write("offset", "200")
        self.environment.update(LD_PRELOAD=os.environ["WEND_CLOCK_SHIM"], WEND_CLOCK_FILE="offset")
        wrong = self.add_node()
        status, text = wrong.get("/healthz")
        self.assertEqual(status, 503)
        self.assert_mentions(text + wrong.log(), "clock is", "ms ahead of", "takes no region")
        self.assertAlmostEqual(wrong.metric("wend_cluster_clock_offset_seconds"), 0.2, delta=0.1)
        self.at(wrong).run_client("walk", "--from", "2,4", "--to", "40,4", "--speed", 40)
        self.assertEqual((len(right.regions()), wrong.regions()), (3, set()))
        self.write("offset", "0")
        self.await_shares()
        self.assertEqual(wrong.get("/healthz")[0], 200)


class Credentials(RefusalTest):
    def openssl(self, *arguments):
        subprocess.run(["openssl", "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec",
                        "-pkeyopt", "ec_paramgen_curve:prime256v1", *arguments],
                       cwd=self.folder, check=True, capture_output=True)

    def test_a_password_or_a_token_comes_from_a_file_or_the_url(self):
        self.nats = self.start_nats("user", "-js", "--user", "ada", "--pass", "se:same")
        self.refuse(self.serve_arguments(), "uthorization")
        self.write("wrong", "ada:other\n")
        self.refuse([*self.serve_arguments(), "--nats-creds", "wrong"], "uthorization")
        self.add_node("--nats-creds", self.write("right", "\ufeffada:se:same\r\n"))
        self.nats = self.start_nats("token", "-js", "--auth", "sesame")
        self.add_node("--nats-creds", self.write("token.txt", "sesame"))
        node = self.add_node(url=self.nats.url.replace("//", "//sesame@"))
        self.assertNotIn("sesame", node.log())

    def test_the_documented_subjects_are_enough(self):
        subjects = ["wend.wend.>", "$KV.wend-world.>", "$KV.wend-live.>", "$JS.>", "_INBOX.>"]
        user = {"user": "ada", "password": "sesame",
                "permissions": {"publish": subjects, "subscribe": subjects}}
        settings = self.write("nats.conf", {"authorization": {"users": [user]}})
        self.nats = self.start_nats("limited", "-js", "-c", self.folder / settings)
        west, _ = self.add_nodes(2, "--nats-creds", self.write("ada", "ada:sesame"))
        self.at(west).edit(put("crate", 5, 50))
        events = self.run_client("walk", "--from", "110,4", "--to", "150,4", "--speed", 40)
        self.assertEqual(len(of_kind(events, "handoff")), 1)
        self.assertNotIn("Violation", (self.nats.folder / "nats.log").read_text())

    def test_both_ends_check_each_others_certificates(self):
        for name in ("ca", "stranger"):
            self.openssl("-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem")
        for name, host in [("nats", 1), ("node", 1), ("astray", 9)]:
            self.openssl("-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem",
                         "-CA", "ca.pem", "-CAkey", "ca.key",
                         "-addext", f"subjectAltName=IP:127.0.0.{host}")

        def serve_as(name):
            self.nats = self.start_nats(
                f"{name}-tls", "-js", "--tlsverify", "--tlscacert", self.folder / "ca.pem",
                "--tlscert", self.folder / f"{name}.pem", "--tlskey", self.folder / f"{name}.key")
        own = ["--nats-cert", "node.pem", "--nats-key", "node.key"]
        serve_as("nats")
        self.refuse([*self.serve_arguments(), "--nats-ca", "stranger.pem", *own], "connect to NATS")
        self.refuse([*self.serve_arguments(), "--nats-ca", "ca.pem"], "connect to NATS")
        self.at(self.add_node("--nats-ca", "ca.pem", *own)).edit(put("crate", 5, 5))
        serve_as("astray")
        self.refuse([*self.serve_arguments(), "--nats-ca", "ca.pem", *own], "connect to NATS")


if __name__ == "__main__":
    unittest.main()
