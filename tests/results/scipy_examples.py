"""Prints scipy_examples.json."""

import json

import numpy as np
from scipy import stats

random = np.random.default_rng(5)
examples = []
for first, second, tied in [(5, 5, 0), (10, 10, 0), (7, 13, 0), (30, 25, 0), (6, 7, 1), (9, 8, 1), (70, 60, 1)]:
    a, b = (
        np.round(1 + random.lognormal(mean, 0.5, size), 1 if tied else 6) for mean, size in [(0, first), (0.3, second)]
    )
    method = "asymptotic" if first + second > 100 else stats.PermutationMethod(np.inf) if tied else "exact"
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
            "rank_p": stats.mannwhitneyu(a, b, method=method).pvalue,
            "sign_p": stats.binomtest(int((a < b[0]).sum()), int((a != b[0]).sum())).pvalue,
            "quantile": np.quantile(a, 0.3),
            "interval": list(interval),
        }
    )
print("[\n" + ",\n".join(map(json.dumps, examples)) + "\n]")
