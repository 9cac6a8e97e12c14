"""How utils/benchmark runs each simulator on the files of a case."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The HPCC simulator's DCQCN at 100 and 400 Gb/s, with its tracing and queue monitor off.
HPCC_CONFIG = {
    "TOPOLOGY_FILE": "topology.txt",
    "FLOW_FILE": "flow.txt",
    "TRACE_FILE": "trace.txt",
    "FCT_OUTPUT_FILE": "fct.txt",
    "PFC_OUTPUT_FILE": "pfc.txt",
    "TRACE_OUTPUT_FILE": "trace.out",
    "QLEN_MON_FILE": "qlen.txt",
    "QLEN_MON_START": 9_000_000_000,
    "QLEN_MON_END": 9_000_000_000,
    "ENABLE_TRACE": 0,
    "SIMULATOR_STOP_TIME": 2.5,
    "PACKET_PAYLOAD_SIZE": 1000,
    "L2_ACK_INTERVAL": 1,
    "L2_CHUNK_SIZE": 4000,
    "ACK_HIGH_PRIO": 1,
    "BUFFER_SIZE": 32,
    "USE_DYNAMIC_PFC_THRESHOLD": 1,
    "ENABLE_QCN": 1,
    "KMIN_MAP": "2 100000000000 400 400000000000 1600",
    "KMAX_MAP": "2 100000000000 1600 400000000000 6400",
    "PMAX_MAP": "2 100000000000 0.2 400000000000 0.2",
    "CC_MODE": 1,
    "HAS_WIN": 0,
    "RATE_BOUND": 1,
    "EWMA_GAIN": 1 / 256,
    "ALPHA_RESUME_INTERVAL": 1,
    "RATE_DECREASE_INTERVAL": 4,
    "RP_TIMER": 300,
    "CLAMP_TARGET_RATE": 0,
    "FAST_RECOVERY_TIMES": 1,
    "RATE_AI": "20Mb/s",
    "RATE_HAI": "200Mb/s",
    "MIN_RATE": "1000Mb/s",
    "DCTCP_RATE_AI": "1000Mb/s",
}


class BenchmarkError(Exception):
    pass


@dataclass
class Cost:
    """Of a whole process, from its start to its exit."""
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int


def read_result(folder: Path, name: str) -> Any:
    return json.loads((folder / "results" / name).read_text())


def read_flows(folder: Path) -> list[list[str]]:
    count, *lines = (folder / "flow.txt").read_text().splitlines()
    return [line.split() for line in lines[:int(count)]]


def execute(command: list[str], folder: Path, libraries: Path | None = None) -> Cost:
    environment = {**os.environ, **({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})}
    start = time.monotonic()
    with open(folder / "output.txt", "w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise BenchmarkError(f"{command[0]} exited with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss * 1024)


def check_finished(program: Path, finished: int, folder: Path) -> None:
    if finished != (flows := len(read_flows(folder))):
        raise BenchmarkError(f"{program} finished only {finished} of {flows} flows")


def run_ours(command: list[str], folder: Path) -> Cost:
    cost = execute([*command, "--scenario=scenario.json", "--quiet"], folder)
    # The kernel's figure would start from this script's own memory.
    cost.peak_bytes = read_result(folder, "run.json")["peak_rss_bytes"]
    return cost


def run_stock(program: Path, folder: Path) -> Cost:
    cost = execute([str(program), "scenario.json"], folder)
    check_finished(program, int((folder / "output.txt").read_text()), folder)
    return cost


def run_hpcc(program: Path, folder: Path) -> Cost:
    (folder / "trace.txt").write_text("0\n")
    (folder / "config.txt").write_text("".join(f"{k} {v}\n" for k, v in HPCC_CONFIG.items()))
    # Its build leaves the program in build/scratch and the libraries in build.
    cost = execute([str(program), "config.txt"], folder, program.parent.parent)
    check_finished(program, len((folder / "fct.txt").read_text().splitlines()), folder)
    return cost


def execute_htsim(program: Path, folder: Path, *options: str) -> Cost:
    nodes, switches = map(int, (folder / "topology.txt").read_text().split()[:2])
    flows = read_flows(folder)
    lines = [f"Nodes {nodes - switches}", f"Connections {len(flows)}"]
    lines += [f"{flow[0]}->{flow[1]} id {i + 1} start 0 size {flow[4]}"
              for i, flow in enumerate(flows)]
    (folder / "matrix.txt").write_text("\n".join(lines) + "\n")
    # Its idle time costs next to nothing.
    cost = execute([str(program), "-nodes", str(nodes - switches), "-tm", "matrix.txt", "-end",
                    "5000", *options], folder)
    check_finished(program, (folder / "output.txt").read_text().count(" finished at "), folder)
    return cost


def run_htsim(program: Path, folder: Path) -> Cost:
    # With its default queue it spends its time on warnings.
    return execute_htsim(program, folder, "-strat", "ecmp_host", "-paths", "1", "-mtu", "1000",
                         "-q", "1000")


def run_htsim_uec(program: Path, folder: Path) -> Cost:
    return execute_htsim(program, folder, "-mtu", "1064", "-linkspeed", "100000", "-sender_cc_only")


PEERS = {"hpcc": run_hpcc, "htsim": run_htsim, "htsim_uec": run_htsim_uec, "stock": run_stock}
