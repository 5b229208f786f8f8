"""The building blocks of 04_two_layer_network, solved."""

import numpy as np


def initialize_parameters(n_x, n_h, n_y):
    """Return the starting parameters for n_x inputs, n_h hidden neurons and n_y outputs."""
    rng = np.random.RandomState(1)
    # Set W1, b1, W2 and b2.
    W1 = rng.randn(n_h, n_x) * 0.01
    b1 = np.zeros((n_h, 1))
    W2 = rng.randn(n_y, n_h) * 0.01
    b2 = np.zeros((n_y, 1))
    return {"W1": W1, "b1": b1, "W2": W2, "b2": b2}


def linear_forward(A, W, b):
    """Return a layer's weighted sums Z, and a cache for the backward pass."""
    # Set Z.
    Z = W @ A + b
    return Z, (A, W, b)


def sigmoid(Z):
    """Squash every entry of Z to between 0 and 1. Returns the pair (A, Z)."""
    return np.exp(-np.logaddexp(0, -Z)), Z


def relu(Z):
    """Replace every negative entry of Z with 0. Returns the pair (A, Z)."""
    return np.maximum(0, Z), Z


def linear_activation_forward(A_prev, W, b, activation):
    """Return the output A of a "relu" or "sigmoid" layer, and a cache for the backward pass."""
    # Set Z, linear_cache and A.
    Z, linear_cache = linear_forward(A_prev, W, b)
    if activation == "relu":
        A, _ = relu(Z)
    elif activation == "sigmoid":
        A, _ = sigmoid(Z)
    return A, (linear_cache, Z)


def compute_cost(AL, Y):
    """Return one number: how badly the probabilities AL (1, m) fit the labels Y (1, m)."""
    # Set cost.
    losses = -(Y * np.log(AL) + (1 - Y) * np.log(1 - AL))
    cost = float(np.sum(losses) / Y.shape[1])
    return cost


def relu_backward(dA, cache):
    """Carry the gradient dA back through a ReLU. Returns dZ, in the shape of Z."""
    Z = cache
    # Set dZ.
    dZ = np.where(Z > 0, dA, 0.0)
    return dZ


def sigmoid_backward(dA, cache):
    """Carry the gradient dA back through a sigmoid. Returns dZ, in the shape of Z."""
    Z = cache
    # Set dZ.
    A, _ = sigmoid(Z)
    dZ = dA * A * (1 - A)
    return dZ


def linear_backward(dZ, cache):
    """Carry the gradient dZ back through a linear step. Returns (dA_prev, dW, db)."""
    A_prev, W, b = cache
    # Set dW, db and dA_prev.
    m = A_prev.shape[1]
    dW = dZ @ A_prev.T / m
    db = np.sum(dZ, axis=1, keepdims=True) / m
    dA_prev = (dZ.T @ W).T  # equals W.T @ dZ, and is quicker for a layer with many inputs
    return dA_prev, dW, db


def linear_activation_backward(dA, cache, activation):
    """Carry dA back through a "relu" or "sigmoid" layer. Returns (dA_prev, dW, db)."""
    linear_cache, Z = cache
    # Set dA_prev, dW and db.
    if activation == "relu":
        dZ = relu_backward(dA, Z)
    elif activation == "sigmoid":
        dZ = sigmoid_backward(dA, Z)
    dA_prev, dW, db = linear_backward(dZ, linear_cache)
    return dA_prev, dW, db


def update_parameters(parameters, grads, learning_rate):
    """Take one step of gradient descent, for any number of layers. Returns the parameters."""
    # Give every entry of parameters its new value.
    for name in parameters:
        parameters[name] = parameters[name] - learning_rate * grads["d" + name]
    return parameters
