"""`pip install` with one line of progress. All that pip printed is shown only if it fails."""

import subprocess
import sys
import time

started, output, packages = time.monotonic(), [], 0
live = sys.stdout.isatty()
print("Setting up .venv, once. ", end="", flush=True)
words = [sys.executable, "-m", "pip", "install", *sys.argv[1:]]
with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace") as pip:
    for line in pip.stdout or ():
        output.append(line)
        packages += line.startswith(("Collecting", "Processing"))
        doing = "Installing" if any(seen.startswith("Installing collected") for seen in output) else "Fetching"
        if live and packages:
            print(f"\rSetting up .venv, once. {doing} {packages} packages. ", end="", flush=True)
print("\n" + "".join(output) if pip.returncode else f"Done in {time.monotonic() - started:.0f} s.")
sys.exit(pip.returncode)
