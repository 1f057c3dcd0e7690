"""The paper's algorithm built from other libraries: scipy's k-d tree, then a Rips barcode."""

from functools import partial
from typing import NamedTuple

import numpy as np
from gph import ripser_parallel
from gudhi.sklearn.rips_persistence import RipsPersistence
from ripser import ripser
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from benchmarks.timing import one_core_seconds
from stratwidgets.neighbors import TOLERANCE

_MAX_SEARCHED = 10_000


class PeerRun(NamedTuple):
    name: str
    seconds: float  # For the whole cloud.
    rows: np.ndarray  # The points whose barcodes were computed. If not all, time is scaled up.
    n_bars: np.ndarray  # Their counts of long bars.


def _ripser(sets, degree):
    # A ready matrix spares ripser.py and giotto-ph the checks in scikit-learn's distances.
    return [
        ripser(squareform(pdist(points)), distance_matrix=True, maxdim=degree)["dgms"][degree]
        for points in sets
    ]


def _giotto(sets, degree, collapse):
    run = partial(ripser_parallel, metric="precomputed", maxdim=degree, collapse_edges=collapse)
    return [run(squareform(pdist(points)))["dgms"][degree] for points in sets]


def _gudhi(sets, degree, collapses):
    engine = RipsPersistence(degree, homology_coeff_field=2, num_collapses=collapses)
    return engine.fit_transform(sets)


ENGINES = {
    "ripser.py": _ripser,
    "giotto-ph": partial(_giotto, collapse=False),
    "giotto-ph, collapsed": partial(_giotto, collapse=True),
    "GUDHI": partial(_gudhi, collapses=0),
    "GUDHI, collapsed": partial(_gudhi, collapses=1),
    "GUDHI, collapsed twice": partial(_gudhi, collapses=2),
}


def peer_seconds(points, inner, outer, dim):
    """The time that the fastest peer pipeline takes to label the cloud on one core."""
    return fastest_peer(points, inner, outer, dim).seconds


def fastest_peer(points, inner, outer, dim, *, budget=1.5):
    """Race the engines on a few annuli, then give the winner about `budget` seconds of them."""
    points = np.asarray(points, dtype=float)
    tree = KDTree(points)
    searched = tree.indices[:_MAX_SEARCHED]
    search_seconds = one_core_seconds(partial(KDTree, points), budget=0.05)
    search_seconds += one_core_seconds(
        partial(_annuli, tree, searched, inner, outer), budget=0.2
    ) * (len(points) / len(searched))

    def run(name, count):
        rows = np.linspace(0, len(points) - 1, min(int(count), len(points))).astype(int)
        annuli, counts = _annuli(tree, tree.indices[rows], inner, outer), []
        seconds = one_core_seconds(
            lambda: counts.append(_count(ENGINES[name], points, annuli, inner, outer, dim)),
            budget=budget / 20,
        )
        total = search_seconds + seconds * len(points) / len(rows)
        return PeerRun(name, total, tree.indices[rows], counts[0])

    def affordable(trial, seconds):
        return len(points) * seconds / (trial.seconds - search_seconds)

    heat = max(affordable(run("GUDHI", 4), budget / 30), 4)
    winner = min((run(name, heat) for name in ENGINES), key=lambda trial: trial.seconds)
    return run(winner.name, max(affordable(winner, budget), 24))


def _annuli(tree, centres, inner, outer):
    pairs = KDTree(tree.data[centres]).sparse_distance_matrix(
        tree, outer * (1 + TOLERANCE), output_type="ndarray"
    )
    pairs = pairs[pairs["v"] >= inner - TOLERANCE * outer]
    # On 16 bits numpy's stable sort is a radix sort.
    owners = pairs["i"].astype(np.min_scalar_type(len(centres)))
    ends = np.cumsum(np.bincount(owners, minlength=len(centres)))
    return np.split(pairs["j"][np.argsort(owners, kind="stable")], ends[:-1])


def _count(engine, points, annuli, inner, outer, dim):
    filled = [i for i, rows in enumerate(annuli) if len(rows) >= 2 * dim]
    diagrams = engine([points[annuli[i]] for i in filled], dim - 1) if filled else []
    bars = np.concatenate([np.empty((0, 2)), *diagrams])
    owners = np.repeat(np.array(filled, dtype=int), [len(diagram) for diagram in diagrams])
    lengths = bars[:, 1] - bars[:, 0]
    long = np.isfinite(lengths) & (lengths > outer - inner + TOLERANCE * outer)
    return np.bincount(owners[long], minlength=len(annuli))
