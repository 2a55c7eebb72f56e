"""Prints scipy_examples.json."""

import json
from collections import Counter
from math import comb

import numpy as np
from scipy import stats


def counted_p(a, b):
    """The permutation test's p, where the permutations are too many for SciPy to list."""
    ranks = [int(rank) for rank in 2 * stats.rankdata(np.concatenate([a, b]))]
    ways = Counter({(0, 0): 1})
    for rank, copies in Counter(ranks).items():
        before, ways = ways, Counter()
        for (chosen, total), count in before.items():
            for taken in range(min(copies, len(a) - chosen) + 1):
                ways[chosen + taken, total + taken * rank] += count * comb(copies, taken)
    seen = sum(ranks[: len(a)])
    sums = [(total, count) for (chosen, total), count in ways.items() if chosen == len(a)]
    tail = min(sum(n for total, n in sums if total <= seen), sum(n for total, n in sums if total >= seen))
    return min(1, 2 * tail / comb(len(ranks), len(a)))


def rank_p(a, b, tied):
    if len(a) * len(b) > 40_000:
        return stats.mannwhitneyu(a, b, method="asymptotic").pvalue
    if tied and len(a) + len(b) > 20:
        return counted_p(a, b)
    return stats.mannwhitneyu(a, b, method=stats.PermutationMethod(np.inf) if tied else "exact").pvalue


random = np.random.default_rng(5)
examples = []
small = [(5, 5, 0), (10, 10, 0), (7, 13, 0), (30, 25, 0), (6, 7, 1), (9, 8, 1)]
for first, second, tied in [*small, (70, 60, 1), (80, 90, 0), (210, 200, 1)]:
    a, b = (
        np.round(1 + random.lognormal(mean, 0.5, size), 1 if tied else 6) for mean, size in [(0, first), (0.3, second)]
    )
    interval = stats.bootstrap(
        (a, b),
        lambda x, y, axis: np.median(x, axis) / np.median(y, axis),
        n_resamples=200_000,
        method="percentile",
        rng=1,
    ).confidence_interval
    examples.append(
        {
            "a": a.tolist(),
            "b": b.tolist(),
            "rank_p": rank_p(a, b, tied),
            "sign_p": stats.binomtest(int((a < b[0]).sum()), int((a != b[0]).sum())).pvalue,
            "quantile": np.quantile(a, 0.3),
            "interval": list(interval),
        }
    )
print("[\n" + ",\n".join(map(json.dumps, examples)) + "\n]")
