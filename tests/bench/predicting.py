"""What a player sees of its own character through a 150 ms round trip, over real sockets."""

import asyncio
import json
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from delay_line import LOOPBACK, DelayLine
from harness import Bench, Figures, print_table
from live import Server, serve

ROOT = Path(__file__).resolve().parents[2]
ONE_WAY_S = 0.075
JITTER_S = 0.020
# These are as in tests/prediction/levels.h and player.h. The house's tour has 16 points.
HOUSE = 2
KEYS, STICK, CLICKS = 0, 1, 2
POINTS = 3 * 16


@dataclass
class Run:
    name: str
    client: str
    style: int
    loss: float = 0


RUNS = [
    Run("C, keys, prediction off", "unpredicted", KEYS),
    Run("C, keys", "c", KEYS),
    Run("C, stick", "c", STICK),
    Run("C, clicks", "c", CLICKS),
    Run("TypeScript, keys", "web", KEYS),
    Run("TypeScript, stick", "web", STICK),
    Run("C, keys, 10% loss", "c", KEYS, 0.1),
]


async def play(bench: Bench, program: Path, server: Server, run: Run) -> Optional[Figures]:
    line = DelayLine(ONE_WAY_S, JITTER_S, run.loss)
    words = [HOUSE, run.style, POINTS]
    if run.client == "web":
        url = f"ws://{LOOPBACK}:{await line.open_tcp(server.http_port)}/ws"
        command = ["node", ROOT / "client/web/run-test.js", ROOT / "tests/web/live-player.ts",
                   url, program, *words]
    else:
        port = await line.open_udp(int(server.address.split(":")[1]))
        command = [program, run.client, *words, f"{LOOPBACK}:{port}"]
    player = await asyncio.create_subprocess_exec(*map(str, command), stdout=subprocess.PIPE)
    output, _ = await player.communicate()
    line.close()
    if not output:
        bench.failures.append(f"wend prediction, {run.name}: status {player.returncode}")
        return None
    figures: Figures = json.loads(output)
    return figures


def row_of(run: Run, figures: Optional[Figures]) -> list[str]:
    if not figures:
        return [run.name]
    lengths = ["run_on", "slide_back", "correction_p99", "correction_most", "overlap"]
    return [run.name, str(figures["response_frames"]),
            *(f"{1000 * figures[key]:,.0f}" for key in lengths), f"{figures['top_speed']:.2f}"]


def prediction_section(bench: Bench) -> None:
    program = bench.build / "tests" / "prediction" / "live_player"
    folder = bench.scratch / "house"
    folder.mkdir()
    subprocess.run([program, "level", str(HOUSE), folder], check=True)

    async def play_all(servers: list[Server]) -> list[Optional[Figures]]:
        return await asyncio.gather(*(play(bench, program, *pair) for pair in zip(servers, RUNS)))

    # Starting or stopping a server blocks, which would hold up the relays of the other runs.
    with ExitStack() as stack:
        world = folder / "world.json"
        servers = [stack.enter_context(serve(bench.build, world, bench.scratch)) for _ in RUNS]
        results = asyncio.run(play_all(servers))
    rows = [row_of(run, figures) for run, figures in zip(RUNS, results)]
    print_table("Prediction", "Each figure but the percentile is the worst of three tours.",
                ["Client and controls", "Frames to motion", "Running on, mm", "Sliding back, mm",
                 "Correction in 99%, mm", "Largest, mm", "Into a wall, mm", "Top speed"], rows)
