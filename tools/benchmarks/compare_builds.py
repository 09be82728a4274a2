#!/usr/bin/env python3
"""Runs two builds of heddle-bench by turns, and prints their figures side by side.

A ratio above 1 means that the new build is better: it is new/old for a rate, and old/new for the runs to a first
failure. Peers do not depend on heddle, so their ratios show how noisy the machine was. It exits with 1 if the new
build lacks one of the old build's figures for heddle, and with 2 if a benchmark cannot be run.
"""
from __future__ import annotations

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SECTIONS = ["speed", "steps", "search"]
PEERS = {"real threads", "Go synctest", "SimPy", "Boost.Fiber", "started anew", "bare switch"}

# A name, then the median, the lowest and highest, and the ratio to the table's first row.
RATE_ROW = re.compile(r"  (\S.*?) +([\d.]+)(?: +[\d.]+){3}")
SEARCH_TITLE = re.compile(r"runs to the first failure .* none in (\d+)\)")
SEARCH_HEADER = re.compile(r"  .* tasks +(.*?) +auto/best")
# A bug and its number of tasks, then a figure for each strategy, and auto's ratio to the best.
SEARCH_ROW = re.compile(r"  (\S.*\)) +(\d+)((?: +(?:\d+|-))+) +[\d.]+")


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Figure:
    value: float
    text: str
    higher_is_better: bool

    @property
    def score(self) -> float:
        """Higher is better, whatever the figure measures."""
        return self.value if self.higher_is_better else 1 / self.value


# The title of a table, and the name of a figure in it.
Key = tuple[str, str]
Figures = dict[Key, Figure]


@dataclass(frozen=True)
class Comparison:
    section: str
    table: str
    name: str
    old: Figure | None
    new: Figure | None

    @property
    def ratio(self) -> float | None:
        return self.new.score / self.old.score if self.old and self.new else None

    def __str__(self) -> str:
        return f"{self.section}: {self.table}: {self.name}"


def parse(output: str) -> Figures:
    """Reads the tables that heddle-bench prints."""
    figures: Figures = {}
    title = ""
    max_runs = 0
    strategies: list[str] = []
    for line in output.splitlines():
        if search_title := SEARCH_TITLE.fullmatch(line):
            title, max_runs = "runs to the first failure", int(search_title[1])
        elif line and not line.startswith(" "):
            title, max_runs = line, 0
        elif max_runs and (header := SEARCH_HEADER.fullmatch(line)):
            strategies = header[1].split()
        elif max_runs and (row := SEARCH_ROW.fullmatch(line)):
            for strategy, runs in zip(strategies, row[3].split(), strict=True):
                # A search that found nothing counts as one run over the limit, so its ratio is only a bound.
                value, text = (max_runs + 1, f">{max_runs}") if runs == "-" else (int(runs), runs)
                figures[title, f"{row[1]}, {row[2]} tasks, {strategy}"] = Figure(value, text, higher_is_better=False)
        elif row := RATE_ROW.fullmatch(line):
            figures[title, row[1]] = Figure(float(row[2]), row[2], higher_is_better=True)
    return figures


def measure(binary: Path, section: str) -> Figures:
    print(f"running {binary} {section}", file=sys.stderr, flush=True)
    try:
        output = subprocess.run([binary.absolute(), section], stdout=subprocess.PIPE, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise BenchmarkError(f"{binary} {section} failed: {error}") from error
    figures = parse(output)
    if not figures:
        raise BenchmarkError(f"{binary} {section} printed no figures")
    return figures


def compare(old_binary: Path, new_binary: Path, section: str, rounds: int) -> list[Comparison]:
    """Keeps each build's best figure over the rounds, since noise only ever slows a benchmark down."""
    old: Figures = {}
    new: Figures = {}
    turns = [(old_binary, old), (new_binary, new)]
    # The seeds of `search` are fixed, so it gives the same figures every time.
    for _ in range(1 if section == "search" else rounds):
        for binary, best in turns:
            for key, figure in measure(binary, section).items():
                if key not in best or figure.score > best[key].score:
                    best[key] = figure
        turns.reverse()
    return [Comparison(section, *key, old.get(key), new.get(key)) for key in old | new]


def print_tables(comparisons: list[Comparison], old_name: str) -> None:
    for table in dict.fromkeys(each.table for each in comparisons):
        rows = [each for each in comparisons if each.table == table]
        print(f"\n{rows[0].section}: {table}\n  {'':40} {old_name:>12} {'new':>12} {'ratio':>7}")
        for row in rows:
            old, new = (figure.text if figure else "missing" for figure in (row.old, row.new))
            ratio = "" if row.ratio is None else f"{row.ratio:.2f}"
            print(f"  {row.name:40} {old:>12} {new:>12} {ratio:>7}{'  (peer)' if row.name in PEERS else ''}".rstrip())
    sys.stdout.flush()


def print_summary(comparisons: list[Comparison]) -> None:
    ratios = [(each.ratio, each) for each in comparisons if each.ratio is not None]
    print("\nA ratio above 1 means that the new build is better.")
    if noise := [ratio for ratio, each in ratios if each.name in PEERS]:
        print(f"noise: the peers' ratios are from {min(noise):.2f} to {max(noise):.2f}")
    if own := [(ratio, str(each)) for ratio, each in ratios if each.name not in PEERS]:
        worst, where = min(own)
        print(f"worst ratio: {worst:.2f} ({where})")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=Path, help="the heddle-bench to compare against")
    parser.add_argument("new", type=Path, help="the heddle-bench to judge")
    parser.add_argument("sections", nargs="*", metavar="section", help=f"{', '.join(SECTIONS)}; by default all three")
    parser.add_argument("--rounds", type=int, default=2, help="how often each build measures a rate; by default 2")
    parser.add_argument("--old-name", default="old", help="the heading of the old build's column")
    arguments = parser.parse_intermixed_args()
    if unknown := [section for section in arguments.sections if section not in SECTIONS]:
        parser.error(f"{unknown[0]} cannot be compared; choose from {', '.join(SECTIONS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    comparisons: list[Comparison] = []
    for section in arguments.sections or SECTIONS:
        try:
            compared = compare(arguments.old, arguments.new, section, arguments.rounds)
        except BenchmarkError as error:
            print(f"compare_builds: {error}", file=sys.stderr)
            return 2
        print_tables(compared, arguments.old_name)
        comparisons += compared
    print_summary(comparisons)
    lost = [each for each in comparisons if each.new is None and each.name not in PEERS]
    for each in lost:
        print(f"missing from the new build: {each}")
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
