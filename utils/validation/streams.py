"""Each transport against what its headers, handshake, slow start and host costs explain."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from .runs import simulate

MTU = 4096
# Of a data packet and of an ACK, and how many packets one ACK answers.
HEADERS = {"rocev2": (82, 86, 8), "infiniband": (26, 30, 8), "iwarp": (98, 84, 1),
           "tcp": (78, 84, 1), "tcp over infiniband": (78, 78, 1)}
TCP_RECORD, TCP_FRAMING, TCP_FIRST_SEGMENTS = 65000, 20, 10
MESSAGE_COST, COPY_RATE = 4e-6, 20e9


@dataclass
class Case:
    size: int
    gbps: int
    rtt: float
    both_ways: bool

    def __str__(self) -> str:
        return (f"{self.size:,} B, {self.gbps} Gb/s, {1e6 * self.rtt:.0f} us, "
                f"{'both ways' if self.both_ways else 'one way'}")


def explain(transport: str, case: Case) -> float:
    """Returns the seconds until the last packet's ACK is back, over one switch."""
    header, ack, every = HEADERS[transport]
    byte = 8e-9 / case.gbps
    is_tcp = transport.startswith("tcp")
    stream = case.size + (TCP_FRAMING * math.ceil(case.size / TCP_RECORD) if is_tcp else 0)
    segment = MTU - 44 if transport == "tcp over infiniband" else MTU
    start = case.rtt + 4 * ack * byte if is_tcp or transport == "iwarp" else 0

    window = 2 * case.rtt / byte
    left = passed = start
    copied, copy_end = 0, start + MESSAGE_COST
    acks: list[float] = []
    for offset in range(0, stream, segment):
        wire = (min(segment, stream - offset) + header) * byte
        ready = start
        if is_tcp:
            # The core copies each record once the socket has room for the one before.
            while copied < min(offset + segment, stream):
                freed = int((copied - TCP_RECORD - window) // segment)
                record = min(TCP_RECORD + TCP_FRAMING, stream - copied)
                copy_end = max(copy_end, acks[freed] if freed >= 0 else 0) + record / COPY_RATE
                copied += record
            ready = copy_end
            # In slow start, each ACK lets two segments go.
            if len(acks) >= TCP_FIRST_SEGMENTS:
                ready = max(ready, acks[(len(acks) - TCP_FIRST_SEGMENTS) // 2])
        left = max(left, ready) + wire + (ack * byte / every if case.both_ways else 0)
        passed = max(passed, left) + wire
        acks.append(passed + case.rtt + 2 * ack * byte)
    return acks[-1]


def measure(transport: str, case: Case) -> float:
    own, _, fabric = transport.partition(" over ")
    flows = [{"src": host, "dst": 1 - host, "size": case.size, "transport": own}
             for host in range(1 + case.both_ways)]
    run = simulate(topology={"kind": "star", "hosts": 2, "rate": f"{case.gbps}Gbps",
                             "delay": f"{round(case.rtt / 4 * 1e12)}ps"},
                   transport=fabric or own, flows=flows,
                   attributes={"ns3::rdma::Switch::BufferSize": "1GiB"})
    return max(float(flow["fct_ns"]) for flow in run.flows) / 1e9


def draw_cases(seed: int, count: int) -> list[Case]:
    """Returns the corners of the range, and then random cases within it."""
    draw = random.Random(seed)
    corners = [Case(size, 100, rtt, both_ways) for size in (4096, 10 ** 9) for rtt in (2e-6, 1e-3)
               for both_ways in (False, True)]
    return corners + [Case(round(4096 * (1e9 / 4096) ** draw.random()),
                           draw.choice((10, 25, 100, 200, 400)), 2e-6 * 500 ** draw.random(),
                           draw.random() < 0.5) for _ in range(count)]


def compare(seed: int = 2, count: int = 40) -> Iterator[list[str]]:
    yield ["Transport", "Median error", "Worst", "Its case"]
    cases = draw_cases(seed, count)
    for transport in HEADERS:
        errors = sorted(((measure(transport, case) / explain(transport, case) - 1, str(case))
                         for case in cases), key=lambda pair: abs(pair[0]))
        yield [transport, f"{abs(errors[len(errors) // 2][0]):.2%}", f"{errors[-1][0]:+.2%}",
               errors[-1][1]]
