"""Gini trees for tens of rows, where scikit-learn's overhead per tree is most of its time.

A forest is never stored. Each tree is grown only along the branches that its queries follow, and
a node's random choices depend only on its path, so the votes are those of the whole tree.
"""

import numpy as np
from numba import njit


def forest_votes(
    features: np.ndarray,
    classes: np.ndarray,
    queries: np.ndarray,
    trees: int,
    seed: int,
    out_of_bag: bool = False,
) -> np.ndarray:
    """Each query's votes for each class, from a forest with Breiman's defaults.

    With `out_of_bag`, query i stands for training row i, and only trees without that row vote.
    """
    columns, asked = np.ascontiguousarray(features.T), np.ascontiguousarray(queries.T)
    order = np.argsort(columns, axis=1, kind="stable")
    votes = np.zeros((len(queries), classes.max() + 1), np.int64)
    seeds = np.random.SeedSequence(seed).generate_state(trees, np.uint64)
    _vote(columns, order, classes, asked, seeds, out_of_bag, votes)
    return votes


@njit(cache=True, nogil=True)
def _mix(state: np.uint64) -> np.uint64:
    """The SplitMix64 generator's step."""
    state = state + np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@njit(cache=True, nogil=True)
def _below(state: np.uint64, limit: int) -> int:
    return int(((state >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def best_cut(
    values: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    classes: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    left: np.ndarray,
    min_leaf: int,
) -> tuple[float, float]:
    """The purity and place of the best cut through rows[start:stop], which are sorted by value.

    Purity is the sum over both sides of squared class counts over size, so the largest is the
    largest fall in Gini impurity (equation 2.11 of Gu et al. 2021). It is -1 if no cut is allowed.
    """
    left_size, left_squares, right_size, right_squares = 0, 0, 0, 0
    for kind in range(len(totals)):
        left[kind] = 0
        right_size += totals[kind]
        right_squares += totals[kind] ** 2
    best, cut = -1.0, 0.0
    for slot in range(start, stop - 1):
        row = rows[slot]
        kind, weight = classes[row], weights[row]
        left_squares += weight * (2 * left[kind] + weight)
        right_squares -= weight * (2 * (totals[kind] - left[kind]) - weight)
        left[kind] += weight
        left_size += weight
        right_size -= weight
        here, after = values[row], values[rows[slot + 1]]
        purity = (left_squares * right_size + right_squares * left_size) / (left_size * right_size)
        if (purity > best) & (here < after) & (min(left_size, right_size) >= min_leaf):
            middle = (here + after) / 2
            best, cut = purity, middle if middle > here else after
    return best, cut


@njit(cache=True, nogil=True, inline="always")
def _partition(
    rows: np.ndarray, start: int, stop: int, values: np.ndarray, cut: float, spare: np.ndarray
) -> int:
    """Moves rows under the cut to the front, keeping their order, and returns where they end."""
    middle, moved = start, 0
    for slot in range(start, stop):
        row = rows[slot]
        goes_left = values[row] < cut
        rows[middle] = spare[moved] = row
        middle += goes_left
        moved += 1 - goes_left
    for slot in range(moved):
        rows[middle + slot] = spare[slot]
    return middle


@njit(cache=True, nogil=True, error_model="numpy")
def _vote(
    columns: np.ndarray,
    order: np.ndarray,
    classes: np.ndarray,
    queries: np.ndarray,
    seeds: np.ndarray,
    out_of_bag: bool,
    votes: np.ndarray,
) -> None:
    width, count = columns.shape
    tries = max(int(np.sqrt(width)), 1)
    weights, bagged = np.empty(count, np.int64), np.empty((width, count + 1), np.int64)
    asked, spare = np.empty(len(votes), np.int64), np.empty(max(count, len(votes)), np.int64)
    totals, left = np.empty(votes.shape[1], np.int64), np.empty(votes.shape[1], np.int64)
    untried = np.empty(width, np.int64)
    pending, states = np.empty((count + 1, 4), np.int64), np.empty(count + 1, np.uint64)
    for state in seeds:
        weights[:] = 0
        for draw in range(count):
            weights[_below(_mix(state + np.uint64(draw)), count)] += 1
        size = 0
        for feature in range(width):
            size = 0
            for slot in range(count):
                bagged[feature, size] = order[feature, slot]
                size += weights[order[feature, slot]] > 0
        asking = 0
        for query in range(len(votes)):
            if not out_of_bag or weights[query] == 0:
                asked[asking] = query
                asking += 1
        pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, size, 0, asking
        states[0], depth = _mix(~state), 1

        while depth:
            depth -= 1
            start, stop = pending[depth, 0], pending[depth, 1]
            first, last, node = pending[depth, 2], pending[depth, 3], states[depth]
            totals[:] = 0
            winner, mixed = classes[bagged[0, start]], False
            for slot in range(start, stop):
                row = bagged[0, slot]
                totals[classes[row]] += weights[row]
                mixed |= classes[row] != winner

            best, cut, chosen, tried = -1.0, 0.0, 0, 0
            for feature in range(width):
                untried[feature] = feature
            for remaining in range(width if mixed else 0, 0, -1):
                node = _mix(node)
                pick = _below(node, remaining)
                feature, untried[pick] = untried[pick], untried[remaining - 1]
                # As in scikit-learn, a feature that is constant here does not use up a try.
                if (
                    columns[feature, bagged[feature, start]]
                    == columns[feature, bagged[feature, stop - 1]]
                ):
                    continue
                purity, place = best_cut(
                    columns[feature],
                    bagged[feature],
                    start,
                    stop,
                    classes,
                    weights,
                    totals,
                    left,
                    1,
                )
                if purity > best:
                    best, cut, chosen = purity, place, feature
                tried += 1
                if tried == tries:
                    break

            if best < 0:
                for kind in range(len(totals) if mixed else 0):
                    if totals[kind] > totals[winner]:
                        winner = kind
                for slot in range(first, last):
                    votes[asked[slot], winner] += 1
                continue
            middle = start
            for feature in range(width):
                middle = _partition(bagged[feature], start, stop, columns[chosen], cut, spare)
            divide = _partition(asked, first, last, queries[chosen], cut, spare)
            if divide > first:
                pending[depth, 0], pending[depth, 1] = start, middle
                pending[depth, 2], pending[depth, 3] = first, divide
                states[depth] = _mix(node ^ np.uint64(1))
                depth += 1
            if last > divide:
                pending[depth, 0], pending[depth, 1] = middle, stop
                pending[depth, 2], pending[depth, 3] = divide, last
                states[depth] = _mix(node ^ np.uint64(2))
                depth += 1


@njit(cache=True, nogil=True)
def best_split(
    columns: np.ndarray, order: np.ndarray, classes: np.ndarray, totals: np.ndarray, min_leaf: int
) -> tuple[int, float]:
    """CART's best feature and cut over all features; feature -1 if no cut lowers the impurity."""
    count = len(classes)
    weights, left = np.ones(count, np.int64), np.empty(len(totals), np.int64)
    best, chosen, cut = 1e-9, -1, 0.0
    for total in totals:
        best += total**2 / count
    for feature in range(len(columns)):
        purity, place = best_cut(
            columns[feature], order[feature], 0, count, classes, weights, totals, left, min_leaf
        )
        if purity > best:
            best, chosen, cut = purity, feature, place
    return chosen, cut
