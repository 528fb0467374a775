"""The fields of a chat request, fitted to the server by its replies.

Servers and models each refuse other fields, and a list of them would be out of date in months. A refused
request costs nothing, so we ask for what helps and give up whatever is refused.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from sentivote.sentiment import LABELS

Json = dict[str, Any]

LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_LIMITS = (32, 512, 4096)  # output tokens: for a label, for a short thought, for a long one
_SCHEMA = {
    "type": "object",
    "properties": {"sentiment": {"type": "string", "enum": list(LABELS)}},
    "required": ["sentiment"],
    "additionalProperties": False,
}
_FORMAT = {"type": "json_schema", "json_schema": {"name": "sentiment", "strict": True, "schema": _SCHEMA}}
_EFFORTS = tuple({"reasoning_effort": effort} for effort in ("none", "minimal", "low"))


@dataclass(frozen=True, eq=False)
class RequestFields:
    """Of each tuple the first is in use, and the rest are what to try next."""

    optional: Mapping[str, tuple[Json, ...]]  # by name, the likeliest to be refused first
    limit_names: tuple[str, ...]
    limits: tuple[int, ...]
    extra: Json  # the user's own, which are never given up

    @classmethod
    def first(cls, temperature: float, limit: int | None, extra: Json, is_openai: bool) -> Self:
        optional: dict[str, tuple[Json, ...]] = {
            "logprobs": tuple({"logprobs": True, "top_logprobs": count} for count in (20, 5)),
            "response_format": ({"response_format": _FORMAT},),
            "temperature": ({"temperature": temperature},),
            "store": ({"store": False},) if is_openai else (),
        }
        optional = {name: choices for name, choices in optional.items() if name not in extra}
        return cls(optional, LIMIT_NAMES[:: -1 if is_openai else 1], (limit,) if limit else _LIMITS, extra)

    @property
    def limit(self) -> int:
        return self.limits[0]

    def json(self) -> Json:
        chosen = [choices[0] for choices in self.optional.values() if choices]
        fields = {name: value for choice in (*chosen, self.extra) for name, value in choice.items()}
        fields[self.limit_names[0]] = self.limit
        return {name: value for name, value in fields.items() if value is not None}

    def negotiable(self) -> list[str]:
        """The names of the fields that can be changed or left out."""
        names = [name for name, choices in self.optional.items() if choices]
        return [*names, *self.limit_names[:-1]]

    def after_refusal_of(self, name: str) -> Self:
        if name in self.limit_names:
            return replace(self, limit_names=self.limit_names[1:])
        return replace(self, optional={**self.optional, name: self.optional[name][1:]})

    def for_thinking(self) -> Self | None:
        """For a model that ran out of tokens: ask it to think less, and failing that give it more."""
        if "reasoning_effort" not in {*self.optional, *self.extra} and "reasoning" not in self.extra:
            return replace(self, optional={"reasoning_effort": _EFFORTS, **self.optional})
        return replace(self, limits=self.limits[1:]) if self.limits[1:] else None
