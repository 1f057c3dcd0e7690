"""Collapse every segment of a wire that the points do not pay for.

One move does it all. It straightens an edge, sharpens a corner, removes a twig or a small loop,
and merges the forks into which a junction with sharp angles first splits.

Lengths are in units of ε. Each cell weighs its count over the density around it, so that a loss
is an integral of squared distance along the graph, alike on faint and on dense edges.
"""

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.graphs.ridge import Ridge
from stratwidgets.graphs.rows import group
from stratwidgets.graphs.stars import Load, loss, merge, relax
from stratwidgets.graphs.wire import Wire
from stratwidgets.parallel import checkpoint

REACH = 3.0  # Points further than this from the wire do not move it.
_TENSION = 0.4  # More than a second line through the same noise would gain.
_BEND_PRICE = 0.6  # Keeps a polyline within about ε/2 of a curve.
_CHANCE = 16.0  # Noise alone rarely gains this many times its variance from one more node.
_BRANCH_PRICE = 10.0  # The loss of a twig about 4ε long,
_BRANCH_POINTS = 12.0  # and that of two stray points.
_SHORTEST = 3.0
_STUB = 5.0
_JUNCTION_STUB = 8.0
_SUPPORT = 0.4


def bend_price(variance: float, sparsity: Floats) -> Floats:
    """The loss that a bend must save, where the points are `sparsity` apart along the graph."""
    return _BEND_PRICE + _CHANCE * variance * sparsity


def simplify(wire: Wire, ridge: Ridge, sample: Floats) -> Wire:
    """Fit and collapse in turns. The noise is measured on `sample`, a few of the points."""
    weights = ridge.counts / ridge.density
    idle = 0
    while len(wire.segments) and idle < 2:
        checkpoint()
        nearest, distances = wire.nearest(ridge.centres)
        support = np.bincount(nearest, weights * (distances < 2), len(wire.segments))
        bare = support < _SUPPORT * (wire.lengths - 10)
        if bare.any():
            wire = Wire(wire.nodes, wire.segments[~bare]).tidied()
            continue
        owned = group(np.where(distances < REACH, nearest, -1), len(wire.segments))
        wire = relax(wire, Load(ridge.centres, weights, owned, _TENSION))
        places, costs = _collapses(wire, ridge, weights, noise_variance(wire, sample))
        chosen = _apart(wire, costs)
        idle = 0 if len(chosen) else idle + 1
        kept, lost = wire.segments[chosen].T
        wire.nodes[kept] = places[chosen]
        renamed = np.arange(len(wire.nodes))
        renamed[lost] = kept
        wire = Wire(wire.nodes, renamed[wire.segments]).tidied()
    return wire


def noise_variance(wire: Wire, sample: Floats) -> float:
    """The mean squared distance from the wire of the points near it."""
    distances = wire.nearest(sample)[1]
    near = distances[distances < 2]
    return float(near @ near / max(len(near), 1))


def _collapses(wire: Wire, ridge: Ridge, weights: Floats, variance: float) -> tuple[Floats, Floats]:
    """Where each segment would collapse to, and the loss that this adds, over its price."""
    nearest, distances = wire.nearest(ridge.centres)
    near = distances < REACH
    owned = group(np.where(near, nearest, -1), len(wire.segments))

    def around(values: Floats, extra: Floats | float = 0.0) -> Floats:
        """The sum over the cells of each segment and of the segments that touch it."""
        own = np.bincount(nearest[near], values[near], len(wire.segments)) + extra
        at_nodes = np.bincount(wire.segments.ravel(), own.repeat(2))
        return at_nodes[wire.segments].sum(axis=1) - own

    (first, first_loss), (second, second_loss) = (
        merge(wire, Load(ridge.centres, weights, owned, _TENSION), wire.nodes[ends])
        for ends in wire.segments.T
    )
    added = np.minimum(first_loss, second_loss) - around(
        weights * loss(distances), _TENSION * wire.lengths
    )
    sparsity = around(weights / ridge.density) / (around(weights) + 1e-12)
    price = bend_price(variance, sparsity)
    whole_edge = (wire.degrees[wire.segments] != 2).all(axis=1)
    price += (whole_edge | _stubs(wire)) * (_BRANCH_PRICE + _BRANCH_POINTS * sparsity)
    costs = added / price
    too_short = wire.lengths < _SHORTEST
    costs[too_short] = np.minimum(costs[too_short], 0.99)
    return np.where((first_loss <= second_loss)[:, None], first, second), costs


def _stubs(wire: Wire) -> Bools:
    """The short segments at a leaf or a junction, and those that cut a corner between long ones."""
    lengths = wire.lengths
    beside = np.bincount(wire.segments.ravel(), lengths.repeat(2))[wire.segments].min(axis=1)
    fewest, most = np.sort(wire.degrees[wire.segments]).T
    at_end = (fewest == 1) | (beside - lengths > 2 * _STUB)
    return lengths < np.where(most > 2, _JUNCTION_STUB, _STUB * at_end)


def _apart(wire: Wire, costs: Floats) -> Ints:
    """The cheapest collapses that pay, of which none moves a node that another relies on."""
    paying = np.flatnonzero(costs < 1)
    if not len(paying):
        return paying
    paying = paying[costs[paying] <= max(np.median(costs[paying]), 0.1)]
    starts, ends = wire.ends
    neighbors, bounds = wire.segments.ravel()[ends ^ 1].tolist(), starts.tolist()
    paying = paying[np.argsort(costs[paying].round(6), kind="stable")]
    chosen: list[int] = []
    held: set[int] = set()
    for segment, (a, b) in zip(paying.tolist(), wire.segments[paying].tolist(), strict=True):
        if a not in held and b not in held:
            chosen.append(segment)
            held.update(neighbors[bounds[a] : bounds[a + 1]], neighbors[bounds[b] : bounds[b + 1]])
    return np.array(chosen)
