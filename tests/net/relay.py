"""A UDP relay on loopback that loses, delays and reorders datagrams, in both directions."""

import heapq
import random
import selectors
import socket
import threading
import time

Address = tuple[str, int]
LOOPBACK = "127.0.0.1"


class Relay:
    """Runs on a thread of its own until it is closed. Each client gets its own socket upstream."""

    def __init__(self, server_port: int, loss: float, delay_s: float, seed: int) -> None:
        self.server = (LOOPBACK, server_port)
        self.loss = loss
        self.delay_s = delay_s
        self.draw = random.Random(seed)
        self.selector = selectors.DefaultSelector()
        self.front = self._open(None)
        self.address = f"{LOOPBACK}:{self.front.getsockname()[1]}"
        self.upstream: dict[Address, socket.socket] = {}
        self.queue: list[tuple[float, int, socket.socket, bytes, Address]] = []
        self.newest_sent: dict[tuple[socket.socket, Address], int] = {}
        self.received = 0
        self.lost = 0
        self.reordered = 0
        self.closing = False
        self.thread = threading.Thread(target=self._run)
        self.thread.start()

    def close(self) -> None:
        self.closing = True
        self.thread.join()
        for end in [self.front, *self.upstream.values()]:
            end.close()
        self.selector.close()

    def _open(self, client: Address | None) -> socket.socket:
        end = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        end.bind((LOOPBACK, 0))
        self.selector.register(end, selectors.EVENT_READ, (end, client))
        return end

    def _take(self, end: socket.socket, client: Address | None) -> None:
        data, sender = end.recvfrom(65536)
        self.received += 1
        if self.draw.random() < self.loss:
            self.lost += 1
            return
        if not client and sender not in self.upstream:
            self.upstream[sender] = self._open(sender)
        way_out, target = (self.front, client) if client else (self.upstream[sender], self.server)
        due = time.monotonic() + self.delay_s * self.draw.uniform(0.5, 1.5)
        heapq.heappush(self.queue, (due, self.received, way_out, data, target))

    def _run(self) -> None:
        while not self.closing:
            for key, _ in self.selector.select(0.005):
                self._take(*key.data)
            while self.queue and self.queue[0][0] <= time.monotonic():
                _, number, way_out, data, target = heapq.heappop(self.queue)
                newest = self.newest_sent.get((way_out, target), 0)
                self.reordered += number < newest
                self.newest_sent[way_out, target] = max(newest, number)
                way_out.sendto(data, target)
