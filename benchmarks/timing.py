"""Timers and a table, for all the benchmarks."""

import time

from threadpoolctl import threadpool_limits


def best_seconds(function, *, budget=0.5, clock=time.perf_counter):
    """The shortest of as many calls as fit in `budget` seconds; there is always one."""
    times = []
    while not times or (sum(times) < budget and len(times) < 50):
        started = clock()
        function()
        times.append(clock() - started)
    return min(times)


def one_core_seconds(function, *, budget=0.5):
    """`best_seconds` in processor time, with BLAS and OpenMP held to one thread."""
    with threadpool_limits(1):
        return best_seconds(function, budget=budget, clock=time.process_time)


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is known."""
    print_row(header)
    print_row(["---"] * len(header))
    for row in rows:
        print_row(row)
    print()


def print_row(cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
