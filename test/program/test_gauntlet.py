"""A small draw of the gauntlet: DBCC and JAFC keep their promises, and a user's scheme runs."""

import re
import subprocess

from support import ROOT, SIM, ProgramTest


class Gauntlet(ProgramTest):
    def find_worst(self, *options):
        """Returns the worst score of each row, over all schemes."""
        output = subprocess.check_output([ROOT / "utils/gauntlet", "--seed=3", *options], text=True)
        rows = [re.split(r"\s{2,}", line) for line in output.splitlines()[3:-1]]
        return {row[0]: max(float(cell.split(",")[1]) for cell in row[1:]) for row in rows}

    def test_dbcc_fills_the_link_and_shares_it(self):
        worst = self.find_worst("--cases=3")
        for family in ("incast-pfc", "incast-credit", "incast-lossy", "spray", "adaptive",
                       "way-back"):
            self.assertAlmostEqual(worst[family], 1.045, delta=0.055, msg=family)
        for family in ("near-far", "round-trips"):
            self.assertLess(worst[family], 1.5, family)
        self.assertEqual(worst["idle-far-host"], 1)

    def test_jafc_harms_no_job_and_interleaves_equal_ones(self):
        worst = self.find_worst("--cases=1", "--job-control=jafc", "--rate-control=dcqcn,dbcc,hpcc")
        for family in ("jobs-dumbbell", "jobs-fat-tree"):
            self.assertLess(worst[f"{family} mean"], 1.03, family)
            self.assertLess(worst[f"{family} worst job"], 1.25, family)
        self.assertLess(worst["equal-jobs"], 1.05)

    def test_it_runs_a_users_program_and_keeps_cases_that_run_again(self):
        program = SIM.with_name("gpu-rdma-own-algorithm")
        worst = self.find_worst("spray", "--cases=1", f"--program={program}", "--rate-control=Aimd",
                                f"--keep={self.folder}")
        self.assertGreater(worst["spray"], 0.99)
        subprocess.run([program, "--quiet", "--scenario=spray-0-Aimd/scenario.json"],
                       cwd=self.folder, check=True)

    def test_an_unknown_scheme_or_family_is_named(self):
        for options, cause in ((["--rate-control=dbbc"], "dbbc"), (["incats"], "incats is not")):
            result = subprocess.run([ROOT / "utils/gauntlet", *options], capture_output=True,
                                    text=True)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(cause, result.stderr)
