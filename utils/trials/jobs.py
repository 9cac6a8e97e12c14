"""The families that judge a job control. Each job computes, and then does a ring all-reduce."""

import math
import statistics
from dataclasses import dataclass
from functools import partial
from typing import Any

from .trial import Family, Trial, bytes_per_ns

# A mix runs for so many of its longest iteration alone.
LENGTH = 12


@dataclass
class Job:
    hosts: list[int]
    size: int
    share: float  # Of an iteration alone, that is communication.
    phase: float  # It starts after this share of an iteration.

    def get_iteration_ns(self, gbps: int) -> float:
        return 2 * (1 - 1 / len(self.hosts)) * self.size / bytes_per_ns(gbps) / self.share

    def describe(self, gbps: int, iterations: int) -> dict[str, Any]:
        alone = self.get_iteration_ns(gbps)
        return {"hosts": self.hosts, "start": f"{round(self.phase * alone)}ns",
                "iterations": iterations, "steps": [
                    {"compute": f"{round((1 - self.share) * alone)}ns"},
                    {"collective": "all-reduce", "algorithm": "ring", "size": self.size}]}


def list_iterations(trial: Trial, count: int, **scenario: Any) -> list[list[float]]:
    """Returns the times of each job's iterations that ended."""
    result = trial.run(**scenario)
    return [[float(row["time_ns"]) for row in result.iterations
             if row["job"] == job["job"] and row["time_ns"]] for job in result.jobs[:count]]


def dumbbell(count: int, gbps: int) -> tuple[dict[str, Any], list[list[int]]]:
    return ({"kind": "dumbbell", "hostsPerSide": count, "rate": f"{gbps}Gbps"},
            [[i, count + i] for i in range(count)])


def mix(on_fat_tree: bool, trial: Trial) -> dict[str, float]:
    """The mean slowdown, and the worst job's, over what they are with no job control."""
    draw = trial.draw
    count, gbps = draw.randint(2, 8), draw.choice((50, 100, 200))
    topology, places = dumbbell(count, gbps)
    if on_fat_tree:
        topology = {"kind": "fat-tree", "k": 4, "oversubscription": 2, "rate": f"{gbps}Gbps"}
        hosts, ranks = draw.sample(range(16), 16), min(4, 16 // count)
        places = [hosts[i * ranks:(i + 1) * ranks] for i in range(count)]
    jobs = [Job(place, round(1e6 * trial.between(1, 20)), draw.uniform(0.1, 0.7), draw.random())
            for place in places]
    trial.label = f"{gbps}G, " + ", ".join(f"{job.size / 1e6:.1f} MB {job.share:.0%}"
                                           for job in jobs)
    alone = [job.get_iteration_ns(gbps) for job in jobs]
    stop = LENGTH * max(alone)
    scenario = {"topology": topology, "stop": f"{round(stop)}ns", "seed": draw.randrange(1, 1000),
                "jobs": [job.describe(gbps, 2 * math.ceil(stop / own))
                         for job, own in zip(jobs, alone)]}
    plain, controlled = (
        [statistics.mean(times or [stop]) / own for times, own
         in zip(list_iterations(trial, count, jobControl=control, **scenario), alone)]
        for control in ("none", trial.job_control))
    return {"mean": sum(controlled) / sum(plain),
            "worst job": max(ours / theirs for ours, theirs in zip(controlled, plain))}


def equal_jobs(trial: Trial) -> dict[str, float]:
    """Jobs that fit the link together: the slowest one's later iterations, over those alone."""
    draw = trial.draw
    count, gbps = draw.randint(2, 6), draw.choice((50, 100, 200))
    size, share = round(trial.between(4e6, 16e6)), draw.uniform(0.5, 0.9) / count
    spread = draw.choice((0, 0.02, 1))
    trial.label = f"{gbps}G, {count} x {size / 1e6:.1f} MB {share:.0%}, starts over {spread:.0%}"
    topology, places = dumbbell(count, gbps)
    jobs = [Job(place, size, share, draw.uniform(0, spread)).describe(gbps, LENGTH)
            for place in places]
    alone = list_iterations(trial, 1, topology=topology, jobs=[{**jobs[0], "iterations": 3}])[0][-1]
    times = list_iterations(trial, count, topology=topology, jobs=jobs,
                            jobControl=trial.job_control)
    return {"": max(statistics.mean(own[LENGTH // 3:]) for own in times) / alone}


FAMILIES: dict[str, Family] = {
    "jobs-dumbbell": partial(mix, False),
    "jobs-fat-tree": partial(mix, True),
    "equal-jobs": equal_jobs,
}
