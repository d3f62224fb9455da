"""A proxy between one node and NATS, which can drop chosen messages or all traffic."""

import socket
import threading


class Proxy:
    def __init__(self, nats_port: int) -> None:
        self.nats_port = nats_port
        self.front = socket.create_server(("127.0.0.1", 0))
        self.url = f"nats://127.0.0.1:{self.front.getsockname()[1]}"
        # The first drops messages from other nodes, and the second silently drops everything.
        self.loses_node_messages = False
        self.is_cut = False
        # NATS's replies to reads and writes are lost, from the next write of a session on.
        self.loses_replies_to_sessions = False
        self.loses_replies = False
        self.lost = 0
        self.sockets = [self.front]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        try:
            while True:
                node = self.front.accept()[0]
                try:
                    nats = socket.create_connection(("127.0.0.1", self.nats_port))
                except ConnectionError:
                    node.close()
                    continue
                self.sockets += [node, nats]
                for ends in [(node, nats), (nats, node)]:
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.forward, args=ends, daemon=True).start()
        except OSError:
            pass

    def forward(self, source: socket.socket, target: socket.socket) -> None:
        """A NATS command is one line. If a payload follows, the line ends with its size."""
        try:
            with source.makefile("rb") as stream:
                while line := stream.readline():
                    words = line.split()
                    if words[0] in (b"PUB", b"HPUB", b"MSG", b"HMSG"):
                        line += stream.read(int(words[-1]) + 2)
                    if words[0] == b"HPUB" and b".session." in words[1]:
                        self.loses_replies = self.loses_replies_to_sessions
                    if words[0] == b"MSG" and self.loses(words[1].decode()):
                        self.lost += 1
                    elif not self.is_cut:
                        target.sendall(self.rewrite(line))
            target.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass

    def rewrite(self, command: bytes) -> bytes:
        return command

    def loses(self, subject: str) -> bool:
        if subject.endswith(".letter"):
            return self.loses_node_messages
        return self.loses_replies and subject.startswith("wend.")

    def close(self) -> None:
        for each in self.sockets:
            try:
                each.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass
            each.close()
