"""A function for each table of simulated results in the manual. It yields the head and the rows."""

import csv
import itertools
import math
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from trials.fidelities import compare_slowdowns

from . import late_ranks, streams
from .runs import SIM, UTILS, rates_between, run_example, simulate

TRANSPORTS = ("rocev2", "infiniband", "iwarp", "tcp")
DBCC = {"flowControl": "credit", "congestionControl": "dbcc"}

Table = Iterator[list[str]]


def star(hosts: int, gbps: int = 100) -> dict[str, Any]:
    return {"kind": "star", "hosts": hosts, "rate": f"{gbps}Gbps"}


def ring_step(size: int | str) -> dict[str, Any]:
    return {"collective": "all-reduce", "algorithm": "ring", "size": size}


def efficiency(mtu: int = 4096) -> float:
    return mtu / (mtu + 82)


def error(measured: float, expected: float) -> str:
    return f"{100 * (measured / expected - 1):+.2f}%"


def jain(shares: list[float]) -> float:
    return sum(shares) ** 2 / len(shares) / sum(share ** 2 for share in shares)


def goodput() -> Table:
    yield ["Link Gb/s", "MTU", "Simulated Gb/s", "Formula", "Error", "Hardware", "Error"]
    hardware = {(100, 4096): 98.01, (100, 1024): 92.56, (200, 4096): 196.07}
    for gbps, mtu in [*hardware, (10, 4096), (400, 4096), (800, 4096), (1600, 4096)]:
        size = 5 << 30
        run = simulate(topology=star(2, gbps), mtu=mtu, flows=[{"src": 0, "dst": 1, "size": size}])
        rate, formula = 8 * size / float(run.flows[0]["fct_ns"]), gbps * efficiency(mtu)
        real = hardware.get((gbps, mtu))
        yield [str(gbps), str(mtu), f"{rate:.2f}", f"{formula:.2f}", error(rate, formula),
               *([f"{real}", error(rate, real)] if real else ["", ""])]


def ring() -> Table:
    yield ["Ranks", "Simulated ms", "Formula ms", "Error"]
    size = 64 << 20
    for ranks in (2, 8, 32, 128):
        job = {"hosts": ranks, "steps": [ring_step(size)]}
        time = simulate(topology=star(ranks), jobs=[job]).summary["simulated_ns"] / 1e6
        formula = 2 * (ranks - 1) / ranks * size * 8 / (100e6 * efficiency())
        yield [str(ranks), f"{time:.3f}", f"{formula:.3f}", error(time, formula)]


def pfc() -> Table:
    yield ["Senders", "Drops", "Pauses", "Longest queue MB", "Busy"]
    run = simulate(topology=star(129), congestionControl="none",
                   traffic={"kind": "incast", "senders": 128, "size": "10MB"}).summary
    busy = 128 * 80e6 / efficiency() / 100 / run["simulated_ns"]
    yield ["128", str(run["drops"]), str(run["pauses"]), f"{run['max_queue_bytes'] / 1e6:.1f}",
           f"{busy:.1%}"]


def dcqcn() -> Table:
    yield ["Senders", "Gb/s", "Variant", "Least busy", "Least Jain index"]
    variants: dict[str, dict[str, Any]] = {
        "Default": {}, "dcqcn-paper": {"congestionControl": "dcqcn-paper"},
        "LowersFarTarget": {"attributes": {"ns3::rdma::Dcqcn::LowersFarTarget": True}}}
    for senders, gbps, variant in ((16, 100, "Default"), (16, 25, "Default"), (16, 400, "Default"),
                                   *itertools.product((2, 64), (100,), variants)):
        runs = [rates_between(20, 70, seed=seed, topology=star(senders + 1, gbps),
                              traffic={"kind": "incast", "senders": senders, "size": "1TB"},
                              **variants[variant]) for seed in range(1, 6)]
        busy = min(sum(run) for run in runs) / efficiency() / gbps
        yield [str(senders), str(gbps), variant, f"{busy:.1%}", f"{min(map(jain, runs)):.3f}"]


def dbcc() -> Table:
    yield ["Senders", "Gb/s", "Goodput", "Jain index", "Queueing us", "Drops"]
    for senders, gbps in itertools.product((2, 16, 128), (25, 100, 400)):
        start, end = 600 / gbps, 1200 / gbps
        # One-byte flows from a spare host wait in the same queue.
        probes = [{"src": senders + 1, "dst": 0, "size": 1,
                   "start": f"{start + (end - start) * i / 201}ms"} for i in range(200)]
        scenario = {**DBCC, "topology": star(senders + 2, gbps), "flows": probes,
                    "traffic": {"kind": "incast", "senders": senders, "size": "1TB"}}
        rates = rates_between(start, end, **scenario)[len(probes):]
        run = simulate(stop=f"{end + 1}ms", **scenario)
        waits = [float(row["fct_ns"]) - float(row["ideal_ns"]) for row in run.flows[:len(probes)]]
        yield [str(senders), str(gbps), f"{sum(rates) / gbps / efficiency():.1%}",
               f"{jain(rates):.3f}", f"{statistics.mean(waits) / 1e3:.1f}",
               str(run.summary["drops"])]


def sharing() -> Table:
    yield ["Case", "Most over least Gb/s"]
    fat_tree = {"kind": "fat-tree", "k": 4}
    leaves = {"kind": "leaf-spine", "leaves": 2, "spines": 1, "hostsPerLeaf": 16}
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "A 17th sender joins 2 ms before": (star(18), [(i, 0) for i in range(1, 18)]),
            "Paths of 2, 4 and 6 links to one host": (fat_tree, [(1, 0), (2, 0), (15, 0)]),
            "One flow crosses 2 bottlenecks": parking_lot(2, Path(folder)),
            "One flow crosses 3 bottlenecks": parking_lot(3, Path(folder)),
            "1 near sender, 15 behind one link": (leaves, [(i, 0) for i in (1, *range(16, 31))]),
        }
        for name, (topology, pairs) in cases.items():
            flows = [{"src": a, "dst": b, "size": "1TB", "start": "3ms" if i == 16 else "0s"}
                     for i, (a, b) in enumerate(pairs)]
            rates = rates_between(5, 10, **DBCC, topology=topology, flows=flows)
            yield [name, f"{max(rates) / min(rates):.2f}"]


def parking_lot(links: int, folder: Path) -> tuple[dict[str, Any], list[tuple[int, int]]]:
    """Returns a line of switches with one flow along it, and one more on each of its links."""
    hosts = 2 * links + 2
    ends = [0, links, *(switch for i in range(links) for switch in (i, i + 1))]
    cables = [(host, hosts + end) for host, end in enumerate(ends)]
    cables += [(hosts + i, hosts + i + 1) for i in range(links)]
    path = folder / f"line-{links}.txt"
    path.write_text("\n".join([f"{hosts + links + 1} {links + 1} {len(cables)}",
                               " ".join(str(hosts + i) for i in range(links + 1)),
                               *(f"{a} {b} 100Gbps 1us 0" for a, b in cables)]))
    return {"kind": "file", "path": str(path)}, [(i, i + 1) for i in range(0, hosts, 2)]


def slowdowns(case: Path) -> Table:
    yield ["Scheme", "p99 under 100 KB", "Mean over 1 MB"]
    schemes: dict[str, dict[str, str]] = {
        "DBCC, credits": DBCC, "DBCC, PFC": {**DBCC, "flowControl": "pfc"}, "DCQCN, PFC": {}}
    for name, scheme in schemes.items():
        small, large = [], []
        for seed in (1, 2, 3):
            flows = simulate(**scheme, seed=seed, mtu=1000, flows={"file": str(case / "flow.txt")},
                             topology={"kind": "file", "path": str(case / "topology.txt")}).flows
            rows = [(int(row["size_bytes"]), float(row["slowdown"])) for row in flows]
            short = sorted(slowdown for size, slowdown in rows if size < 1e5)
            small.append(short[len(short) * 99 // 100])
            large.append(statistics.mean(slowdown for size, slowdown in rows if size > 1e6))
        yield [name, *(f"{min(values):.2f} to {max(values):.2f}" for values in (small, large))]


def loss() -> Table:
    yield ["Recovery", "Share of the goodput", "Formula"]
    rate, packet = 0.01, 4178 * 8 / 100
    round_trip = (4000 + 2 * (4178 + 86) * 8 / 100) / packet
    wasted = math.ceil(round_trip) + 1 + 2 * rate * (100e3 / packet + round_trip)
    for recovery, waste in (("go-back-n", wasted), ("selective", 1)):
        run = simulate(topology=star(2), congestionControl="none", lossRecovery=recovery,
                       ackEvery=1, flows=[{"src": 0, "dst": 1, "size": "2GB"}],
                       faults=[{"linkLoss": [0, 2], "lossRate": rate}])
        yield [recovery, f"{1 / float(run.flows[0]['slowdown']):.1%}",
               f"{(1 - rate) / (1 - rate + rate * waste):.1%}"]


def headers() -> Table:
    yield ["Transport", "Overhead B", "Simulated Gb/s", "Formula", "Error"]
    for transport, overhead in zip(TRANSPORTS, (82, 26, 98, 78)):
        run = simulate(topology=star(2), transport=transport,
                       flows=[{"src": 0, "dst": 1, "size": "100MB"}])
        rate, formula = 8e8 / float(run.flows[0]["fct_ns"]), 100 * 4096 / (4096 + overhead)
        yield [transport, str(overhead), f"{rate:.2f}", f"{formula:.2f}", error(rate, formula)]


def perftest() -> Table:
    def sweep(rate: str, max_bytes: int) -> dict[tuple[str, int], tuple[float, float]]:
        output = run_example("perftest", f"--rate={rate}", f"--maxBytes={max_bytes}")
        rows = [line.split() for line in output.splitlines()]
        return {(row[0], int(row[1])): (float(row[2]), float(row[3])) for row in rows[1:]}

    yield ["Test", "Transport", "Bytes", "Simulated", "Hardware", "Error"]
    sizes = (64, 256, 1024, 2048, 4096, 8192, 16384, 65536, 1048576)
    bandwidths = {"rocev2": (2.87, 11.33, 44.23, 84.74, 147.39, 194.57, 195.44, 195.91, 196.07),
                  "infiniband": (2.81, 11.19, 44.46, 88.77, 156.59, 196.28, 196.57, 196.75, 196.8)}
    ours = sweep("200Gbps", max(sizes))
    for transport, figures in bandwidths.items():
        for size, real in zip(sizes, figures):
            rate = ours[transport, size][0]
            yield ["Gb/s at 200G", transport, str(size), f"{rate:.2f}", f"{real:.2f}",
                   error(rate, real)]
    for gbps, transport, size, real in ((100, "infiniband", 2, 0.95), (100, "rocev2", 2, 1.10),
                                        (100, "rocev2", 4096, 2.58), (40, "rocev2", 64, 0.94),
                                        (40, "iwarp", 64, 2.89)):
        latency = sweep(f"{gbps}Gbps", size)[transport, size][1]
        yield [f"us at {gbps}G", transport, str(size), f"{latency:.2f}", f"{real:.2f}",
               error(latency, real)]


def environments() -> Table:
    def all_reduce(size: str) -> dict[str, Any]:
        steps = [ring_step(size)]
        return {"topology": star(8), "jobs": [{"hosts": 8, "iterations": 4, "steps": steps}]}

    one_flow: dict[str, Any] = {"flows": [{"src": 0, "dst": 1, "size": "50MB"}]}
    cases = {
        "Four 8 KB all-reduces": all_reduce("8KB"),
        "Four 4 MB all-reduces": all_reduce("4MB"),
        "16-to-1 incast of 4 MB": {"topology": star(17),
                                   "traffic": {"kind": "incast", "senders": 16, "size": "4MB"}},
        "50 MB at 400G": {**one_flow, "topology": star(2, 400)},
        "50 MB with 0.1% loss": {**one_flow, "topology": star(2), "lossRate": 0.001},
        "The same over 20 km": {**one_flow, "topology": {**star(2), "delay": "50us"},
                                "lossRate": 0.001},
    }
    setups = [{"transport": transport} for transport in TRANSPORTS]
    setups.append({**DBCC, "lossRecovery": "selective"})
    yield ["Mean ms of 3 seeds", *TRANSPORTS, "rocev2, DBCC, selective"]
    for name, case in cases.items():
        times = [[simulate(**case, **setup, seed=seed).summary["simulated_ns"] / 1e6
                  for seed in (1, 2, 3)] for setup in setups]
        yield [name, *(f"{statistics.mean(values):.2f}" for values in times)]


def interleaving() -> Table:
    schemes: dict[str, dict[str, str]] = {
        "JAFC": {"jobControl": "jafc"}, "Fair sharing": {"congestionControl": "none"}, "DCQCN": {},
        "MLTCP": {"jobControl": "mltcp"}, "Static": {"jobControl": "static-priority"}}
    yield ["Jobs", "Communication", "Iterations", *schemes]
    for count, share in ((2, 0.47), (3, 0.31)):
        steps = [{"compute": f"{8e6 * 8 / 100 / efficiency() * (1 - share) / share}ns"},
                 ring_step("8MB")]
        jobs = [{"hosts": [i, count + i], "iterations": 60, "steps": steps} for i in range(count)]
        topology = {"kind": "dumbbell", "hostsPerSide": count}
        alone = simulate(topology=topology, jobs=[{**jobs[0], "iterations": 10}]).jobs[0]
        runs = [simulate(**scheme, topology=topology, jobs=jobs) for scheme in schemes.values()]
        for first, last in ((3, 10), (51, 60)):
            worst = [max(float(row["time_ns"]) for row in run.iterations
                         if first <= int(row["iteration"]) + 1 <= last) for run in runs]
            yield [str(count), f"{share:.0%}", f"{first} to {last}",
                   *(f"{time / float(alone['mean_iteration_ns']):.3f}" for time in worst)]


def victim() -> Table:
    yield ["Rate control", "JAFC", "PFC alone"]
    incast = {"collective": "reduce", "algorithm": "direct", "size": "50MB"}
    jobs = [{"hosts": [9, *range(8)], "steps": [incast]},
            {"hosts": [8, 10], "steps": [{"collective": "send-receive", "size": "100MB"}]}]
    topology = {"kind": "dumbbell", "hostsPerSide": 9, "bottleneckRate": "200Gbps"}
    for control in ("none", "dcqcn", "dbcc"):
        runs = [simulate(topology=topology, jobs=jobs, congestionControl=control, jobControl=scheme)
                for scheme in ("jafc", "none")]
        yield [control, *(f"{8e6 / efficiency() / float(run.jobs[1]['time_ns']):.1%}"
                          for run in runs)]


def balancing() -> Table:
    yield ["Balancer", "Mean share of the ideal", "Slowest flow"]
    for balancer in ("ecmp", "flowlet", "spray", "adaptive"):
        shares = [1 / float(row["slowdown"]) for seed in (1, 2, 3) for row in simulate(
            topology={"kind": "fat-tree", "k": 8}, loadBalancing=balancer, seed=seed,
            traffic={"kind": "permutation", "size": "10MB"}).flows]
        yield [balancer, f"{statistics.mean(shares):.1%}", f"{min(shares):.1%}"]


def imbalance() -> Table:
    def measure(collective: str, column: int, *options: str) -> dict[str, float]:
        lines = run_example("imbalance", f"--collectives={collective}", *options).splitlines()
        return {row[0]: float(row[column]) for row in map(str.split, lines[2:]) if row}

    def show(time: float) -> str:
        return f"{time:,.{1 if time < 100 else 0}f}"

    in_call, after_last = 1, 3
    rooted = ("binomial", "hierarchical", "direct")
    large = ("--sizes=8MiB", "--seeds=1")
    cases = [
        ("Reduce of 8 KiB, arrivals over 2 ms: mean time in the call", rooted,
         measure("reduce", in_call)),
        ("Broadcast, the same with the root first", rooted, measure("broadcast", in_call)),
        ("All-to-all of 8 MiB, one rank 50 ms late: the rest", ("pairwise", "direct"),
         measure("all-to-all", after_last, "--pattern=one-late", "--inside=50ms", *large)),
        ("All-to-all of 8 KiB, none late: the whole call", ("pairwise", "direct"),
         measure("all-to-all", after_last, "--pattern=balanced", "--seeds=1")),
    ]
    yield ["Case", "Tolerant, us", "Others, us"]
    for case, names, times in cases:
        tolerant = times.pop("imbalance-tolerant")
        yield [case, show(tolerant), ", ".join(f"{name} {show(times[name])}" for name in names)]


def federated() -> Table:
    summary = run_example("federated").split("\n\n")[1]
    times, shorter, less, longer, faster = re.findall(r"-?\d+\.\d+", summary)
    yield ["Figure", "Paper", "Ours", "Follows from"]
    yield ["Transfers with RDMA", "10 times faster", f"{times} times",
           "The inputs: the two sets of costs"]
    yield ["The job with RDMA", "9% shorter", f"{shorter}%",
           "The inputs: the share of transfers in the job"]
    yield ["Peak bandwidth with the arbiter", "Over 90% less", f"{less}%",
           f"The slack, an input. That the job is {longer}% longer follows from the mechanism"]
    yield ["Transfers with the optimiser", "18% faster", f"{faster}%",
           "The starting size, an input. That it finds the best size follows from the mechanism"]


def job_mix() -> Table:
    rows = [line.split() for line in run_example("job-mix").splitlines()[1:]]
    shares = list(dict.fromkeys(row[1] for row in rows))
    yield ["Scheme", *(f"{float(share):.0%}" for share in shares)]
    for scheme in dict.fromkeys(row[0] for row in rows):
        yield [scheme.replace("static-", "Static "), *(row[2] for row in rows if row[0] == scheme)]


def split_table(text: str) -> Table:
    _, head, _, *rows, _ = (re.split(r"\s{2,}", line) for line in text.splitlines())
    return iter([head, *rows])


def run_gauntlet(*options: str) -> Table:
    return split_table(subprocess.check_output([UTILS / "gauntlet", "--seed=2", *options],
                                               text=True))


def gauntlet_rates() -> Table:
    yield from run_gauntlet("--cases=12",
                            "--rate-control=dbcc,dcqcn,hpcc,pint,powertcp,swift,timely,dctcp,ib-cc")


def gauntlet_jobs() -> Table:
    ours = run_gauntlet("--cases=12", "--job-control=jafc", "--rate-control=dcqcn,dbcc,hpcc")
    others = run_gauntlet("--cases=12", "--job-control=mltcp,static-priority",
                          "--rate-control=dcqcn")
    return (row + more[1:] for row, more in zip(ours, others))


def compare_fidelities() -> Table:
    return split_table(subprocess.check_output([UTILS / "compare-fidelities", "--seed=3"],
                                               text=True))


def nccl(sweeps: Path) -> Table:
    return split_table(subprocess.check_output([UTILS / "compare-nccl", sweeps], text=True))


def published_runs(table: Path) -> Table:
    return split_table(subprocess.check_output([UTILS / "compare-training", table], text=True))


def sweep_study(name: str, *sweeps: str) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([SIM, f"--scenario={UTILS.parent}/examples/studies/{name}.json",
                        *(f"--sweep={sweep}" for sweep in sweeps), f"--out={folder}", "--quiet"],
                       check=True)
        return list(csv.DictReader(Path(folder, "sweep.csv").read_text().splitlines()))


def ultra_ethernet(cases: Path) -> Table:
    return split_table(subprocess.check_output([UTILS / "compare-uet", cases], text=True))


def transports() -> Table:
    schemes = {"RoCE, DCQCN, ECMP": '["rocev2","dcqcn","ecmp"]',
               "RoCE, DBCC, spraying": '["rocev2","dbcc","spray"]',
               "InfiniBand, adaptive": '["infiniband","ib-cc","adaptive"]',
               "Ultra Ethernet": '["uet","nscc","ecmp"]'}
    rows = sweep_study(
        "transports", "[transport,congestionControl,loadBalancing]=" + ",".join(schemes.values()),
        '[jobs.0.training.model,jobs.0.training.expertParallel]=["llama3-8b",1],["mixtral-8x7b",8]',
        'faults=[],[{"linkSlow":{"leaf":0,"uplink":0},"rate":"100Gbps"}]')
    times = (f"{float(row['mean_iteration_ns']) / 1e6:,.0f}" for row in rows)
    yield ["Iteration, ms", "Dense", "Dense, slow link", "Experts", "Experts, slow link"]
    for name in schemes:
        yield [name, *itertools.islice(times, 4)]


def study() -> Table:
    schemes = list(itertools.product(("ecmp", "adaptive"), ("dcqcn", "dbcc")))
    rows = sweep_study("fabric", "topology.uplinks=16,8,4", "loadBalancing=ecmp,adaptive",
                       "congestionControl=dcqcn,dbcc")
    cells = {(row["topology.uplinks"], row["loadBalancing"], row["congestionControl"]):
             f"{float(row['mean_iteration_ns']) / 1e9:.2f} s, {float(row['mfu']):.0%}"
             for row in rows}
    yield ["Uplinks", *(f"``{balancer}``, ``{control}``" for balancer, control in schemes)]
    for uplinks in ("16", "8", "4"):
        yield [uplinks, *(cells[(uplinks, *scheme)] for scheme in schemes)]


def hpcc(cases: Path) -> Table:
    output = subprocess.check_output([UTILS / "compare-hpcc", cases], text=True)
    return map(str.split, output.splitlines())


# The longest come first, so that no core is left waiting for one at the end.
QUICK: dict[str, Callable[[], Table]] = {
    table.__name__: table
    for table in (environments, dcqcn, perftest, balancing, federated, imbalance, goodput,
                  ring, dbcc, interleaving, headers, victim, sharing, loss, pfc)
}
# These run only when they are named, and so not in CI.
SLOW: dict[str, Callable[[], Table]] = {
    "job-mix": job_mix, "gauntlet-rates": gauntlet_rates, "gauntlet-jobs": gauntlet_jobs,
    "fidelities": compare_fidelities, "fidelity-slowdowns": compare_slowdowns, "study": study,
    "streams": streams.compare, "late-ranks": late_ranks.compare, "slow-gpu": late_ranks.train,
    "transports": transports}
