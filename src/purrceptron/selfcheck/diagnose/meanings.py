"""What an exception usually means, in a beginner's terms."""

import re

from purrceptron.selfcheck.crash import Crash

# (pattern over "Type: text" and the line below it, id, explanation). The first match counts.
_MEANINGS = [
    ("EOFError", "input-called", "Nobody can answer `input()` during a check: use the arguments."),
    ("SystemExit", "exit-called", "`exit()` ends Python itself. End a function with `return`."),
    ("MemoryError", "out-of-memory", "It asked for more memory than the limit. Check the shapes."),
    ("TooLarge", "result-too-large", "The result is far too large. Check its shape."),
    ("RecursionError", "endless-recursion", "A function keeps calling itself."),
    (
        "UnboundLocalError",
        "unset-variable",
        "{name} has no value yet: the line that gives it one comes later, or did not run.",
    ),
    ("NameError", "undefined-name", "No argument or earlier line defines {name}."),
    (
        "(Import|ModuleNotFound)Error",
        "missing-module",
        "A module cannot be imported. Use only what the lesson imports.",
    ),
    (
        "PermissionError",
        "not-allowed",
        "Graded code may not start programs, use the network or open files outside its lesson.",
    ),
    (
        r"KeyError: .*\{",
        "missing-f",
        "Without an `f` before its quotes, a string keeps its braces.",
    ),
    (
        r"broadcast together with shapes \(\d+,(\d+)\) \(\1,\d+\).*\n[^@]*\w \* \w[^@]*$",
        "star-for-at",
        "`*` multiplies entry by entry, and these shapes fit a matrix product, `@`.",
    ),
    (
        r"shapes \(1,(\d+)\) and \(1,\1\) not aligned",
        "two-rows",
        "Two rows have no matrix product. Transpose one, or multiply entry by entry and add up.",
    ),
    (
        r"shapes \((\d+),(\d+)\) and \(\1,\2\) not aligned",
        "same-shapes",
        "These two have the same shape. That suits `*`, and a matrix product only after a "
        "transpose.",
    ),
    (
        "output array",
        "extra-argument",
        "The result does not fit the array that it is written into.",
    ),
    ("'str' object is not callable", "text-called", "That is a name in text, not a function."),
    (
        "'str' object|'str' and|and 'str'|dtype\\('<U",
        "text-used",
        "A text is used as if it were something else, such as a dictionary's key for its value.",
    ),
    (
        "item assignment",
        "not-assignable",
        "What it stores into is no array or list. If it was one, the name has been reused since.",
    ),
    (
        r"no attribute '(\w+)'.*\n.*self\.\1",
        "attribute-not-set",
        "It reads something from `self` that no line has stored under that name.",
    ),
    (
        "matmul|not aligned",
        "matrix-shapes",
        "A matrix product needs as many columns on the left as rows on the right. Compare each "
        "shape with the one that the task states.",
    ),
    (
        "broadcast input array|value array of shape",
        "stored-shape",
        "What it stores has another shape than the place where it goes. Compare the two.",
    ),
    (
        "broadcast together",
        "elementwise-shapes",
        "Two arrays meet entry by entry, and their shapes do not line up. Compare each shape with "
        "the one that the task states.",
    ),
    (
        "cannot reshape",
        "reshape-size",
        "The new shape must hold exactly as many numbers as the old.",
    ),
    (
        "as a data type",
        "shape-not-a-tuple",
        "A shape is one tuple, so it needs brackets of its own.",
    ),
    (
        "tuple' object cannot be interpreted as an int",
        "shape-as-a-tuple",
        "This call takes whole numbers, one by one, and was given a tuple.",
    ),
    (
        r"float\d*' object cannot be interpreted as an int|integral type|slice indices",
        "not-an-integer",
        "A size, count or bound is not a whole number. `/` never gives one; `//` does.",
    ),
    (
        "cannot be interpreted as an int",
        "not-an-integer",
        "A size, count or bound must be a single whole number.",
    ),
    (
        "to unpack|non-iterable (?!NoneType)",
        "unpacking",
        "The names that it unpacks into must match the values in number.",
    ),
    (
        "NoneType",
        "none-used",
        "A value is used while it is `None`. Either give it a value, or test for `None` first.",
    ),
    (
        "truth value of an array",
        "array-in-if",
        "`if`, `and`, `or`, `max` and `min` need single values. Work on the whole array at once.",
    ),
    (
        "converted to Python scalars|must be real number",
        "scalar-function",
        "An array stands where only a single number will do.",
    ),
    (r"bitwise_xor|for \^", "caret-power", "In Python a power is written `**`, not `^`."),
    (
        "object is not callable",
        "not-callable",
        "Something that is not a function is called as one.",
    ),
    (
        "(function|method)' object|'(builtin_function_or_method|function|method|numpy.ufunc)'",
        "not-called",
        "A function is used as if it were a value. To call it takes round brackets.",
    ),
    (
        r"array element with a sequence\.$",
        "array-for-entry",
        "Several numbers are put where there is room for one.",
    ),
    (
        "inhomogeneous|input arrays must have the same",
        "uneven-pieces",
        "Pieces of different shapes are put into one array.",
    ),
    (
        "tuple indices.*not str",
        "tuple-used",
        "A tuple is asked for a key, as if it were a dictionary.",
    ),
    (
        "'tuple'|tuple indices",
        "tuple-used",
        "A tuple stands where one of its items is needed.",
    ),
    ("'list'", "list-used", "A Python list stands where an array or one of its items is needed."),
    ("multiply sequence", "list-used", "A list, a tuple or a text is multiplied like an array."),
    ("concatenate str", "text-plus-number", 'Turn the number into text first, as in `f"W{l}"`.'),
    (
        "KeyError",
        "unknown-key",
        "A dictionary is asked for the key {name}, which it does not have.",
    ),
    ("AxisError", "unknown-axis", "That array has no such axis. Axes count from 0."),
    ("scalar variable|not subscriptable", "not-indexable", "What it indexes has no parts to pick."),
    (
        "out of (range|bounds)",
        "bad-index",
        "The index is past the end of what it is used on.",
    ),
    ("IndexError", "bad-index", "The index does not fit what it is used on."),
    (
        "positional argument|keyword argument|multiple values for",
        "wrong-arguments",
        "The call does not match the function's list of parameters.",
    ),
    ("AttributeError", "unknown-attribute", "That object has nothing of that name."),
    ("ZeroDivisionError", "division-by-zero", "The number that it divides by is 0."),
    ("Cannot cast", "integer-array", "An array of whole numbers cannot take fractions in place."),
    ("AssertionError", "own-assertion", "An `assert` does not hold."),
]


def meaning(crash: Crash) -> tuple[str, str]:
    """The id of the mistake, and a sentence on what the exception means."""
    quoted = re.search("'(.+?)'", crash.text)
    for pattern, mistake, words in _MEANINGS:
        # The student's line is searched only by the patterns that ask for it.
        line = f"\n{crash.line}" if r"\n" in pattern else ""
        if re.search(pattern, f"{crash.kind}: {crash.text}{line}"):
            explanation = words.replace("{name}", f"`{quoted[1] if quoted else crash.text}`")
            return mistake, explanation + "".join(f" Did you mean `{n}`?" for n in crash.near)
    return "exception", ""
