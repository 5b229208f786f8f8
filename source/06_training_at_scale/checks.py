"""Cases, hints and known mistakes for the lesson on training at scale."""

from purrceptron.authoring import Exercise


def batch_cases(rng, master):
    for m, batch_size in [(14, 4), (12, 3), (11, 20), (10, 1)]:
        yield m, batch_size, int(rng.integers(1000))


mini_batches = Exercise(
    "mini_batches",
    batch_cases,
    example=(10, 4, 0),
    returns="batches",
    hints=["Shuffle once, and then cut the result into slices."],
)


def adam_cases(rng, master):
    for t in (0, 3):
        parameters = {"W1": rng.normal(size=(2, 3))}
        state = {"t": t, "v": {"W1": rng.normal(size=(2, 3))}, "s": {"W1": rng.random((2, 3))}}
        yield parameters, {"dW1": rng.normal(size=(2, 3))}, state, 0.1


adam_step = Exercise(
    "adam_step",
    adam_cases,
    returns=("parameters", "state"),
    hints=["Update both averages, correct them, and then move the parameter."],
)
