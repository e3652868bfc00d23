"""The digests of users' code as release 1.1 made them. Runs of format 2 hold these, so this file must not change."""

import ast
import hashlib
import inspect
import re
from collections.abc import Iterator, Mapping
from functools import partial

_STYLES = ("3.11", "3.12.1", "3.13.0", "later")  # The last is that of 3.14, and of later fixes to 3.12 and 3.13.
_QUOTES = ("'", '"', '"""', "'''")  # In the order in which `ast.unparse` prefers them.


def format_2_digests(files: Mapping[str, bytes] | None, value: object) -> list[str]:
    """Return each digest that release 1.1 may have stored for this part, under any Python from 3.11 to 3.14.

    `files` is given for a part that an imported module registered. Those went through `ast.unparse`, which has
    written f-strings in four ways, and a run does not say which one it met.
    """
    if files is None:
        versions = [list(_texts_of(value))]
    else:
        sources = [files[name] for name in sorted(files)]
        versions = [[_unparsed(data, style) for data in sources] for style in _STYLES]
    return sorted({hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16] for texts in versions})


def _texts_of(value: object) -> Iterator[str]:
    """Yield the texts that stood for a part of a script or a notebook."""
    parts: list[object]
    if isinstance(value, partial):
        parts = [value.func, *value.args, *value.keywords.items()]
    elif isinstance(value, type):
        own = [kind for kind in value.__mro__ if kind.__module__ == "__main__"]
        parts = [value.__name__]
        for kind in own:
            parts += [item for item in vars(kind).items() if item[0][:2] != "__" and item[0] != "_abc_impl"]
        parts += [*getattr(value, "model_fields", {}).items(), vars(value).get("__init__") if own else None]
    elif isinstance(value, tuple):
        parts = list(value)
    elif isinstance(value, property | staticmethod | classmethod):
        parts = [value.fget if isinstance(value, property) else value.__func__]
    else:
        try:
            yield inspect.getsource(value)  # type: ignore[arg-type]
        except (OSError, TypeError):
            yield re.sub(r"0x[0-9a-f]+|:\d+", "", repr(value))
        return
    for part in parts:
        yield from _texts_of(part)


def _unparsed(data: bytes, style: str) -> str:
    try:
        return ast.unparse(_Strings(style).visit(ast.parse(data)))
    except (SyntaxError, ValueError):
        return data.hex()


class _Strings(ast.NodeTransformer):
    """Turns each f-string into a name that spells it in one style, since `ast.unparse` writes a name as it is."""

    def __init__(self, style: str, is_nested: bool = False) -> None:
        self.style = style
        self.avoids_escapes = is_nested and style == "3.11"  # It allowed no backslash between an f-string's braces.

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if self.avoids_escapes and isinstance(node.value, str):
            return ast.Name((node.kind or "") + _quoted([(node.value, False)], "3.11"))
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        pieces = [(self.piece(part), isinstance(part, ast.Constant)) for part in node.values]
        if self.avoids_escapes:
            pieces = [("".join(text for text, _ in pieces), False)]
        return ast.Name("f" + _quoted(pieces, self.style))

    def piece(self, node: ast.expr, is_spec: bool = False) -> str:
        """Return the text of an f-string's literal part, field or format spec."""
        if isinstance(node, ast.JoinedStr):
            return "".join(self.piece(part, is_spec) for part in node.values)
        if isinstance(node, ast.Constant):
            text = str(node.value).replace("{", "{{").replace("}", "}}")
            if is_spec and self.style in ("3.13.0", "later"):
                text = re.sub(r"""([\\'"])""", r"\\\1", text)
            return text.replace("\n", "\\n") if is_spec and self.style != "3.11" else text
        assert isinstance(node, ast.FormattedValue)
        inner = _Strings(self.style, is_nested=True).visit(node.value)
        # A field needs brackets just where the first operand of a conditional does.
        text = ast.unparse(ast.IfExp(ast.Name("a"), inner, ast.Name("b"))).removesuffix(" if a else b")
        space = " " if text.startswith("{") else ""
        conversion = "" if node.conversion == -1 else "!" + chr(node.conversion)
        spec = ":" + self.piece(node.format_spec, is_spec=True) if node.format_spec else ""
        return "{" + space + text + conversion + spec + "}"


def _quoted(pieces: list[tuple[str, bool]], style: str) -> str:
    """Join the pieces between the first quotes that suit them all. Each comes with whether it is a literal part."""
    quotes, written = list(_QUOTES), ""
    for text, is_literal in pieces:
        is_escaped = is_literal or style == "3.11"
        shown = "".join(_escaped(letter, is_literal) for letter in text) if is_escaped else text
        possible = [quote for quote in quotes if len(quote) == 3 or "\n" not in shown]
        free = [quote for quote in possible if quote not in shown]
        if not is_escaped:
            quotes = free if free and style == "later" else possible
        elif free:
            quotes = sorted(free, key=lambda quote: shown.endswith(quote[0]))
            shown = f"{shown[:-1]}\\{shown[-1]}" if shown.endswith(quotes[0][0]) else shown
        else:
            quotes, shown = [quote for quote in quotes if repr(text)[0] in quote][:1], repr(text)[1:-1]
        if not quotes:
            texts = [repr('"' + text)[2:-1] if literal or style == "3.11" else text for text, literal in pieces]
            return "'''" + "".join(texts) + "'''"
        written += shown
    return quotes[0] + written + quotes[0]


def _escaped(letter: str, is_literal: bool) -> str:
    stays = (letter.isprintable() and letter != "\\") or (letter in "\n\t" and not is_literal)
    return letter if stays else letter.encode("unicode_escape").decode()
