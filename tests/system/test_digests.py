import ast
import itertools
import linecache
import sys
from functools import partial
from pathlib import Path

import pytest

from agents.runs.upgrades.format_2_digests import format_2_digests
from agents.system.digests import files_digest, value_digest

CELLS = itertools.count()

PRELUDE = """
import collections, dataclasses, enum, functools, logging, math, operator, pathlib, random, re, typing
import numpy as np
import pydantic
"""

# The edit is from 1 to 2, at the $.
EDITS = {
    "helper": "def help(x): return x + $\ndef part(x): return help(x)",
    "constant in a comprehension": "K = $\ndef part(xs): return lambda: [x * K for x in xs]",
    "default": "K = $\ndef part(x, k=K): return x * k",
    "keyword default": "K = $\ndef part(x, *, k=K): return x * k",
    "closure": "def make(k): return lambda x: x * k\npart = make($)",
    "second lambda of a line": "other, part = lambda x: x, lambda x: x + $",
    "lambda in a lambda": "part = (lambda: lambda x: x + $)()",
    "partial": "part = functools.partial(max, $)",
    "base class": "class Base:\n  def step(self): return $\nclass part(Base): pass",
    "special method": "class part:\n  def __len__(self): return $",
    "property": "K = $\nclass part:\n  @property\n  def k(self): return K",
    "cached property": "class part:\n  @functools.cached_property\n  def k(self): return $",
    "class attribute": "class part:\n  k = $\n  def step(self): self.k += 1",
    "copied class attribute": "class part:\n  k = [$]\n  def step(self):\n    self.k = self.k[:]\n    self.k.pop()",
    "settings": "class part:\n  class Settings(pydantic.BaseModel):\n    rate: float | None = $",
    "bound of a setting": "class part(pydantic.BaseModel):\n  rate: float = pydantic.Field(0, lt=$)",
    "choice of a setting": "class part(pydantic.BaseModel):\n  mode: typing.Literal[0, $] = 0",
    "model": "class C(pydantic.BaseModel):\n  k: int\n  j: str = ''\nc = C(k=$)\ndef part(): return c.k",
    "dataclass": "@dataclasses.dataclass(order=True)\nclass part:\n"
    "  k: list = dataclasses.field(default_factory=lambda: [$])",
    "slots": "@dataclasses.dataclass(slots=True, frozen=True)\nclass C:\n  k: int\nc = C($)\ndef part(): return c.k",
    "named tuple": "class C(typing.NamedTuple):\n  k: int = $\ndef part(): return C()",
    "enum": "class E(enum.IntEnum):\n  A = 0\n  B = $\nBOTH = set(E)\ndef part(): return BOTH",
    "lru_cache": "@functools.lru_cache\ndef help(): return $\ndef part(): return help()",
    "decorator": "def by(k): return lambda f: functools.wraps(f)(lambda: k * f())\nK = $\n@by(K)\ndef part(): return 3",
    "bound method": "class C:\n  def get(self): return self.k\nc = C()\nc.k = $\npart = c.get",
    "setter": "class C:\n  def __init__(self, k): self.put(k)\n  def put(self, k): self.k = k\npart = C($)",
    "cycle": "K = [$]\nK.append(K)\ndef part(): return K",
    "set": "K = {'a', 'b', 'c', ('d', frozenset('efg')), $}\ndef part(): return K",
    "middle of an array": "K = np.zeros((99, 99)).T\nK[50, 50] = $\ndef part(): return np.append(K, 0)",
    "NumPy's number": "K = np.float32($)\ndef part(): return K",
    "library function": "f = [None, np.sin, np.cos][$]\ndef part(): return f(0)",
    "builtin": "f = [None, math.sin, math.cos][$]\ndef part(): return f(0)",
    "builtin method": "get = {0: $}.get\ndef part(): return get(0)",
    "pattern": "K = re.compile('$')\ndef part(): return K",
    "item getter": "part = operator.itemgetter($)",
    "range": "K = range($)\ndef part(): return K",
    "path": "K = pathlib.Path('$.npy')\ndef part(): return K",
    "seed": "rng = np.random.default_rng($)\ndef part(): return rng.random()",
    "setting beside a counter": "C = {'k': $, 'calls': 0}\ndef part(): C['calls'] += C['k']",
    "length of a window": "last = collections.deque(maxlen=$)\ndef part(): last.append(1)",
    "start of a decay": "EPS = $\ndef part():\n  global EPS\n  EPS *= 0.9",
    "setting beside a default": "C = {'k': $}\ndef part(): return C.setdefault('j', 0)",
    "slots without a dataclass": "class C:\n  __slots__ = ('k',)\nc = C()\nc.k = $\ndef part(): return c.k",
    "factory": "K = collections.defaultdict(lambda: $)\ndef part(): return K[0]",
    "function's attribute": "def part(): return part.k\npart.k = $",
    "changed copy": "K = [$]\ndef part(k=K):\n  k = k.copy()\n  k.append(0)",
    "f-string": "def part(x): return f'{x!r:>{x}} {x=} {\"$\"}' 'é'",
}

STATES = {
    "global list": "log = []\ndef part(): log.extend([1])",
    "closure list": "def make():\n  log = []\n  return lambda: log.append(1)\npart = make()",
    "global counter": "n = 0\ndef count():\n  global n\n  n += 1\ndef part(): return n, count()",
    "late global": "def part():\n  global table\n  table = [1]\n  return table",
    "closure counter": "def make(n):\n  def f():\n    nonlocal n\n    n += 1\n  return f\npart = make(0)",
    "cache": "cache = {}\ndef part(key=0): cache[key] = 1",
    "generators": "a, b, c = np.random.default_rng(), random.Random(), np.random.RandomState()\n"
    "def part(): return a.random(), b.random(), c.rand()",
    "bound draw": "draw = np.random.default_rng(0).random\ndef part(): return draw()",
    "logger": "log = logging.getLogger('digests')\ndef part(): log.debug('step')",
    "lru_cache": "@functools.cache\ndef help(): return 1\ndef part(): return help()",
}

F_STRINGS = rb'''
a = f"{d['k']} and {', '.join(names)}.\n"
b = f'{x!r:>{width}.{digits}f} {y=} {{it\'s}} \t\\'
c = f"""{f'{d["k"]}'} "quoted" { {1: 2}[1]}{(lambda: 1)()}{a if b else c}"""
d = f"{x:'^5}" "tail"
'''


@pytest.fixture
def cell(monkeypatch):
    """Runs code a statement at a time and keeps its text in `linecache`, as a notebook does. It gives `part`."""

    def run(text, *, keep_source=True):
        text, name = f"{PRELUDE}{text}\n", f"<cell {next(CELLS)}>"
        if keep_source:
            monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
        variables = {"__name__": "__main__"}
        for statement in ast.parse(text).body:
            exec(compile(ast.Module([statement], []), name, "exec"), variables)
        return variables["part"]

    return run


@pytest.fixture
def module(monkeypatch):
    """Writes `digest_helpers.py`, which is not imported until a test does it."""

    def write(text):
        Path("digest_helpers.py").write_text(text)
        sys.modules.pop("digest_helpers", None)
        monkeypatch.syspath_prepend(Path.cwd())

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield write
    sys.modules.pop("digest_helpers", None)


def test_a_files_layout_is_no_edit():
    plain = files_digest({"a.py": b"x = f(1, 'a')\n"})
    assert files_digest({"renamed.py": b'\xef\xbb\xbf# Why.\r\nx = f(\r\n  1, u"a",\r\n)'}) == plain
    assert files_digest({"a.py": b"x = f(1.0, 'a')\n"}) != plain


def test_each_file_counts_in_its_place():
    one, two = b"x = 1", b"x = 2"
    assert files_digest({"a.py": one, "b.py": two}) == files_digest({"b.py": two, "a.py": one})
    assert files_digest({"a.py": one, "b.py": two}) != files_digest({"a.py": two, "b.py": one})


def test_unparsable_bytes_count_as_they_are():
    assert len({files_digest({"a.py": data}) for data in (b"x = (", b"x =  (", b"\0", b"\xff", b"x = (")}) == 4


@pytest.mark.parametrize("text", EDITS.values(), ids=EDITS)
def test_an_edit_to_what_a_part_reaches_counts(cell, text):
    one, two = text.replace("$", "1"), text.replace("$", "2")
    assert value_digest(cell(one)) == value_digest(cell(f"\n# Moved.\nUNUSED = 5\n{one}")) != value_digest(cell(two))


@pytest.mark.parametrize("text", STATES.values(), ids=STATES)
def test_using_a_part_is_no_edit(cell, text):
    part = cell(text)
    before = value_digest(part)
    part()
    assert value_digest(part) == before


@pytest.mark.parametrize("text", ["def NAME(n): return n + 1", "class NAME:\n  def f(self): return 1"])
def test_a_parts_own_name_does_not_count(cell, text):
    first, second = (cell(f"{text}\npart = NAME".replace("NAME", name)) for name in ("alpha", "zeta"))
    assert value_digest(first) == value_digest(second)


def test_code_without_source_counts_by_its_bytecode(cell):
    texts = ["K = 1\npart = lambda x: x + K", "K = 1\npart = lambda x: x - K", "K = 2\npart = lambda x: x + K"]
    digests = [value_digest(cell(text, keep_source=False)) for text in (*texts, "\n" + texts[0])]
    assert len(set(digests)) == 3 and digests[0] == digests[3]


def test_running_code_is_not_taken_for_its_edited_file(cell, module):
    module("def part(x): return x + 1")
    old = cell("from digest_helpers import part")
    module("def part(x): return x - 1")
    assert value_digest(old) != value_digest(cell("from digest_helpers import part"))


@pytest.mark.parametrize(
    "text",
    ["import digest_helpers as h\ndef part(): return h.f()", "def part():\n  from digest_helpers import f\n  f()"],
)
def test_a_users_module_counts(cell, module, text):
    digests = []
    for k in (1, 20):
        module(f"K, log = {k}, []\ndef f(): log.append(K)")
        part = cell(text)
        digests.append(value_digest(part))
        part()
        assert value_digest(part) == digests[-1]
    assert digests[0] != digests[1]


def test_what_a_script_sets_in_a_module_counts(cell, module):
    module("def put(k):\n  global K\n  K = k\ndef f(): return K")
    text = "import digest_helpers as h\nh.put({})\ndef part(): return h.f()"
    assert value_digest(cell(text.format(1))) != value_digest(cell(text.format(2)))


def test_what_cannot_be_read_counts_as_edited(cell):
    text = "K = [{}]\nfor _ in range(2000): K = [K]\ndef part(): return K"
    assert value_digest(cell(text.format(1))) != value_digest(cell(text.format(1)))


def test_digests_are_those_seen_under_python_3_11_to_3_14(cell):
    assert files_digest({"a.py": F_STRINGS}) == "b30df773b221c7c5"
    texts = [text for text in EDITS.values() if "np." not in text and "pydantic." not in text]
    assert value_digest(partial(max, *(cell(text.replace("$", "1")) for text in texts))) == "1493b649c097e2ff"


def test_release_1_1s_digests_of_f_strings_are_found():
    stored = {
        "3.11.7": "f3fb8f57b4a2328b",
        "3.12.1": "a080d4bd8ea15b3f",
        "3.13.0": "a388854eacbd6bac",
        "3.12.15, 3.13.16 and 3.14.8": "57c13abc079d6471",
    }
    assert format_2_digests({"a.py": F_STRINGS}, None) == sorted(stored.values())


def test_release_1_1s_digests_of_pig_are_found():
    """They are from Python 3.11.7 and 3.13.0. An edit to the example would disown the runs that were made with it."""
    source = (Path(__file__).parents[2] / "examples/pig.py").read_bytes()
    assert format_2_digests({"pig.py": source}, None) == ["ce234a5001cbac1a", "f45f2174dfda5c3c"]


def test_release_1_1s_digest_of_several_files_is_found():
    assert format_2_digests({"b.py": b"x = (", "a.py": b"x = 1"}, None) == ["f01859fd62f1331a"]


def test_release_1_1s_digest_of_a_notebooks_part_is_found(cell):
    game = "class Game:\n  goal = 100\n  def step(self, k):\n    return f'{k}'\n"
    assert format_2_digests(None, cell(game + "part = functools.partial(Game, 1, k='a')")) == ["00079edb7258272d"]
