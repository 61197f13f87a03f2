"""Fitting the networks of lib/runtime/model/any_alloy.c.

A thousand runs are too few for a small network alone. So a Gaussian process is fitted to each
output first, and the network then learns from its predictions at many invented settings
(distillation). The depth's weights are bounded so that it is monotonic.
"""

from dataclasses import dataclass

import numpy as np
from library import DYNAMIC_GROUPS, GROUPS, HIDDEN, MELTING, Array
from scipy import linalg, optimize
from scipy.spatial.distance import cdist

# The first hidden layer has monotonic units, units that see no dynamic group, and free ones. The
# second has monotonic and free ones.
MONOTONIC, STATIC = 28, 6

MOST_FOR_LIKELIHOOD = 700  # runs, since its cost is their cube


@dataclass
class Process:
    """A Matern 5/2 covariance with a length scale for each input, plus a linear one."""

    points: Array
    logs: Array  # of the inverse length scales, then of the three variances
    coefficients: Array
    mean: Array

    def __call__(self, points: Array) -> Array:
        return np.asarray(
            self.mean + covariance(points, self.points, self.logs)[0] @ self.coefficients
        )


def covariance(a: Array, b: Array, logs: Array) -> tuple[Array, Array, Array]:
    """The whole, its Matern part, and that part's derivative by half the squared distance."""
    scales, (local, linear, _) = np.exp(logs[:-3]), np.exp(logs[-3:])
    s = np.sqrt(5) * cdist(a * scales, b * scales)
    decay = local * np.exp(-s)
    matern = (1 + s + s * s / 3) * decay
    return matern + linear * (a @ b.T + 10), matern, -5 / 3 * (1 + s) * decay


def fit_process(points: Array, targets: Array, noise: Array) -> Process:
    """The columns of `targets` share a covariance, and `noise` is each run's relative standard
    deviation."""
    some = np.random.default_rng(1).permutation(len(points))[:MOST_FOR_LIKELIHOOD]
    logs, mean = likeliest_logs(points[some], targets[some], noise[some]), targets.mean(0)
    root = factor(points, noise, logs)[0]
    return Process(points, logs, linalg.cho_solve((root, True), targets - mean), mean)


def factor(points: Array, noise: Array, logs: Array) -> tuple[Array, Array, Array, Array]:
    whole, matern, slope = covariance(points, points, logs)
    root = linalg.cholesky(whole + np.diag(np.exp(logs[-1]) * noise**2 + 1e-9), lower=True)
    return root, whole, matern, slope


def likeliest_logs(points: Array, targets: Array, noise: Array) -> Array:
    """By marginal likelihood."""
    mean, columns = targets.mean(0), targets.shape[1]
    centred, variance = targets - mean, np.log(targets.var(0).mean())
    start = np.r_[np.full(points.shape[1], -2.5), variance - 1, variance - 5, variance - 5]

    def cost(logs: Array) -> tuple[float, Array]:
        root, whole, matern, slope = factor(points, noise, logs)
        inverse = linalg.cho_solve((root, True), np.eye(len(root)))
        solved = inverse @ centred
        gradient = (columns * inverse - solved @ solved.T) / 2
        weighted, scaled = gradient * slope, points * np.exp(logs[:-3])
        by_scale = 2 * (weighted.sum(1) @ scaled**2 - np.sum(scaled * (weighted @ scaled), 0))
        by_variance = [
            np.sum(gradient * matern),
            np.sum(gradient * (whole - matern)),
            np.exp(logs[-1]) * np.diag(gradient) @ noise**2,
        ]
        away = (logs - start) / 1.5  # a weak prior
        value = (
            np.sum(centred * solved) / 2 + columns * np.log(np.diag(root)).sum() + away @ away / 2
        )
        return value, np.r_[by_scale, by_variance] + away / 1.5

    bounds = [(value - 7, value + 5) for value in start]
    found = optimize.minimize(cost, start, jac=True, bounds=bounds, options={"maxiter": 40})
    return np.asarray(found.x)


def weight_bounds(outputs: int, monotonic: bool) -> list[Array]:
    """[low, high] for the two hidden layers and the head."""
    shapes = [(GROUPS + 1, HIDDEN), (HIDDEN + 1, HIDDEN), (GROUPS + 1 + HIDDEN, outputs)]
    first, second, head = bounds = [np.tile([-np.inf, np.inf], (*shape, 1)) for shape in shapes]
    if monotonic:
        first[:DYNAMIC_GROUPS, :MONOTONIC, 0] = 0
        first[:DYNAMIC_GROUPS, MONOTONIC : MONOTONIC + STATIC] = 0
        second[:MONOTONIC, :MONOTONIC, 0] = 0
        second[MONOTONIC + STATIC : HIDDEN, :MONOTONIC] = 0
        head[:DYNAMIC_GROUPS, 0, 0] = 0
        head[MELTING, 0, 0] = 0.15  # so that the depth still rises beyond the runs
        head[GROUPS + 1 : GROUPS + 1 + MONOTONIC, 0, 0] = 0
        head[GROUPS + 1 + MONOTONIC :, 0] = 0
    return bounds


def fit_network(groups: Array, targets: Array, weights: Array, monotonic: bool) -> list[Array]:
    """The layers, by Adam with the weights kept in their bounds. `weights` multiply the errors."""
    random = np.random.default_rng(1)
    centre, scale, offset = groups.mean(0), groups.std(0), np.average(targets, 0, weights**2)
    inputs = np.c_[(groups - centre) / scale, np.ones(len(groups))].astype(np.float32)
    wanted, weights = (targets - offset).astype(np.float32), weights.astype(np.float32)
    bounds = [b.astype(np.float32) for b in weight_bounds(targets.shape[1], monotonic)]
    layers = []
    for bound, size in zip(bounds, (0.2, 0.2, 0.01), strict=True):
        drawn = size * random.normal(size=bound.shape[:2]).astype(np.float32)
        layers.append(
            np.where(bound[..., 0] >= 0, abs(drawn), drawn).clip(*bound.transpose(2, 0, 1))
        )
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    steps, batch = 40000, 256
    for step in range(steps):
        rows = random.integers(len(inputs), size=batch)
        x, w = inputs[rows], weights[rows]
        sums = x @ layers[0]
        damping = 1 / np.sqrt(1 + sums * sums)
        hidden = np.hstack([sums * damping, x[:, -1:]])
        sums = hidden @ layers[1]
        second_damping = 1 / np.sqrt(1 + sums * sums)
        features = np.hstack([x, sums * second_damping])
        errors = w * np.clip(w * (features @ layers[2] - wanted[rows]), -0.05, 0.05) / batch
        second = errors @ layers[2][GROUPS + 1 :].T * second_damping**3
        first = second @ layers[1][:HIDDEN].T * damping**3
        rate = 1.2e-2 * min(step / 500, 1 - step / steps)
        for i, gradient in enumerate([x.T @ first, hidden.T @ second, features.T @ errors]):
            means[i] += 0.1 * (gradient - means[i])
            squares[i] += 0.005 * (gradient * gradient - squares[i])
            layers[i] -= rate * (means[i] / (np.sqrt(squares[i]) + 1e-8) + 5e-4 * layers[i])
            np.clip(layers[i], bounds[i][..., 0], bounds[i][..., 1], out=layers[i])
    sums = inputs @ layers[0]
    sums = np.c_[sums / np.sqrt(1 + sums * sums), inputs[:, -1]] @ layers[1]
    misfit = abs(np.c_[inputs, sums / np.sqrt(1 + sums * sums)] @ layers[2] - wanted)
    print("the network's median misfits:", np.median(misfit[weights[:, 1] > 0.2], 0)[:8].round(3))
    folded = [layer.astype(float) for layer in layers]
    folded[2][GROUPS] += offset
    for layer in folded[0], folded[2]:
        layer[:GROUPS] /= scale[:, None]
        layer[GROUPS] -= centre @ layer[:GROUPS]
    return folded
