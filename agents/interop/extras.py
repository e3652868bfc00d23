"""The libraries that only some commands need."""

import importlib.util

from general_env.errors import UserError


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise UserError(
            f"this needs {' and '.join(missing)}: install general-rl with its '{extra}' extra, "
            f"as in pip install '.[{extra}]'"
        )
