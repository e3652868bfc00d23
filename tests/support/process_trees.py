import contextlib
import sys

import psutil


@contextlib.contextmanager
def process_tree(*words, **settings):
    """Ends a process and all that it has started."""
    process = psutil.Popen([sys.executable, *words], **settings)
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
