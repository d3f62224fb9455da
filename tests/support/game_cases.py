"""What hosts and players can do for each other, on one server and across a cluster alike.

A test class mixes this in, and has `port_for(role)`. In a cluster the hosts connect to the western
node, while the characters are in the east.
"""

import random
from typing import Any

from game_peers import GamePeer, place, sign, waypoints
from peers import (CHARACTER, DONE, ENTERED, ERROR, EXITED, FACE, FOLLOW, FOR_STEER, FOR_STOP,
                   FORBIDDEN, GONE, INVALID, JOIN, LEAVE, LIMIT, MESSAGE, MOVE, NOT_FOUND, PUSH,
                   READY, REMOVE, SEND, SET, SET_DATA, SET_LIMIT, SPEED, STEER, STOP, TELEPORT,
                   VIEW)

FIELD = {"ground": [{"rect": [0, 0, 180, 60]}], "spawns": [[160, 0, 10]]}
# The fields of `character` for data that a player may not change.
TRUSTED = {"trusted": True}


class GameCases:
    def prepare_game(self) -> None:
        self.write("world.json", FIELD)
        self.public_key = bytes.fromhex(self.run_program("key", "server.key").stdout.strip())
        self.secret = (self.folder / "server.key").read_text().strip()
        self.group: list[GamePeer] = []

    def enter(self, role: str = "player", port: int = 0, **claims: Any) -> GamePeer:
        peer = GamePeer(port or self.port_for(role), self.group)
        return peer.log_in(sign(self.secret, role=role, **claims), role)

    def join_in_sight_of(self, host: GamePeer, player: GamePeer, **fields: Any) -> int:
        character = player.join(**fields)
        host.until(lambda: character in host.characters())
        return character

    def test_a_host_commands_and_removes_a_player(self):
        host, player, other = self.enter("host"), self.enter(sub="ada"), self.enter()
        ada = self.join_in_sight_of(host, player)
        own = self.join_in_sight_of(host, other)
        commands = [(TELEPORT, place(150, 20)), (SPEED, 9000), (MOVE, place(150, 30)),
                    (FOLLOW, own, 2000), (FACE, 90000), (SET_LIMIT, 1000, 50),
                    (PUSH, [1000, 0], 50), (SET, None, None, 5), (SET_DATA, b"red"), (STOP,)]
        for kind, *fields in commands:
            self.assertEqual(other.refusal(kind, ada, *fields), FORBIDDEN)
            host.do(kind, ada, *fields)
        player.until(lambda: player.characters()[ada].get("data") == b"red")
        self.assertEqual(player.of_type(DONE, ERROR), [])
        for kind, *fields in commands[5:9]:
            self.assertEqual(player.refusal(kind, ada, *fields), FORBIDDEN)
        self.assertEqual(self.enter("host", may=["see_all"]).refusal(STOP, ada), FORBIDDEN)

        host.do(LEAVE, ada)
        player.until(lambda: [GONE, ada] in player.log)
        self.assertEqual(player.refusal(JOIN, None, None, None, None, False), FORBIDDEN)
        again = player.join()
        self.assertEqual((again != ada, player.characters()[again]), (True, {}))

    def test_only_the_silence_of_whoever_steers_stops_a_character(self):
        host, player, watcher = self.enter("host"), self.enter(), self.enter("spectator")
        quiet_host, quiet_player = self.enter("host"), self.enter()
        by_host = self.join_in_sight_of(host, quiet_player, speed=100)
        by_quiet_host = self.join_in_sight_of(quiet_host, player, speed=100)
        host.do(TELEPORT, by_host, place(150, 20))
        quiet_player.do(STEER, by_host, [1, 0])
        host.do(STEER, by_host, [0, 1])
        quiet_player.fall_silent()
        quiet_host.do(STEER, by_quiet_host, [0, -1])
        quiet_host.fall_silent()
        watcher.await_path(by_quiet_host, FOR_STOP)
        self.assertEqual(host.sync().paths(by_host)[-1][3], FOR_STEER)
        host.close()
        watcher.await_path(by_host, FOR_STOP)

    def test_identities_and_keys_reach_only_those_who_may_know(self):
        early = [self.enter("host"), self.enter(), self.enter("spectator", may=["see_all"])]
        early[1].join()
        ada = self.enter(sub="ada", keys=[0, 31], data="Ada")
        character = self.join_in_sight_of(early[0], ada, data=b"Queen")
        late = [self.enter("host"), self.enter(), self.enter("spectator", may=["see_all"])]
        late[1].join()
        late[0].do(VIEW, 0, place(160, 10))
        public = {"data": b"Ada", **TRUSTED}
        for keys in 2 ** 31 + 1, 6:
            for host, *others in early, late:
                whole = {**public, "keys": keys, "identity": "ada"}
                host.until(lambda: host.characters().get(character) == whole)
                for other in others:
                    other.until(lambda: character in other.characters())
                    self.assertEqual(other.sync().characters()[character], public)
            ada.until(lambda: ada.characters()[character] == {**public, "keys": keys})
            early[0].set(character, keys=6)
        for other in early[1:] + late[1:]:
            self.assertEqual(max(map(len, other.of_type(CHARACTER))), 7)

    def test_messages_and_crossings_reach_whom_they_concern_once(self):
        hosts = [self.enter("host", sub="rules"), self.enter("host", self.port_for("player"))]
        ada, ben, apart = self.enter(sub="ada"), self.enter(), self.enter(layer=1)
        spectator = self.enter("spectator")
        character = self.join_in_sight_of(hosts[0], ada)
        ben.join()
        apart.join()
        hosts[0].put("plate", 150, 10, 2, sensor=True)
        ada.until(lambda: "plate" in ada.objects())
        spectator.until(lambda: character in spectator.characters())
        ada.do(SEND, b"hello")
        hosts[0].do(TELEPORT, character, place(150, 10))
        hosts[0].do(TELEPORT, character, place(155, 10))
        hosts[0].do(SEND, b"secret", character)
        hosts[0].do(SEND, b"roar", character, True)
        for peer in hosts[1], ada, ben, spectator:
            peer.until(lambda: any(message[1] == b"roar" for message in peer.of_type(MESSAGE)))

        def heard(peer):
            return [message[:2] + message[3:4] if message[0] != MESSAGE else message[1:]
                    for message in peer.sync().of_type(MESSAGE, ENTERED, EXITED)]
        hello = [b"hello", character, "ada"]
        crossings = [[ENTERED, character, "plate"], [EXITED, character, "plate"]]
        self.assertEqual(heard(hosts[0]), [hello, *crossings])
        self.assertEqual(heard(hosts[1]), [hello, *crossings, [b"roar", None, "rules"]])
        self.assertEqual(heard(ada), [*crossings, [b"secret"], [b"roar"]])
        self.assertEqual([heard(ben), heard(spectator), heard(apart)], [[[b"roar"]]] * 2 + [[]])
        self.assertEqual(hosts[0].of_type(ENTERED)[0][2], hosts[0].objects()["plate"][1])

        self.assertEqual(spectator.refusal(SEND, b"hi"), FORBIDDEN)
        self.assertEqual(ben.refusal(SEND, b"hi", character), FORBIDDEN)
        self.assertEqual(ben.refusal(SEND, bytes(1025)), INVALID)
        self.assertEqual(hosts[0].refusal(SEND, b"hi"), INVALID)
        self.assertEqual(hosts[0].refusal(SEND, b"hi", 999999), NOT_FOUND)
        ben.send(*[[SEND, 1000 + number, b"%d" % number] for number in range(400)])
        answers = [ben.read(DONE, ERROR) for _ in range(400)]
        self.assertEqual({answer[2] for answer in answers if answer[0] == ERROR}, {LIMIT})
        sent = [b"%d" % (answer[1] - 1000) for answer in answers if answer[0] == DONE]
        self.assertGreaterEqual(len(sent), 120)
        hosts[0].until(lambda: [message[1] for message in hosts[0].of_type(MESSAGE)[1:]] == sent)

    def test_views_hold_just_their_own_layers(self):
        host = self.enter("host")
        host.do(VIEW, 0, place(160, 10))
        players = [self.enter(layer=layer) for layer in (0, 1, 2 ** 31 - 1)]
        squad = self.enter(characters=2)
        owners = {self.join_in_sight_of(host, peer): peer for peer in players + [squad, squad]}
        layers = dict(zip(owners, (0, 1, 2 ** 31 - 1, 0, 0)))
        spectators = {0: self.enter("spectator"), 1: self.enter("spectator", layer=1)}
        object_layers = {}
        choices = random.Random(1)
        for _ in range(25):
            layer = choices.choice([0, 1, 2 ** 31 - 1])
            if choices.random() < 0.5:
                character = choices.choice(list(layers))
                layers[character] = layer
                host.set(character, layer=layer)
            else:
                name = choices.choice("abc")
                object_layers[name] = choices.choice([layer, layer, -1])
                host.put(name, 150, 20 + ord(name) % 10, sensor=name == "c",
                         layer=object_layers[name])
            seen = {peer: {layers[own] for own in owners if owners[own] is peer}
                    for peer in owners.values()}
            seen.update({peer: {layer} for layer, peer in spectators.items()})
            seen[host] = {0, 1, 2 ** 31 - 1}
            for peer, own in seen.items():
                expected = ({character for character, layer in layers.items() if layer in own},
                            {name for name, layer in object_layers.items() if layer in own | {-1}})
                self.await_view(peer, expected)
        for peer in players:
            own, = [character for character in owners if owners[character] is peer]
            self.assert_told_of_no_other_layer(peer, own)

    def await_view(self, peer: GamePeer, expected: Any) -> None:
        peer.until(lambda: (set(peer.characters()), set(peer.objects())) == expected)

    def assert_told_of_no_other_layer(self, peer: GamePeer, own: int) -> None:
        own_layer = None
        for message in peer.of_type(CHARACTER):
            layer = message[12] if len(message) > 12 and message[12] else 0
            own_layer = layer if message[1] == own else own_layer
            self.assertIn(own_layer, (layer, None))

    def test_another_layer_shows_in_no_answer(self):
        host, ada = self.enter("host"), self.enter(layer=1, keys=[2])
        own = self.join_in_sight_of(host, ada)
        hidden = host.join(place(162, 10), layer=2)
        for kind, *fields in (STOP, hidden), (FOLLOW, own, hidden, 0), (FACE, own, None, hidden):
            self.assertEqual(ada.refusal(kind, *fields), NOT_FOUND)
        self.assertEqual(self.enter("spectator").refusal(STOP, hidden), NOT_FOUND)
        for settings, blocks in [({"layer": 0}, False), ({"layer": 2}, False), ({"layer": 1}, True),
                                 ({"lock": 2}, False), ({"lock": 3}, True)]:
            host.put("door", 155, 10, **settings)
            host.put("mark", 150, 20)
            ada.until(lambda: "mark" in ada.objects())
            self.assertEqual(ada.hits(place(160, 10), place(150, 10)), blocks, settings)
            host.do(REMOVE, "door")
            host.do(REMOVE, "mark")
            ada.until(lambda: not ada.objects())

    def test_a_fresh_view_says_who_is_inside_a_sensor(self):
        builder, ada = self.enter("host", self.port_for("player")), self.enter(sub="ada")
        hero = self.join_in_sight_of(builder, ada)
        builder.put("hall", 160, 10, 8, sensor=True)
        builder.put("cellar", 160, 10, 8, sensor=True, layer=3)
        builder.put("far", 140, 10, 8, sensor=True)
        orc = builder.join(place(162, 12), layer=3)
        builder.join(place(165, 10))
        inside = [(hero, "hall"), (orc, "cellar"), (orc, "hall")]
        builder.until(lambda: len(builder.of_type(ENTERED)) == len(inside))

        def pairs(messages):
            return sorted((message[1], message[3]) for message in messages)
        ada, host = self.enter(sub="ada"), self.enter("host")
        self.assertEqual(pairs(m for m in ada.log[:ada.log.index([READY])] if m[0] == ENTERED),
                         inside[:1])
        host.until(lambda: len(host.of_type(ENTERED)) == len(inside))
        builder.do(REMOVE, "hall")
        builder.do(REMOVE, "cellar")
        host.until(lambda: len(host.of_type(EXITED)) == len(inside))
        self.assertEqual([pairs(host.of_type(kind)) for kind in (ENTERED, EXITED)], [inside] * 2)

    def test_a_join_that_finds_a_character_needs_the_same_rights(self):
        for claims in {"sub": "ada"}, {"sub": "ben", "characters": 2}:
            character = self.enter(**claims).join()
            player = self.enter(**claims)
            for fields in [place(150, 10)], [None, None, 9000], [None] * 6 + [1], [None] * 7 + [1]:
                self.assertEqual(player.refusal(JOIN, *fields), FORBIDDEN, fields)
            self.assertEqual(player.join(), character)

    def test_a_player_comes_back_facing_the_way_it_walked(self):
        host, ada = self.enter("host"), self.enter(sub="ada")
        character = self.join_in_sight_of(host, ada)
        ada.do(STEER, character, [-1, 0])
        host.until(lambda: len(host.paths(character)) > 1)
        ada.close()
        host.until(lambda: not host.characters())
        ada = self.enter(sub="ada")
        self.assertEqual(ada.join(), character)
        self.assertEqual(ada.paths(character)[0][-1] % 360000, 270000)

    def test_a_host_with_an_identity_gets_its_characters_back(self):
        host, watcher = self.enter("host", sub="rules"), self.enter("spectator")
        guard, statue = host.join(place(150, 10), 20000), host.join(place(150, 20))
        host.do(MOVE, guard, place(154, 10), None, None, True)
        host.close()
        count = len(watcher.sync().paths(guard))
        watcher.until(lambda: len(watcher.paths(guard)) > count + 2)
        self.assertEqual(self.enter(sub="rules").refusal(STOP, guard), NOT_FOUND)

        host = self.enter("host", sub="rules", speed=30)
        self.assertEqual(host.owned_at_login(), [guard, statue])
        self.assertEqual(self.enter("host").owned_at_login(), [])
        host.do(LEAVE, statue)
        successor = self.enter("host", self.port_for("player"), sub="rules")
        self.assertEqual(host.last_words()[2], FORBIDDEN)
        self.assertEqual(successor.owned_at_login(), [guard])
        self.assertEqual(successor.characters(), {guard: {"identity": "rules"}})

    def test_a_player_gets_its_squad_back_with_what_a_host_has_set(self):
        host = self.enter("host")
        claims = {"sub": "ada", "characters": 3, "layer": 4, "keys": []}
        ada = self.enter(**claims)
        squad = [self.join_in_sight_of(host, ada, data=b"mine") for _ in range(3)]
        self.assertEqual(ada.refusal(JOIN), FORBIDDEN)
        ada = self.enter(**claims)
        self.assertEqual([ada.join() for _ in squad], squad)
        host.set(squad[0], keys=8, layer=5, data=b"red")
        host.do(TELEPORT, squad[1], place(140, 40))
        ada.do(LEAVE, squad[2])
        ada.close()
        host.until(lambda: not host.characters())

        ada = self.enter(port=self.port_for("host"), **claims)
        back = [ada.join(data=b"blue") for _ in squad]
        self.assertEqual((back[:2], back[2] in squad), (squad[:2], False))
        self.assertEqual([ada.characters()[character] for character in back[:2]],
                         [{"data": b"red", **TRUSTED, "keys": 8, "layer": 5},
                          {"data": b"blue", "layer": 4}])
        self.assertEqual(waypoints(ada.paths(squad[1])[0])[1], [(140, 40)])
        # A token that names another layer moves the character, and leaves it the rest.
        ada = self.enter(**{**claims, "layer": 6})
        self.assertEqual(ada.join(), squad[0])
        self.assertEqual(ada.characters()[squad[0]],
                         {"data": b"red", **TRUSTED, "keys": 8, "layer": 6})
