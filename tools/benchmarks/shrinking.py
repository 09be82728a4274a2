#!/usr/bin/env python3
"""Runs a command that fails under heddle with each of several seeds, and says what the shrinker left.

The command may be a test binary, `heddle run` or `heddle exec`. It gets HEDDLE_SEED and HEDDLE_OUT, and the figures
come from the traces that it saves. The time is processor time, and includes the search. It exits with 1 if no seed
gave a trace.
"""
from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Shrunk:
    faults: int
    steps: int
    cut_short: bool


def read_trace(path: Path) -> Shrunk:
    header, *lines = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    choices = [line for line in lines if "choice" in line]
    faults = sum(choice["choice"] in ("fault", "stall", "stale", "spurious") and choice["value"] != 0
                 and not choice.get("name", "").startswith("detail:") for choice in choices)
    return Shrunk(faults, sum(choice["choice"] == "step" for choice in choices), "shrinking_cut_short" in header)


def failures_of(command: list[str], seed: int) -> list[Shrunk]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, env=os.environ | {"HEDDLE_SEED": str(seed), "HEDDLE_OUT": folder},
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        return [read_trace(path) for path in sorted(Path(folder).rglob("*.trace"))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=20, help="how many, from 1 on (default: 20)")
    parser.add_argument("command", nargs="+", help="put -- before it if it has flags")
    arguments = parser.parse_args()
    try:
        failures = [each for seed in range(1, arguments.seeds + 1) for each in failures_of(arguments.command, seed)]
    except OSError as error:
        parser.error(str(error))
    if not failures:
        print("no seed gave a trace", file=sys.stderr)
        return 1
    times = os.times()
    print("faults left:", *(failure.faults for failure in failures))
    print(f"{len(failures)} failures; faults: mean {statistics.mean(each.faults for each in failures):.2f}, "
          f"most {max(each.faults for each in failures)}; "
          f"steps: median {statistics.median(each.steps for each in failures):.0f}; "
          f"budget ran out: {sum(each.cut_short for each in failures)}; "
          f"{(times.children_user + times.children_system) / arguments.seeds:.2f} s a seed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
