"""The command line of each contender, and running it."""

import json
import math
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .machine import BUILD, ROOT
from .plan import Trial
from .results import Contender, Report, Run

BENCH = BUILD / "worldring-bench"
MICRO = BUILD / "worldring-micro"
PEER = ROOT / "perf/peers/colyseus/run"

PRIVATE_OPTIONS = {
    "--world": "DIR", "--connect": "HOST:PORT", "--ticket-key-file": "FILE", "--source": "ADDR",
}
PATIENCE_S = 600
STOP_S = 10
REASON_LINES = 3
SECTOR_TILES = 32


@dataclass(frozen=True)
class Exit:
    status: int
    report: Report
    complaint: str = ""


TICK_HZ = 20


def command(trial: Trial, traffic: Run | None, scratch: Path) -> list[str]:
    """The floor needs `traffic`: a run of Worldring whose frames it is to match."""
    if trial.contender is Contender.MICRO:
        return [str(MICRO), "--json", *trial.options]
    words = [trial.workload, "--players", str(trial.players), "--seconds", str(trial.seconds),
             "--steer", trial.steer, *trial.options]
    if trial.contender is Contender.COLYSEUS:
        return [str(PEER), *words]
    if trial.contender is Contender.FLOOR:
        assert traffic
        frame_hz = traffic.report["frames_per_player_s"]
        frame_bytes = round(traffic.report["bytes_per_player_s"] / frame_hz)
        # The window's edges can catch one frame more than the ticks in it.
        frame_hz = min(frame_hz, TICK_HZ)
        words += ["--floor", "--floor-frame-hz", f"{frame_hz:g}",
                  "--floor-frame-bytes", str(frame_bytes)]
    if trial.area_scale != 1:
        world = subprocess.check_output([BENCH, trial.workload, "--print-world"], text=True)
        (scratch / "world.json").write_text(scaled_world(world, trial.workload, trial.area_scale))
        words += ["--world", str(scratch)]
    return [str(BENCH), *words, "--json"]


def scaled_world(text: str, map_name: str, area_scale: int) -> str:
    """Rounds the sides down to whole sectors, so that the larger map is never the emptier one."""
    world = json.loads(text)
    home = world["maps"][map_name]
    for side in ("width", "height"):
        tiles = int(home[side] * math.sqrt(area_scale))
        home[side] = home["start"][side] = tiles - tiles % SECTOR_TILES
    return json.dumps(world)


def publishable(words: list[str]) -> list[str]:
    """A command's arguments, without the user's paths and addresses."""
    return [PRIVATE_OPTIONS.get(before, word) for before, word in zip(words, words[1:])]


def reason(words: list[str], complaint: str) -> str:
    """The checks that a command failed, or else its last lines, without paths and addresses."""
    failed = re.findall(r"\bfailed: (.+)", complaint)
    lines = failed or complaint.strip().splitlines()[-REASON_LINES:]
    text = "; ".join(line.removeprefix(f"{BENCH.name}: ") for line in lines)
    for before, word in zip(words, words[1:]):
        if before in PRIVATE_OPTIONS:
            text = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", PRIVATE_OPTIONS[before], text)
    return re.sub(r"(?<!\w)/[^\s:]+", "PATH", text)


def prepare_peer() -> bool:
    try:
        return subprocess.run([PEER, "--prepare"], timeout=PATIENCE_S).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def execute(words: list[str], expected_s: float) -> Exit:
    # Files and not pipes, which a server that outlived its launcher would hold open.
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        try:
            child.wait(expected_s + PATIENCE_S)
        except subprocess.TimeoutExpired:
            return Exit(1, {}, "it took too long, and was stopped")
        finally:
            _stop(child)
        out.seek(0)
        err.seek(0)
        return Exit(child.returncode, last_report(out.read()), err.read())


def last_report(output: str) -> Report:
    try:
        report = json.loads(output.strip().rpartition("\n")[2])
    except ValueError:
        return {}
    return report if isinstance(report, dict) else {}


def _stop(child: "subprocess.Popen[bytes]") -> None:
    child.terminate()
    try:
        child.wait(STOP_S)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
