"""The kinds of single edit: what each says of a line, and what the class report calls it."""

from typing import NamedTuple


class Kind(NamedTuple):
    words: str  # follows "On line 7,". {old} is the student's own text
    cause: str


def on_line(line: int, kind: Kind, old: str, is_sure: bool = True) -> str:
    old = " ".join(old.split())
    words = kind.words.format(old=old if len(old) < 60 else f"{old[:57]}...")
    return f"On line {line}, {words}." if is_sure else f"On line {line}, it seems that {words}."


OPERATOR = Kind("`{old}` is the wrong operator", "A wrong operator")
SIGN = Kind("the sign of `{old}` is the wrong way round", "A wrong sign")
ORDER = Kind("two things in `{old}` are in the wrong order", "Two things in the wrong order")
BRACKETS = Kind("brackets are missing or misplaced in `{old}`", "Misplaced brackets")
EXTRA_PART = Kind("`{old}` does not belong", "A term, factor or step too many")
MISSING_TERM = Kind("`{old}` lacks a term that is added or subtracted", "A missing term")
MISSING_FACTOR = Kind("`{old}` lacks a factor or a divisor", "A missing factor or divisor")
MISSING_STEP = Kind("`{old}` lacks a step: a function or a power applied to it", "A missing step")
NUMBER = Kind("`{old}` is the wrong number", "A wrong number")
FIXED_NUMBER = Kind("the fixed `{old}` stands where a variable belongs", "A number for a variable")
INDEX = Kind("the index or bound `{old}` is off", "An index or a bound that is off")
SIZE = Kind("`{old}` counts the wrong thing", "The wrong size")
VARIABLE = Kind("`{old}` is the wrong variable", "The wrong variable")
TARGET = Kind(
    "the result goes into `{old}`, where another name belongs", "A result under the wrong name"
)
TEXT = Kind("{old} is the wrong key or name", "The wrong key or name")
NO_TRANSPOSE = Kind("`{old}` lacks a transpose", "A missing transpose")
TRANSPOSE = Kind("`{old}` should not be transposed", "A transpose too many")
SHAPE = Kind("`{old}` has the wrong shape for what follows", "A value of the wrong shape")
CONVERSION = Kind("`{old}` is of the wrong type, and needs converting", "A value of the wrong type")
TRUNCATED = Kind("`{old}` only cuts off the fraction, and does not round", "A cast for a rounding")
BOOLEANS = Kind(
    '`{old}` adds up truth values, where `+` means "or": convert them to numbers first',
    "A sum of truth values",
)
ROUNDED_DOWN = Kind("`{old}` rounds down, and a remainder needs one more", "Rounding down for up")
SHALLOW = Kind("`{old}` copies the dictionary, but still shares the arrays in it", "A shallow copy")
SHARED = Kind("`{old}` is shared, where a copy of it is needed", "An array that is not copied")
FUNCTION = Kind("`{old}` is the wrong function", "The wrong function")
NO_OPTION = Kind(
    "the call of `{old}` lacks an `axis` or `keepdims`", "A missing option, such as an axis"
)
AXIS = Kind("`{old}` is the wrong axis", "The wrong axis")
NO_ARGUMENT = Kind("the call of `{old}` is not given all that it needs", "A missing argument")
GROUPING = Kind(
    "the arguments of `{old}` are grouped wrongly: check its brackets", "Arguments grouped wrongly"
)
UNPACKING = Kind(
    "`{old}` holds several things, and is not unpacked as it should be",
    "A result that is not unpacked",
)
DISCARDED = Kind("the result of `{old}` is never stored", "A result that is thrown away")
OVERWRITTEN = Kind(
    "`{old}` is overwritten, where it should be updated", "A value that is overwritten"
)
UPDATED = Kind(
    "`{old}` is changed in place, where it needs a new value", "A value changed in place"
)
UNNEEDED = Kind("`{old}` undoes what is needed, and should go", "A line too many")
PLACE = Kind(
    "`{old}` comes at the wrong moment: check the order of the lines", "Lines in the wrong order"
)
INDENTATION = Kind("`{old}` has the wrong indentation", "Wrong indentation")
DIRECTION = Kind("`{old}` runs in the wrong direction", "A loop in the wrong direction")
COMMA = Kind("the comma after `{old}` makes a tuple of it", "A comma that makes a tuple")
CALLED = Kind("`{old}` is called with round brackets, and needs square ones", "The wrong brackets")
NO_STAR = Kind("a `*` is missing after `{old}`, so Python tries to call it", "A missing `*`")
NOT_CALLED = Kind("`{old}` is named, and never called: it lacks its `()`", "A missing call")
ATTRIBUTE = Kind("`{old}` is not quite the name that is asked for", "A misspelt attribute")
POSITION = Kind("`{old}` is a position, where the item there is needed", "A position for an item")
NO_INDEX = Kind("`{old}` is the whole, where one entry of it is needed", "A missing index")
QUOTES = Kind("`{old}` lacks the quotes that would make it a text", "A text without quotes")
CONDITION = Kind("the condition `{old}` is the wrong way round", "A reversed condition")
NOT_APPENDED = Kind(
    "`+=` adds the items of `{old}` one by one, not as one item", "`+=` for `append`"
)
NO_F = Kind("`{old}` lacks the `f` before its quotes that fills in its braces", "A missing `f`")
BOXED = Kind("the square brackets of `{old}` make a list of it", "A list for a single value")
RESHAPED = Kind(
    "`{old}` keeps the numbers in their order, where rows must become columns",
    "A reshape for a transpose",
)
EARLY_INDEX = Kind("the index in `{old}` comes too early: it belongs at the end", "An early index")
EXTRA_LOOP = Kind("the loop `{old}` repeats what should happen once", "A loop too many")
NO_SHAPE = Kind("`{old}` indexes the array itself, where its `shape` is meant", "A missing `shape`")
WRONG_INDEXED = Kind("`{old}` picks along the wrong axis", "An index on the wrong axis")
NO_ITEMS = Kind("looping over `{old}` gives its keys alone, without their values", "No `items()`")
COMPARED = Kind("`{old}` compares, and stores nothing: it needs a single `=`", "`==` for `=`")
ONCE = Kind("`{old}` is done once, and belongs inside the loop", "A line left above its loop")
NOT_FIXED = Kind("`{old}` is passed where a fixed number belongs", "A variable for a number")
TOO_STRICT = Kind("the `assert` refuses a result that is right, and can go", "A strict `assert`")

REMOVING = (EXTRA_PART, UNNEEDED, EXTRA_LOOP)
# With enough taken out, skipped or moved, any code stops raising or gets some part right.
SKIPPING = (UNNEEDED, PLACE)
AVOIDING = (*REMOVING, *SKIPPING, CONDITION, UNPACKING, TARGET)
# These seldom change a result unless they mend a fault.
PLAIN_TO_SEE = (SHARED, SHALLOW, NOT_APPENDED, COMPARED, NO_F, NO_ITEMS, ONCE, CONVERSION, BOOLEANS)
# These seldom give a result the right form unless they mend a fault.
OF_THE_FORM = (
    *PLAIN_TO_SEE,
    DISCARDED,
    FIXED_NUMBER,
    NO_OPTION,
    GROUPING,
    INDENTATION,
    WRONG_INDEXED,
)
# These can undo, further down, what an earlier line got wrong.
UNDOING = (
    INDEX,
    MISSING_FACTOR,
    MISSING_TERM,
    MISSING_STEP,
    SIGN,
    NUMBER,
    EXTRA_PART,
    NO_TRANSPOSE,
)
# A statement has only a few edits of each of these kinds.
FEW = (SHARED, NO_F, NO_SHAPE, NOT_APPENDED, GROUPING, FUNCTION, WRONG_INDEXED, CALLED, SIZE)
