"""The barcode in degree 2, from one pass over each set's edges in order of length.

A new edge changes the cohomology only through its link. With an empty link it joins two
components or bears a loop. Each further component of the link kills a loop or else bears a
class of degree 2, and only a link that is no cone can kill one of those.
"""

from stratwidgets._numba.compile import helper, lean_kernel, unsigned
from stratwidgets._numba.norms import Power
from stratwidgets._types import Floats, Ints
from stratwidgets.persistence import cocycles1, cocycles2, links
from stratwidgets.persistence.degree1 import (
    OUT_OF_ROOM,
    Workspace,
    add_bar,
    add_bare_edge,
    any_wanted,
    bucket_edges,
    retire,
    start_set,
)
from stratwidgets.persistence.edges import (
    Wanted,
    ends,
    finish_sorting,
    last_edge,
    latest_birth,
    length,
)


@lean_kernel
def degree2_bars(
    data: Floats,
    precomputed: bool,
    power: Power,
    wanted: Wanted,
    starts: Ints,
    members: Ints,
    work: Workspace,
    link: links.Link,
    classes: cocycles2.Classes,
    bars: Floats,
    counts: Ints,
) -> int:
    """Write the sets' bars in a row. Return how many sets were done before room ran out."""
    n_bars = 0
    for i in range(len(starts) - 1):
        rows = members[starts[i] : starts[i + 1]]
        if len(rows) >= 6:
            radius = start_set(data, precomputed, power, rows, work)
            latest = latest_birth(wanted, radius)
            count = _reduce(len(rows), latest, radius, work, link, classes, bars[n_bars:])
            if count == OUT_OF_ROOM:
                return i
            counts[i] = count
            n_bars += count
    return len(starts) - 1


@helper
def _reduce(
    n_points: int,
    latest: float,
    radius: float,
    work: Workspace,
    link: links.Link,
    classes: cocycles2.Classes,
    bars: Floats,
) -> int:
    bits, loops = work.bits, work.live
    words = unsigned((n_points + 63) // 64)
    size = unsigned(n_points) * words
    n_edges, fullest = bucket_edges(work, n_points, unsigned(0), last_edge(radius))
    edges, last_wanted = work.sorted_edges[:n_edges], last_edge(latest)
    finish_sorting(edges, fullest)
    for u in range(unsigned(n_points)):
        cocycles1.set_edge(bits, unsigned(0), words, u, u, 1)
    for k in range(len(classes.live)):
        classes.live[k] = unsigned(k) * size
    cocycles1.clear(classes.rows, unsigned(0), words)
    classes.used[0] = 0
    n_loops = n_classes = n_bars = 0

    for edge in edges:
        if edge > last_wanted and not any_wanted(classes.births, n_classes, latest):
            break
        u, v = ends(edge)
        common = unsigned(0)
        for word in range(words):
            link.vertices[word] = bits[u * words + word] & bits[v * words + word]
            common |= link.vertices[word]
        if not common:
            if n_loops == len(loops):
                return OUT_OF_ROOM
            n_loops = add_bare_edge(work, n_loops, words, size, edge)
        else:
            start = (
                links.find_apex(link, bits, words)
                if n_classes
                else links.first(link.vertices, words)
            )
            n_roots, n_steps = links.span(link, bits, words, start)

            for k in range(n_classes):
                if cocycles2.meets(classes, classes.live[k], link, words, u, v):
                    cocycles2.extend(
                        classes, classes.live[k], link, n_steps, words, u, v, links.NONE
                    )
            if n_steps > 1:
                for k in range(n_classes - 1, -1, -1):
                    if cocycles2.meets(
                        classes, classes.live[k], link, words, u, v
                    ) and cocycles2.dies(classes, k, link, bits, words, size, u, v):
                        if n_bars == len(bars):
                            return OUT_OF_ROOM
                        n_bars = add_bar(bars, n_bars, classes.births[k], length(edge))
                        n_classes = retire(classes.live, classes.births, k, n_classes)

            for root in link.roots[1:n_roots]:
                k = cocycles1.kill_at(bits, loops[:n_loops], words, size, u, v, start, root)
                if k >= 0:
                    n_loops = retire(loops, work.births, k, n_loops)
                elif n_classes == len(classes.live):
                    return OUT_OF_ROOM
                else:
                    cocycles1.clear(classes.support, classes.live[n_classes], size)
                    cocycles2.extend(
                        classes, classes.live[n_classes], link, n_steps, words, u, v, root
                    )
                    classes.births[n_classes] = length(edge)
                    n_classes += 1

            for loop in loops[:n_loops]:
                value = cocycles1.sum_at(bits, loop, words, u, v, start)
                cocycles1.set_edge(bits, loop, words, u, v, value)
            cocycles1.set_edge(bits, unsigned(0), words, u, v, 1)
            if cocycles2.is_full(classes, words):
                return OUT_OF_ROOM
    return n_bars
