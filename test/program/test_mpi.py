"""Several MPI processes give the files of one."""

import json
import shutil
import subprocess
import unittest

from support import BIN, EXAMPLES, ONE_FLOW, SEAMS, SIM, ProgramTest

HAS_MPI = shutil.which("mpirun") and b"libmpi" in subprocess.check_output(["ldd", SIM])
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet", "--timeout", "600",
          "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
INCAST = {
    "topology": {"kind": "fat-tree", "k": 4},
    "traffic": {"kind": "incast", "senders": 15, "size": "1MB"},
    "attributes": {"ns3::rdma::Switch::SharedSize": "1MB"},
}


@unittest.skipUnless(HAS_MPI, "the build has no MPI")
class Mpi(ProgramTest):
    program = SIM

    def launch(self, *command, status=0):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def distribute(self, *options, processes=2, status=0):
        return self.launch(*MPIRUN, "-np", str(processes), self.program, "--engine=mpi",
                           *options, status=status)

    def compare(self, *options, processes=2, status=0):
        for out in ("one", "results"):
            shutil.rmtree(self.folder / out, ignore_errors=True)
        one = self.launch(self.program, "--out=one", *options, status=status)
        many = self.distribute(*options, processes=processes, status=status)
        self.assertEqual(many.stderr, one.stderr)
        self.assertEqual(many.stdout.splitlines()[:-1], one.stdout.splitlines()[:-1])
        names = self.list_files("one")
        self.assertEqual(self.list_files(), names)
        for name in names - {"run.json"}:
            self.assertEqual((self.folder / "results" / name).read_bytes(),
                             (self.folder / "one" / name).read_bytes(), name)
        return self.summary()

    def test_pauses_cross_and_each_process_reports_its_cost(self):
        summary = self.compare(self.write(INCAST), "--set=congestionControl=none", "--pcap=0,15")
        self.assertEqual((summary["pauses"] > 0, summary["drops"]), (True, 0))
        costs = json.loads((self.folder / "results/run.json").read_text())["processes"]
        self.assertEqual([cost["events"] > 1000 for cost in costs], [True, True])

    def test_credits_marks_and_telemetry_cross(self):
        for control in ("dcqcn", "dbcc", "hpcc"):
            with self.subTest(control):
                self.compare(self.write(INCAST), "--set=flowControl=credit",
                             f"--set=congestionControl={control}")

    def test_a_users_extensions_control_frames_and_routes_cross(self):
        for example, scenario in (("own-switch-scheme", INCAST), ("own-seams", SEAMS)):
            with self.subTest(example):
                self.program = BIN / f"gpu-rdma-{example}"
                self.compare(self.write(scenario), "--pcap=0,15")

    def test_three_processes_agree_with_one(self):
        self.compare(self.write(INCAST), processes=3)

    def test_jobs_pause_each_other_across_the_cut(self):
        self.assertGreater(self.compare(f"--scenario={EXAMPLES}/two-jobs.json")["job_pauses"], 0)

    def test_every_example_that_can_be_cut(self):
        for path in sorted(EXAMPLES.glob("*.json")):
            text = path.read_text()
            if not any(f'"{word}"' in text for word in ("tcp", "federated", "fidelity", "htsim")):
                with self.subTest(path.name):
                    self.compare(f"--scenario={path}")

    def test_each_process_may_have_threads(self):
        self.compare(self.write(INCAST), "--threads=2",
                     "--ns3::rdma::BatchedSimulatorImpl::MinSharedEvents=0")

    def test_crossed_features(self):
        suite = [BIN / "gpu-rdma-suites", "--suite=gpu-rdma-parallel"]
        for out, launcher in (("one", []), ("two", ["GPU_RDMA_TEST_MPI=1", *MPIRUN, "-np", "2"])):
            (self.folder / out).mkdir()
            self.launch("env", "GPU_RDMA_TEST_PICOSECONDS=1", "GPU_RDMA_TEST_SEEDS=66",
                        f"GPU_RDMA_TEST_PRINTS={self.folder / out}", *launcher, *suite)
        self.assertGreater(len(self.list_files("two")), 8)
        self.assertEqual(self.read_files("two"), self.read_files("one"))

    def test_clusters_with_reducing_switches_relays_and_a_slow_link(self):
        for processes, layout, algorithm in ((2, {"switchRadix": 4}, "collnet"),
                                             (3, {"railOnly": True}, "nvls-tree"),
                                             (4, {"nicsPerServer": 1}, "tree"),
                                             (2, {"planes": 2}, "ring")):
            steps = [{"collective": "all-reduce", "size": "1MiB", "algorithm": algorithm},
                     {"collective": "all-to-all", "size": "1MiB"}]
            scenario = {"topology": {"kind": "gpu-cluster", "servers": 4, "gpusPerServer": 2,
                                     "preset": "h100", **layout},
                        "jobs": [{"hosts": 8, "steps": steps}]}
            with self.subTest(layout):
                self.compare(self.write(scenario), processes=processes)
                last = self.rows("ports.csv")[-1]
                scenario["faults"] = [{"at": "5us", "rate": "5Gbps",
                                       "linkSlow": [int(last["node"]), int(last["peer"])]}]
                self.compare(self.write(scenario), processes=processes)

    def test_what_one_process_alone_finds_wrong_is_said_once(self):
        # The edge switches of the first pod and of the last.
        for switch in (16, 23):
            with self.subTest(switch):
                path = self.write({**INCAST, "attributes": {}, "switchBuffers": {switch: "1KB"}})
                alone = self.launch(self.program, path, status=2)
                self.assertIn(f"switch {switch}", alone.stderr)
                self.assertEqual(self.distribute(path, status=2).stderr, alone.stderr)

    def test_reads_are_resent_from_the_other_process(self):
        summary = self.compare(self.write(ONE_FLOW), "--set=flows.0.verb=read",
                               "--set=lossRate=0.02")
        self.assertGreater(summary["retransmitted_packets"], 0)

    def test_the_hpcc_simulators_files(self):
        self.compare(f"--hpccConfig={EXAMPLES}/hpcc-config.txt")

    def test_unfinished_work_is_named_once(self):
        self.compare(f"--scenario={EXAMPLES}/two-jobs.json", "--set=stop=3ms", status=3)

    def test_a_deadlock_across_the_cut_is_found(self):
        summary = self.compare(f"--scenario={EXAMPLES}/pfc-watchdog.json",
                               "--ns3::rdma::PfcWatchdog::DetectionTime=0s",
                               "--ns3::rdma::Supervisor::StallTime=1ms", status=3)
        self.assertEqual(summary["status"], "deadlock")

    def test_what_cannot_cross_is_refused_once(self):
        for option, cause in (("--set=transport=tcp", "IP cannot cross"),
                              ("--set=topology.delay=1ns", "cannot be cut"),
                              ("--set=flows.0.dst=9", "out of range"),
                              ("--thraeds=2", "unknown option")):
            with self.subTest(option):
                result = self.distribute(self.write(ONE_FLOW), option, status=2)
                self.assertEqual(result.stderr.count(cause), 1, result.stderr)
                self.assertFalse((self.folder / "results").exists())
