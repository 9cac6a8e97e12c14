"""Times whole runs on one thread, on two, and on two MPI processes."""

import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from . import simulators
from .cases import Case

# On one machine, nothing need be spent on looking for a network.
MPIRUN = ["mpirun", "--allow-run-as-root", "--mca", "btl", "self,vader", "--mca", "pml", "ob1",
          "--mca", "oob_tcp_if_include", "lo", "-np", "2"]
ROW = "{:22}{:>9}{:>11}{:>13}{:>12}{:>10}{:>10}"

Run = dict[str, Any]


def run(command: list[str], folder: Path) -> Run:
    start = time.perf_counter()
    simulators.run_ours(command, folder)
    return {"seconds": time.perf_counter() - start, **simulators.read_result(folder, "run.json")}


def compare(cases: dict[str, Case], program: Path, repeats: int) -> None:
    commands = ([str(program)], [str(program), "--threads=2"],
                [*MPIRUN, str(program), "--engine=mpi"])
    print(f"Speed-ups on the clock, median of {repeats} turns. The last two are estimates.\n")
    print(ROW.format("", "alone s", "2 threads", "2 processes", "memory of 1", "16 cores",
                     "64 cores"))
    for name, case in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            case.write(Path(folder))
            turns = [[run(command, Path(folder)) for command in commands] for _ in range(repeats)]
        rows = [(one["seconds"], one["seconds"] / two["seconds"], one["seconds"] / mpi["seconds"],
                 mpi["peak_rss_bytes"] / one["peak_rss_bytes"],
                 *(one["seconds"] / (two["seconds"] - two["shared_wall_s"]
                                     + two[f"shared_on_{cores}_cores_s"]) for cores in (16, 64)))
                for one, two, mpi in turns]
        medians = map(statistics.median, zip(*rows))
        print(ROW.format(name, *map(format, medians, (".2f", ".2f", ".2f", ".0%", ".1f", ".1f"))),
              flush=True)
