"""What the gauntlet's families of cases share."""

import json
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from validation.runs import SIM, Run, simulate

MTU = 4096
HEADERS = 82


@dataclass
class Trial:
    """One case of a family, under one scheme."""
    draw: random.Random
    folder: Path  # For its files. The last scenario that it ran is left there.
    rate_control: str
    job_control: str
    attributes: dict[str, str] = field(default_factory=dict)
    program: Path = SIM
    label: str = ""  # What was drawn.

    def run(self, **scenario: Any) -> Run:
        scenario = {"congestionControl": self.rate_control, **scenario,
                    "attributes": scenario.get("attributes", {}) | self.attributes}
        (self.folder / "scenario.json").write_text(json.dumps(scenario))
        return simulate(self.program, **scenario)

    def between(self, low: float, high: float) -> float:
        """Draws so that each doubling is as likely as any other."""
        return math.exp(self.draw.uniform(math.log(low), math.log(high)))

    def write_topology(self, hosts: int, gbps: int,
                       links: list[tuple[int, int, float]]) -> dict[str, Any]:
        """Takes two nodes and microseconds for each link. The hosts are numbered first."""
        nodes = max(max(a, b) for a, b, _ in links) + 1
        path = self.folder / "topology.txt"
        path.write_text("\n".join([
            f"{nodes} {nodes - hosts} {len(links)}", " ".join(map(str, range(hosts, nodes))),
            *(f"{a} {b} {gbps}Gbps {round(1000 * delay)}ns 0" for a, b, delay in links)]))
        return {"kind": "file", "path": str(path)}


# A family draws a case and runs it. It returns one or more scores by name; lower is better.
Family = Callable[[Trial], dict[str, float]]


def bytes_per_ns(gbps: int) -> float:
    return gbps / 8 * MTU / (MTU + HEADERS)
