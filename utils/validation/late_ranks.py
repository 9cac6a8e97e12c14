"""The collectives that tolerate late ranks against the others, on seeded cases."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import mean
from typing import Any

from .runs import simulate

TOLERANT = "imbalance-tolerant"
HALVES = ("ring", "halving-doubling", "pat", "direct")
ROOTED = ("ring", "tree", "hierarchical", "binomial", "direct")
RIVALS = {"all-reduce": ("ring", "tree", "halving-doubling", "hierarchical", "direct"),
          "reduce-scatter": HALVES, "all-gather": HALVES, "reduce": ROOTED, "broadcast": ROOTED,
          "all-to-all": ("direct", "pairwise")}


@dataclass
class Fabric:
    topology: dict[str, Any]
    hosts: int
    ranks_per_host: int = 1

    def run(self, kind: str, algorithm: str, size: int, entries: list[float]) -> float:
        """Returns the nanoseconds from the last entry to the end of a call."""
        steps = [{"compute": [f"{round(entry * 1e9)}ns" for entry in entries] or "0s"},
                 {"collective": kind, "algorithm": algorithm, "size": size}]
        job = {"hosts": self.hosts, "ranksPerHost": self.ranks_per_host, "steps": steps}
        # One draw of ECMP's hashes can halve or double any algorithm's time.
        seeds = (1, 2, 3) if self.topology["kind"] == "fat-tree" else (1,)
        calls = [simulate(topology=self.topology, jobs=[job], seed=seed).collectives[0]
                 for seed in seeds]
        return mean(float(call["end_ns"]) - float(call["last_entry_ns"]) for call in calls)


def draw_links(draw: random.Random) -> dict[str, str]:
    return {"rate": f"{draw.choice((25, 50, 100, 200, 400))}Gbps",
            "delay": f"{draw.randint(500, 3000)}ns"}


def draw_star(draw: random.Random, ranks: int | None, each: int = 1) -> Fabric:
    hosts = ranks // each if ranks else draw.randint(3, 24 // each + 3)
    return Fabric({"kind": "star", "hosts": hosts, **draw_links(draw)}, hosts, each)


def draw_servers(draw: random.Random, ranks: int | None) -> Fabric:
    gpus = draw.choice((1, 4, 8))
    servers = ranks // gpus if ranks else draw.randint(2, min(16, 32 // gpus))
    return Fabric({"kind": "gpu-cluster", "preset": draw.choice(("a100", "h100", "b200")),
                   "servers": servers, "gpusPerServer": gpus}, servers * gpus)


FABRICS: dict[str, Callable[[random.Random, int | None], Fabric]] = {
    "Star": draw_star,
    "Ranks share hosts": lambda draw, ranks: draw_star(draw, ranks, draw.choice((2, 4, 8))),
    "GPU servers": draw_servers,
    "Fat tree, ECMP": lambda draw, _: Fabric({"kind": "fat-tree", "k": 4, **draw_links(draw)}, 16),
}


def compare(seed: int = 12, count: int = 6) -> Iterator[list[str]]:
    def balanced(kind: str, family: str, number: int) -> float:
        draw = random.Random(f"{seed} {kind} {family} {number}")
        fabric = FABRICS[family](draw, None)
        # One case in each part of the range from 8 KiB to 256 MiB.
        size = round(2 ** (13 + 15 * (number + draw.random()) / count))
        return (fabric.run(kind, TOLERANT, size, [])
                / min(fabric.run(kind, rival, size, []) for rival in RIVALS[kind]))

    def late(family: str, number: int) -> float:
        draw = random.Random(f"{seed} {family} {number}")
        fabric = FABRICS[family](draw, 16)
        entries = [draw.uniform(0, 1e-4) for _ in range(16)]
        entries[draw.randrange(16)] = draw.uniform(0.05, 0.1)
        ring, ours = (fabric.run("all-reduce", name, 64 << 20, entries)
                      for name in ("ring", TOLERANT))
        return ring / ours

    yield ["Worst case", *FABRICS]
    yield ["One late: speed-up on the ring", *(
        f"{min(late(family, number) for number in range(count)):.2f}" for family in FABRICS)]
    for kind in RIVALS:
        yield [f"None late: {kind}", *(
            f"{max(balanced(kind, family, number) for number in range(count)):.2f}"
            for family in FABRICS)]


def train() -> Iterator[list[str]]:
    def measure(sharding: str, factor: float, **algorithm: str) -> str:
        training = {"model": "llama3-8b", "sequence": 4096, "dataParallel": 8, "microBatches": 4,
                    "sharding": sharding}
        run = simulate(topology={"kind": "gpu-cluster", "preset": "b200", "servers": 8,
                                 "gpusPerServer": 1},
                       faults=[{"gpuSlow": 5, "factor": factor}],
                       jobs=[{"training": training, **algorithm}])
        return f"{float(run.jobs[0]['mean_iteration_ns']) / 1e6:,.0f}"

    yield ["Sharding", "Slow GPU", "NCCL's choice, ms", "Tolerant, ms"]
    for sharding in ("none", "optimizer"):
        for factor in (1, 1.3):
            yield [sharding, f"{factor} times" if factor > 1 else "None",
                   measure(sharding, factor), measure(sharding, factor, algorithm=TOLERANT)]
