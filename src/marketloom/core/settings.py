"""Settings that refuse a misspelt name or an out-of-range value, by name."""

import difflib
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from marketloom.core.errors import SettingError


class Settings(BaseModel):
    """A frozen tree of settings. A setting's name is its TOML path, such as `noise.count`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _not_a_truth_value(cls, value: Any, info: ValidationInfo) -> Any:
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError(f"takes no true or false, but is {str(value).lower()}")
        return value

    @classmethod
    def parse(cls, table: Mapping[str, Any]) -> Self:
        """Check a nested table, as TOML gives it."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            raise SettingError(cls._explain(error.errors()[0])) from None

    @classmethod
    def names(cls) -> list[str]:
        """The name of every setting."""
        names = []
        for name, field in cls.model_fields.items():
            kinds = (field.annotation, *get_args(field.annotation))
            tables = [k for k in kinds if isinstance(k, type) and issubclass(k, Settings)]
            names += [f"{name}.{leaf}" for leaf in tables[0].names()] if tables else [name]
        return names

    def get(self, name: str) -> Any:
        """The value of the named setting."""
        if name not in self.names():
            raise SettingError(self._unknown(name))
        return reduce(getattr, name.split("."), self)

    def describe(self, name: str) -> str:
        """What the named setting means."""
        self.get(name)
        *parents, leaf = name.split(".")
        return type(reduce(getattr, parents, self)).model_fields[leaf].description or ""

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with settings changed, given by name or as nested tables."""
        table = self.model_dump()
        for name, value in _flattened(changes):
            *parents, leaf = name.split(".")
            place = table
            for parent in parents:
                place = place.setdefault(parent, {})
                if not isinstance(place, dict):
                    raise SettingError(self._unknown(name))
            place[leaf] = value
        return self.parse(table)

    @classmethod
    def _unknown(cls, name: str) -> str:
        known = cls.names()
        close = difflib.get_close_matches(name, known + [n.partition(".")[0] for n in known], n=1)
        return f"unknown setting {name}" + (f"; did you mean {close[0]}?" if close else "")

    @classmethod
    def _explain(cls, fault: Any) -> str:
        name = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            return cls._unknown(name)
        if fault["type"] == "value_error":
            return f"{name}: {fault['ctx']['error']}".removeprefix(": ")
        if fault["type"] == "missing":
            return f"{name} is missing"
        return f"{name} {fault['msg'].removeprefix('Input ')}, not {fault['input']!r}"


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
