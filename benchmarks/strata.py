"""How often `stratify` finds the right numbers of sheets and junctions, with no arguments."""

from collections import Counter

import stratwidgets as sw
from benchmarks.timing import print_table

SEEDS = range(200, 210)
CONDITIONS = {"Clean": {}, "Noise 0.02": {"noise": 0.02}, "Tenfold gradient": {"gradient": 10}}
# The numbers of sheets, of junction curves and of junction points.
SHAPES = {
    "three_planes": (12, 6, 1),
    "intersecting_spheres": (4, 1, 0),
    "tangent_paraboloids": (2, 0, 1),
    "pinched_torus": (1, 0, 1),
}


def is_right(sample, expected):
    strata = sw.stratify(sample)
    found = Counter(
        dim for dim, kind in zip(strata.dims, strata.kinds, strict=True) if kind != "rim"
    )
    return (found[2], found[1], found[0]) == expected


def row(shape, expected):
    draw = getattr(sw.datasets, shape)
    counts = [
        sum(is_right(draw(seed=seed, **options), expected) for seed in SEEDS)
        for options in CONDITIONS.values()
    ]
    return [f"`{shape}`", ", ".join(map(str, expected)), *(f"{n} of {len(SEEDS)}" for n in counts)]


if __name__ == "__main__":
    header = ["Shape", "Sheets, curves, points", *CONDITIONS]
    print_table(header, (row(*case) for case in SHAPES.items()))
