"""The building blocks of 04_two_layer_network, solved."""

import numpy as np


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


def relu_backward(dA, cache):
    """Carry the gradient dA back through a ReLU. Returns dZ, in the shape of Z."""
    Z = cache
    # Set dZ.
    dZ = np.where(Z > 0, dA, 0.0)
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


def update_parameters(parameters, grads, learning_rate):
    """Take one step of gradient descent, for any number of layers. Returns the parameters."""
    # Give every entry of parameters its new value.
    for name in parameters:
        parameters[name] = parameters[name] - learning_rate * grads["d" + name]
    return parameters
