"""Users' code as parts. `register` and the arguments of `train`, `resume` and `load_agent` all come through here."""

from collections.abc import Callable
from typing import Any

from agents.config.parts import NAMELESS, Parts
from agents.config.sections import OwnConfig
from agents.system.registry import Origin, Part
from general_env.errors import UserError, quoted


def adapted(kind: str, code: Any) -> Any:
    """The code in the form that the trainer uses. Torch and Stable-Baselines3 are imported only if it needs them."""
    if kind == "policy":
        from agents.interop.sb3.policies import UsersPolicy

        return UsersPolicy(code)
    return _algorithm_type(code) if kind == "algo" else code


def nameless_parts(
    policy: type[Any] | None = None,
    features: Callable[..., Any] | None = None,
    wrapper: Callable[..., Any] | None = None,
    callback: Any = None,
) -> Parts:
    """The parts that were passed as arguments. `callback` may be a list."""
    callbacks = callback if isinstance(callback, list | tuple) else [callback]
    given = [("policy", policy), ("features", features), ("wrapper", wrapper), *(("callback", it) for it in callbacks)]
    return Parts([(kind, NAMELESS, _nameless(kind, code)) for kind, code in given if code is not None])


def require_defaults(section: Any, name: str) -> None:
    if not hasattr(section, "model_fields"):
        raise UserError(f"{name} must subclass the base class's {name}")
    for key, field in section.model_fields.items():
        if field.is_required():
            raise UserError(f"{name}.{key} needs a default")


def _nameless(kind: str, code: object) -> Part:
    return Part(adapted(kind, code), Origin(NAMELESS, 0, "", False, code, None))


def _algorithm_type(code: Any) -> type:
    from agents.learning.algorithm import Algorithm
    from agents.learning.rule import LearningRule, algorithm_of

    if not (isinstance(code, type) and issubclass(code, Algorithm | LearningRule)):
        from agents.interop.sb3.stock import algorithm_of_stock

        return algorithm_of_stock(code)
    if not (isinstance(code.Settings, type) and issubclass(code.Settings, OwnConfig)):
        raise UserError("an algorithm's Settings must subclass those of its base class")
    if "update" in code.__abstractmethods__:
        raise UserError(f"the algorithm {quoted(code.__name__)} must define update")
    require_defaults(code.Settings, "Settings")
    return code if issubclass(code, Algorithm) else algorithm_of(code)
