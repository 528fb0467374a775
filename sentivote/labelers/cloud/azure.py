"""Azure AI Language's sentiment analysis."""

from collections.abc import Sequence
from typing import Any, ClassVar

import regex

from sentivote.labelers.cloud.adapter import Adapter, AdapterSettings, Rate, vendor_vote
from sentivote.labelers.cloud.errors import TextRefused, TransientError, describe, http_error, no_reply
from sentivote.labelers.cloud.sender import Document, Reply
from sentivote.options import Dollars
from sentivote.sentiment import ALL_CLASSES, LABELS
from sentivote.votes import Answer, Voter

_MOST_GRAPHEMES = 5120
_FIRST_GRAPHEMES = regex.compile(rf"\X{{0,{_MOST_GRAPHEMES}}}")
_ABOUT_A_TEXT = ("InvalidDocument", "UnsupportedLanguageCode")
_LANGUAGES = """
af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy id it
ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no om or pa pl ps pt ro ru sa sd si sk sl so
sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh
"""


class Azure(Adapter):
    class Settings(AdapterSettings):
        price: Dollars = 0.001
        rate: Rate = "1000/min"

    extra = "azure"
    vendor_voter = Voter("azure", "azure", "probability", LABELS, ALL_CLASSES)
    api = "2023-04-01"
    endpoint_variables = ("AZURE_LANGUAGE_ENDPOINT",)
    vendor_domains = (
        ".cognitiveservices.azure.com",
        ".cognitiveservices.azure.us",
        ".cognitiveservices.azure.cn",
        ".services.ai.azure.com",
        ".api.cognitive.microsoft.com",
        ".api.cognitive.microsoft.us",
        ".api.cognitive.azure.cn",
    )
    languages = frozenset(_LANGUAGES.split())
    language_codes: ClassVar = {"tl": "fil", "zh-Hant": "zh-hant"}
    texts_a_request = 10
    unit = "1,000 characters"
    characters_a_unit = 1000

    def fit(self, text: str) -> str:
        return text if len(text) <= _MOST_GRAPHEMES else _FIRST_GRAPHEMES.match(text)[0]

    def connect(self) -> Any:
        sdk = self.sdk("azure.ai.textanalytics")
        from azure.core.credentials import AzureKeyCredential

        key = self.key("AZURE_LANGUAGE_KEY")
        if not (key and self.url):
            raise self.missing("AZURE_LANGUAGE_KEY and AZURE_LANGUAGE_ENDPOINT")
        return sdk.TextAnalyticsClient(
            self.url,
            AzureKeyCredential(key),
            api_version=self.api,
            retry_total=0,
            connection_timeout=self.options.timeout,
            read_timeout=self.options.timeout,
        )

    def send(self, client: Any, documents: Sequence[Document]) -> Reply:
        from azure.core.exceptions import AzureError

        payload = [
            {"id": str(place), "text": document.text, "language": document.language}
            for place, document in enumerate(documents)
        ]
        try:
            results = client.analyze_sentiment(payload, disable_service_logs=True)
        except AzureError as error:
            if (response := getattr(error, "response", None)) is None:
                raise no_reply(error.inner_exception or error) from None
            if response.status_code < 300:
                return Reply({})
            code = getattr(getattr(error, "error", None), "code", None)
            raise http_error(response.status_code, response.headers, code) from None

        answers: dict[int, Answer] = {}
        errors: dict[int, TextRefused | TransientError] = {}
        for result in results:
            if result.is_error:
                code = result.error.code
                errors[int(result.id)] = (TextRefused if code in _ABOUT_A_TEXT else TransientError)(
                    describe(200, code)
                )
            else:
                scores = (result.confidence_scores[label] for label in LABELS)
                answers[int(result.id)] = vendor_vote(result.sentiment, *scores)
        return Reply(answers, errors)
