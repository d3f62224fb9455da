"""A relay on loopback that delays UDP or TCP in both directions, as a distant server would."""

import asyncio
import random
from dataclasses import dataclass, field
from typing import Any, Callable, Optional

LOOPBACK = "127.0.0.1"


class Datagrams(asyncio.DatagramProtocol):
    def __init__(self, take: Callable[[bytes, Any], None]) -> None:
        self.take = take

    def datagram_received(self, data: bytes, sender: Any) -> None:
        self.take(data, sender)


@dataclass
class DelayLine:
    """Each way takes `delay_s`, and up to `jitter_s` more or less. It serves one client."""

    delay_s: float
    jitter_s: float
    # The share of datagrams that are lost.
    loss: float = 0
    draw: random.Random = field(default_factory=lambda: random.Random(1))
    client: Optional[Any] = None
    ends: list[Any] = field(default_factory=list)

    def pause_s(self) -> float:
        return self.delay_s + self.draw.uniform(-self.jitter_s, self.jitter_s)

    def close(self) -> None:
        for end in self.ends:
            end.close()

    async def open_udp(self, server_port: int) -> int:
        """Returns the port for the client. Datagrams may overtake each other."""
        loop = asyncio.get_running_loop()

        def deliver(data: bytes, target: Any) -> None:
            if not end.is_closing():
                end.sendto(data, target)

        def relay(data: bytes, sender: Any) -> None:
            from_server = sender == (LOOPBACK, server_port)
            self.client = self.client if from_server else sender
            if self.draw.random() >= self.loss:
                target = self.client if from_server else (LOOPBACK, server_port)
                loop.call_later(self.pause_s(), deliver, data, target)

        end, _ = await loop.create_datagram_endpoint(lambda: Datagrams(relay), (LOOPBACK, 0))
        self.ends.append(end)
        return int(end.get_extra_info("sockname")[1])

    async def open_tcp(self, server_port: int) -> int:
        """Returns the port for the client. What is late holds up all that is behind it."""

        async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            server_reader, server_writer = await asyncio.open_connection(LOOPBACK, server_port)
            self.ends += [writer, server_writer]
            copies = [self._copy(reader, server_writer), self._copy(server_reader, writer)]
            await asyncio.gather(*copies, return_exceptions=True)

        server = await asyncio.start_server(relay, LOOPBACK, 0)
        self.ends.append(server)
        return int(server.sockets[0].getsockname()[1])

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        loop = asyncio.get_running_loop()

        def deliver(data: bytes) -> None:
            if not writer.is_closing():
                writer.write(data)

        due = 0.0
        while data := await reader.read(65536):
            due = max(due + 1e-6, loop.time() + self.pause_s())
            loop.call_at(due, deliver, data)
