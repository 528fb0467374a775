"""The options' values, checked: from `sentivote.toml` and from the caller."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from sentivote.errors import InputError
from sentivote.options import LIST, Declared
from sentivote.plugins import LABELERS, METHODS, STUDENTS

SETTINGS_FILE = Path("sentivote.toml")


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _comma_separated(value: Any) -> Any:
    if not isinstance(value, str | list | tuple):
        return value
    return [name.strip() for part in _listed(value) for name in str(part).split(",") if name.strip()]


Names = Annotated[tuple[str, ...], BeforeValidator(_comma_separated)]


class Options(BaseModel):
    """Base of every group of settings: frozen, and a misspelt name is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Settings(Options, Declared):
    """A value for each declared option."""

    options: dict[str, dict[str, Any]] = Field(default_factory=dict)  # pydantic inherits no factory

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, values: dict[str, Any]) -> dict[str, Any]:
        """None is no value, and one name may stand for a list of them."""
        values = {name: value for name, value in values.items() if value is not None}
        for option in fields(Declared):
            if isinstance(option.default, tuple) and option.name in values:
                as_list = _comma_separated if option.metadata["metavar"] == LIST else _listed
                values[option.name] = as_list(values[option.name])
        return values

    _home_expanded = field_validator("workspace")(lambda path: path.expanduser())

    @field_validator("options")
    @classmethod
    def _of_known_owners(cls, options: dict[str, Any]) -> dict[str, Any]:
        """A misspelt name in `--set NAME.KEY=VALUE` would otherwise be ignored."""
        for owner in options:
            if not any(kind.has(owner.partition(":")[0]) for kind in (LABELERS, METHODS, STUDENTS)):
                raise ValueError(f"no labeler, consensus method or student is called '{owner}'")
        return options

    def overridden_by(self, other: "Settings") -> "Settings":
        """These settings, with whatever was set in `other` taking their place."""
        options = {
            name: self.options.get(name, {}) | other.options.get(name, {})
            for name in self.options | other.options
        }
        return self.model_copy(update=other.model_dump(exclude_unset=True) | {"options": options})


AnyOptions = TypeVar("AnyOptions", bound=BaseModel)


def checked(model: type[AnyOptions], values: Mapping[str, Any], owner: str) -> AnyOptions:
    """Build `model` from a user's values; `owner` names whose settings they are in any error."""
    try:
        return model.model_validate(dict(values))
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            known = ", ".join(model.model_fields) or "none"
            raise InputError(f"{owner} has no setting '{name}'. Its settings: {known}.") from None
        where = f" for '{name}' ({problem['input']!r})" if name else ""
        raise InputError(
            f"Bad value in the settings of {owner}{where}: {problem['msg'].removeprefix('Value error, ')}."
        ) from None


def load_settings(**given: Any) -> Settings:
    """The settings file of the current folder, overridden by whatever is given and is not None."""
    stored = checked(Settings, _read_settings_file(), str(SETTINGS_FILE))
    return stored.overridden_by(checked(Settings, given, "sentivote"))


def _read_settings_file() -> dict[str, Any]:
    if not SETTINGS_FILE.is_file():
        return {}
    try:
        stored = tomllib.loads(SETTINGS_FILE.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{SETTINGS_FILE} is not valid TOML in UTF-8: {error}. Mend or remove it.") from None
    return {name.replace("-", "_"): value for name, value in stored.items()}
