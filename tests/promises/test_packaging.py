import zipfile
from pathlib import Path

from support import ROOT, python


def test_the_wheel_works_away_from_the_checkout():
    built = python("-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", ROOT)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(Path("dist").glob("general_rl-*.whl"))) as wheel:
        wheel.extractall("site")
    assert {path.name.partition("-")[0] for path in Path("site").iterdir()} == {
        "agents",
        "general_env",
        "general_rl",
    }
    code = "from agents.config.reading import bundled_configs; print(bundled_configs()['quickstart'])"
    found = python("-c", code, PYTHONPATH=str(Path("site").resolve())).stdout.strip()
    assert Path(found) == Path("site/agents/configs/quickstart.yaml").resolve()
    assert "evaluate" in python("-m", "agents", "--help", PYTHONPATH="site").stdout
    Path("mine").mkdir()
    Path("mine/pig.py").write_text("# Edited.")
    assert "stay as they are: pig.py" in python("-m", "agents", "examples", "mine", PYTHONPATH="site").stdout
    assert Path("mine/pig.py").read_text() == "# Edited."
    assert Path("mine/course.ipynb").read_bytes() == (ROOT / "examples/course.ipynb").read_bytes()
