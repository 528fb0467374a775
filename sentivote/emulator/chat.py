"""The emulated chat server, and the ways in which real ones differ."""

import json
import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar

from sentivote.emulator.fake_sentiment import fake_sentiment, uniform_hash
from sentivote.emulator.wire import KEY, Protocol, Request, Response

_LABELS = ("negative", "neutral", "positive")
_THOUGHT = "It could be positive, or else negative. " * 20
_WORDY = ("Sentiment: {}", '```json\n{{"label": "{}"}}\n```', "**{}**. Little in it is positive or negative.")
_OUT_OF_TOKENS = "Could not finish the message because max_tokens or model output limit was reached."


@dataclass(frozen=True)
class Quirk:
    refuses: tuple[str, ...] = ()  # fields
    ignores: tuple[str, ...] = ()
    efforts: tuple[str, ...] = ("none", "minimal", "low", "medium", "high")  # the values that it takes
    thinks: str | None = None  # where the thought goes: "hidden", "total", "field", "tags" or "closing-tag"
    says_why: bool = True  # a refusal names the field
    wordy: bool = False
    flags: tuple[int, str] | None = None  # the status and code for the tenth of texts that it moderates
    usage: int | None = None  # a figure to report, whatever was used


QUIRKS = {
    "openai-reasoning": Quirk(("max_tokens", "temperature", "logprobs"), efforts=("low",), thinks="hidden"),
    "azure": Quirk(("max_tokens",), flags=(400, "content_filter")),
    "anthropic": Quirk(("temperature",), ("response_format", "logprobs"), wordy=True),
    "gemini": Quirk(("logprobs", "store"), efforts=("low",), thinks="total", says_why=False),
    "openrouter": Quirk(flags=(403, "")),
    "ollama": Quirk(thinks="field"),
    "vllm": Quirk(ignores=("reasoning_effort", "response_format"), thinks="tags"),
    "vllm-closing-tag": Quirk(ignores=("reasoning_effort", "response_format"), thinks="closing-tag"),
    "no-limit": Quirk(ignores=("max_tokens", "max_completion_tokens", "reasoning_effort"), thinks="field"),
    "negative-usage": Quirk(usage=-1),
    "huge-usage": Quirk(usage=10**30),
}


def _tokens(text: str) -> list[str]:
    return [text[at : at + 4] for at in range(0, len(text), 4)]


class Llm(Protocol):
    """Counts four bytes as a token, at one dollar a million."""

    name, path, key_header = "llm", "/v1/chat/completions", "Authorization"
    limit, window, usd_per_unit = 500, 60, Decimal("0.000001")
    quirks = tuple(QUIRKS)
    errors: ClassVar = {
        "throttled": (429, "rate_limit_exceeded", "Rate limit reached."),
        "broken": (500, "server_error", "The server had an error."),
        "dead-key": (401, "invalid_api_key", "Incorrect API key provided."),
        "no-quota": (429, "project_spend_limit_exceeded", "You exceeded your current quota."),
        "invalid": (400, "invalid_request_error", "Invalid request."),
    }

    def environment(self, url: str) -> dict[str, str]:
        return {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY}

    def texts(self, request: Request) -> list[str]:
        return [json.loads(request.body["messages"][-1]["content"])["review"]]

    def error_body(self, status: int, code: str, message: str) -> Any:
        kind = "insufficient_quota" if "spend_limit" in code else code
        return {"error": {"message": message, "type": kind, "param": None, "code": code or status}}

    def answer(self, request: Request, failing: int | None) -> Response:
        if failing is not None:
            return self.error("broken")
        (text,), quirk = self.texts(request), QUIRKS.get(request.quirk or "", Quirk())
        body = {name: value for name, value in request.body.items() if name not in quirk.ignores}
        if refusal := self._refusal_of(body, text, quirk):
            return refusal

        thinks = None if body.get("reasoning_effort") == "none" else quirk.thinks
        limit = body.get("max_completion_tokens") or body.get("max_tokens") or 10**6
        unseen = len(_tokens(_THOUGHT)) if thinks in ("hidden", "total", "field") else 0
        counted = 0 if thinks == "total" else min(unseen, limit)
        prompt = sum(len(message["content"].encode()) // 4 + 4 for message in body["messages"])
        if thinks == "hidden" and unseen >= limit:
            return Response(400, self.error_body(400, "", _OUT_OF_TOKENS), units=prompt + limit)
        whole = self._words(text, body, quirk, thinks)
        tokens = whole[: limit - counted]
        message = {"role": "assistant", "content": "".join(token["token"] for token in tokens)}
        choice = {
            "index": 0,
            "finish_reason": "stop" if tokens == whole else "length",
            "message": message | ({"reasoning": _THOUGHT[: 4 * counted]} if thinks == "field" else {}),
            "logprobs": {"content": tokens} if body.get("logprobs") else None,
        }
        completion = counted + len(tokens)
        total = prompt + completion + (unseen if thinks == "total" else 0)
        counts = {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total}
        usage = {name: quirk.usage or count for name, count in counts.items()}
        reply = {"object": "chat.completion", "model": body["model"], "choices": [choice], "usage": usage}
        return Response(200, reply, [text] if tokens == whole else [], total)

    def _refusal_of(self, body: dict[str, Any], text: str, quirk: Quirk) -> Response | None:
        refused = [name for name in quirk.refuses if name in body]
        if body.get("reasoning_effort", quirk.efforts[0]) not in quirk.efforts:
            refused.append("reasoning_effort")
        if refused and quirk.says_why:
            return self.refusal(400, "unsupported_parameter", f"This model does not take '{refused[0]}'.")
        if refused:
            return Response(400, [self.error_body(400, "", "Request contains an invalid argument.")])
        if quirk.flags and uniform_hash("moderated", text) < 0.1:
            return self.refusal(*quirk.flags, "The input was flagged.")
        return None

    def _words(self, text: str, body: dict[str, Any], quirk: Quirk, thinks: str | None) -> list[Any]:
        """The answer's tokens, as a reply lists them with their log-probabilities."""
        fake = fake_sentiment(self.name, text)
        form, word = "{}", fake.label.replace("mixed", "neutral")
        if "response_format" in body:
            form = '{{"sentiment":"{}"}}'
        elif quirk.wordy:
            form, word = _WORDY[len(text) % len(_WORDY)], fake.label.capitalize()
        thought = {"tags": f"<think>{_THOUGHT}</think>\n", "closing-tag": f"{_THOUGHT}</think>\n"}
        before, after = (thought.get(thinks or "", "") + form.format("\0")).split("\0")
        shares = [0.2, 0.6, 0.2] if fake.mixed else fake.shares()
        rivals = [{"token": label, "logprob": math.log(p)} for label, p in zip(_LABELS, shares, strict=True)]
        chosen = next((rival for rival in rivals if rival["token"] == word), {"token": word, "logprob": 0})
        before_it, after_it = (
            [{"token": token, "logprob": 0, "top_logprobs": []} for token in _tokens(part)]
            for part in (before, after)
        )
        return [*before_it, chosen | {"top_logprobs": rivals}, *after_it]
