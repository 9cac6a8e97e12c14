"""timeline.json keeps the rules of the Trace Event Format."""

import collections
import json

from support import EXAMPLES, ONE_FLOW, ProgramTest


class Timeline(ProgramTest):
    def events(self, phase):
        trace = json.loads((self.folder / "results/timeline.json").read_text())
        return [event for event in trace["traceEvents"] if event["ph"] == phase]

    def test_slices_are_the_steps_of_the_ranks(self):
        name = 'a "b"\n\\'
        steps = [{"compute": ["10us", "30us"]}, {"collective": "all-reduce", "size": "1MB"}]
        self.simulate(self.write({**ONE_FLOW, "flows": [],
                                  "jobs": [{"name": name, "hosts": 2, "steps": steps}]}))
        self.assertIn(name, [event["args"]["name"] for event in self.events("M")])
        slices = self.events("X")
        self.assertEqual([event["dur"] for event in slices if event["name"] == "compute"], [10, 30])
        self.assertAlmostEqual(max(event["ts"] + event["dur"] for event in slices) * 1000,
                               float(self.rows("collectives.csv")[0]["end_ns"]), delta=1)

    def test_slices_of_a_thread_never_overlap(self):
        for name in ("training", "poisson", "federated-rdma"):
            self.simulate(f"--scenario={EXAMPLES}/{name}.json", "--set=stop=500ms",
                          status=3 if name.startswith("federated") else 0)
            self.assertTrue(self.events("X") and self.events("C"))
            ends = collections.defaultdict(int)
            for event in self.events("X"):
                self.assertGreaterEqual(round(1000 * event["ts"]), ends[event["tid"]], name)
                ends[event["tid"]] = round(1000 * (event["ts"] + event["dur"]))
