"""Runs gpu-rdma-sim in a scratch folder."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples/scenarios"
BIN = Path(os.environ.get("GPU_RDMA_BIN", ROOT / "build/bin"))
SIM = BIN / "gpu-rdma-sim"

ONE_FLOW = {
    "topology": {"kind": "star", "hosts": 2},
    "flows": [{"src": 0, "dst": 1, "size": "1MB"}],
}


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, scenario, name="s.json"):
        """Saves a scenario or any text, and returns the option that runs it."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(scenario if isinstance(scenario, str) else json.dumps(scenario))
        return f"--scenario={name}"

    def simulate(self, *options, status=0, **more):
        result = subprocess.run([SIM, *options], cwd=self.folder, capture_output=True, text=True,
                                **more)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def rows(self, name, out="results"):
        with open(self.folder / out / name, newline="") as file:
            return list(csv.DictReader(file))

    def summary(self, out="results"):
        return json.loads((self.folder / out / "summary.json").read_text())

    def list_files(self, out="results"):
        folder = self.folder / out
        return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
