"""--threads."""

import json
import shutil

from support import EXAMPLES, ONE_FLOW, SIM, ProgramTest

EVERY_WINDOW = "--ns3::rdma::BatchedSimulatorImpl::MinSharedEvents=0"
# Under ThreadSanitizer a few must do. Between them they have each collector.
NAMES = (("gpu-cluster", "link-faults", "uet", "traces", "dbcc-incast")
         if b"__tsan_init" in SIM.read_bytes() else
         sorted(path.stem for path in EXAMPLES.glob("*.json")))


class Threads(ProgramTest):
    def compare(self, *options, counts=(2, 8)):
        files = []
        for threads in (1, *counts):
            shutil.rmtree(self.folder / "results", ignore_errors=True)
            self.simulate(*options, f"--threads={threads}", EVERY_WINDOW)
            files.append({**self.read_files(), "run.json": None})
            self.assertEqual([name for name in files[0] if files[-1][name] != files[0][name]], [])

    def test_examples_give_the_same_files(self):
        for name in NAMES:
            with self.subTest(name):
                self.compare(f"--scenario={EXAMPLES}/{name}.json")

    def test_captures_messages_and_series_are_the_same(self):
        steps = [{"collective": "all-to-all", "size": "1MB"}]
        self.compare(self.write({"topology": {"kind": "fat-tree", "k": 4}, "messages": True,
                                 "flows": ONE_FLOW["flows"], "jobs": [{"hosts": 8, "steps": steps}],
                                 "timeSeries": {"interval": "5us", "nodes": [0, 1],
                                                "flows": True}}),
                     "--pcap=0,1,16")
        cost = json.loads((self.folder / "results/run.json").read_text())
        self.assertEqual((cost["threads"], cost["shared_wall_s"] > 0), (8, True))

    def test_switches_trim_towards_one_neighbour(self):
        # All leaves send through one spine, where their own links are the narrowest.
        flows = [{"src": host, "dst": (host + 4) % 32, "size": "300KB"} for host in range(32)]
        self.compare(self.write({"transport": "uet", "flows": flows, "topology": {
            "kind": "leaf-spine", "leaves": 8, "spines": 1, "hostsPerLeaf": 4}}))
        self.assertGreater(self.summary()["trimmed_packets"], 100)

    def test_the_runs_of_a_sweep_take_them(self):
        self.simulate(self.write(ONE_FLOW), "--sweep=seed=1,2", "--threads=2")
        cost = json.loads((self.folder / "results/seed=2/run.json").read_text())
        self.assertEqual(cost["threads"], 2)

    def test_bad_counts_are_refused(self):
        for options in (["--threads=0"], ["--threads=many"], ["--threads=2", "--engine=default"]):
            with self.subTest(options):
                result = self.simulate(self.write(ONE_FLOW), *options, status=2)
                self.assertIn("--threads", result.stderr)
