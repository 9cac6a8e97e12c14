"""Runs the project's programs, and reads what they give."""

import csv
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

UTILS = Path(__file__).resolve().parents[1]
BIN = Path(os.environ.get("GPU_RDMA_BIN", UTILS.parent / "build/bin"))
SIM = BIN / "gpu-rdma-sim"
UNFINISHED = 3


@dataclass
class Run:
    summary: dict[str, Any]
    flows: list[dict[str, str]]
    jobs: list[dict[str, str]]
    iterations: list[dict[str, str]]
    collectives: list[dict[str, str]]
    breakdown: list[dict[str, str]]


class Unfinished(SystemExit):
    """Some of a run's work failed, though nothing stopped it."""


def simulate(program: Path = SIM, /, **scenario: Any) -> Run:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "s.json").write_text(json.dumps(scenario))
        result = subprocess.run([program, "--scenario=s.json", "--out=.", "--quiet"], cwd=folder,
                                stderr=subprocess.PIPE, text=True)
        if result.returncode != (UNFINISHED if "stop" in scenario else 0):
            kind = Unfinished if result.returncode == UNFINISHED else SystemExit
            raise kind(f"{str(scenario):.500}: exit {result.returncode}: {result.stderr}")
        tables = [[*csv.DictReader((folder / f"{name}.csv").read_text().splitlines())]
                  for name in ("flows", "jobs", "iterations", "collectives", "breakdown")]
        return Run(json.loads((folder / "summary.json").read_text()), *tables)


def rates_between(start_ms: float, end_ms: float, **scenario: Any) -> list[float]:
    """Returns each flow's Gb/s of payload. Runs repeat exactly, so two stops give an interval."""
    early, late = (simulate(stop=f"{stop}ms", **scenario).flows for stop in (start_ms, end_ms))
    return [8e-6 * (int(b["acked_bytes"]) - int(a["acked_bytes"])) / (end_ms - start_ms)
            for a, b in zip(early, late)]


def run_example(name: str, *options: str) -> str:
    return subprocess.check_output([BIN / f"gpu-rdma-{name}", *options], text=True)
