"""Errors that another version of Python or numpy would not have raised."""

import ast
import contextlib
import linecache
import traceback
from types import FrameType

import numpy as np

_NOT_A_SCALAR = ("converted to Python scalars", "setting an array element with a sequence")
_REMOVED = ("removed in", "'trapz'", "'in1d'", "'row_stack'", "'newshape'", "'interpolation'")


def ran_on_older_numpy(error: BaseException, frame: FrameType) -> bool:
    """`frame` is the student's deepest one."""
    text = str(error)
    if isinstance(error, AttributeError | TypeError) and any(each in text for each in _REMOVED):
        return True
    if not any(each in text for each in _NOT_A_SCALAR):
        return False
    # Before numpy 2.4, an array of one entry could stand for a number. A larger one never could.
    with contextlib.suppress(Exception):
        for node in _converted(error, frame):
            value = eval(ast.unparse(node), frame.f_globals, frame.f_locals)
            if isinstance(value, np.ndarray) and value.ndim:
                return value.size == 1
    return False


def _converted(error: BaseException, frame: FrameType) -> list[ast.expr]:
    """The expressions that the failing call or assignment tried to make a number of."""
    filename = frame.f_code.co_filename
    places = traceback.extract_tb(error.__traceback__)
    place = [each for each in places if each.filename == filename][-1]

    def failed(node: ast.expr) -> bool:
        here = node.lineno, node.col_offset, node.end_col_offset
        return here == (place.lineno, place.colno, place.end_colno)

    for node in ast.walk(ast.parse("".join(linecache.getlines(filename)))):
        if isinstance(node, ast.Call) and failed(node):
            return node.args
        if isinstance(node, ast.Assign) and any(map(failed, node.targets)):
            return [node.value]
        if isinstance(node, ast.BinOp) and failed(node):  # "%f" % cost
            return node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
    return []
