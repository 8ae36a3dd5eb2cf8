"""What makes citizens act, and the Python API: see docs/python.md.

Django imports this package while it starts, so the API's names are loaded on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .scripting.names import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Python also asks here before it imports a submodule, and tools ask for dunders: neither loads anything.
    if name in {"open_network", "__all__"} or name[:1].isupper():
        names = import_module("society.scripting.names")
        if name == "__all__" or name in names.__all__:
            return getattr(names, name)
    raise AttributeError(f"module 'society' has no attribute {name!r}")
