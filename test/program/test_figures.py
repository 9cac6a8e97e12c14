"""Generated traffic, and the files for figures against a computation from the raw ones."""

import json
import re
import shlex
import statistics
import unittest
from collections import defaultdict

from support import EXAMPLES, IS_SANITIZED, ONE_FLOW, ROOT, ProgramTest

MIXED = f"--scenario={EXAMPLES}/background-incast.json"
POISSON = {"kind": "poisson", "cdf": "hadoop", "load": 0.3, "duration": "100us"}
INCAST = {"kind": "incast", "senders": 3, "size": "10KB"}
STAR = {"topology": {"kind": "star", "hosts": 4}}
T_OF_THREE = 4.302653


def group(rows, *columns):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


class Traffic(ProgramTest):

    def draw(self, traffic):
        self.simulate(self.write({**STAR, "traffic": traffic}))
        return [(row["traffic"], row["src"], row["dst"], row["size_bytes"], row["start_ns"])
                for row in self.rows("flows.csv")]

    def test_each_generator_names_its_flows_and_draws_its_own(self):
        alone = self.draw(POISSON)
        both = self.draw([POISSON, {**POISSON, "name": '=a,"b"'}])
        self.assertEqual(both[:len(alone)], alone)
        self.assertEqual({row[0] for row in alone}, {"poisson"})
        self.assertEqual({row[0] for row in both[len(alone):]}, {'\'=a,"b"'})
        self.assertEqual({row[4] for row in alone} & {row[4] for row in both[len(alone):]}, set())
        self.assertEqual(self.draw([{
            **POISSON, "load": 0
        }, {
            **POISSON, "name": '=a,"b"'
        }]), both[len(alone):])

    def test_a_name_has_any_case_and_a_file_of_that_name_wins(self):
        self.assertEqual(self.draw({**POISSON, "cdf": "Hadoop"}), self.draw(POISSON))
        self.write("5000 1\n", "hadoop")
        self.assertEqual({row[3] for row in self.draw(POISSON)}, {"5000"})

    def test_bad_traffic_is_refused_by_its_key(self):
        recurring = {**INCAST, "load": 0.5, "duration": "1ms"}
        for traffic, cause in (([POISSON, POISSON], 'traffic.1: each generator needs a "name"'), ({
                **POISSON, "cdf":
                "websearch"
        }, "traffic.cdf: .*the choices are .*web-search"), ({
                **INCAST, "load": 0.1
        }, '"duration" is missing'), ({
                **INCAST, "duration": "1ms"
        }, '"load" is missing'), ([{
                **recurring, "senders": 4
        }], "traffic.0: this traffic needs 5 hosts"), ({
                **recurring, "size": 0
        }, "cannot offer a load"), ({
                **recurring, "size": 1,
                "duration": "1d"
        }, "over the limit")):
            result = self.simulate(self.write({**STAR, "traffic": traffic}), status=2)
            self.assertRegex(result.stderr, cause)

    @unittest.skipIf(IS_SANITIZED, "it repeats at length what the other examples do")
    def test_the_papers_commands_run(self):
        commands = re.findall(r"(?m)^   utils/run (.*)", (ROOT / "doc/papers.rst").read_text())
        self.assertEqual(len(commands), len([*(ROOT / "examples/papers").glob("*.json")]))
        for command in commands:
            options = shlex.split(command.replace("=examples/", f"={ROOT}/examples/"))
            self.simulate(*(option for option in options if "seed=" not in option), "--out=results",
                          "--set=stop=20us", status=3)
            self.assertEqual({row["status"] for row in self.rows("sweep.csv")}, {"stopped"})


class Files(ProgramTest):

    def test_slowdown_by_size_follows_from_the_flows(self):
        self.simulate(MIXED)
        generators = group(self.rows("flows.csv"), "traffic")
        buckets = group(self.rows("slowdown-by-size.csv"), "traffic")
        self.assertEqual({name: len(rows)
                          for (name, ), rows in buckets.items()}, {
                              "background": 20,
                              "incasts": 1
                          })
        for name, flows in generators.items():
            self.assertEqual(sum(int(row["flows"]) for row in buckets[name]), len(flows))
            for row in buckets[name]:
                own = sorted(
                    float(flow["slowdown"]) for flow in flows
                    if int(row["low_bytes"]) <= int(flow["size_bytes"]) <= int(row["high_bytes"]))
                self.assertEqual(int(row["flows"]), len(own))
                self.assertAlmostEqual(len(own), len(flows) / len(buckets[name]), delta=3)
                self.assertAlmostEqual(float(row["mean"]), statistics.mean(own), places=5)
                for percent in (50, 95, 99):
                    self.assertEqual(float(row[f"p{percent}"]), own[len(own) * percent // 100])

    def test_a_bucket_with_an_unfinished_flow_has_no_values(self):
        flows = [{
            "src": 0,
            "dst": 1,
            "size": size,
            "start": start
        } for size, start in ((100, "0s"), (5000, "0s"), (5000, "19us"))]
        self.simulate(self.write({**ONE_FLOW, "flows": flows, "stop": "20us"}), status=3)
        self.assertEqual(
            [[*row.values()] for row in self.rows("slowdown-by-size.csv")],
            [["", "100", "100", "1", *["1.000000"] * 4], ["", "5000", "5000", "2", *[""] * 4]])

    def test_pauses_by_tier_follow_from_the_ports(self):
        self.simulate(f"--scenario={EXAMPLES}/pfc.json")
        ports = self.rows("ports.csv")
        for port in ports:
            node = int(port["node"])
            self.assertEqual(port["tier"], "hosts" if node < 12 else f"tier-{1 + node // 15}")
        tiers = self.rows("paused-by-tier.csv")
        self.assertEqual([row["tier"] for row in tiers], ["hosts", "tier-1", "tier-2"])
        for row in tiers:
            own = [float(port["paused_ns"]) for port in ports if port["tier"] == row["tier"]]
            self.assertEqual(int(row["ports"]), len(own))
            self.assertAlmostEqual(float(row["paused_ns"]), sum(own), delta=0.01)
            self.assertAlmostEqual(float(row["paused_share"]),
                                   statistics.mean(own) / self.summary()["simulated_ns"])
        queues = self.rows("queue-distribution.csv")
        self.assertAlmostEqual(sum(float(row["time_share"]) for row in queues), 1, places=11)
        self.assertEqual(int(queues[-1]["queue_bytes"]), self.summary()["max_queue_bytes"])

    def test_both_ends_of_an_nvlink_are_a_tier_of_their_own(self):
        self.simulate(self.write({**ONE_FLOW, "topology": {"kind": "gpu-cluster", "servers": 2}}))
        self.assertEqual([row["tier"] for row in self.rows("paused-by-tier.csv")], ["nvlink"])

    def test_a_sweeps_curves_are_the_means_of_its_runs_files(self):
        options = (MIXED, "--set=traffic.0.duration=200us", "--set=traffic.1.duration=500us",
                   "--sweep=seed=1..3", "--ns3::rdma::Switch::SharedSize=500KB")
        self.simulate(*options, "--out=first")
        # With this interval, only some of the seeds have more steps of goodput than are kept.
        ends = [float(row["simulated_ns"]) for row in self.rows("sweep.csv", "first")]
        self.simulate(*options, f"--set=timeSeries.interval={(min(ends) + max(ends)) // 512:.0f}ns")
        runs = [f"results/seed={seed}" for seed in (1, 2, 3)]
        curves = group(self.rows("sweep-curves.csv"), "curve", "subject")

        def check(row, values):
            mean, margin = statistics.mean(values), T_OF_THREE * statistics.stdev(values) / 3**0.5
            for column, value in (("mean", mean), ("ci95_high", mean + margin)):
                self.assertAlmostEqual(float(row[column]), value, delta=1e-5 * (1 + value), msg=row)

        sizes = [self.rows("slowdown-by-size.csv", run)[:20] for run in runs]
        for row, *buckets in zip(curves["p95_slowdown", "background"], *sizes, strict=True):
            check(row, [float(bucket["p95"]) for bucket in buckets])
        queues = [self.rows("queue-distribution.csv", run) for run in runs]
        for row in curves["queue_longer_share", ""]:
            check(row, [
                sum(
                    float(line["time_share"])
                    for line in queue if int(line["queue_bytes"]) > float(row["x"]))
                for queue in queues
            ])
        row, = curves["paused_share", "hosts"]
        check(row, [float(self.rows("paused-by-tier.csv", run)[0]["paused_share"]) for run in runs])
        self.assertGreater(float(row["mean"]), 0)

        step = float(curves["goodput_gbps", "all flows"][0]["step_ns"])
        moved = [defaultdict(int) for _ in runs]
        for run, sums in zip(runs, moved):
            for sample in self.rows("flow-series.csv", run):
                sums[float(sample["start_ns"]) // step] += int(sample["bytes"])
        for row in curves["goodput_gbps", "all flows"]:
            check(row, [8 * sums[round(float(row["x"]) / step)] / step for sums in moved])
        steps = {
            curve["step"]
            for run in runs
            for curve in json.loads((self.folder / run /
                                     "run.json").read_text())["sweep_point"]["curves"]
        }
        self.assertGreater(len(steps - {0}), 1)
