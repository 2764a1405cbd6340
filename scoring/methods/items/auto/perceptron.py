"""A network of one hidden layer, which learns a correction to a score that is already good."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

HIDDEN = 32
BATCH = 32  # groups per step


@dataclass(frozen=True)
class Perceptron:
    """Its input has the shape (groups, features, members). A group's output does not depend on the other groups."""

    # A row per hidden unit, and a last one that goes straight to the output.
    weights: np.ndarray
    offsets: np.ndarray
    output: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.output @ self._units(features)

    def _units(self, features: np.ndarray) -> np.ndarray:
        units = self.weights @ features
        units += self.offsets
        np.maximum(units[..., :-1, :], 0, out=units[..., :-1, :])
        return units

    @classmethod
    def silent(cls, features: int) -> Self:
        """One that always gives 0."""
        return cls(*(np.zeros(shape, np.float32) for shape in [(HIDDEN + 1, features), (HIDDEN + 1, 1), HIDDEN + 1]))

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        slope: Callable[[np.ndarray, np.ndarray], np.ndarray],
        steps: int,
        rate: float,
        decay: float,
        random: np.random.Generator,
    ) -> Self:
        """AdamW, from an output of 0. `slope(groups, outputs)` is the gradient of the loss by those groups' outputs."""
        count = features.shape[1]
        net = cls.silent(count)
        if not steps:
            return net
        net.weights[:-1], net.output[-1] = random.standard_normal((HIDDEN, count)) / np.sqrt(count), 1
        sample = features[:: len(features) // 500 + 1].astype(np.float32)
        centre, spread = sample.mean((0, 2))[:, None], sample.std((0, 2))[:, None]
        # A feature that was constant in training says nothing, whatever value it takes later.
        gain = np.where(spread > 1e-3, 1 / np.maximum(spread, 1e-3), 0)
        parameters = (net.weights, net.offsets, net.output[:-1])
        moments = [np.zeros((2, *each.shape), np.float32) for each in parameters]
        for step in range(1, steps + 1):
            groups = random.integers(len(features), size=BATCH)
            inputs = (features[groups].swapaxes(0, 1).reshape(count, -1) - centre) * gain
            units = net._units(inputs)
            error = slope(groups, (net.output @ units).reshape(BATCH, -1)).ravel()
            back = net.output[:, None] * error
            back[:-1] *= units[:-1] > 0
            gradients = (back @ inputs.T, back.sum(1, keepdims=True), units[:-1] @ error)
            stride = rate * min(1, 2 * (1 - step / (steps + 1)))
            for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
                parameter -= stride * (direction + decay * parameter)
        weights = net.weights * gain.T
        return cls(weights, net.offsets - weights @ centre, net.output)
