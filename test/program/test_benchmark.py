"""The benchmark command measures the work that it says."""

import subprocess

from support import ROOT, SIM, ProgramTest


class Benchmark(ProgramTest):
    def test_it_counts_the_hops_of_a_folders_flows(self):
        self.write("3 1 2\n2\n0 2 100Gbps 1us 0\n1 2 100Gbps 1us 0\n", "pair/topology.txt")
        self.write("1\n0 1 3 100 50000 2.0\n", "pair/flow.txt")
        output = subprocess.check_output([ROOT / "utils/benchmark", "pair", "--program", SIM],
                                         cwd=self.folder, text=True)
        self.assertRegex(output, r"(?m)^pair +100 ")
