"""Every command and event of `wend-client script`, against a real server on loopback."""

import json
import math
import signal
import subprocess
import unittest

from running import CLIENT, TIMEOUT_S, of_kind, put
from scripts import ScriptTest

GAP = {"nodes": [[-1, 0, 0], [4, 0, 0]], "edges": [{"from": 0, "to": 1, "kind": "jump"}]}
WORLD = {
    "ground": [{"rect": [0, 0, 40, 20]}, {"rect": [43, 0, 50, 20]}],
    "objects": [{"id": "gap", "graph": GAP, "at": [40, 0, 10]}],
    "spawns": [[2, 0, 2]],
}
FAST = 50


class Lines(ScriptTest):
    def setUp(self):
        super().setUp()
        self.listen("serve", self.write("world.json", WORLD))

    def run_bytes(self, text, *options):
        result = subprocess.run([CLIENT, "script", self.address, *options], input=text,
                                capture_output=True, timeout=TIMEOUT_S, check=True)
        return result.stdout.decode().splitlines()

    def answers(self, text):
        return of_kind([json.loads(line) for line in self.run_bytes(text, "--json")], "answer")

    def test_each_bad_line_is_refused_with_its_cause_and_the_next_one_runs(self):
        bad = [
            (b"{'join': {}}", "double quotes"),
            (b"[1]", "expected an object"),
            (b"{}", "exactly one command"),
            (b'{"jion": {}}', 'did you mean "join"'),
            (b'{"move": {"to": [1, 1]}}', "move.character: missing"),
            (b'{"stop": 1.5}', "1.5 is not a character's number"),
            (b'{"set": {"character": 1, "keys": [32]}}', "set.keys[0]"),
            (b'{"set": {"character": 1, "keys": 3}}', "a list of keys"),
            (b'{"send": {"data": "", "to": 1, "near": 1}}', "not both"),
            (b'{"push": {"character": 1, "by": [1, 0], "seconds": 0}}', "push.seconds"),
            (b'{"put": {"id": "door", "lock": 32}}', "put.lock"),
            (b'{"put": {"id": "a", "box": [1, 1, 1], "at": [5, 5], "sensor": true, "lock": 1}}',
             "cannot have a lock"),
            (b'{"wait": -1}', "wait"),
            (b'{"whistle": 1}', "remove, edge, cells"),
            (b'{"steer": {"character": 1, "direction": 90}}', "a vector [x, z]"),
            (b'{"send": "hi"}', "`to` for its owner, or `near`"),
            (rb'{"send": "\u0000"}', "text may not hold"),
            (b'{"send": "\xff"}', "UTF-8"),
            (b'{"wait": \0}', "binary"),
            (b"x" * 3_000_000, "at most 1048576 bytes"),
        ]
        *refusals, last = self.answers(b"\n".join(line for line, _ in bad) + b'\n\n{"join": {}}')
        for number, ((_, cause), answer) in enumerate(zip(bad, refusals, strict=True), 1):
            self.assertEqual((answer["line"], answer["ok"], answer["refusal"]),
                             (number, False, "invalid"))
            self.assertIn(cause, answer["text"])
        self.assertEqual(last,
                         {"event": "answer", "line": len(bad) + 2, "ok": True, "character": 1})

    def test_too_many_places_are_refused_in_the_terms_of_the_line(self):
        for count in 2049, 5000:
            move = {"move": {"character": 1, "to": [1, 1], "via": [[2, 2]] * count}}
            self.assertEqual(self.answers(json.dumps(move).encode())[0]["text"],
                             "via may have at most 2048 places")

    def test_a_sensor_and_a_lock_cannot_be_combined_in_steps(self):
        lines = [put("a", 5, 5, sensor=True), {"put": {"id": "a", "lock": 1}},
                 put("b", 9, 5, lock=1), {"put": {"id": "b", "sensor": True}},
                 {"put": {"id": "b", "sensor": True, "lock": None}}]
        answers = self.answers("\n".join(map(json.dumps, lines)).encode())
        self.assertEqual([answer.get("refusal") for answer in answers],
                         [None, "invalid", None, "invalid", None])

    def test_short_forms_and_windows_files_are_read(self):
        lines = ['{"join": null}', '{"stop": 1}', '{"where": 1}', '{"wait": {"seconds": 0.01}}',
                 '{"leave": 1}', '{"where": 1}', '{"remove": "ghost"}']
        answers = self.answers("\r\n".join(lines).encode("utf-8-sig"))
        self.assertEqual([answer.get("refusal") for answer in answers],
                         [None] * 5 + ["not_found"] * 2)

    def test_text_for_people_cannot_be_forged_by_data(self):
        lines = self.run_bytes(b'{"join": {"data": "a\\nline 9: done"}}\n{"where": 1}\n{"stop": 9}')
        answers = [line for line in lines if line.startswith("line")]
        self.assertEqual(answers[:2], ["line 1: joined as character 1", "line 2: at 2,0,2, yaw 0"])
        self.assertRegex("\n".join(answers[2:]), r"\Aline 3: refused \(not_found\): .+\Z")

    def test_events_come_while_input_pauses_and_a_signal_or_the_server_ends_it(self):
        first, second = self.script(), self.script()
        first.see("joined")
        second.do(**put("crate", 5, 5))
        first.see("object", id="crate")
        first.process.send_signal(signal.SIGINT)
        self.assertEqual(first.process.wait(TIMEOUT_S), 0)
        self.stop()
        self.assertEqual(second.process.wait(TIMEOUT_S), 2)


class Game(ScriptTest):
    def setUp(self):
        super().setUp()
        self.run_program("key", "server.key")
        self.listen("serve", self.write("world.json", WORLD), "--key", "server.key")
        self.host = self.connect("host", "keeper")

    def connect(self, role, identity):
        token = self.run_program("token", "--key", "server.key", "--role", role, "--id", identity,
                                 "--speed", FAST).stdout.strip()
        return self.script("--role", role, "--token", token)

    def player(self, identity):
        script = self.connect("player", identity)
        return script, script.join(speed=FAST)

    def test_a_character_is_steered_stopped_sped_up_teleported_and_removed(self):
        host = self.host
        orc = host.join(at=[5, 5], radius=0.4, speed=1)
        self.assertEqual(host.where(orc)[0], [5, 0, 5])
        host.do(steer={"character": orc, "direction": [1, 0]})
        self.assertGreater(host.see("path", reason="steer")["points"][-1][0], 5)
        host.do(stop={"character": orc})
        host.do(teleport={"character": orc, "to": [9, 9]})
        self.assertEqual(host.where(orc)[0], [9, 0, 9])
        host.do(speed={"character": orc, "speed": FAST})
        self.assertEqual(host.walk(orc, [12, 9])["at"], [12, 0, 9])
        path = host.see("path", reason="move")
        self.assertEqual((path["speed"], path["kind"]), (FAST, "walk"))
        host.do(leave={"character": orc})
        host.see("left", character=orc)

    def test_a_route_passes_its_sensors_in_order_and_a_loop_comes_round_again(self):
        host = self.host
        for name, z in ("north", 5), ("south", 15):
            host.do(**put(name, 10, z, sensor=True))
        self.assertEqual(host.see("object", id="north")["box"], [2, 1, 2])
        orc = host.join(at=[5, 5], speed=FAST)
        arrival = host.walk(orc, [5, 15], via=[[15, 5], [15, 15]], yaw=45)
        self.assertEqual((arrival["at"], host.where(orc)[1]), ([5, 0, 15], 45))
        host.see("exited", object="south")
        crossings = [event for event in host.events if event["event"] in ("entered", "exited")]
        self.assertEqual([(event["event"], event["object"]) for event in crossings], [
            ("entered", "north"), ("exited", "north"), ("entered", "south"), ("exited", "south")])
        start_ms = host.see("path", reason="move")["start_ms"]
        self.assertAlmostEqual(crossings[0]["time_ms"] - start_ms, 4 * 1000 / FAST, delta=1)
        host.do(move={"character": orc, "via": [[10, 15]], "to": [10, 12], "loop": True})
        for _ in range(3):
            host.see("entered", len(host.events), object="south")

    def test_every_peer_and_late_joiner_agrees_on_facing(self):
        host = self.host
        orc, elf = host.join(at=[5, 5]), host.join(at=[8, 8])
        host.do(face={"character": orc, "yaw": -90})
        host.do(face={"character": elf, "target": orc})
        for script in host, self.connect("spectator", "late"):
            self.assertEqual([script.where(orc)[1], script.where(elf)[1]], [270, 225])
        host.do(teleport={"character": orc, "to": [8, 12]})
        host.where(orc)
        self.assertEqual(host.where(elf)[1], 0)

    def test_a_jump_comes_as_a_path_of_its_own(self):
        orc = self.host.join(at=[36, 10], speed=FAST)
        self.assertEqual(self.host.walk(orc, [48, 10])["at"], [48, 0, 10])
        self.assertEqual(self.host.see("path", kind="jump")["points"], [[39, 0, 10], [44, 0, 10]])

    def test_a_follower_arrives_in_range(self):
        host = self.host
        orc, elf = host.join(at=[5, 5], speed=FAST), host.join(at=[15, 5])
        host.do(follow={"character": orc, "target": elf, "distance": 2})
        self.assertAlmostEqual(math.dist(host.see("arrived", character=orc)["at"], [15, 0, 5]), 2,
                               delta=0.3)

    def test_a_host_roots_pushes_and_removes_a_player(self):
        host = self.host
        ada, hero = self.player("ada")
        host.do(limit={"character": hero, "speed": 0, "seconds": 1000})
        ada.do(move={"to": [10, 2]})
        ada.do(wait=0.1)
        self.assertEqual(ada.where(hero)[0], [2, 0, 2])
        host.do(limit={"character": hero, "speed": 0, "seconds": 0})
        ada.see("arrived", at=[10, 0, 2])
        host.do(push={"character": hero, "by": [0, 3], "seconds": 0.05})
        push = ada.see("path", reason="pushed")
        self.assertEqual((push["points"][-1], push["yaw"]), ([10, 0, 5], 90))
        host.do(leave={"character": hero})
        ada.see("left", character=hero)

    def test_a_player_lacks_the_rights_of_a_host(self):
        ada, _ = self.player("ada")
        orc = self.host.join(at=[5, 5])
        commands = [{"limit": {"speed": 1, "seconds": 1}}, {"push": {"by": [1, 0], "seconds": 1}},
                    {"set": {"keys": [1]}}, {"set": {"layer": 1}}, {"set": {"solid": False}},
                    {"set": {"yields": False}}, {"stop": {"character": orc}}, put("crate", 9, 9),
                    {"send": {"data": "hi", "near": orc}}]
        for command in commands:
            self.assertEqual(ada.ask(**command).get("refusal"), "forbidden", command)

    def test_a_host_is_told_which_right_it_lacks(self):
        token = self.run_program("token", "--key", "server.key", "--role", "host", "--may",
                                 "see_all").stdout.strip()
        host = self.script("--token", token)
        orc = host.join()
        cases = [({"limit": {"character": orc, "speed": 0, "seconds": 1}}, "edit"),
                 ({"join": {"layer": 1}}, "edit"), (put("crate", 9, 9), "edit"),
                 ({"send": {"data": "hi", "to": orc}}, "edit"), ({"join": {"at": [5, 5]}}, "place"),
                 ({"teleport": {"character": orc, "to": [5, 5]}}, "place")]
        for command, right in cases:
            self.assertIn(f'needs the right "{right}"', host.ask(**command)["text"])

    def test_the_token_decides_the_role(self):
        host, player = (
            self.run_program("token", "--key", "server.key", "--role", role).stdout.strip()
            for role in ("host", "player"))
        self.script("--role", "player", "--token", host).do(**put("crate", 9, 9))
        result = subprocess.run([CLIENT, "script", self.address, "--token", player], input="",
                                capture_output=True, text=True, timeout=TIMEOUT_S, check=False)
        self.assertIn("--role player", result.stderr)

    def test_data_is_a_players_own_until_a_host_writes_it(self):
        ada, hero = self.player("ada")
        ada.do(set={"data": "Adä"})
        seen = self.host.see("character", data="Adä")
        self.assertEqual((seen["character"], seen["identity"], seen["trusted"]),
                         (hero, "ada", False))
        self.host.do(set={"character": hero, "data": "red", "solid": False, "yields": False})
        seen = ada.see("character", data="red")
        self.assertEqual((seen["trusted"], "identity" in seen), (True, False))
        self.assertEqual(ada.ask(set={"data": "blue"}).get("refusal"), "forbidden")

    def test_messages_reach_whom_they_are_for(self):
        (ada, hero), (bob, _) = self.player("ada"), self.player("bob")
        ada.do(send={"data": "attack"})
        self.assertEqual(self.host.see("message"), {
            "event": "message", "data": "attack", "character": hero, "identity": "ada"})
        self.host.do(send={"data": "psst", "to": hero})
        self.host.do(send={"data": "boom", "near": hero})
        for script, expected in (ada, ["psst", "boom"]), (bob, ["boom"]):
            script.see("message", data="boom")
            self.assertEqual(of_kind(script.events, "message"),
                             [{"event": "message", "data": data} for data in expected])

    def test_a_door_stops_only_those_in_its_layer_who_lack_its_key(self):
        host = self.host
        host.do(put={"id": "door", "box": [1, 2, 30], "at": [10, 10], "lock": 31, "layer": 2})
        door = host.see("object", id="door")
        self.assertEqual((door["lock"], door["layer"]), (31, 2))
        cases = [({"layer": 2, "keys": [0, 31]}, "reached"), ({"layer": 1}, "reached"),
                 ({"layer": 2, "keys": [0]}, "partial")]
        for row, (settings, status) in enumerate(cases):
            orc = host.join(at=[8, 5 + 3 * row], speed=FAST, **settings)
            self.assertLessEqual(settings.items(), host.see("character", character=orc).items())
            self.assertEqual(host.walk(orc, [12, 5 + 3 * row])["status"], status, settings)
        host.do(put={"id": "door", "lock": None, "layer": None})
        self.assertFalse({"lock", "layer"} & set(of_kind(host.events, "object")[-1]))

    def test_a_host_that_returns_is_told_its_characters(self):
        orc = self.host.join(at=[5, 5])
        self.host.process.stdin.close()
        self.assertEqual(self.host.process.wait(TIMEOUT_S), 0)
        again = self.connect("host", "keeper")
        again.do(wait=0)
        self.assertIn({"event": "joined", "character": orc}, again.events)


unittest.main()
