"""Every setting, from `sentivote.toml` and from the caller. Keys and passwords are never settings."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sentivote.errors import InputError

SETTINGS_FILE = Path("sentivote.toml")


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _comma_separated(value: Any) -> Any:
    if not isinstance(value, str | list | tuple):
        return value
    return [name.strip() for part in _listed(value) for name in str(part).split(",") if name.strip()]


Names = Annotated[tuple[str, ...], BeforeValidator(_comma_separated)]
Columns = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Options(BaseModel):
    """Base of every group of settings: frozen, and a misspelt name is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Settings(Options):
    """What the verbs share. A field's name is its keyword in Python and its key in the settings file."""

    workspace: Annotated[Path, AfterValidator(Path.expanduser)] = Path(".sentivote")
    seed: int = Field(default=0, ge=0, lt=2**32)

    text: Columns = ()
    rating: str | None = None
    id: str | None = None
    scale: str | None = None
    encoding: str | None = None
    language: str | None = None
    keep: Columns = ()

    labelers: Names | None = Field(default=None, min_length=1)
    without: Names = ()
    consensus: str = "learned"
    gold: Path | None = None
    max_error: float | None = Field(default=None, gt=0, lt=1)
    budget: Dollars | None = None
    monthly_budget: Dollars | None = None
    ask_all: bool = False
    tolerance: float = Field(default=0.02, gt=0, le=0.25)
    full_precision: bool = False
    dask: str | None = None

    student: str | None = None

    # Settings of one labeler, consensus method or student, by its name: {"vader": {"positive": 0.3}}.
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)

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
        raise InputError(f"Bad value in the settings of {owner}{where}: {problem['msg']}.") from None


def load_settings(**given: Any) -> Settings:
    """The settings file of the current folder, overridden by whatever is given and is not None."""
    stored = checked(Settings, _read_settings_file(), str(SETTINGS_FILE))
    chosen = checked(
        Settings, {name: value for name, value in given.items() if value is not None}, "sentivote"
    )
    return stored.overridden_by(chosen)


def _read_settings_file() -> dict[str, Any]:
    if not SETTINGS_FILE.is_file():
        return {}
    try:
        stored = tomllib.loads(SETTINGS_FILE.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{SETTINGS_FILE} is not valid TOML in UTF-8: {error}. Mend or remove it.") from None
    return {name.replace("-", "_"): value for name, value in stored.items()}
