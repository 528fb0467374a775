"""The tokens that a reply says were used."""

from dataclasses import dataclass
from typing import Any

_MOST_TOKENS = 500_000  # no model writes more in one reply, and no request of ours is near it


@dataclass(frozen=True)
class Usage:
    input: int
    output: int
    thinking: int  # a part of the output


def read_usage(usage: Any) -> Usage | None:
    """None if the figures are missing or cannot be true."""
    try:
        prompt, completion, total = (
            usage.get(f"{part}_tokens") or 0 for part in ("prompt", "completion", "total")
        )
        reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
        if not (
            prompt and all(0 <= count <= _MOST_TOKENS for count in (prompt, completion, total, reasoning))
        ):
            return None
    except (AttributeError, TypeError):
        return None
    unlisted = max(0, total - prompt - completion)  # Gemini counts its thinking in the total alone
    return Usage(int(prompt), int(completion + unlisted), int(max(reasoning, unlisted)))
