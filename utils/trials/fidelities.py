"""Seeded training scenarios that are small enough for packets, and the fast modes' errors there."""

import itertools
import math
import os
import random
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation.runs import SIM, Run, simulate

Scenario = dict[str, Any]
MODES = ("hybrid", "flow")
# A case counts as contended if so much of its bytes met contention in `flow`.
CONTENDED = 0.001
# Contention is chaotic, so a case gets more seeds until its error is 95% sure to within this.
MARGIN = 0.015
MOST_SEEDS = 50


def between(draw: random.Random, low: float, high: float) -> int:
    return round(math.exp(draw.uniform(math.log(low), math.log(high))))


def draw_model(draw: random.Random, gbps: int, **layout: int) -> Scenario:
    """Communication takes about half of the time, so that its errors show."""
    scale = gbps / 100
    return {"layers": draw.randint(4, 6), "microBatches": draw.randint(2, 4),
            "forward": f"{between(draw, 100, 400)}us", "jitter": f"{between(draw, 5, 300)}us",
            "activationSize": between(draw, 1e6 * scale, 4e6 * scale),
            "gradientSize": between(draw, 30e6 * scale, 60e6 * scale)
            * layout.get("tensorParallel", 1) * layout.get("pipelineParallel", 1),
            "bucketSize": between(draw, 3e6 * scale, 16e6 * scale), **layout}


def on_cluster(draw: random.Random, layout: dict[str, int], iterations: int,
               **fabric: Any) -> Scenario:
    gbps = draw.choice([50, 100])
    gpus = math.prod(count for key, count in layout.items() if key != "expertParallel")
    topology = {"kind": "gpu-cluster", "preset": draw.choice(["a100", "h100"]), "gpusPerServer": 4,
                "servers": gpus // 4, "rate": f"{gbps}Gbps", **fabric}
    return {"topology": topology, "congestionControl": draw.choice(["dcqcn", "dbcc"]),
            "jobs": [{"placement": "packed", "iterations": iterations,
                      "training": draw_model(draw, gbps, **layout)}]}


def dense(draw: random.Random) -> Scenario:
    tensor, pipeline, data = draw.choice([(4, 2, 2), (4, 1, 4), (4, 4, 1), (2, 1, 8), (1, 1, 16)])
    return on_cluster(draw, {"tensorParallel": tensor, "pipelineParallel": pipeline,
                             "dataParallel": data}, 6)


def experts(draw: random.Random) -> Scenario:
    pipeline, data, expert = draw.choice([(1, 16, 16), (2, 8, 8), (1, 16, 4), (1, 16, 8)])
    scenario = on_cluster(draw, {"pipelineParallel": pipeline, "dataParallel": data,
                                 "expertParallel": expert}, 4)
    scenario["jobs"][0]["training"]["expertGradientSize"] = between(draw, 50e6, 200e6)
    return scenario


def across_spines(draw: random.Random, **fabric: Any) -> Scenario:
    """Each server has a leaf of its own."""
    pipeline, data = draw.choice([(1, 4), (2, 2), (1, 5), (2, 3)])
    return on_cluster(draw, {"tensorParallel": 4, "pipelineParallel": pipeline,
                             "dataParallel": data}, 6,
                      railOptimized=False, switchRadix=8, **fabric)


def spraying(draw: random.Random) -> Scenario:
    return across_spines(draw) | {"loadBalancing": "spray"}


def oversubscribed(draw: random.Random) -> Scenario:
    return across_spines(draw, oversubscription=draw.choice([2, 3])) | {
        "loadBalancing": draw.choice(["ecmp", "spray"])}


def two_jobs(draw: random.Random) -> Scenario:
    """Both cross the one link of a dumbbell. Each runs for about as long."""
    gbps = draw.choice([50, 100])
    jobs = []
    for hosts in ([0, 1, 4, 5], [2, 3, 6, 7]):
        microseconds = between(draw, 1000, 5000)
        steps = [{"compute": f"{round(microseconds * draw.uniform(0.3, 1.5))}us", "jitter": "50us"},
                 {"collective": "all-reduce", "algorithm": "ring",
                  "size": round(microseconds * gbps * 125 / 1.5)}]
        jobs.append({"hosts": hosts, "start": f"{draw.randint(0, 2000)}us", "steps": steps,
                     "iterations": round(100_000 / microseconds)})
    return {"topology": {"kind": "dumbbell", "hostsPerSide": 4, "rate": f"{gbps}Gbps"},
            "congestionControl": draw.choice(["dcqcn", "dbcc"]), "jobs": jobs}


def two_jobs_with_jafc(draw: random.Random) -> Scenario:
    return two_jobs(draw) | {"jobControl": "jafc"}


def slowed_link(draw: random.Random) -> Scenario:
    gbps, hosts = draw.choice([50, 100]), draw.randint(4, 8)
    milliseconds = draw.uniform(3, 30)
    steps = [{"compute": "500us"}, {"collective": "all-reduce", "algorithm": "ring",
                                    "size": round(milliseconds * gbps * 125_000 / 1.7)}]
    return {"topology": {"kind": "star", "hosts": hosts, "rate": f"{gbps}Gbps"},
            "congestionControl": draw.choice(["dcqcn", "dbcc"]),
            "jobs": [{"hosts": hosts, "iterations": round(90 / milliseconds), "steps": steps}],
            "faults": [{"at": f"{draw.uniform(10, 40):.3f}ms",
                        "linkSlow": [draw.randrange(hosts), hosts],
                        "rate": f"{round(gbps * draw.uniform(0.3, 0.8))}Gbps"}]}


FAMILIES: dict[str, Callable[[random.Random], Scenario]] = {
    "dense": dense, "experts": experts, "ecmp": across_spines, "spraying": spraying,
    "oversubscribed": oversubscribed, "two-jobs": two_jobs, "jafc": two_jobs_with_jafc,
    "slowed-link": slowed_link}


@dataclass
class Outcome:
    """One case, with the mean over its seeds."""
    family: str
    number: int
    scenario: Scenario
    errors: dict[str, float]  # By mode.
    packet_share: float  # In hybrid.
    contended_share: float
    seeds: int


def get_mean_iteration(run: Run) -> float:
    return statistics.fmean(float(job["mean_iteration_ns"]) for job in run.jobs)


def is_uncertain(runs: dict[str, list[Run]]) -> bool:
    ratios = [get_mean_iteration(hybrid) / get_mean_iteration(packet)
              for hybrid, packet in zip(runs["hybrid"], runs["packet"])]
    if not 1 < len(ratios) < MOST_SEEDS:
        return False
    freedom = len(ratios) - 1
    student = 1.96 + 2.4 / freedom + 3 / freedom ** 2
    return student * statistics.stdev(ratios) / math.sqrt(len(ratios)) > MARGIN


def judge(family: str, number: int, seed: int, repeats: int, program: Path = SIM) -> Outcome:
    scenario = FAMILIES[family](random.Random(f"{seed} {family} {number}"))
    runs: dict[str, list[Run]] = {"flow": [], "packet": [], "hybrid": []}

    def run_up_to(seeds: int, *modes: str) -> None:
        for mode in modes:
            runs[mode] += [simulate(program, **scenario, fidelity=mode, seed=1 + i)
                           for i in range(len(runs[mode]), seeds)]

    run_up_to(repeats, "flow")
    contended = statistics.fmean(run.summary["contended_share"] for run in runs["flow"])
    if contended < CONTENDED:
        # With no contention, nothing that is drawn matters.
        del runs["flow"][1:]
    run_up_to(len(runs["flow"]), *runs)
    while is_uncertain(runs):
        run_up_to(len(runs["flow"]) + repeats, *runs)
    times = {mode: statistics.fmean(map(get_mean_iteration, own)) for mode, own in runs.items()}
    return Outcome(family, number, scenario,
                   {mode: times[mode] / times["packet"] - 1 for mode in MODES},
                   statistics.fmean(run.summary["packet_share"] for run in runs["hybrid"]),
                   contended, len(runs["flow"]))


def judge_all(families: list[str], cases: int, seed: int, repeats: int,
              program: Path = SIM) -> Iterator[Outcome]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(lambda case: judge(case[0], case[1], seed, repeats, program),
                            [(family, number) for family in families for number in range(cases)])


def summarise(outcomes: list[Outcome]) -> Iterator[list[str]]:
    yield ["Cases", "Number", "Hybrid: mean", "Worst", "By packets", "Flow: mean", "Worst"]
    groups = {family: [own for own in outcomes if own.family == family] for family in FAMILIES}
    groups["All uncontended"] = [own for own in outcomes if own.contended_share < CONTENDED]
    groups["All contended"] = [own for own in outcomes if own.contended_share >= CONTENDED]
    for name, group in groups.items():
        if group:
            hybrid, flow = ([f"{statistics.fmean(abs(own.errors[mode]) for own in group):.2%}",
                             f"{max((own.errors[mode] for own in group), key=abs):+.2%}"]
                            for mode in MODES)
            share = statistics.fmean(own.packet_share for own in group)
            yield [name, str(len(group)), *hybrid, f"{share:.0%}", *flow]


def compare_slowdowns() -> Iterator[list[str]]:
    """Web-search flows on a fat tree of 16 hosts."""
    yield ["Rate control", "Load", "Packets: mean, p99", "Hybrid", "By packets", "Flow"]
    for control, load in itertools.product(("dcqcn", "dbcc"), (0.2, 0.6)):
        traffic = {"kind": "poisson", "cdf": "web-search", "load": load, "duration": "50ms"}
        runs = {mode: [simulate(topology={"kind": "fat-tree", "k": 4}, congestionControl=control,
                                fidelity=mode, traffic=traffic, seed=seed) for seed in range(1, 6)]
                for mode in ("packet", *MODES)}
        figures = {}
        for mode, own in runs.items():
            slowdowns = sorted(float(flow["slowdown"]) for run in own for flow in run.flows)
            figures[mode] = statistics.fmean(slowdowns), slowdowns[len(slowdowns) * 99 // 100]
        share = statistics.fmean(run.summary["packet_share"] for run in runs["hybrid"])
        hybrid, flow = (", ".join(f"{own / exact - 1:+.0%}"
                                  for own, exact in zip(figures[mode], figures["packet"]))
                        for mode in MODES)
        yield [control.upper(), f"{load:.0%}", ", ".join(f"{x:.2f}" for x in figures["packet"]),
               hybrid, f"{share:.0%}", flow]
