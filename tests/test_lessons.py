"""The solved lessons in real kernels, and the published figures as an outside check on them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from making import CLASSIC, L2, LESSONS, REPOSITORY, blank, solved
from whole_lessons import (
    OFFLINE,
    UNDER_2_GB,
    UNINSTALLED,
    lacking,
    run_all,
    unzipped_handout,
    with_practice_plots,
)

from purrceptron.cats.chosen import lr_utils
from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded

L4, L5, L8 = "04_two_layer_network", "05_deep_network", "08_pretrained_network"
# Whole runs are costly, so each lesson has one: these from the handout, and the rest in place.
# test_pretrained.py has lesson 8's.
FROM_HANDOUT = (L2, L5, "06_training_at_scale")


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [each for each in LESSONS if each != L8])
def test_the_solved_lesson_runs_from_top_to_bottom(course, lesson):
    conditions = [OFFLINE, UNDER_2_GB]
    if lesson in FROM_HANDOUT:
        folder, notebook = unzipped_handout(course, lesson), solved(lesson)
        conditions += [UNINSTALLED, lacking("ipywidgets")]
    else:
        folder = course / "source" / lesson
        notebook = json.loads((folder / f"{lesson}.ipynb").read_text())
    printed = run_all(with_practice_plots(notebook), folder, *conditions)
    assert ("Using the drawn set" in printed) == ("describe_dataset()" in json.dumps(notebook))


@pytest.fixture(scope="module")
def photographs():
    """train_x, train_y, test_x, test_y, flattened by lesson 2's master and not yet scaled."""
    if not CLASSIC:
        pytest.skip("PURRCEPTRON_CLASSIC names no folder of the photographs")
    files = {part: Path(CLASSIC, name) for part, name in lr_utils.FILES.items()}
    (train_x, train_y), (test_x, test_y) = lr_utils.read_set(files)
    with loaded(read_master(REPOSITORY, L2)) as master:
        return master.flatten_images(train_x), train_y, master.flatten_images(test_x), test_y


@pytest.fixture(scope="module")
def basis(photographs):
    """Orthonormal columns that span all 259 photographs.

    Gradient descent changes the first weights only within that span. So 259 coordinates in place
    of 12,288 pixels give the same costs and answers, for a fiftieth of the work.
    """
    train_x, _, test_x, _ = photographs
    return np.linalg.qr(np.hstack([train_x, test_x]) / 255).Q


@pytest.fixture(scope="module")
def scaled(photographs, basis):
    train_x, train_y, test_x, test_y = photographs
    return basis.T @ train_x / 255, train_y, basis.T @ test_x / 255, test_y


def as_published(*costs):
    return pytest.approx(costs, abs=5e-7)


def test_the_photographs_flatten_as_published(photographs):
    train_x, _, test_x, _ = photographs
    assert (train_x.shape, test_x.shape) == ((12288, 209), (12288, 50))
    assert list(train_x[:5, 0]) == [17, 31, 56, 22, 33]


@pytest.mark.parametrize(
    ("steps", "rate", "costs", "right"),
    [
        (2000, 0.005, {0: 0.693147, 100: 0.584508, 1900: 0.140872}, (207, 35)),
        (1500, 0.01, {}, (208, 34)),
        (1500, 0.001, {}, (186, 32)),
        (1500, 0.0001, {}, (143, 18)),
    ],
)
def test_logistic_regression_gives_the_published_figures(scaled, steps, rate, costs, right):
    _, train_y, _, test_y = scaled
    with loaded(read_master(REPOSITORY, L2)) as master:
        got = master.model(*scaled, steps, rate)
    assert [got["costs"][step // 100] for step in costs] == as_published(*costs.values())
    on_train, on_test = got["Y_prediction_train"] == train_y, got["Y_prediction_test"] == test_y
    assert (on_train.sum(), on_test.sum()) == right


def count_right(network, X, Y):
    with loaded(read_master(REPOSITORY, L5)) as master:
        return np.sum((master.L_model_forward(X, network)[0] > 0.5) == Y)


# The functions that train a network and that make its first parameters.
NETWORKS = {
    L4: ("two_layer_model", "initialize_parameters"),
    L5: ("L_layer_model", "initialize_parameters_deep"),
}


def trained(lesson, sizes, basis, X, Y):
    """By the master, from its own first parameters, which are turned into the basis too."""
    with loaded(read_master(REPOSITORY, lesson)) as master:
        model, initialize = (getattr(master, name) for name in NETWORKS[lesson])

        def initialize_in_basis(*arguments):
            parameters = initialize(*arguments)
            return {**parameters, "W1": parameters["W1"] @ basis}

        master.namespace[initialize.__name__] = initialize_in_basis
        return model(X, Y, sizes, 0.0075, 2500)


@pytest.mark.parametrize(
    ("lesson", "sizes", "first_and_last", "right"),
    [
        (L4, [12288, 7, 1], (0.693050, 0.048555), (209, 36)),
        (L5, [12288, 20, 7, 5, 1], (0.771749, 0.092878), (206, 40)),
    ],
    ids=["two layers", "four layers"],
)
def test_a_network_gives_the_published_figures(scaled, basis, lesson, sizes, first_and_last, right):
    train_x, train_y, test_x, test_y = scaled
    network, costs = trained(lesson, sizes, basis, train_x, train_y)
    assert (costs[0], costs[24]) == as_published(*first_and_last)
    assert (count_right(network, train_x, train_y), count_right(network, test_x, test_y)) == right


def test_the_master_gives_the_published_small_figures():
    w, X = np.array([[1.0], [2.0]]), np.array([[1, 2, -1], [3, 4, -3.2]])
    Y = np.array([[1, 0, 1]])
    with loaded(read_master(REPOSITORY, L2)) as master:
        grads, cost = master.propagate(w, 2.0, X, Y)
        params, last, _ = master.optimize(w, 2.0, X, Y, 100, 0.009)
        w, X = np.array([[0.1124579], [0.23106775]]), np.array([[1, -1.1, -3.2], [1.2, 2, 0.1]])
        got = [master.sigmoid(np.array([0, 2])), grads["dw"], grads["db"], cost]
        got += [params["w"], params["b"], last["dw"], last["db"], master.predict(w, -0.3, X)]
    published = [0.5, 0.88079708, 0.99845601, 2.39507239, 0.00145557813678, 5.801545319394553]
    published += [0.19033591, 0.12259159, 1.92535983008, 0.67752042, 1.41625495, 0.219194504541]
    assert np.concatenate(list(map(np.ravel, got))) == pytest.approx([*published, 1, 1, 0], 1e-7)


@pytest.mark.parametrize("lesson", LESSONS)
def test_links_lead_somewhere_and_pictures_are_described(lesson):
    cells = blank(lesson)["cells"]
    prose = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    links = re.findall(r"\[([^\]]*)\]\(((?:\.\./|images/|glossary)[^)#]+)", prose)
    assert all(words and (REPOSITORY.release(lesson) / to).is_file() for words, to in links)
    at = LESSONS.index(lesson)
    for neighbour in {*LESSONS[max(0, at - 1) : at + 2]} - {lesson}:
        assert f"../{neighbour}/{neighbour}.ipynb" in prose
