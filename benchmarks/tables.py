"""An ordinary nbgrader assignment in pandas and scikit-learn, on a generated table of plants."""

from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

SETUP = """import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

plants = pd.read_csv("data/plants.csv")
FEATURES = ["light", "water", "height"]
plants.head()"""

# id: (what students are given, the solution, the visible test, the hidden test)
EXERCISES = {
    "clean": (
        "def clean(table):\n    ",
        'return table.dropna(subset=["water"]).reset_index(drop=True)',
        'tidy = clean(plants)\nassert tidy["water"].notna().all()\nassert len(plants) == 1000',
        "assert list(tidy.index) == list(range(950))",
    ),
    "by_soil": (
        "",
        'by_soil = tidy.groupby("soil")["height"].mean().sort_values(ascending=False)',
        "assert isinstance(by_soil, pd.Series)\nassert by_soil.is_monotonic_decreasing",
        'assert np.isclose(by_soil["loam"], tidy.height[tidy.soil == "loam"].mean())',
    ),
    "split": (
        "",
        "X_train, X_test, y_train, y_test = train_test_split(tidy[FEATURES], tidy.flowers, "
        "test_size=0.2, random_state=0)",
        "assert X_train.shape == (760, 3)",
        "assert not set(X_train.index) & set(X_test.index)",
    ),
    "model": (
        "",
        "model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)",
        "assert model.score(X_test, y_test) > 0.75",
        "assert isinstance(model[0], StandardScaler) and model[0].n_samples_seen_ == 760",
    ),
    "errors": (
        "",
        "errors = confusion_matrix(y_test, model.predict(X_test))",
        "assert errors.shape == (2, 2)",
        "assert errors.sum() == 190 and errors[1].sum() == y_test.sum()",
    ),
}
MISTAKES = {
    "clean": [(".reset_index(drop=True)", ""), ('["water"]', '["light"]')],
    "by_soil": [("mean()", "median()"), ("ascending=False", ""), ('"height"', '"Height"')],
    "split": [("0.2", "0.3")],
    "model": [("StandardScaler(), ", ""), ("X_train, y_train", "X_test, y_test")],
    "errors": [("y_test, model.predict(X_test)", "model.predict(X_test), y_test")],
}


def _graded(cell: dict, name: str, points: int | None, solution: bool) -> dict:
    marks = {"grade": points is not None, "solution": solution, "locked": not solution}
    marks |= {"grade_id": name, "schema_version": 3} | ({"points": points} if points else {})
    cell["metadata"]["nbgrader"] = marks
    return cell


def write(folder: Path) -> None:
    rng = np.random.default_rng(0)
    plants = pd.DataFrame(rng.normal(10, 2, (1000, 3)), columns=["light", "water", "height"])
    plants["soil"] = rng.choice(["clay", "loam", "sand"], 1000)
    plants["flowers"] = plants.light + plants.water + rng.normal(0, 1.5, 1000) > 20
    plants.loc[::20, "water"] = np.nan
    (folder / "data").mkdir(parents=True)
    plants.round(3).to_csv(folder / "data/plants.csv", index=False)

    cells = [new_markdown_cell("# Which plants flower?")]
    cells.append(_graded(new_code_cell(SETUP), "setup", None, False))
    for name, (given, solution, visible, hidden) in EXERCISES.items():
        indent = given.rpartition("\n")[2]
        source = f"{given}### BEGIN SOLUTION\n{indent}{solution}\n{indent}### END SOLUTION"
        test = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        cells.append(_graded(new_code_cell(source), name, None, True))
        cells.append(_graded(new_code_cell(test), f"test_{name}", 2, False))
    cells.append(new_markdown_cell("Which kind of error is commoner, and why?"))
    cells.append(_graded(new_markdown_cell("They are about equal."), "why", 2, True))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "tables.ipynb")
