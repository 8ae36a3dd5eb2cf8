"""What a tool is, whether it is built in or an MCP server's."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from runtime.llm.base import Function
from runtime.llm.schemas import as_one_object

WEB_ACCESS = "capability:web_access"
_FUNCTION_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""What every provider accepts."""


@dataclass(frozen=True)
class Tool:
    id: str
    description: str
    parameters: dict[str, Any]
    run: Callable[..., str]
    """Takes the arguments as keywords, and fails by raising `Refusal`. It checks no permission."""
    tier: int = 1
    capability: str = ""
    outbound: bool = False
    """Its arguments leave the site."""
    server: str = ""
    lack: str = ""
    """Why this seed could do nothing with it."""

    @property
    def function(self) -> Function:
        name = self.id.replace(".", "__", 1)
        if not _FUNCTION_NAME.fullmatch(name):
            digest = hashlib.sha256(name.encode()).hexdigest()[:8]
            name = f"{'_'.join(_FUNCTION_NAME.findall(name))[:55]}_{digest}"
        return Function(name, self.description, as_one_object(self.parameters))
