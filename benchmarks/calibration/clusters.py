"""Multivariate normal mixtures for simulation-based calibration."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.calibration.exact import Array
from benchmarks.calibration.simulated import Simulation

ROWS = 60
ETA = 2


def lkj_matrix(random: np.random.Generator, size: int) -> Array:
    """The correlations of a Wishart matrix with 2 eta + size - 1 degrees of freedom."""
    root = random.normal(size=(size, 2 * ETA + size - 1))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    return root @ root.T


def two_clusters(random: np.random.Generator, size: int, has_errors: bool) -> Simulation:
    """Judged on quantities that no labelling changes."""
    w = random.dirichlet([3, 3])
    mu, sd = random.normal(0, 2, (2, size)), random.lognormal(-0.3, 0.4, (2, size))
    r = np.array([lkj_matrix(random, size) for _ in range(2)])
    labels = random.choice(2, ROWS, p=w)
    units = np.einsum("nij,nj->ni", np.linalg.cholesky(r)[labels], random.normal(size=(ROWS, size)))
    errors = has_errors * random.uniform(0.1, 1, (ROWS, size))
    points = random.normal(mu[labels] + sd[labels] * units, errors)
    table = {f"x{i}": points[:, i] for i in range(size)}
    table |= {f"e{i}": errors[:, i] for i in range(size)}

    pairs, last = size * (size - 1) // 2, size - 1
    law = "mixture(w, multi_normal(mu0, sd0, r0), multi_normal(mu1, sd1, r1))"
    if has_errors:
        law = f"measured({law}, [{', '.join(f'e{i}' for i in range(size))}])"
    priors = (
        f"mu{k}[{size}] ~ normal(0, 2)\nsd{k}[{size}] ~ lognormal(-0.3, 0.4)\n"
        f"r{k}[{pairs}] ~ lkj({ETA})\n"
        for k in (0, 1)
    )
    model = f"""w[2] ~ dirichlet(3)
        {"".join(priors)}
        heavier = max(w)
        lowest = min(mu0[{last}], mu1[{last}])
        narrowest = min(sd0[0], sd1[0])
        first_pair = w[0] * r0[0] + w[1] * r1[0]
        last_pair = max(r0[{pairs - 1}], r1[{pairs - 1}])
        observe [{", ".join(f"x{i}" for i in range(size))}] ~ {law}"""
    truths = {
        "heavier": w.max(),
        "lowest": mu[:, last].min(),
        "narrowest": sd[:, 0].min(),
        "first_pair": w @ r[:, 0, 1],
        "last_pair": r[:, last - 1, last].max(),
    }
    return Simulation(model, table, truths)


CLUSTERS: dict[str, Callable[[np.random.Generator], Simulation]] = {
    "clusters": partial(two_clusters, size=3, has_errors=False),
    "deconvolution": partial(two_clusters, size=2, has_errors=True),
}
