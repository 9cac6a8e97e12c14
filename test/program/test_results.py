"""What a run leaves behind."""

import json
import os
import pty
import signal
import struct
import subprocess
import unittest

from support import ENDLESS, EXAMPLES, IS_SANITIZED, ONE_FLOW, SIM, ProgramTest

COLUMNS = {
    "flows.csv": "flow,src,dst,size_bytes,start_ns,fct_ns,ideal_ns,slowdown,"
                 "retransmitted_packets,status",
    "collectives.csv": "job,iteration,step,collective,algorithm,ranks,size_bytes,first_entry_ns,"
                       "last_entry_ns,end_ns,mean_rank_time_ns,algbw_gbytes_s,busbw_gbytes_s",
    "federated.csv": "iteration,party,compute_ns,transfer_ns,wait_ns,rate_limit_gbps,query_bytes",
    "iterations.csv": "job,iteration,start_ns,time_ns",
    "ports.csv": "node,port,peer,link_gbps,sent_bytes,utilisation,max_queue_bytes,paused_ns",
    "port-series.csv": "node,port,peer,start_ns,end_ns,rate_gbps,queue_bytes,max_queue_bytes",
    "rate-series.csv": "time_ns,node,queue_pair,rate_gbps",
    "flow-series.csv": "flow,start_ns,end_ns,bytes,goodput_gbps",
    "slowdown-by-size.csv": "traffic,low_bytes,high_bytes,flows,mean,p50,p95,p99",
    "queue-distribution.csv": "queue_bytes,time_share",
    "paused-by-tier.csv": "tier,ports,paused_ns,paused_share",
    "breakdown.csv": "job,iteration,cause,time_ns",
    "blame.csv": "job,kind,node,peer,cost_ns",
    "faults.csv": "fault,kind,node,peer,start_ns,end_ns,drops,flows,flow_numbers",
    "jobs.csv": "job,ranks,iterations,finished_iterations,start_ns,time_ns,mean_iteration_ns",
}
OTHERS = ["summary.json", "scenario.json", "timeline.json", "report.html"]


class Results(ProgramTest):
    @unittest.skipIf(IS_SANITIZED, "it repeats at length what the other examples do")
    def test_the_first_run_trains_a_named_model_and_says_where_the_time_goes(self):
        result = self.simulate()
        self.assertIn("1024 hosts", result.stdout)
        job, = self.rows("jobs.csv")
        self.assertRegex(result.stdout, rf"MFU.*\nllama3-70b .* {float(job['mfu']):.1%}")
        self.assertRegex(result.stdout, "compute +tensor +context .* bubble +late-peer")
        time = float(job["mean_iteration_ns"])
        self.assertAlmostEqual(float(job["tokens_per_s"]) * time / 1e9, 512 * 8192, places=1)
        self.assertAlmostEqual(sum(float(row["time_ns"]) for row in self.rows("breakdown.csv")),
                               time, places=3)

    def test_blame_names_the_planted_gpu_and_link(self):
        result = self.simulate(f"--scenario={EXAMPLES}/straggler.json")
        self.assertEqual({(row["kind"], row["node"]) for row in self.rows("blame.csv")[:2]},
                         {("gpu", "11"), ("link", "12")})
        self.assertIn("gpu 11", result.stdout)

    def test_a_model_that_does_not_fit_is_warned_of(self):
        scenario = self.write({"topology": {"kind": "gpu-cluster", "preset": "h100", "servers": 1},
                               "jobs": [{"training": {"model": "llama3-8b", "sequence": 1}}]})
        # 16 bytes for each of 8.03e9 weights.
        self.assertIn("needs 120 GiB of memory on a GPU that has 80 GiB",
                      self.simulate(scenario).stderr)

    def test_with_a_setting_the_demo_runs_a_ring_on_128_hosts(self):
        result = self.simulate("--set=jobs.0.iterations=1", "--set=jobs.0.steps.1.size=1MiB")
        self.assertIn("128 hosts", result.stdout)
        self.assertRegex(result.stdout, r"demo +128 +1/1 .* done")
        self.assertEqual(self.summary()["delivered_bytes"], 2 * 127 * 2**20)
        call, = self.rows("collectives.csv")
        time = float(call["end_ns"]) - float(call["last_entry_ns"])
        self.assertAlmostEqual(float(call["busbw_gbytes_s"]), 2**20 / time * 254 / 128, places=5)

    def test_files_have_their_columns_and_nothing_else_is_written(self):
        result = self.simulate(self.write(ONE_FLOW), "--quiet", "--out=a b/c")
        self.assertEqual(result.stdout + result.stderr, "")
        self.assertEqual(sorted(os.listdir(self.folder)), ["a b", "s.json"])
        out = self.folder / "a b/c"
        self.assertEqual(set(os.listdir(out)), {*COLUMNS, *OTHERS, "run.json"})
        for name, columns in COLUMNS.items():
            self.assertTrue((out / name).read_text().startswith(columns), name)
        self.assertLessEqual({"setup_cpu_s", "run_cpu_s", "peak_rss_bytes", "events"},
                             set(json.loads((out / "run.json").read_text())))

    def test_one_byte_takes_the_time_of_its_headers(self):
        self.simulate(self.write(ONE_FLOW), "--set=flows.0.size=1")
        flow, = self.rows("flows.csv")
        expected = f"{4000 + 2 * (82 + 16 + 4 + 86) * 0.08:.3f}"
        self.assertEqual((flow["fct_ns"], flow["ideal_ns"]), (expected, expected))

    def test_the_saved_scenario_gives_the_same_files_on_either_engine(self):
        self.write("0 0\n200000 100\n", "in/cdf.txt")
        scenario = self.write({
            "topology": {"kind": "leaf-spine", "leaves": 2, "spines": 2, "hostsPerLeaf": 4},
            "traffic": {"kind": "poisson", "cdf": "cdf.txt", "load": 0.6, "duration": "200us"},
            "jobs": [{"hosts": 8, "steps": [{"compute": "5us", "jitter": "5us"},
                                            {"collective": "all-reduce", "size": "1MB"}]}],
        }, "in/s.json")
        self.simulate(scenario, "--set=seed=7", "--ns3::rdma::EcnMarker::MaxBytes=50KB")
        self.simulate("--scenario=results/scenario.json", "--out=again", "--engine=default")
        self.assertGreater(self.summary()["ecn_marks"], 0)
        for name in [*COLUMNS, *OTHERS]:
            self.assertEqual((self.folder / "results" / name).read_bytes(),
                             (self.folder / "again" / name).read_bytes(), name)

    def test_a_name_stays_one_field(self):
        name = 'a,"b"\nc'
        jobs = [{"name": name, "hosts": 1, "steps": [{"compute": "1us"}]}]
        self.simulate(self.write({**ONE_FLOW, "jobs": jobs}))
        self.assertEqual([row["job"] for row in self.rows("jobs.csv")], [name])

    def test_unfinished_work_exits_3_with_results(self):
        for option, status in (("--set=stop=10us", "stopped"),
                               ("--set=lossRate=1", "retry-exceeded")):
            result = self.simulate(self.write(ONE_FLOW), option, status=3)
            self.assertIn(f"flow 0 (host 0 to 1): {status}", result.stderr)
            flow, = self.rows("flows.csv")
            self.assertEqual((flow["status"], flow["fct_ns"], flow["slowdown"]), (status, "", ""))
            self.assertEqual(self.summary()["status"], status)

    def test_a_terminal_shows_progress_and_an_interrupt_keeps_results(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        with subprocess.Popen([SIM, self.write(ONE_FLOW), ENDLESS], cwd=self.folder,
                              stdout=subprocess.DEVNULL, stderr=terminal) as process:
            shown = b""
            while b" left" not in shown:
                shown += os.read(screen, 1000)
            process.send_signal(signal.SIGINT)
        self.assertEqual(process.returncode, 3)
        self.assertIn(b"% done", shown)
        self.assertGreater(int(self.rows("flows.csv")[0]["acked_bytes"]), 0)

    def test_a_capture_holds_every_frame_of_the_node(self):
        self.simulate(self.write(ONE_FLOW), "--set=flows.0.size=8192", "--pcap=0")
        capture = (self.folder / "results/node-0.pcap").read_bytes()
        sizes, at = [], 24
        while at < len(capture):
            _, _, kept, size = struct.unpack_from("=4I", capture, at)
            sizes.append(size)
            at += 16 + kept
        self.assertEqual(sizes, [58 + 16 + 4096, 58 + 4096, 58 + 4])

    def test_every_example_scenario_finishes(self):
        scenarios = sorted(EXAMPLES.glob("*.json"))
        self.assertTrue(scenarios)
        for scenario in scenarios:
            with self.subTest(scenario.name):
                self.assertEqual(self.simulate(f"--scenario={scenario}").stderr, "")
                self.assertEqual(self.summary()["status"], "done")
