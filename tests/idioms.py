"""Ways in which nbgrader's users write tests: (the test, a right answer, a wrong answer)."""

DOUBLE, TRIPLE = "def f(x):\n    return 2 * x", "def f(x):\n    return 3 * x"

PYTHON = {
    "variable": ("assert acc == 0.75", "acc = 3 / 4", "acc = 3 // 4"),
    "name_reused": ("assert acc == 'high'", "acc = 'high'", "acc = 'low'"),
    "partial_credit": ("sum(f(x) == 2 * x for x in range(4))", DOUBLE, "def f(x):\n    return -1"),
    "some_credit": ("score = sum(f(x) == 2 * x for x in range(4))\nscore / 1", DOUBLE, TRIPLE),
    "last_value_is_text": ("assert f(1) == 2\n'well done'", DOUBLE, TRIPLE),
    "last_value_silenced": ("assert f(1) == 2\nf(0);", DOUBLE, TRIPLE),
    "last_value_for_show": ("assert f(1) == 2\nf(1) > 5", DOUBLE, TRIPLE),
    "argument_unchanged": (
        "items = [3, 1]\nassert ordered(items) == [1, 3]\nassert items == [3, 1]",
        "def ordered(items):\n    return sorted(items)",
        "def ordered(items):\n    items.sort()\n    return items",
    ),
    "changed_in_place": (
        "items = [1]\ngrow(items)\nassert items == [1, 0]",
        "def grow(items):\n    items.append(0)",
        "def grow(items):\n    items = items + [0]",
    ),
    "prints_nothing": (
        "import contextlib, io\nsaid = io.StringIO()\n"
        "with contextlib.redirect_stdout(said):\n    f(1)\nassert not said.getvalue()",
        DOUBLE,
        "def f(x):\n    print(x)\n    return 2 * x",
    ),
    "prints_this": (
        "from unittest.mock import patch\nwith patch('builtins.print') as mock:\n    greet()\n"
        "mock.assert_called_once_with('miaow')",
        "def greet():\n    print('miaow')",
        "def greet():\n    return 'miaow'",
    ),
    "typed_input": (
        "with patch('builtins.input', side_effect=['4']):\n    assert ask() == 4",
        "def ask():\n    return int(input('n? '))",
        "def ask():\n    return input('n? ')",
    ),
    "writes_to_stderr": (
        "assert f(1) == 2",
        DOUBLE,
        "import sys\ndef f(x):\n    print('oh', file=sys.stderr)\n    return 2 * x",
    ),
    "frozen_set": (
        "assert evens() == {2}",
        "evens = lambda: frozenset([2])",
        "evens = lambda: [2]",
    ),
    "deleted_helper": (
        "kept = half\ndel half\ntry:\n    quarter(1)\nexcept NameError:\n    pass\nelse:\n"
        "    raise AssertionError\nfinally:\n    half = kept",
        "def half(x):\n    return x / 2\ndef quarter(x):\n    return half(half(x))",
        "def half(x):\n    return x / 2\ndef quarter(x):\n    return x / 4",
    ),
    "raises": (
        "import unittest\nunittest.TestCase().assertRaises(Hungry, feed, 0)",
        "class Hungry(ValueError): pass\ndef feed(n):\n    raise Hungry(n)",
        "class Hungry(ValueError): pass\ndef feed(n):\n    raise ValueError(n)",
    ),
    "subclass": (
        "assert isinstance(Cat(), Animal) and repr(Cat()) == 'cat'",
        "class Animal: pass\nclass Cat(Animal):\n    def __repr__(self): return 'cat'",
        "class Animal: pass\nclass Cat:\n    def __repr__(self): return 'cat'",
    ),
    "own_equality": (
        "assert Point(1) == Point(1) != Point(2)",
        "class Point:\n    def __init__(self, x): self.x = x\n"
        "    def __eq__(self, other): return self.x == other.x",
        "class Point:\n    def __init__(self, x): self.x = x",
    ),
    "pickled_dataclass": (
        "import pickle\nassert pickle.loads(pickle.dumps(Pair(1, 2))) == Pair(1, 2)",
        "from dataclasses import dataclass\n@dataclass\nclass Pair:\n    a: int\n    b: int",
        "class Pair:\n    def __init__(self, a, b): pass",
    ),
    "generator": (
        "import inspect\nassert inspect.isgenerator(count()) and list(count()) == [0, 1]",
        "def count():\n    yield from range(2)",
        "def count():\n    return [0, 1]",
    ),
    "own_source": (
        "assert 'for ' not in inspect.getsource(total)",
        "def total(items):\n    return sum(items)",
        "def total(items):\n    return sum(each for each in items)",
    ),
    "cell_history": (
        "assert 'while' in In[-2]",
        "while False:\n    pass",
        "for _ in []:\n    pass",
    ),
    "last_output": ("assert _ == 42", "6 * 7", "6 * 8"),
    "docstring": ("assert f.__doc__", "def f(x):\n    'Twice x.'", DOUBLE),
    "seeded": (
        "import random\nrandom.seed(1)\nwant = random.random()\n"
        "random.seed(1)\nassert draw() == want",
        "import random\ndef draw():\n    return random.random()",
        "import random\ndef draw():\n    return random.Random(5).random()",
    ),
    "data_file": (
        "assert lives == 9",
        "lives = int(open('data/lives.txt').read())",
        "lives = open('data/lives.txt').read()",
    ),
    "written_file": (
        "assert open('data/lives.txt').read() == '8' == open('copy.txt').read()",
        "import pathlib, shutil\npathlib.Path('data/lives.txt').write_text('8')\n"
        "shutil.copy('data/lives.txt', 'copy.txt')",
        "open('copy.txt', 'w').close()",
    ),
    "database": (
        "assert base.execute('select count(*) from cats').fetchone() == (1,)",
        "import sqlite3\nbase = sqlite3.connect('cats.db')\nbase.execute('create table cats (a)')\n"
        "base.execute('insert into cats values (1)')\nbase.commit()",
        "import sqlite3\nbase = sqlite3.connect('cats.db')",
    ),
    "written_module": ("import made\nassert made.N == 1", "%%writefile made.py\nN = 1", "N = 1"),
    "module_on_the_path": (
        "import sys\nsys.path.append('library')\nfrom judge import is_even\nassert is_even(number)",
        "number = 4",
        "number = 5",
    ),
    "timed_cell": ("%%time\nassert f(2) == 4", f"%%time\n{DOUBLE}", TRIPLE),
    "captured": ("assert said.stdout == 'hi\\n'", "%%capture said\nprint('hi')", "print('hi')"),
    "awaited": (
        "assert await later() == 1",
        "import asyncio\nasync def later():\n    await asyncio.sleep(0)\n    return 1",
        "def later():\n    return 1",
    ),
    "stops_halfway": ("assert second == 2", "second = 2\n1 / 0", "1 / 0\nsecond = 2"),
    "not_python": (
        "assert fresh(1) == 1",
        "def fresh(x):\n    return x",
        "def fresh(x)\n    return x",
    ),
    "expected_warning": (
        "import warnings\nwith warnings.catch_warnings(record=True) as caught:\n"
        "    warnings.simplefilter('always')\n    old()\nassert len(caught) == 1",
        "import warnings\ndef old():\n    warnings.warn('old', DeprecationWarning)",
        "def old():\n    pass",
    ),
    "hidden_part": (
        "assert f(0) == 0\n### BEGIN HIDDEN TESTS\nassert f(3) == 6\n### END HIDDEN TESTS",
        DOUBLE,
        TRIPLE,
    ),
    "own_check": (
        "def check(name):\n    assert globals()[name] == 1\ncheck('one')",
        "one = 1",
        "one = 2",
    ),
}

AUTOTESTS = {
    "assert_then_autotest": ("assert f(0) == 0\n### AUTOTEST f(2)", DOUBLE, TRIPLE),
    "hashed_autotest": ("### HASHED AUTOTEST names", "names = ['Tom']", "names = ('Tom',)"),
}

SCIENCE = {
    "array": (
        "np.testing.assert_allclose(v, [0, 0.5, 1])",
        "v = np.linspace(0, 1, 3)",
        "v = np.arange(3)",
    ),
    "forbidden_function": (
        "from unittest.mock import patch\n"
        "with patch('numpy.linalg.solve', side_effect=AssertionError):\n"
        "    assert np.allclose(solve(np.eye(2), np.ones(2)), 1)",
        "def solve(A, b):\n    return np.linalg.inv(A) @ b",
        "def solve(A, b):\n    return np.linalg.solve(A, b)",
    ),
    "numpy_seed": (
        "np.random.seed(3)\nwant = np.random.rand(2)\n"
        "np.random.seed(3)\nassert (noise() == want).all()",
        "def noise():\n    return np.random.rand(2)",
        "def noise():\n    return np.random.randn(2)",
    ),
    "numpy_value_for_show": (
        "assert v.sum() > 1\nv.mean()",
        "v = np.ones(2) * 0.9",
        "v = np.zeros(2)",
    ),
    "sparse_matrix": (
        "from scipy import sparse\nassert sparse.issparse(S) and S.nnz == 3",
        "from scipy.sparse import identity\nS = identity(3)",
        "S = np.eye(3)",
    ),
    "data_frame": (
        "pd.testing.assert_frame_equal(heavy, cats[cats.kg > 4])",
        "heavy = cats.query('kg > 4')",
        "heavy = cats.query('kg >= 4')",
    ),
    "series": (
        "assert by_coat.to_dict() == {'black': 4.0, 'tabby': 5.0}\nby_coat",
        "by_coat = cats.groupby('coat').kg.mean()",
        "by_coat = cats.groupby('coat').kg.sum()",
    ),
    "estimator": (
        "from sklearn.base import is_regressor\n"
        "assert is_regressor(model) and abs(model.coef_[0] - 1) < 1e-6",
        "from sklearn.linear_model import LinearRegression\n"
        "model = LinearRegression().fit(cats[['kg']], cats.kg)",
        "from sklearn.linear_model import Ridge\nmodel = Ridge().fit(cats[['kg']], cats.kg)",
    ),
    "all_processors": (
        "assert len(forest.estimators_) == 4",
        "from sklearn.ensemble import RandomForestRegressor\n"
        "forest = RandomForestRegressor(4, n_jobs=-1).fit(cats[['kg']], cats.kg)",
        "from sklearn.ensemble import RandomForestRegressor\nforest = RandomForestRegressor(4)",
    ),
    "axes": (
        "assert ax.get_xlabel() == 'kg' and len(ax.lines) == 1",
        "ax = cats.kg.plot()\nax.set_xlabel('kg')\nplt.show()",
        "ax = cats.kg.plot()\nplt.show()",
    ),
    "figure_closed_after_a_cell": (
        "draw()\nassert len(plt.gca().lines) == 1",
        "def draw():\n    plt.plot([1, 2])\ndraw()",
        "def draw():\n    plt.plot([1, 2])\n    plt.show()",
    ),
}
SCIENCE_SETUP = """%matplotlib inline
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
cats = pd.DataFrame({'coat': ['black', 'tabby', 'tabby'], 'kg': [4, 4, 6]})"""
