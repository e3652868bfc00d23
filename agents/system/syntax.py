"""What a user's code says, in a form that depends neither on its layout nor on the version of Python."""

import __future__

import ast
import dis
import functools
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

_MUTATING_METHODS = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault", "pop", "clear"}


class Reading(NamedTuple):
    """What a function's code says, with the functions and comprehensions inside it."""

    text: object
    globals: set[str]
    rebound: set[str]  # Variables that it assigns to.
    mutated: set[str]  # Variables whose contents it changes.
    imports: list[str]


@functools.cache
def read_function(code: CodeType) -> Reading:
    """Without its source, the text is the bytecode, which does differ among Pythons."""
    reading = Reading(_source_of(code) or tuple(map(_bytecode_of, _codes_in(code))), set(), set(), set(), [])
    for inner in _codes_in(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname not in ("EXTENDED_ARG", "PUSH_NULL")]
        for step, following, last in zip(steps, [*steps[1:], steps[-1]], [*steps[2:], *steps[-1:] * 2], strict=False):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                reading.globals.add(step.argval)
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                calls_mutator = (
                    following.opname in ("LOAD_ATTR", "LOAD_METHOD") and following.argval in _MUTATING_METHODS
                )
                fills_cache = following.opname.startswith("LOAD_FAST") and last.opname == "STORE_SUBSCR"
                reading.mutated.update([step.argval] if calls_mutator or fills_cache else [])
            elif step.opname == "STORE_GLOBAL" or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars):
                reading.rebound.add(step.argval)
            elif step.opname == "IMPORT_NAME" and step.argval:
                reading.imports.append(step.argval.partition(".")[0])
    return reading


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _bytecode_of(code: CodeType) -> object:
    return code.co_code, code.co_names, tuple(it for it in code.co_consts if not isinstance(it, CodeType))


def _source_of(code: CodeType) -> str | None:
    """The canonical text of the `def` or lambda, without its name. None if its file is gone, or was edited since.

    Lambdas that begin on one line count together, with this one's place among them.
    """
    linecache.checkcache(code.co_filename)
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
        compiled = compile(tree, "", "exec", code.co_flags & __future__.annotations.compiler_flag, dont_inherit=True)
        start = code.co_name, code.co_firstlineno
        place = [other for other in _codes_in(compiled) if (other.co_name, other.co_firstlineno) == start].index(code)
    except (SyntaxError, ValueError):
        return None
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first_line = (getattr(node, "decorator_list", None) or [node])[0].lineno
            if (getattr(node, "name", "<lambda>"), first_line) == start:
                found += [node.args, node.body]
    return f"{place} {_canonical(found)}" if found else None


def canonical_file(data: bytes) -> str | bytes:
    try:
        return _canonical(ast.parse(data))
    except (SyntaxError, ValueError, RecursionError):
        return data


def _canonical(node: object) -> str:
    """A syntax tree without what differs among Pythons: empty fields, and how an f-string's text is cut up."""
    if isinstance(node, list):
        return f"[{','.join(map(_canonical, node))}]"
    if isinstance(node, ast.JoinedStr):
        return f"JoinedStr({_joined(node)})"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = []
    for name in sorted(node._fields):
        if name != "kind" and getattr(node, name, None) not in (None, []):  # `kind` is the u of u"text".
            text = _joined(getattr(node, name)) if name == "format_spec" else _canonical(getattr(node, name))
            fields.append(f"{name}={text}")
    return f"{type(node).__name__}({','.join(fields)})"


def _joined(node: ast.expr) -> str:
    """An f-string's parts in a row. Its text is in hex digits, which cannot be taken for a field."""
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_joined, node.values))
    return str(node.value).encode("unicode_escape").hex() if isinstance(node, ast.Constant) else _canonical(node)
