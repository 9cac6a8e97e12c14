"""The work that utils/benchmark measures."""

import itertools
import json
import random
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A case writes scenario.json into a folder. One that other simulators can run also writes
# topology.txt and flow.txt.
Writer = Callable[[Path], None]
Link = tuple[int, int, int]  # Two nodes, and Gb/s.
Flow = tuple[int, int, int, float]  # Source, destination, bytes, and seconds from the first start.

# The other simulators' packet size, and their ACK per packet.
PEER_SETTINGS = {"mtu": 1000, "ackEvery": 1}
# htsim_uec acknowledges every 16 KiB.
UET = {"transport": "uet", "ackEvery": 16}

# Flow sizes in bytes by cumulative percent, from the DCTCP paper (Alizadeh et al., SIGCOMM 2010)
# as the HPCC simulator tabulates them.
WEB_SEARCH = {0: 0, 15: 1e4, 20: 2e4, 30: 3e4, 40: 5e4, 53: 8e4, 60: 2e5, 70: 1e6, 80: 2e6,
              90: 5e6, 97: 1e7, 100: 3e7}


@dataclass
class Case:
    write: Writer
    # htsim builds its own fat tree. The HPCC simulator cannot set up a large one.
    peers: tuple[str, ...] = ()


def write_scenario(folder: Path, **scenario: Any) -> None:
    (folder / "scenario.json").write_text(json.dumps(scenario))


def write_file_scenario(folder: Path, **settings: Any) -> None:
    write_scenario(folder, topology={"kind": "file", "path": "topology.txt"},
                   flows={"file": "flow.txt"}, **PEER_SETTINGS | settings)


def write_topology(folder: Path, hosts: int, links: list[Link]) -> None:
    nodes = max(b for _, b, _ in links) + 1
    lines = [f"{nodes} {nodes - hosts} {len(links)}", " ".join(map(str, range(hosts, nodes)))]
    lines += [f"{a} {b} {gbps}Gbps 1000ns 0" for a, b, gbps in links]
    (folder / "topology.txt").write_text("\n".join(lines) + "\n")


def write_flows(folder: Path, flows: Iterable[Flow]) -> None:
    lines = [f"{a} {b} 3 100 {size} {2 + start:.9f}" for a, b, size, start in flows]
    (folder / "flow.txt").write_text("\n".join([str(len(lines)), *lines]) + "\n")


def link_three_tiers(pods: int, width: int, hosts_per_edge: int, fabric_gbps: int) -> list[Link]:
    """Each pod has `width` edge switches, and as many above them with `width` uplinks each."""
    hosts = pods * width * hosts_per_edge
    aggregations, cores = hosts + pods * width, hosts + 2 * pods * width
    pairs = list(itertools.product(range(pods * width), range(width)))
    return ([(host, hosts + host // hosts_per_edge, 100) for host in range(hosts)]
            + [(hosts + i, aggregations + i // width * width + j, fabric_gbps) for i, j in pairs]
            + [(aggregations + i, cores + i % width * width + j, fabric_gbps) for i, j in pairs])


def permutation(k: int, **settings: Any) -> Writer:
    def write(folder: Path) -> None:
        hosts = k ** 3 // 4
        targets, draw = list(range(hosts)), random.Random(1)
        while any(source == target for source, target in enumerate(targets)):
            draw.shuffle(targets)
        write_topology(folder, hosts, link_three_tiers(k, k // 2, k // 2, 100))
        write_flows(folder, ((a, b, 2_000_000, 0) for a, b in enumerate(targets)))
        write_file_scenario(folder, **settings)
    return write


def write_web_search(folder: Path) -> None:
    hosts, load, duration, draw = 320, 0.3, 2e-3, random.Random(1)
    points = list(WEB_SEARCH.items())
    bands = [(small, large) for (_, small), (_, large) in zip(points, points[1:])]
    shares = [(high - low) / 100 for (low, _), (high, _) in zip(points, points[1:])]
    mean = sum(share * sum(band) / 2 for share, band in zip(shares, bands))
    flows: list[Flow] = []
    start = 0.0
    while (start := start + draw.expovariate(load * hosts * 100e9 / 8 / mean)) < duration:
        source, target = draw.sample(range(hosts), 2)
        size = round(draw.uniform(*draw.choices(bands, shares)[0]))
        flows.append((source, target, max(size, 1), start))
    write_topology(folder, hosts, link_three_tiers(5, 4, 16, 400))
    write_flows(folder, flows)
    write_file_scenario(folder)


def copy_of(source: Path) -> Writer:
    def write(folder: Path) -> None:
        for name in ("topology.txt", "flow.txt"):
            shutil.copyfile(source / name, folder / name)
        write_file_scenario(folder)
    return write


def scenario(**keys: Any) -> Writer:
    return lambda folder: write_scenario(folder, **keys)


def fat_tree(k: int) -> dict[str, Any]:
    return {"kind": "fat-tree", "k": k}


def collective(topology: dict[str, Any], ranks: int, kind: str, algorithm: str, size: str,
               iterations: int = 1, **settings: Any) -> Writer:
    step = {"collective": kind, "algorithm": algorithm, "size": size}
    return scenario(topology=topology, **settings, jobs=[
        {"name": kind, "hosts": ranks, "iterations": iterations, "steps": [step]}])


def flows_in_sequence(count: int) -> Writer:
    def write(folder: Path) -> None:
        write_flows(folder, ((i % 128, (i + 1 + i // 128 % 127) % 128, 2000, i * 1e-6)
                             for i in range(count)))
        write_scenario(folder, topology=fat_tree(8), flows={"file": "flow.txt"})
    return write


def flows_at_once(count: int) -> Writer:
    def write(folder: Path) -> None:
        write_flows(folder, ((1 + i % 16, 0, 100_000, 0) for i in range(count)))
        write_scenario(folder, topology={"kind": "star", "hosts": 17}, flows={"file": "flow.txt"},
                       congestionControl="none")
    return write


def jobs_on_eight_hosts(count: int, microseconds_apart: int, size: str, **keys: Any) -> Writer:
    steps = [{"collective": "all-reduce", "algorithm": "ring", "size": size}]
    return scenario(topology={"kind": "star", "hosts": 8}, **keys, jobs=[
        {"hosts": list(range(8)), "start": f"{i * microseconds_apart}us", "steps": steps}
        for i in range(count)])


def faults_at_once(count: int) -> Writer:
    """Cuts links below the cores of a fat tree, and leaves each switch half of its uplinks."""
    def write(folder: Path) -> None:
        links = link_three_tiers(16, 8, 8, 100)
        write_topology(folder, 1024, links)
        write_scenario(folder, topology={"kind": "file", "path": "topology.txt"},
                       traffic={"kind": "permutation", "size": "100KB"},
                       faults=[{"at": "1us", "linkDown": [a, b]}
                               for a, b, _ in links[-1024::2][:count]])
    return write


def training(fidelity: str, model: dict[str, Any], preset: str = "h100", **fabric: Any) -> Writer:
    gpus = model["dataParallel"] * model.get("tensorParallel", 1) * model["pipelineParallel"]
    return scenario(fidelity=fidelity, jobs=[{"placement": "packed", "training": model}],
                    topology={"kind": "gpu-cluster", "preset": preset, "servers": gpus // 8,
                              **fabric})


GPT_175B = {"model": "gpt3-175b", "tensorParallel": 8, "pipelineParallel": 8, "dataParallel": 16,
            "microBatches": 96}
LLAMA_405B = {"model": "llama3-405b", "tensorParallel": 8, "pipelineParallel": 16,
              "dataParallel": 128, "microBatches": 16, "sequenceParallel": True,
              "sharding": "optimizer"}
DEEPSEEK_V3 = {"model": "deepseek-v3", "pipelineParallel": 16, "dataParallel": 128,
               "expertParallel": 64, "microBatches": 120, "schedule": "dualpipe",
               "precision": "fp8", "sharding": "optimizer"}

# Given times make fewer tasks, which leaves room for larger clusters.
GIVEN_405B = {"tensorParallel": 8, "pipelineParallel": 16, "layers": 126, "microBatches": 16,
              "forward": "13ms", "activationSize": "256MiB", "gradientSize": "810GB"}

LEAVES = {"kind": "leaf-spine", "leaves": 16, "spines": 16, "hostsPerLeaf": 16}
USUAL = {
    "permutation-128": Case(permutation(8), ("hpcc", "htsim", "stock")),
    "websearch-320": Case(write_web_search, ("hpcc", "stock")),
    "incast-pfc": Case(scenario(
        topology=fat_tree(8), congestionControl="none", **PEER_SETTINGS,
        traffic={"kind": "incast", "senders": 127, "size": "4MB"})),
    "permutation-1024": Case(permutation(16), ("htsim",)),
    "uet-128": Case(permutation(8, **UET), ("htsim_uec",)),
    "uet-1024": Case(permutation(16, **UET), ("htsim_uec",)),
    "permutation-8192": Case(permutation(32)),
    "ring-1024": Case(collective(fat_tree(16), 1024, "all-reduce", "ring", "16MiB")),
    "all-to-all-256": Case(collective(LEAVES, 256, "all-to-all", "direct", "16MiB")),
    "ring-1024-like": Case(collective(fat_tree(16), 1024, "all-reduce", "ring", "16MiB",
                                      **PEER_SETTINGS)),
    "all-to-all-256-like": Case(collective(LEAVES, 256, "all-to-all", "direct", "16MiB",
                                           **PEER_SETTINGS)),
    "all-pairs-256": Case(scenario(topology=LEAVES, **PEER_SETTINGS, flows=[
        {"src": a, "dst": (a + step) % 256, "size": "64KiB"}
        for a in range(256) for step in range(1, 256)])),
}

# Each case whose name ends in -x10 is ten times the work of the one before it.
SCALING = {
    "flows": Case(flows_in_sequence(100_000)),
    "flows-x10": Case(flows_in_sequence(1_000_000)),
    "concurrent": Case(flows_at_once(5_000)),
    "concurrent-x10": Case(flows_at_once(50_000)),
    "size": Case(collective(fat_tree(8), 128, "all-reduce", "ring", "32MiB")),
    "size-x10": Case(collective(fat_tree(8), 128, "all-reduce", "ring", "320MiB")),
    "iterations": Case(collective(fat_tree(8), 128, "all-reduce", "ring", "2MiB", 10)),
    "iterations-x10": Case(collective(fat_tree(8), 128, "all-reduce", "ring", "2MiB", 100)),
    "turns": Case(jobs_on_eight_hosts(300, 300, "1MiB")),
    "turns-x10": Case(jobs_on_eight_hosts(3000, 300, "1MiB")),
    "jafc": Case(jobs_on_eight_hosts(20, 0, "4MiB", jobControl="jafc")),
    "jafc-x10": Case(jobs_on_eight_hosts(200, 0, "4MiB", jobControl="jafc")),
    "faults": Case(faults_at_once(50)),
    "faults-x10": Case(faults_at_once(500)),
    "permutation-65536": Case(scenario(
        topology=fat_tree(64), traffic={"kind": "permutation", "size": "100KB"}, **PEER_SETTINGS)),
}

TRAINING = {
    "gpt-175b": Case(training("hybrid", GPT_175B)),
    "gpt-175b-contended": Case(training("hybrid", GPT_175B, railOptimized=False)),
    "llama-405b-flow": Case(training("flow", LLAMA_405B)),
    "llama-405b-hybrid": Case(training("hybrid", LLAMA_405B)),
    "deepseek-v3": Case(training("flow", DEEPSEEK_V3, "h800")),
    "gpus": Case(training("flow", GIVEN_405B | {"dataParallel": 13})),
    "gpus-x10": Case(training("flow", GIVEN_405B | {"dataParallel": 130})),
}

HUGE = {"llama-405b-100k": Case(training("flow", GIVEN_405B | {"dataParallel": 784},
                                         switchRadix=128))}
