"""Turns a table of published training runs into scenarios.

What a row leaves out is read from its source's software, by source and never by row. Those readings
are model-labelled.
"""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# No fit sees these sources, models and GPUs.
HELD_OUT_SOURCES = ("2205.05198", "2402.15627", "2407.21783")
HELD_OUT_MODELS = ("MPT-30B", "MPT-70B", "Llama3-70B", "Qwen3-235B-A22B", "GPT-32B", "GPT-39.1B",
                   "GPT-177B", "GPT-310.1B", "GPT-314B", "GPT-462B")
HELD_OUT_GPUS = ("H200",)

CAPPED_H100 = "H100 (HBM2e 2.4 TB/s, 500 W)"
PRESETS = {"A100-80GB": "a100-80gb", "Ampere": "a100-80gb", "A100-40GB": "a100", "H100": "h100",
           "H100-80GB": "h100", CAPPED_H100: "h100", "H200": "h200", "B200": "b200",
           "GB200": "gb200"}

# The keys that follow from a source. "chunk" is the layers of a virtual stage, where a row with a
# pipeline gives none.
MODERN = {"sequenceParallel": True, "sharding": "optimizer"}
SOFTWARE: dict[str, dict[str, Any]] = {
    "2104.04473": {"flashAttention": False},
    "2205.05198": {"flashAttention": False, "tensorOverlap": False},
    "2402.15627": MODERN | {"tensorOverlap": False},
    "2407.21783": MODERN | {"tensorOverlap": False, "chunk": 1},
    "Megatron-LM README": MODERN | {"chunk": 2},
    "torchtitan benchmarks": {"sequenceParallel": True, "tensorOverlap": False, "chunk": 2},
    "llm-foundry": {},
    "Megatron-Bridge": MODERN,
}


@dataclass
class PublishedRun:
    row: dict[str, str]

    def get(self, column: str, default: int = 1) -> int:
        return int(self.row[column] or default)

    def get_source(self) -> str:
        return next(source for source in SOFTWARE if source in self.row["source"])

    def get_name(self) -> str:
        row = self.row
        return f"{row['model']}, {row['gpus']} {row['gpu']:.9}, {self.get_source()}"

    def is_held_out(self) -> bool:
        return (self.get_source() in HELD_OUT_SOURCES or self.row["model"] in HELD_OUT_MODELS
                or self.row["gpu"] in HELD_OUT_GPUS)

    def get_balancer(self) -> str:
        """ByteDance and Meta describe ECMP on Ethernet."""
        return "ecmp" if self.get_source() in ("2402.15627", "2407.21783") else "adaptive"

    def find_obstacle(self) -> str:
        return "parallel blocks" if "not the same computation" in self.row["remarks"] else ""

    def make_model(self) -> str | dict[str, Any]:
        if self.row["model"] == "DeepSeek-V3":
            return "deepseek-v3"
        is_gated = self.row["model"].startswith(("Llama", "Qwen"))
        model: dict[str, Any] = {
            "vocabulary": self.get("vocab", 51200), "kvHeads": self.get("kv_heads"),
            "gated": is_gated, "tiedEmbeddings": not is_gated,
            **{key: self.get(key) for key in ("layers", "hidden", "ffn", "heads")}}
        if self.row["experts"]:
            model |= {"experts": self.get("experts"), "expertsPerToken": self.get("top_k")}
        if size := re.search(r"head size (\d+)", self.row["remarks"]):
            model["headSize"] = int(size[1])
        return model

    def make_training(self) -> dict[str, Any]:
        training = dict(SOFTWARE[self.get_source()])
        remarks = self.row["remarks"]
        stages = self.get("pp")
        chunk = training.pop("chunk", 0)
        chunks = round(self.get("layers") / stages / chunk) if chunk and stages > 1 else 1
        if remarks == "sequence parallel":
            training["sequenceParallel"] = True
        if "async TP" in remarks:
            training["tensorOverlap"] = True
        if self.get("fsdp") > 1:
            training["sharding"] = "full"
        return training | {
            "model": self.make_model(), "sequence": self.get("seq"),
            "microBatchSize": self.get("micro_batch"), "globalBatchSize": self.get("global_batch"),
            "tensorParallel": self.get("tp"), "contextParallel": self.get("cp"),
            "pipelineParallel": stages, "virtualStages": self.get("vp", chunks),
            "dataParallel": self.get("dp"), "expertParallel": self.get("ep"),
            "recompute": self.row["recompute"] or "none",
            "precision": "fp8" if "fp8" in self.row["precision"] else "bf16"}

    def count_flops_per_token(self) -> float:
        """Follows each source's own count."""
        layers, hidden, sequence = self.get("layers"), self.get("hidden"), self.get("seq")
        attention = 2 * hidden * hidden * (1 + self.get("kv_heads") / self.get("heads"))
        mlp = (3 if self.row["model"].startswith("Llama") else 2) * hidden * self.get("ffn")
        scores = (1 if self.get_source() == "2407.21783" else 2) * sequence * hidden
        passes = 8 if self.get_source() == "2104.04473" else 6
        return passes * layers * (attention + mlp + scores) + 6 * hidden * self.get("vocab")

    def get_seconds(self) -> float:
        tokens = self.get("global_batch") * self.get("seq") / self.get("gpus")
        if self.row["iteration_s"]:
            return float(self.row["iteration_s"])
        if self.row["tokens_per_s_per_gpu"]:
            return tokens / float(self.row["tokens_per_s_per_gpu"])
        return tokens * self.count_flops_per_token() / 1e12 / float(self.row["tflops_per_gpu"])


def read_runs(path: Path) -> list[PublishedRun]:
    with path.open() as file:
        return [PublishedRun(row) for row in csv.DictReader(file)]
