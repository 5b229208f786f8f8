"""Gradient descent that is quick when there are far fewer examples than features.

Each step changes a row of W1 by a weighted sum of the training examples. So with m examples,
that row can move in at most m directions, however many features there are. We describe the
examples and W1 by their coordinates along those directions, train that much smaller network, and
translate the result back. Apart from rounding, every cost and weight is as in a full run.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Named = dict[str, Array]


def train(
    cost_and_gradients: Callable[[Named, Array, Array], tuple[float, Named]],
    start: Named,
    inputs: Array,
    labels: Array,
    steps: int,
    rate: float,
) -> tuple[Named, list[float]]:
    """Descend from `start`. Return the trained parameters and the cost at every 100th step."""
    directions, coordinates = np.linalg.qr(inputs)
    movable = start["W1"] @ directions
    network = {**start, "W1": movable}
    history = []
    for _ in range(steps):
        height, slopes = cost_and_gradients(network, coordinates, labels)
        history.append(height)
        network = {name: array - rate * slopes["d" + name] for name, array in network.items()}
    network["W1"] = start["W1"] + (network["W1"] - movable) @ directions.T
    return network, history[::100]
