"""What happens to the results folder when runs follow each other, or the disk fills up."""

import json
import resource

from support import ONE_FLOW, ProgramTest


def limit_files_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


class Folder(ProgramTest):
    def test_a_run_removes_what_the_last_one_wrote_and_nothing_else(self):
        scenario = self.write(ONE_FLOW)
        self.simulate(scenario, "--out=fresh")
        self.write("mine", "results/notes.csv")
        for earlier in (["--pcap=0", "--set=hpccOutput={}"], ["--sweep=seed=1,2", "--pcap=1"]):
            self.simulate(scenario, *earlier)
            self.simulate(scenario)
            self.assertEqual(self.list_files(), {*self.list_files("fresh"), "notes.csv"})
        self.assertFalse((self.folder / "results/seed=1").exists())

    def test_a_sweep_replaces_a_run_and_another_sweep(self):
        scenario = self.write(ONE_FLOW)
        self.simulate(scenario, "--sweep=mtu=1000", "--out=fresh")
        for earlier in ([], ["--sweep=mtu=1000,2000", "--sweep=seed=1,2"]):
            self.simulate(scenario, *earlier)
            self.simulate(scenario, "--sweep=mtu=1000")
            self.assertEqual(self.list_files(), self.list_files("fresh"))

    def test_a_list_of_files_cannot_reach_outside_the_folder(self):
        scenario = self.write(ONE_FLOW)
        files = ["../s.json", str(self.folder / "s.json"), "up/s.json", "..", "", 7]
        self.write(json.dumps({"files": files}), "results/run.json")
        (self.folder / "results/up").symlink_to("..")
        self.simulate(scenario)
        self.assertTrue((self.folder / "s.json").exists())

    def test_the_users_own_scenario_json_is_kept(self):
        text = "// My notes.\n" + json.dumps(ONE_FLOW)
        self.simulate(self.write(text, "scenario.json"), "--out=.")
        self.assertEqual((self.folder / "scenario.json.orig").read_text(), text)

    def test_a_full_disk_is_named_and_leaves_no_table_cut_short(self):
        flows = [{"src": 0, "dst": 1, "size": 100}] * 500
        result = self.simulate(self.write({**ONE_FLOW, "flows": flows}), status=1,
                               **limit_files_to(10_000))
        self.assertIn("flows.csv: cannot be written", result.stderr)
        self.assertIn("500/500", result.stdout)
        self.assertNotIn("flows.csv", self.list_files())
        self.assertEqual(self.summary()["data_packets"], 500)

    def test_a_capture_that_does_not_fit_is_named(self):
        result = self.simulate(self.write(ONE_FLOW), "--set=flows.0.size=5MB", "--pcap=0",
                               status=1, **limit_files_to(2_000_000))
        self.assertIn("node-0.pcap: cannot be written", result.stderr)
        self.assertFalse([name for name in self.list_files() if "pcap" in name])
        self.assertEqual(self.rows("flows.csv")[0]["status"], "done")
