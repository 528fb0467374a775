"""What a chat server's error means. Its words are read here and never kept."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from sentivote.labelers.cloud.errors import (
    RequestRefused,
    ServiceError,
    TextRefused,
    bad_key,
    describe,
    http_error,
    quota_spent,
)

_QUOTA = (
    r"insufficient_quota|credit.balance|(?:spend|usage|billing_hard)_limit|api usage limits|requestsperday"
)
_FILTERS = ("content_filter", "content_policy_violation")


class ChatError:
    def __init__(self, status: int, headers: Mapping[str, str], body: Any, review: str) -> None:
        error = body[0] if isinstance(body, list) and body else body  # Gemini sends a list
        error = error.get("error", error) if isinstance(error, dict) else error
        self._fields = error if isinstance(error, dict) else {"message": error}
        self.status, self._headers = status, headers
        self._words = json.dumps(self._fields).lower()
        self._review = review.lower()

    def _says(self, pattern: str) -> bool:
        """An error can quote the review, so the review's own words say nothing."""
        return any(found not in self._review for found in re.findall(pattern, self._words))

    @property
    def out_of_tokens(self) -> bool:
        return self.status == 400 and self._says("output limit was reached|could not finish the message")

    @property
    def too_long(self) -> bool:
        return self.status in (400, 413, 422) and self._says(r"context.(?:length|size|window)")

    def blamed(self, names: Iterable[str]) -> str | None:
        """The one of these fields that it refuses, if it says."""
        if self.status not in (400, 403, 422, 500, 501):
            return None
        where = str(self._fields.get("param") or self._words)
        named = [name for name in names if name in where and name not in self._review]
        return min(named, key=where.index, default=None)

    def service_error(self) -> ServiceError:
        named = (self._fields.get("code"), self._fields.get("param"))
        code = ":".join(part for part in named if isinstance(part, str) and part) or self._fields.get("type")
        reason = describe(self.status, code)
        if self._says(_QUOTA):
            return quota_spent(reason)
        if self.status == 400 and self._says("api key"):
            return bad_key(reason)
        if self._fields.get("code") in _FILTERS:
            return TextRefused(reason)
        if self.status == 403:  # a key's permissions, or one text that OpenRouter's moderation flagged
            return RequestRefused(reason)
        return http_error(self.status, self._headers, code)
