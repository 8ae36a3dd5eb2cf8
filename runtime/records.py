"""What the JSON and Python APIs hand out.

Every app's `records` module names its models only in annotations, so that a script can import a record's
type before Django is set up.
"""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, WithJsonSchema


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())

    @classmethod
    def _from(cls, row: object, /, **given: Any) -> Self:
        """Each field that is not given is the row's attribute of the same name."""
        return cls(**{name: getattr(row, name) for name in cls.model_fields if name not in given}, **given)


def one_of(*values: str | int) -> WithJsonSchema:
    """Lists a field's values in OpenAPI. It checks nothing: it is the action that refuses a bad one."""
    return WithJsonSchema({"type": "string" if isinstance(values[0], str) else "integer", "enum": [*values]})
