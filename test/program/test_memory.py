"""What cannot fit the memory is refused at once, and what can is not."""

import json
import re
import unittest

from support import IS_SANITIZED, ONE_FLOW, ProgramTest, limit_to

BAD_INPUT = 2


def job(hosts, step, **more):
    return {"topology": {"kind": "star", "hosts": hosts},
            "jobs": [{"name": "j", "hosts": hosts, "steps": [step], **more}]}


def all_to_all(hosts, pair_bytes=1000):
    """The slow link makes blame rehearse the call, which the estimate must allow for."""
    return {**job(hosts, {"collective": "all-to-all", "size": hosts * pair_bytes}),
            "faults": [{"linkSlow": {"nic": 0}, "rate": "99Gbps"}]}


class Memory(ProgramTest):
    def refuse(self, scenario, **more):
        return self.simulate(self.write(scenario), status=BAD_INPUT, **more).stderr

    def test_an_all_to_all_that_fits_no_machine_names_its_connections(self):
        self.assertRegex(
            self.refuse(all_to_all(200_000)),
            rf'needs about [\d.]+ GB .* the {200_000 * 199_999} connections of job "j"')

    @unittest.skipIf(IS_SANITIZED, "the sanitizers take memory of their own")
    def test_the_limit_of_the_process_counts_for_each_kind_of_work(self):
        self.write("num_ranks 1\nrank 0 {\n" + "calc 1\n" * 1_000_000 + "}\n", "long.goal")
        self.write("0 0\n100 100\n", "sizes.txt")
        pair = {"kind": "star", "hosts": 2}
        party = {"hosts": 1000, "compute": 0, "data": 0}
        for cause, scenario in {
            "1000000 iterations": job(2, {"collective": "barrier"}, iterations=1_000_000),
            "nodes and 82944 links": {"topology": {"kind": "fat-tree", "k": 48}},
            "1000000 operations": {"topology": pair, "jobs": [
                {"trace": {"format": "goal", "path": "long.goal"}}]},
            "flows take": {"topology": pair, "traffic": {
                "kind": "poisson", "cdf": "sizes.txt", "load": 1, "duration": "10ms"}},
            "1998000 connections": {"topology": {"kind": "star", "hosts": 1000},
                                    "jobs": [{"federated": {"parties": [party]}}]},
        }.items():
            with self.subTest(cause):
                self.assertIn(cause, self.refuse(scenario, preexec_fn=limit_to(100)))

    @unittest.skipIf(IS_SANITIZED, "the sanitizers take memory of their own")
    def test_the_need_that_it_names_is_what_the_run_takes(self):
        for scenario in (all_to_all(200), all_to_all(150, 20_000),
                         job(2, {"collective": "barrier"}, iterations=100_000)):
            message = self.refuse(scenario, preexec_fn=limit_to(15))
            needed = int(re.search(r"needs about (\d+) MB", message)[1])
            self.simulate(self.write(scenario), preexec_fn=limit_to(needed * 5 // 4))
            peak = json.loads((self.folder / "results/run.json").read_text())["peak_rss_bytes"]
            self.assertAlmostEqual(peak / 1e6, needed, delta=needed / 4)

    @unittest.skipIf(IS_SANITIZED, "the sanitizers take memory of their own")
    def test_running_out_all_the_same_is_named_and_costs_no_results(self):
        scenario = self.write(ONE_FLOW)
        self.simulate(scenario)
        before = self.read_files()
        self.write("#" * 100_000_000, "big.txt")
        for options in ([], ["--sweep=seed=1"]):
            result = self.simulate(scenario, '--set=flows={"file": "big.txt"}', *options, status=1,
                                   preexec_fn=limit_to(64))
            self.assertIn("out of memory", result.stderr)
            self.assertEqual(self.read_files("results/earlier-results/1" if options else "results"),
                             before)
