"""--sweep."""

import math
import signal
import statistics
import subprocess

from support import ONE_FLOW, SIM, ProgramTest

LOSSY = {**ONE_FLOW, "lossRate": 0.02}


class Sweep(ProgramTest):
    def test_each_combination_equals_a_lone_run(self):
        scenario = self.write(LOSSY)
        self.simulate(scenario, "--sweep=mtu=1000,4096", "--sweep=seed=1..2")
        rows = self.rows("sweep.csv")
        self.assertEqual([row["folder"] for row in rows],
                         [f"mtu={mtu}/seed={seed}" for mtu in (1000, 4096) for seed in (1, 2)])
        for row in rows:
            self.simulate(scenario, f"--set=mtu={row['mtu']}", f"--set=seed={row['seed']}",
                          "--out=lone")
            for name in self.list_files("lone") - {"run.json"}:
                self.assertEqual((self.folder / "results" / row["folder"] / name).read_bytes(),
                                 (self.folder / "lone" / name).read_bytes(), name)
            self.assertEqual(row["mean_fct_ns"], self.rows("flows.csv", "lone")[0]["fct_ns"])

    def test_seeds_give_students_interval(self):
        self.simulate(self.write(LOSSY), "--sweep=seed=1..5", "--sweep=mtu=1000,2000")
        times = [float(row["mean_fct_ns"]) for row in self.rows("sweep.csv")
                 if row["mtu"] == "2000"]
        row, = [row for row in self.rows("sweep-means.csv")
                if (row["mtu"], row["metric"]) == ("2000", "mean_fct_ns")]
        margin = 2.7764 * statistics.stdev(times) / math.sqrt(5)
        self.assertAlmostEqual(float(row["mean"]), statistics.mean(times), places=2)
        self.assertAlmostEqual((float(row["ci95_high"]) - float(row["mean"])) / margin, 1, places=4)

    def test_values_keep_their_commas_and_stay_in_the_folder(self):
        jobs = [{"hosts": 2, "steps": [{"compute": "1us"}]}]
        self.simulate(self.write({**ONE_FLOW, "jobs": jobs}), "--sweep=jobs.0.hosts=[0,1],[1]",
                      '--sweep=jobs.0.name=../../..,"a,b",=1+1')
        rows = self.rows("sweep.csv")
        self.assertEqual([row["jobs.0.name"] for row in rows], ["../../..", '"a,b"', "'=1+1"] * 2)
        self.assertEqual(rows[0]["folder"], "jobs.0.hosts=[0,1]/jobs.0.name=..%2F..%2F..")
        self.assertEqual(self.rows("jobs.csv", "results/" + rows[1]["folder"])[0]["job"], "a,b")

    def test_a_swept_attribute_wins_over_the_command_line(self):
        self.simulate(self.write(ONE_FLOW), "--ns3::rdma::Port::Mtu=500",
                      "--sweep=attributes.ns3::rdma::Port::Mtu=1000,2000")
        self.assertEqual([row["data_packets"] for row in self.rows("sweep.csv")], ["1000", "500"])

    def test_a_failed_run_loses_no_other(self):
        result = self.simulate(self.write(ONE_FLOW), "--sweep=topology.delay=1s,1us",
                               "--sweep=stop=1us,1s", status=3)
        self.assertIn("headroom", result.stderr)
        self.assertEqual([row["status"] for row in self.rows("sweep.csv")],
                         ["failed", "failed", "stopped", "done"])
        self.assertIn("topology.delay=1us/stop=1s/flows.csv", self.list_files())

    def test_bad_input_is_refused_before_any_run(self):
        for options, cause in ((["--sweep=congestionControl=dcqcn,nope"], "nope"),
                               (["--sweep=sed=1,2"], "seed"),
                               (["--sweep=seed=1,1"], "twice"),
                               (["--sweep=seed=1", "--sweep=Seed=2"], "twice"),
                               (["--sweep=seed=1,"], "empty"),
                               (["--sweep=seed=[1"], "not closed"),
                               (["--sweep=seed=1..200", "--sweep=mtu=1..200"], "limit")):
            result = self.simulate(self.write(ONE_FLOW), *options, status=2)
            self.assertIn(cause, result.stderr)
            self.assertFalse((self.folder / "results").exists())

    def test_sigterm_keeps_what_is_finished(self):
        command = [SIM, self.write(ONE_FLOW), "--sweep=flows.0.size=1KB,100TB,200TB,2KB",
                   "--parallel=2"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGTERM)
            process.communicate()
        self.assertEqual(process.returncode, 3)
        rows = self.rows("sweep.csv")
        self.assertEqual([rows[i]["status"] for i in (0, 1, 3)], ["done", "stopped", "not-run"])
