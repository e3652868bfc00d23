"""A program's standard input and output. This runs in a guarded child, so whatever the program starts ends with it."""

import contextlib
import subprocess
import threading

from agents.system.errors import RunError

LONGEST_LINE = 2**20  # Bytes.
_SECONDS_TO_LEAVE = 1.5

_program: "subprocess.Popen[bytes]"


def start(words: list[str]) -> None:
    global _program
    try:
        _program = subprocess.Popen(words or [""], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except OSError as error:
        raise RunError(f"failed to start: {error}") from None


def exchange(lines: bytes, answers: int) -> list[bytes]:
    """Send the lines, and read so many. Both go on at once, since a full pipe would stop either side."""
    writer, received = threading.Thread(target=_write, args=(lines,), daemon=True), list[bytes]()
    writer.start()
    while len(received) < answers:
        received.append(line := _read_line())
        if b'"move"' not in line:  # No answer, so there is no use in waiting for more.
            return received
    writer.join()
    return received


def finish() -> None:
    """End its input, and give it a moment to leave."""
    assert _program.stdin
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        _program.stdin.close()
        _program.wait(_SECONDS_TO_LEAVE)


def _write(lines: bytes) -> None:
    assert _program.stdin
    with contextlib.suppress(OSError):  # Reading tells that it has gone.
        _program.stdin.write(lines)
        _program.stdin.flush()


def _read_line() -> bytes:
    assert _program.stdout
    line = b"\n"
    while line.isspace():
        line = _program.stdout.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise RunError(f"printed a line of more than {LONGEST_LINE:,} bytes")
    if line:
        return line
    try:
        raise RunError(f"exited with status {_program.wait(_SECONDS_TO_LEAVE)}")
    except subprocess.TimeoutExpired:
        raise RunError("closed its output") from None
