"""Starting against three NATS servers, or one that denies a node something."""

import contextlib
import json
import re
import socket
import subprocess
import time
import unittest

from nodes import ClusterTest, Node, Watcher, await_true
from running import CLIENT, TIMEOUT_S, put
from proxy import Proxy

UNSAFE = "replicated buckets are not safe"
GROUP_PATIENCE_S = 15


class FakeVersion(Proxy):
    """Changes the version that NATS reports in its INFO line."""

    def __init__(self, nats_port, release):
        self.release = release
        super().__init__(nats_port)

    def forward(self, source, target):
        with contextlib.suppress(OSError):
            if source.getpeername()[1] == self.nats_port:
                with source.makefile("rb", buffering=0) as stream:
                    facts = {**json.loads(stream.readline()[5:]), "version": self.release}
                facts.pop("connect_urls", None)
                target.sendall(f"INFO {json.dumps(facts)}\r\n".encode())
        super().forward(source, target)


class FakeVersionTest(ClusterTest):
    def fake_version(self, server, release="2.10.27"):
        """A node refuses replicas on Debian 12's NATS, whose faults these tests do not reach."""
        disguise = FakeVersion(server.port, release)
        self.addCleanup(disguise.close)
        return disguise.url

    def refuse(self, arguments, *parts):
        message = self.run_program(*arguments, status=2).stderr
        self.assertNotIn("not ready within", message)
        self.assert_mentions(message, *parts)
        return message


class ThreeServers(FakeVersionTest):
    def start_group(self, name):
        """Returns whether the three servers have found each other."""
        with contextlib.ExitStack() as stack:
            free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
            routes = [f"nats://127.0.0.1:{each.getsockname()[1]}" for each in free]
        self.servers = [
            self.start_nats(f"{name}-{i}", "-js", "-n", f"s{i}", "--cluster_name", "three",
                            "--cluster", route, "--routes", ",".join(routes), "-m", -1,
                            "--ports_file_dir", self.folder / f"{name}-{i}")
            for i, route in enumerate(routes)]
        deadline = time.monotonic() + GROUP_PATIENCE_S
        while time.monotonic() < deadline:
            groups = [server.report("/jsz").get("meta_cluster", {}) for server in self.servers]
            if any(len(group.get("replicas") or []) == 2 for group in groups):
                return True
            time.sleep(0.1)
        return False

    def start_servers(self):
        """Leaves three servers that have yet to elect a leader."""
        # At a first start, NATS 2.10 now and then leaves one server out of its group for good.
        for attempt in range(4):
            is_whole = self.start_group(f"group-{attempt}")
            for server in self.servers:
                server.stop()
            if is_whole:
                break
        for server in self.servers:
            server.start()

    def add_nodes_at_once(self):
        arguments = self.serve_arguments(url=",".join(map(self.fake_version, self.servers)))
        processes = {}
        for name in ("first", "second", "third"):
            with open(self.folder / f"{name}.log", "w") as log:
                processes[name] = self.start(self.program, *arguments, "--nats-replicas", 3,
                                             "--log-level", "info", stderr=log)
        self.nodes = [Node(process, self.folder, name) for name, process in processes.items()]
        self.all_nodes += self.nodes
        self.await_shares()

    def leader(self):
        """Only the winner logs the election of a stream's leader."""
        def last_won(server):
            log = (server.folder / "nats.log").read_text()
            return re.findall(r"\] (\S+ \S+) .*new stream leader for .*KV_wend-world", log)[-1:]
        leader = max(self.servers, key=last_won)
        self.assertTrue(last_won(leader))
        return leader

    def is_acknowledged(self, node, name):
        return subprocess.run([CLIENT, "edit", node.address], input=json.dumps(put(name, 5, 50)),
                              capture_output=True, text=True, timeout=TIMEOUT_S).returncode == 0

    def test_nodes_start_together_and_keep_every_edit_when_the_leader_is_killed(self):
        self.start_servers()
        self.add_nodes_at_once()
        self.assertNotIn("no effect", "".join(node.log() for node in self.nodes))
        kept = {f"before-{i}" for i in range(9)}
        for i, name in enumerate(kept):
            self.at(self.nodes[i % 3]).edit(put(name, 5, 50))
        leader = self.leader()
        leader.kill()
        for i, node in enumerate(self.nodes):
            await_true(lambda: self.is_acknowledged(node, f"after-{i}"), "an edit to be taken")
            kept.add(f"after-{i}")
        self.await_shares()
        # A new node knows only what JetStream has kept.
        survivor = [each for each in self.servers if each is not leader][0]
        self.add_node(url=self.fake_version(survivor))
        for node in self.nodes:
            watcher = Watcher(self, node)
            await_true(lambda: kept <= set(watcher.objects()), "every edit")

    def test_replicas_are_refused_on_releases_whose_compare_and_set_is_faulty(self):
        self.start_servers()
        old = self.serve_arguments(url=self.fake_version(self.servers[0], "2.9.10"))
        self.refuse([*old, "--nats-replicas", 3], f"{UNSAFE} on NATS 2.9.10")
        self.add_node("--nats-replicas", 3, url=self.fake_version(self.servers[0]))
        for release in ["2.9.25", "2.10.19"]:
            url = self.fake_version(self.servers[0], release).replace("//", "//ada:sesame@")
            self.refuse(self.serve_arguments(url=url), f"{UNSAFE} on NATS {release}")
        for release in ["2.10.20", "2.11.0-RC.1", "3.0.0"]:
            log = self.add_node(url=self.fake_version(self.servers[0], release)).log()
            self.assertNotIn("no effect", log)
        log = self.add_node("--nats-replicas", 1, url=self.fake_version(self.servers[0])).log()
        self.assert_mentions(log, "--nats-replicas 1 has no effect", "made with 3")


class OneServer(FakeVersionTest):
    def test_another_number_of_replicas_than_the_buckets_have_is_warned_of(self):
        self.assertNotIn("replica", self.add_node().log())
        log = self.add_node("--nats-replicas", 3, url=self.fake_version(self.nats)).log()
        self.assert_mentions(log, "--nats-replicas 3 has no effect", "made with 1")

    def test_a_permanent_error_is_reported_at_once(self):
        self.refuse([*self.serve_arguments(url=self.fake_version(self.nats)), "--nats-replicas", 3],
                    "--nats-replicas 3", "non-clustered")
        self.refuse(self.serve_arguments(url=self.start_nats("plain").url), "no JetStream")

    def test_each_missing_permission_is_named_in_the_words_of_nats(self):
        denials = [("subscribe", "wend.wend.>"), ("subscribe", "_INBOX.>"),
                   ("publish", "wend.wend.>"), ("publish", "$KV.wend-live.>"),
                   ("publish", "$KV.wend-world.>"), ("publish", "$JS.>")]
        users = [{"user": f"u{i}", "password": "sesame", "permissions": {verb: {"deny": [subject]}}}
                 for i, (verb, subject) in enumerate(denials)]
        users.append({"user": "all", "password": "sesame"})
        settings = self.write("nats.conf", {"authorization": {"users": users}})
        url = self.start_nats("limited", "-js", "-c", self.folder / settings).url
        # A node that joins has less to write than the first.
        self.add_node(url=url.replace("//", "//all:sesame@"))
        for i, (verb, subject) in enumerate(denials):
            with self.subTest(f"{verb} {subject}"):
                self.refuse(self.serve_arguments(url=url.replace("//", f"//u{i}:sesame@")),
                            f"Permissions Violation for {verb[:3].title()}", subject[:-1])

    def test_a_missing_or_untrusted_certificate_is_hinted_at(self):
        for name in ("nats", "stranger"):
            subprocess.run(
                ["openssl", "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec", "-pkeyopt",
                 "ec_paramgen_curve:prime256v1", "-subj", f"/CN={name}", "-keyout", f"{name}.key",
                 "-out", f"{name}.pem", "-addext", "subjectAltName=IP:127.0.0.1"],
                cwd=self.folder, check=True, capture_output=True)
        own = self.folder / "nats.pem"
        self.nats = self.start_nats("tls", "-js", "--tlsverify", "--tlscacert", own,
                                    "--tlscert", own, "--tlskey", self.folder / "nats.key")
        trusting = [*self.serve_arguments(), "--nats-ca", own]
        self.refuse(trusting, "give --nats-cert and --nats-key")
        self.refuse([*trusting, "--nats-cert", "stranger.pem", "--nats-key", "stranger.key"],
                    "may not trust --nats-cert")
        doubting = [*self.serve_arguments(), "--nats-ca", "stranger.pem"]
        self.assertNotIn("--nats-cert", self.refuse(doubting, "connect to NATS"))


if __name__ == "__main__":
    unittest.main()
