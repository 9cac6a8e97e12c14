"""gpu-rdma-nccl-tests prints what nccl-tests does, and fits a preset to a log."""

import csv
import json
import subprocess

from support import BIN, ProgramTest


class NcclTests(ProgramTest):
    def run_tests(self, *options, status=0):
        result = subprocess.run([BIN / "gpu-rdma-nccl-tests", *options], cwd=self.folder,
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout + result.stderr

    def read_rows(self, *options):
        return [line.split() for line in self.run_tests(*options).splitlines() if line[0] != "#"]

    def test_rows_have_the_sizes_and_columns_of_nccl_tests(self):
        for program, size, count, operation, root, factor in (
                ("all_reduce_perf", 1000000, 500000, "sum", "-1", 2 * 5 / 6),
                ("all_gather_perf", 999936, 83328, "none", "-1", 5 / 6),
                ("reduce_scatter", 999936, 83328, "sum", "-1", 5 / 6),
                ("alltoall", 999936, 83328, "none", "-1", 5 / 6),
                ("broadcast", 1000000, 500000, "none", "1", 1),
                ("reduce", 1000000, 500000, "sum", "1", 1),
                ("sendrecv", 1000000, 500000, "sum", "-1", 1)):
            (row,) = self.read_rows("-b", "1000001", "-e1M", "--stepfactor", "2", "-g", "3", "-r1",
                                    "-d", "half", "-c", "0", f"--collective={program}")
            self.assertEqual(row[:5], [str(size), str(count), "half", operation, root], program)
            self.assertEqual((len(row), row[5:9]), (13, row[9:]))
            self.assertAlmostEqual(float(row[6]), size / float(row[5]) / 1e3, delta=0.02)
            self.assertAlmostEqual(float(row[7]), float(row[6]) * factor, delta=0.02)

    def test_a_call_with_a_root_is_timed_as_one_of_many(self):
        one, many = (float(self.read_rows("-b16M", "-e16M", "-g8", "--preset=a100", *counts,
                                          "--servers=1", "--collective=broadcast")[0][5])
                     for counts in (["-w0"], ["-w5", "-n20"]))
        self.assertAlmostEqual(one, many, delta=many / 10)

    def test_a_fit_finds_the_costs_behind_a_log_and_a_scenario_takes_them(self):
        self.write(self.run_tests("-b1K", "-e16M", "-f4", "-w0", "-g4", "--servers=1",
                                  "--set=topology.nvlinkRate=1700Gbps",
                                  "--ns3::rdma::Gpu::LaunchTime=20us"), "real.log")
        rows = self.read_rows("--log=real.log", "-w0", "--fit=ours.json")
        before, after = ([abs(float(row[3][:-1])) for row in half] for half in (rows[:8], rows[8:]))
        self.assertGreater(max(before), 30)
        self.assertLess(max(after), 5)

        job = {"hosts": 4, "steps": [{"collective": "all-reduce", "size": "1MiB"}]}
        self.simulate(self.write({"topology": {"kind": "gpu-cluster", "servers": 1},
                                  "calibration": "ours.json", "jobs": [job]}))
        (call,) = csv.DictReader((self.folder / "results/collectives.csv").read_text().splitlines())
        self.assertAlmostEqual(float(call["end_ns"]) / 1e3, float(rows[13][2]), delta=0.01)
        self.assertEqual([call["protocol"], call["channels"]], rows[13][5:])
        saved = json.loads((self.folder / "results/scenario.json").read_text())
        self.assertIn("ns3::rdma::Gpu::LaunchTime", saved["attributes"])
        self.assertIn("exists", self.run_tests("--log=real.log", "--fit=ours.json", status=2))

    def test_what_it_cannot_do_is_named(self):
        self.write("1048576,100,10.49,15.73", "bare.csv")
        for options, cause in ((["-G", "1"], "not modelled"), (["-q"], "no option"),
                               (["-b"], "needs a value"), (["-b2M", "-e1M"], "no sizes"),
                               (["-b0", "-f2"], "more than"), (["--preset=v100"], "v100"),
                               (["--log=bare.csv"], "give --preset"),
                               (["--log=bare.csv", "--preset=h100", "--servers=2"], "16 ranks")):
            self.assertIn(cause, self.run_tests(*options, status=2))
