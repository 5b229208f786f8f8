"""The operators and functions that beginners take for one another."""

import ast

SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.MatMult: "@",
    ast.Pow: "**",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitXor: "^",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
CONFUSED = {
    "+": "- *",
    "-": "+ * /",
    "*": "/ + - @ **",
    "/": "* // -",
    "@": "*",
    "**": "*",
    "//": "/ %",
    "%": "// /",
    "^": "**",
    "==": "!= >",
    "!=": "==",
    "<": "> <= ==",
    "<=": "> < >=",
    ">": "< >= ==",
    ">=": "< > <=",
}
NEIGHBOURS = [
    {"sum", "mean"},
    {"log", "log2", "log10", "exp"},
    {"max", "min", "argmax", "argmin"},
    {"max", "maximum", "minimum"},
    {"sort", "argsort"},
    {"std", "var", "mean", "median"},
    {"zeros", "ones", "empty"},
    {"zeros_like", "ones_like"},
    {"randn", "rand"},
    {"dot", "multiply", "outer"},
    {"matmul", "multiply"},
    {"abs", "square", "sqrt"},
    {"append", "extend"},
    {"round", "floor", "ceil"},
]
