"""--sweep."""

import math
import shutil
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
            for name in self.read_files("lone").keys() - {"run.json"}:
                self.assertEqual((self.folder / "results" / row["folder"] / name).read_bytes(),
                                 (self.folder / "lone" / name).read_bytes(), name)
            self.assertEqual(row["mean_fct_ns"], self.rows("flows.csv", "lone")[0]["fct_ns"])

    def test_keys_in_brackets_change_together(self):
        scenario = self.write(ONE_FLOW)
        self.simulate(scenario, "--sweep=[transport,mtu]=[rocev2,1000],[uet,2000]")
        rows = self.rows("sweep.csv")
        self.assertEqual(len(rows), 2)
        self.simulate(scenario, "--set=transport=uet", "--set=mtu=2000", "--out=lone")
        self.assertEqual(rows[1]["mean_fct_ns"], self.rows("flows.csv", "lone")[0]["fct_ns"])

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

    def test_only_runs_whose_input_or_files_changed_are_made_again(self):
        def count_runs(*options, sim=SIM):
            result = subprocess.run([sim, scenario, "--sweep=flows.file=a,b", *options],
                                    cwd=self.folder, capture_output=True, text=True, check=True)
            return result.stdout.count(": done")

        scenario = self.write({**ONE_FLOW, "flows": {"file": "a"}})
        for name in "ab":
            self.write("1\n0 1 3 100 1000 0\n", name)
        self.assertEqual(count_runs(), 2)
        table = self.read_files()["sweep.csv"]
        self.assertEqual((count_runs(), self.read_files()["sweep.csv"]), (0, table))
        self.assertFalse((self.folder / "results/earlier-results").exists())
        self.write("1\n0 1 3 100 2000 0\n", "b")
        self.assertEqual(count_runs(), 1)
        self.assertEqual([self.summary(f"results/{place}/flows.file=b")["delivered_bytes"]
                          for place in (".", "earlier-results/1")], [2000, 1000])
        (self.folder / "results/flows.file=a/ports.csv").write_text("cut")
        self.assertEqual(count_runs(), 1)
        options = []
        for option in ("--pcap=0", "--engine=default", "--set=mtu=500"):
            options.append(option)
            self.assertEqual(count_runs(*options), 2, option)
        self.assertEqual(count_runs(*options, sim=shutil.copy(SIM, self.folder)), 2, "a new build")

    def test_a_sweep_that_cannot_be_built_leaves_the_folder_alone(self):
        self.simulate(self.write(ONE_FLOW))
        before = self.read_files()
        self.simulate(self.write(ONE_FLOW), "--sweep=topology.delay=1s,2s", status=2)
        self.assertEqual(self.read_files(), before)

    def test_no_mean_is_taken_over_the_flows_and_jobs_that_finished(self):
        flows = [{"src": 0, "dst": 1, "size": size} for size in (100, "1MB")]
        steps = [{"compute": "10us"}, {"collective": "all-reduce", "size": 64}]
        jobs = [{"hosts": [host, host + 1], "iterations": count, "steps": steps}
                for host, count in ((2, 1), (4, 9))]
        scenario = self.write({"topology": {"kind": "star", "hosts": 6}, "flows": flows,
                               "jobs": jobs, "runAlone": True})
        table = self.simulate(scenario, "--sweep=stop=50us,1s", status=3).stdout
        self.assertRegex(table, r"\n50us +0/1( +-){5} +1\.000\n")
        cut, whole = self.rows("sweep.csv")
        means = [name for name in cut if name.startswith(("mean_", "median_", "p99_"))]
        self.assertEqual({(cut[name], whole[name] != "") for name in means}, {("", True)})
        self.assertEqual((len(means), cut["flows_done"]), (8, "1"))
        self.assertEqual([(job["finished_iterations"] != "0", job["mean_iteration_ns"] != "",
                           job["p99_iteration_ns"] != "")
                          for job in self.rows("jobs.csv", "results/stop=50us")],
                         [(True, True, True), (True, False, False)])
        table = self.simulate(scenario, "--set=stop=50us", status=3).stdout
        self.assertRegex(table, r"\n1/2( +-){5}\n")

    def test_no_mean_is_taken_over_the_seeds_that_finished(self):
        scenario = self.write(LOSSY)
        self.simulate(scenario, "--sweep=seed=1..3")
        stop = statistics.median(float(row["simulated_ns"]) for row in self.rows("sweep.csv"))
        self.simulate(scenario, "--sweep=seed=1..3", f"--set=stop={round(stop) + 1}ns", status=3)
        means = {row["metric"]: row for row in self.rows("sweep-means.csv")}
        for metric in ("mean_slowdown", "p99_fct_ns", "simulated_ns"):
            self.assertEqual((means[metric]["unfinished_runs"], means[metric]["mean"]), ("1", ""))
        self.assertAlmostEqual(float(means["flows_done"]["mean"]), 2 / 3, places=5)
