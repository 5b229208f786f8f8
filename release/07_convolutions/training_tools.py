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
    """An optimiser's memory: a count t of its steps, and vW1, sW1 and so on, all at 0."""
    state = {"t": 0}
    for name, array in parameters.items():
        state["v" + name] = np.zeros_like(array)
        state["s" + name] = np.zeros_like(array)
    return state


def adam_step(parameters, grads, state, learning_rate, beta1=0.9, beta2=0.999, epsilon=1e-8):
    """Take one step of Adam. Returns (parameters, state), which it changes in place."""
    state["t"] += 1
    t = state["t"]  # 1 on the first step
    for name in parameters:
        # Give this parameter's two averages, and then the parameter, their new values.
        g = grads["d" + name]
        v = beta1 * state["v" + name] + (1 - beta1) * g
        s = beta2 * state["s" + name] + (1 - beta2) * g**2
        state["v" + name], state["s" + name] = v, s
        v_hat = v / (1 - beta1**t)
        s_hat = s / (1 - beta2**t)
        parameters[name] = parameters[name] - learning_rate * v_hat / (np.sqrt(s_hat) + epsilon)
    return parameters, state
