"""The building blocks of 06_training_at_scale, solved."""

import numpy as np


def mini_batches(m, batch_size, rng):
    """Deal the numbers 0 to m - 1, shuffled, into a list of index arrays."""
    rng = np.random.default_rng(rng)  # makes a generator from a seed, or keeps the one given
    # Set batches.
    order = rng.permutation(m)
    batches = []
    for start in range(0, m, batch_size):
        batches.append(order[start : start + batch_size])
    return batches


def start_state(parameters):
    """An optimiser's memory before its first step: a count t, and two running averages."""
    return {
        "t": 0,
        "v": {name: np.zeros_like(array) for name, array in parameters.items()},
        "s": {name: np.zeros_like(array) for name, array in parameters.items()},
    }


def adam_step(parameters, grads, state, learning_rate, beta1=0.9, beta2=0.999, epsilon=1e-8):
    """Take one step of Adam. Returns (parameters, state), which it changes in place."""
    state["t"] += 1
    t, v, s = state["t"], state["v"], state["s"]
    for name in parameters:
        # Give v[name], s[name] and parameters[name] their new values.
        g = grads["d" + name]
        v[name] = beta1 * v[name] + (1 - beta1) * g
        s[name] = beta2 * s[name] + (1 - beta2) * g**2
        v_hat = v[name] / (1 - beta1**t)
        s_hat = s[name] / (1 - beta2**t)
        parameters[name] = parameters[name] - learning_rate * v_hat / (np.sqrt(s_hat) + epsilon)
    return parameters, state
