"""Compiled code from before an edit never answers for the edited source."""

from pathlib import Path

from support import python

SOURCE = "from general_env.compiling import compiled\n\n@compiled\ndef value():\n    return {}\n"
# Each reload stands for a later run, without the wait for a new interpreter.
RUNS = f"""
import importlib, resource
from pathlib import Path
from general_env import compiling

def edit(number):
    Path("edited.py").write_text({SOURCE!r}.format(number))

def imported():
    compiling._source_digest.cache_clear()
    return importlib.reload(importlib.import_module("edited")).value

edit(1)
print(imported()())

edit(20)
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))  # Enough for the index, and not for the code.
print(imported()())
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
print(imported()())

Path("constant.py").write_text("NUMBER = 300")
edit("NUMBER\\nfrom constant import NUMBER")
running = imported()
Path("constant.py").write_text("NUMBER = 4000")
print(running())
importlib.reload(importlib.import_module("constant"))
print(imported()())
cached = imported()
print(cached(), len(cached.stats.cache_hits))
"""


def test_old_code_stays_out_after_a_failed_write_or_an_edit_during_a_run():
    Path("runs.py").write_text(RUNS)
    result = python("-B", "runs.py")
    assert result.stdout.split() == ["1", "20", "20", "300", "4000", "4000", "1"], result.stderr
