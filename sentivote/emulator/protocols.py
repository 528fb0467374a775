"""What each service accepts, answers and charges."""

from decimal import Decimal
from typing import Any, ClassVar

import regex

from sentivote.emulator.chat import Llm
from sentivote.emulator.fake_sentiment import fake_sentiment
from sentivote.emulator.wire import KEY, Protocol, Request, Response


def _blocks(text: str, size: int) -> int:
    return -(-len(text) // size)


class Google(Protocol):
    name, path, key_header = "google", "/v2/documents:analyzeSentiment", "x-goog-api-key"
    limit, window, usd_per_unit = 600, 60, Decimal("0.001")
    languages = "ar de en es fr id it ja ko nl pt th tr vi zh zh-Hant"
    quirks = ("empty-sentiment",)
    errors: ClassVar = {
        "throttled": (429, "RESOURCE_EXHAUSTED", "Quota exceeded for limit 'Requests per minute'."),
        "broken": (500, "INTERNAL", "Internal error encountered."),
        "dead-key": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
        "no-quota": (429, "RESOURCE_EXHAUSTED", "Quota exceeded for limit 'Requests per day'."),
        "invalid": (400, "INVALID_ARGUMENT", "Request contains an invalid argument."),
    }

    def environment(self, url: str) -> dict[str, str]:
        return {"GOOGLE_LANGUAGE_ENDPOINT": url, "GOOGLE_API_KEY": KEY}

    def texts(self, request: Request) -> list[str]:
        return [request.body["document"]["content"]]

    def error_body(self, status: int, code: str, message: str) -> Any:
        return {"error": {"code": status, "message": message, "status": code}}

    def answer(self, request: Request, failing: int | None) -> Response:
        (text,) = self.texts(request)
        language = request.body["document"].get("languageCode") or "en"
        if not 0 < len(text.encode()) <= 1_000_000:
            return self.error("invalid")
        if language not in self.languages.split():
            message = f"The language {language} is not supported for document_sentiment analysis."
            return self.refusal(400, "INVALID_ARGUMENT", message)
        if failing is not None:
            return self.error("broken")
        fake = fake_sentiment(self.name, text)
        sentiment = {"score": fake.polarity, "magnitude": abs(fake.polarity) + fake.mixed}
        if request.quirk == "empty-sentiment" and fake.label == "neutral":
            sentiment = {}
        body = {"documentSentiment": sentiment, "languageCode": language, "languageSupported": True}
        return Response(200, body | {"sentences": []}, [text], _blocks(text, 1000))


class Amazon(Protocol):
    name, path, key_header = "amazon", "/", "Authorization"
    limit, window, usd_per_unit = 10, 1, Decimal("0.0001")  # Amazon publishes no fixed limit
    languages = "ar de en es fr hi it ja ko pt zh zh-TW"
    errors: ClassVar = {
        "throttled": (400, "ThrottlingException", "Rate exceeded"),
        "broken": (500, "InternalServerException", "An internal server error occurred."),
        "dead-key": (400, "UnrecognizedClientException", "The security token is invalid."),
        "no-quota": (400, "SubscriptionRequiredException", "The access key needs a subscription."),
        "invalid": (400, "InvalidRequestException", "The request is invalid."),
    }

    def environment(self, url: str) -> dict[str, str]:
        keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": KEY}
        return {"AWS_ENDPOINT_URL_COMPREHEND": url, "AWS_REGION": "us-east-1"} | keys

    def texts(self, request: Request) -> list[str]:
        return list(request.body["TextList"])

    def error_body(self, status: int, code: str, message: str) -> Any:
        return {"__type": code, "Message": message}

    def answer(self, request: Request, failing: int | None) -> Response:
        texts = self.texts(request)
        operation = request.headers["X-Amz-Target"], request.headers["Content-Type"]
        if operation != ("Comprehend_20171127.BatchDetectSentiment", "application/x-amz-json-1.1"):
            return self.error("invalid")
        if len(texts) > 25:
            return self.refusal(400, "BatchSizeLimitExceededException", "At most 25 documents.")
        if any(len(text.encode()) > 5000 for text in texts):
            return self.refusal(400, "TextSizeLimitExceededException", "At most 5000 bytes a document.")
        if request.body["LanguageCode"] not in self.languages.split():
            return self.refusal(400, "UnsupportedLanguageException", "The language is not supported.")
        results, errors, answered = [], [], []
        for index, text in enumerate(texts):
            if index == failing:
                errors.append(
                    {"Index": index, "ErrorCode": "INTERNAL_SERVER_ERROR", "ErrorMessage": "Retry."}
                )
                continue
            fake = fake_sentiment(self.name, text)
            scores = dict(zip(("Negative", "Neutral", "Positive", "Mixed"), fake.shares(True), strict=True))
            results.append({"Index": index, "Sentiment": fake.label.upper(), "SentimentScore": scores})
            answered.append(text)
        units = sum(max(3, _blocks(text, 100)) for text in answered)
        return Response(200, {"ResultList": results, "ErrorList": errors}, answered, units)


class Watson(Protocol):
    name, path, key_header = "watson", "/v1/analyze", "Authorization"
    limit, window, usd_per_unit = 150, 1, Decimal("0.003")
    languages = "ar cs da de en es fi fr he hi it ja ko nl no pl pt ro ru sk sv tr zh"
    errors: ClassVar = {
        "throttled": (429, "", "Too Many Requests"),
        "broken": (500, "", "Internal Server Error"),
        "dead-key": (401, "", "Unauthorized"),
        "no-quota": (403, "", "Forbidden"),
        "invalid": (400, "", "invalid request"),
    }

    def environment(self, url: str) -> dict[str, str]:
        values = {"URL": url, "AUTH_URL": url, "APIKEY": KEY}
        return {f"NATURAL_LANGUAGE_UNDERSTANDING_{name}": value for name, value in values.items()}

    def texts(self, request: Request) -> list[str]:
        return [request.body["text"]]

    def error_body(self, status: int, code: str, message: str) -> Any:
        return {"error": message, "code": status}

    def answer(self, request: Request, failing: int | None) -> Response:
        (text,) = self.texts(request)
        if not text or "sentiment" not in request.body["features"]:
            return self.error("invalid")
        if "language" not in request.body and len(text) < 15:
            return self.refusal(422, "", "not enough text for language id")
        if (language := request.body.get("language", "en")) not in self.languages.split():
            return self.refusal(400, "", f"unsupported text language: {language}")
        if failing is not None:
            return self.error("broken")
        read = text[:50_000]
        fake = fake_sentiment(self.name, read)
        sentiment: dict[str, Any] = {"score": fake.polarity, "label": fake.label}
        if fake.mixed:
            sentiment |= {"mixed": "1", "label": "positive" if fake.polarity > 0 else "negative"}
        usage = {"text_units": _blocks(read, 10_000), "text_characters": len(read), "features": 1}
        body = {"usage": usage, "language": language, "sentiment": {"document": sentiment}}
        return Response(200, body, [text], usage["text_units"])


class Azure(Protocol):
    name, path, key_header = "azure", "/language/:analyze-text", "Ocp-Apim-Subscription-Key"
    limit, window, usd_per_unit = 1000, 60, Decimal("0.001")
    languages = (
        "af sq am ar hy as az eu be bn bs br bg my ca zh zh-hans zh-hant hr cs da nl en eo et fil fi fr "
        "gl ka de el gu ha he hi hu id ga it ja jv kn kk km ko ku ky lo la lv lt mk mg ms ml mr mn ne no "
        "or om ps fa pl pt pt-PT pt-BR pa ro ru sa gd sr sd si sk sl so es su sw sv ta te th tr uk ur ug "
        "uz vi cy fy xh yi "
    )
    errors: ClassVar = {
        "throttled": (429, "429", "Requests have exceeded the rate limit of your pricing tier."),
        "broken": (500, "InternalServerError", "Internal server error."),
        "dead-key": (401, "401", "Access denied due to invalid subscription key or wrong API endpoint."),
        "no-quota": (403, "403", "Out of call volume quota for TextAnalytics F0 pricing tier."),
        "invalid": (400, "InvalidRequest", "Invalid request."),
    }

    def environment(self, url: str) -> dict[str, str]:
        return {"AZURE_LANGUAGE_ENDPOINT": url, "AZURE_LANGUAGE_KEY": KEY}

    def texts(self, request: Request) -> list[str]:
        return [document["text"] for document in request.body["analysisInput"]["documents"]]

    def error_body(self, status: int, code: str, message: str) -> Any:
        return {"error": {"code": code, "message": message}}

    def answer(self, request: Request, failing: int | None) -> Response:
        documents = request.body["analysisInput"]["documents"]
        if len(documents) > 10:
            return self.refusal(400, "InvalidDocumentBatch", "At most 10 documents.")
        if request.size > 1_000_000:
            return self.refusal(413, "InvalidRequest", "At most 1 MB a request.")
        results: list[dict[str, Any]] = []
        errors, answered = [], []
        for index, document in enumerate(documents):
            if code := "InternalServerError" if index == failing else self._fault_in(document):
                error = {"code": "InvalidArgument", "message": code}
                errors.append({"id": document["id"], "error": error | {"innererror": error | {"code": code}}})
                continue
            fake = fake_sentiment(self.name, document["text"])
            scores = dict(zip(("negative", "neutral", "positive"), fake.shares(), strict=True))
            result = {"id": document["id"], "sentiment": fake.label, "confidenceScores": scores}
            results.append(result | {"sentences": [], "warnings": []})
            answered.append(document["text"])
        body = {"modelVersion": "emulated", "documents": results, "errors": errors}
        units = sum(_blocks(text, 1000) for text in answered)
        return Response(200, {"kind": "SentimentAnalysisResults", "results": body}, answered, units)

    def _fault_in(self, document: dict[str, str]) -> str | None:
        if not document["text"].strip() or len(regex.findall(r"\X", document["text"])) > 5120:
            return "InvalidDocument"
        return None if document.get("language", "en") in self.languages.split() else "UnsupportedLanguageCode"


PROTOCOLS = (Google(), Amazon(), Watson(), Azure(), Llm())
