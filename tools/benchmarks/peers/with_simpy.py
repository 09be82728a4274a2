"""The workloads of workloads.hpp in SimPy, with its own resources. Arguments: NAME RUNS."""
import sys
from typing import Any, Iterator

import simpy  # type: ignore[import]

Process = Iterator[Any]


def buffer() -> bool:
    world = simpy.Environment()
    store = simpy.Store(world, capacity=2)
    taken: list[Any] = []

    def produce() -> Process:
        for item in range(1, 51):
            yield store.put(item)

    def consume() -> Process:
        for _ in range(50):
            request = store.get()
            yield request
            taken.append(request.value)

    for work in (produce, produce, consume, consume):
        world.process(work())
    world.run()
    return bool(sum(taken) == 2550)


def tiny() -> bool:
    world = simpy.Environment()
    mutex = simpy.Resource(world)
    total = 0

    def add() -> Process:
        nonlocal total
        with mutex.request() as request:
            yield request
            total += 1

    for _ in range(2):
        world.process(add())
    world.run()
    return total == 2


def timers() -> bool:
    world = simpy.Environment()

    def sleep(milliseconds: int) -> Process:
        for _ in range(100):
            yield world.timeout(milliseconds)

    for task in range(1000):
        world.process(sleep(1 + task))
    world.run()
    return bool(world.now == 100_000)


if __name__ == "__main__":
    workload = {"buffer": buffer, "tiny": tiny, "timers": timers}[sys.argv[1]]
    sys.exit(0 if all(workload() for _ in range(int(sys.argv[2]))) else 1)
