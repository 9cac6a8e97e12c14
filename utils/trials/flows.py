"""The families that judge a rate control. Each score is 1 at best."""

import math
from functools import partial
from typing import Any

from validation.runs import Run

from .trial import Family, Trial, bytes_per_ns

RATES = (25, 50, 100, 200, 400, 800)
ENDLESS = "1TB"

Scores = dict[str, float]
Transfer = tuple[float, int]  # Its start in ns, and its bytes.


def run(trial: Trial, **scenario: Any) -> Run:
    """Gives every scheme's ACKs the same priority, and draws the seed."""
    attributes = {"ns3::rdma::CongestionControl::AckPriority": "Control"}
    return trial.run(seed=trial.draw.randrange(1, 1000), attributes=attributes, **scenario)


def draw_link(trial: Trial) -> tuple[int, str]:
    gbps, flow_control = trial.draw.choice(RATES), trial.draw.choice(("pfc", "credit"))
    trial.label += f"{gbps}G {flow_control} "
    return gbps, flow_control


def leaf_spine(gbps: int, leaves: int, hosts_per_leaf: int, uplink: int) -> dict[str, Any]:
    return {"kind": "leaf-spine", "leaves": leaves, "spines": 4, "hostsPerLeaf": hosts_per_leaf,
            "rate": f"{gbps}Gbps", "uplinkRate": f"{uplink * gbps}Gbps"}


def send_to_one(trial: Trial, topology: dict[str, Any], hosts: int, transfers: list[Transfer],
                **scenario: Any) -> list[float]:
    """Returns when each transfer to host 0 has ended, less a lone packet's round trip."""
    sources = trial.draw.sample(range(1, hosts), len(transfers))
    flows = [{"src": source, "dst": 0, "size": size, "start": f"{round(start)}ns"}
             for source, (start, size) in zip(sources, transfers)]
    switches = {"star": 1, "leaf-spine": 3, "fat-tree": 5}[topology["kind"]]
    return [start + float(row["fct_ns"]) - 2000 * (switches + 1) for (start, _), row
            in zip(transfers, run(trial, topology=topology, flows=flows, **scenario).flows)]


def find_link_time(transfers: list[Transfer], gbps: int) -> float:
    """Returns when a link that never idles while there is work has carried them all."""
    end = 0.0
    for start, size in sorted(transfers):
        end = max(end, start) + size / bytes_per_ns(gbps)
    return end


def incast(most_senders: int, fabric: dict[str, str], trial: Trial) -> Scores:
    """The last flow's end over the link's own time."""
    draw = trial.draw
    gbps, senders = draw.choice(RATES), round(trial.between(2, most_senders))
    senders = draw.choice((senders, senders, senders, most_senders))
    mean = max(trial.between(0.3e6, 2e6) * gbps / senders, 100e3)
    inequality, spread = draw.choice((0, 0.5, 0.9)), draw.choice((0, 0.02, 0.1, 0.5))
    latest = spread * senders * mean / bytes_per_ns(gbps)
    transfers = [(draw.uniform(0, latest), round(mean * (1 + inequality * draw.uniform(-1, 1))))
                 for _ in range(senders)]
    width, k = math.isqrt(senders) + 1, 2 * math.ceil(((senders + 1) / 2) ** (1 / 3)) + 2
    topology, hosts = draw.choice([
        ({"kind": "star", "hosts": senders + 1, "rate": f"{gbps}Gbps"}, senders + 1),
        (leaf_spine(gbps, width, width, draw.choice((1, 4))), width * width),
        ({"kind": "fat-tree", "k": k, "rate": f"{gbps}Gbps"}, k ** 3 // 4)])
    trial.label = (f"{senders} x {mean / 1e6:.2f} MB (+-{inequality:.0%}) at {gbps}G on a "
                   f"{topology['kind']}, starts over {spread:.0%}")
    ends = send_to_one(trial, topology, hosts, transfers, **fabric)
    return {"": max(ends) / find_link_time(transfers, gbps)}


def multipath(balancer: str, trial: Trial) -> Scores:
    """A long flow meets short ones, and must then regain the link. The score is an incast's."""
    gbps, flow_control = draw_link(trial)
    long = round(trial.between(0.2e6, 0.5e6) * gbps)
    transfers = [(0.0, long)] + [
        (trial.draw.uniform(0, long / bytes_per_ns(gbps) / 4), round(long / trial.between(20, 100)))
        for _ in range(trial.draw.randint(1, 6))]
    ends = send_to_one(trial, leaf_spine(gbps, 4, 4, 4), 16, transfers, flowControl=flow_control,
                       loadBalancing=balancer)
    return {"": max(ends) / find_link_time(transfers, gbps)}


def share_equally(transfers: list[Transfer], gbps: int) -> list[float]:
    """Returns when each would end if those that are open had equal shares of one link."""
    waiting = sorted(range(len(transfers)), key=lambda i: -transfers[i][0])
    left: dict[int, float] = {}
    now, ends = 0.0, [0.0] * len(transfers)
    while waiting or left:
        pace = bytes_per_ns(gbps) / max(len(left), 1)
        first_end = now + min(left.values(), default=math.inf) / pace
        later = min(first_end, transfers[waiting[-1]][0] if waiting else math.inf)
        left = {i: size - pace * (later - now) for i, size in left.items()}
        now = later
        if later == first_end:
            done = min(left, key=left.__getitem__)
            ends[done] = now
            del left[done]
        else:
            joiner = waiting.pop()
            left[joiner] = transfers[joiner][1]
    return ends


def join_and_leave(trial: Trial) -> Scores:
    """The most that a flow takes over its time with equal shares."""
    gbps, flow_control = draw_link(trial)
    sizes = [round(trial.between(0.01e6, 0.2e6) * gbps) for _ in range(trial.draw.randint(4, 24))]
    latest = trial.between(0.05, 1) * sum(sizes) / bytes_per_ns(gbps)
    transfers = [(trial.draw.uniform(0, latest), size) for size in sizes]
    trial.label += f"{len(sizes)} flows"
    ends = send_to_one(trial, {"kind": "star", "hosts": 25, "rate": f"{gbps}Gbps"}, 25, transfers,
                       flowControl=flow_control)
    return {"": max((end - start) / (fair - start) for (start, _), end, fair
                    in zip(transfers, ends, share_equally(transfers, gbps)))}


def measure_rates(trial: Trial, pairs: list[tuple[int, int]], settling_ns: float,
                  **scenario: Any) -> list[float]:
    """Returns endless flows' bytes per ns, for as long again as they had to settle."""
    flows = [{"src": a, "dst": b, "size": ENDLESS,
              "start": f"{round(trial.draw.uniform(0, settling_ns / 5))}ns"} for a, b in pairs]
    state, acked = trial.draw.getstate(), []
    for stop in (settling_ns, 2 * settling_ns):
        trial.draw.setstate(state)
        rows = run(trial, flows=flows, stop=f"{round(stop)}ns", **scenario).flows
        acked.append([int(row["acked_bytes"]) for row in rows])
    return [(late - early) / settling_ns for early, late in zip(*acked)]


def most_over_least(rates: list[float]) -> Scores:
    return {"": max(rates) / min(rates) if min(rates) > 0 else math.inf}


def near_and_far(trial: Trial) -> Scores:
    """Senders on the receiver's leaf, and others behind one link."""
    gbps, flow_control = draw_link(trial)
    near, far = trial.draw.randint(1, 3), round(trial.between(2, 32))
    trial.label += f"{near} near, {far} far"
    topology = {**leaf_spine(gbps, 2, 32, trial.draw.choice((1, 4))), "spines": 1}
    pairs = [(host, 0) for host in (*range(1, near + 1), *range(32, 32 + far))]
    return most_over_least(measure_rates(trial, pairs, 1e6 + 4e8 / gbps, topology=topology,
                                         flowControl=flow_control))


def round_trips(trial: Trial) -> Scores:
    """Flows whose first links take 1 to 50 us cross one bottleneck."""
    gbps, flow_control = draw_link(trial)
    delays = [1.0] + [trial.between(1, 50) for _ in range(trial.draw.randint(1, 7))]
    count = len(delays)
    trial.label += f"{count} flows, up to {max(delays):.0f} us"
    links = [(host, 2 * count, delay) for host, delay in enumerate(delays)]
    links += [(count + host, 2 * count + 1, 1) for host in range(count)]
    topology = trial.write_topology(2 * count, gbps, [*links, (2 * count, 2 * count + 1, 1)])
    return most_over_least(measure_rates(trial, [(i, count + i) for i in range(count)],
                                         5e6 + 2e8 / gbps, topology=topology,
                                         flowControl=flow_control))


def bottlenecks(trial: Trial) -> Scores:
    """One flow along a line of switches, and one more on each of its links."""
    gbps, flow_control = draw_link(trial)
    count = trial.draw.randint(2, 5)
    trial.label += f"{count} bottlenecks"
    ends = [0, count, *(switch for i in range(count) for switch in (i, i + 1))]
    hosts = len(ends)
    links = [(host, hosts + end, 1.0) for host, end in enumerate(ends)]
    links += [(hosts + i, hosts + i + 1, 1) for i in range(count)]
    return most_over_least(measure_rates(
        trial, [(i, i + 1) for i in range(0, hosts, 2)], 1e6 + 3e8 / gbps,
        topology=trial.write_topology(hosts, gbps, links), flowControl=flow_control))


def way_back(trial: Trial) -> Scores:
    """The link's goodput over that of a flow whose sender is the target of an incast."""
    gbps, flow_control = draw_link(trial)
    senders = round(trial.between(1, 48))
    trial.label += f"{senders} senders"
    topology = {"kind": "star", "hosts": senders + 2, "rate": f"{gbps}Gbps"}
    rates = measure_rates(trial, [(0, 1), *((2 + i, 0) for i in range(senders))], 3e8 / gbps,
                          topology=topology, flowControl=flow_control)
    return most_over_least([bytes_per_ns(gbps), rates[0]])


def idle_far_host(trial: Trial) -> Scores:
    """An incast's longest queue beside an unused long link, over that beside a short one."""
    gbps, flow_control = draw_link(trial)
    senders, far = trial.draw.randint(2, 16), trial.between(50, 2000)
    trial.label += f"{senders} senders, {far:.0f} us"
    flows = [{"src": 1 + i, "dst": 0, "size": 20_000 * gbps} for i in range(senders)]
    state, queues = trial.draw.getstate(), []
    for delay in (1, far):
        trial.draw.setstate(state)
        links = [(host, senders + 2, delay if host > senders else 1) for host in range(senders + 2)]
        result = run(trial, topology=trial.write_topology(senders + 2, gbps, links), flows=flows,
                     flowControl=flow_control)
        queues.append(result.summary["max_queue_bytes"])
    return most_over_least(queues)


FAMILIES: dict[str, Family] = {
    "incast-pfc": partial(incast, 1000, {"flowControl": "pfc"}),
    "incast-credit": partial(incast, 1000, {"flowControl": "credit"}),
    "incast-lossy": partial(incast, 100, {"flowControl": "none", "lossRecovery": "selective"}),
    "spray": partial(multipath, "spray"),
    "adaptive": partial(multipath, "adaptive"),
    "join-leave": join_and_leave,
    "near-far": near_and_far,
    "round-trips": round_trips,
    "bottlenecks": bottlenecks,
    "way-back": way_back,
    "idle-far-host": idle_far_host,
}
