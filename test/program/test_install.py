"""An installed gpu-rdma serves a project of the user's own."""

import subprocess

from support import BIN, ONE_FLOW, ProgramTest


class Install(ProgramTest):
    def call(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_the_program_runs_and_a_project_links_the_library(self):
        self.call("cmake", "--install", BIN.parent, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")
        self.call(prefix / "bin/gpu-rdma-sim", self.write(ONE_FLOW))
        self.assertEqual(self.summary()["delivered_bytes"], 1_000_000)

        self.call("cmake", "-G", "Ninja", "-S", prefix / "share/gpu-rdma/examples/own-project",
                  "-B", "mine", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call("cmake", "--build", "mine")
        self.call("mine/my-sim", "--scenario=s.json", "--sweep=congestionControl=Aimd,dcqcn")
        self.assertEqual([row["status"] for row in self.rows("sweep.csv")], ["done", "done"])
