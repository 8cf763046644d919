"""Print a file's bytecode, with nothing in it that depends on layout. The file is not run."""
import ast
import sys
import types

FIELDS = """name argcount posonlyargcount kwonlyargcount flags code consts
    names varnames freevars cellvars exceptiontable""".split()


def plain(value):
    if isinstance(value, types.CodeType):
        return [plain(getattr(value, "co_" + field, None)) for field in FIELDS]
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, frozenset):
        return {"set": sorted(map(ascii, value))}
    return value


with open(sys.argv[1], "rb") as source:
    tree = ast.parse(source.read())
for node in ast.walk(tree):
    node.lineno = node.end_lineno = 1
    node.col_offset = node.end_col_offset = 0
print(ascii(plain(compile(tree, "", "exec"))))
