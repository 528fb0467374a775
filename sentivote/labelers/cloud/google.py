"""Google Cloud Natural Language, v2, over the SDK's REST transport."""

import math
import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from sentivote.labelers.cloud.adapter import Adapter, AdapterSettings, Concurrency, Rate, first_bytes
from sentivote.labelers.cloud.errors import (
    ServiceError,
    TextRefused,
    TransientError,
    bad_key,
    describe,
    http_error,
    no_reply,
    quota_spent,
)
from sentivote.labelers.cloud.sender import Document, Reply
from sentivote.labelers.thresholds import Thresholds
from sentivote.options import Dollars
from sentivote.sentiment import UNKNOWN_LANGUAGE, Codes, Floats
from sentivote.votes import Abstention, Vote, Voter


class GoogleThresholds(Thresholds):
    positive: float = Field(0.25, ge=-1, le=1)
    negative: float = Field(-0.25, ge=-1, le=1)

    def vote(self, score: float, magnitude: float) -> Vote:
        # The scores are float32, so 0.1 arrives as 0.10000000149.
        return Vote(int(self.labels(np.array([score]))[0]), (round(score, 6), round(magnitude, 6)))


class Google(Adapter):
    class Settings(AdapterSettings, GoogleThresholds):
        price: Dollars = 0.001
        rate: Rate = "600/min"
        concurrency: Concurrency = 24
        instance_credentials: bool = False

    extra = "google"
    vendor_voter = Voter("google", "google", "polarity", ("score", "magnitude"))
    api = "v2"
    endpoint_variables = ("GOOGLE_LANGUAGE_ENDPOINT",)
    vendor_domains = (".googleapis.com",)
    languages = frozenset("ar de en es fr id it ja ko nl pt th tr vi zh".split())  # noqa: SIM905
    language_codes: ClassVar = {"zh-Hant": "zh-Hant", UNKNOWN_LANGUAGE: ""}  # it detects
    unit = "1,000 characters"
    characters_a_unit = 1000

    def fit(self, text: str) -> str:
        return first_bytes(text, 1_000_000)

    def relabel(self, labels: Codes, scores: Floats) -> Codes:
        return self.options.relabel(labels, scores)

    def connect(self) -> Any:
        return self.sdk("google.cloud.language_v2").LanguageServiceClient(
            credentials=self._credentials, transport="rest", client_options={"api_endpoint": self.url}
        )

    @cached_property
    def _credentials(self) -> Any:
        import google.auth
        from google.auth import _cloud_sdk, api_key, exceptions

        if key := self.key("GOOGLE_API_KEY"):
            return api_key.Credentials(key)
        wanted = "GOOGLE_API_KEY, GOOGLE_APPLICATION_CREDENTIALS or 'gcloud auth application-default login'"
        # With neither file, the SDK's search would go on to the metadata address.
        gcloud_file = Path(_cloud_sdk.get_application_default_credentials_path())
        has_file = os.environ.get("GOOGLE_APPLICATION_CREDENTIALS") or gcloud_file.is_file()
        if not (has_file or self.options.instance_credentials):
            raise self.missing(wanted)
        try:
            return google.auth.default(default_scopes=["https://www.googleapis.com/auth/cloud-language"])[0]
        except exceptions.GoogleAuthError:
            raise self.missing(f"{wanted}; the credentials that it was given cannot be read") from None

    def send(self, client: Any, documents: Sequence[Document]) -> Reply:
        from google.api_core.exceptions import GoogleAPICallError
        from google.auth.exceptions import GoogleAuthError, TransportError
        from requests import RequestException

        (document,) = documents
        try:
            reply = client.analyze_sentiment(
                document={
                    "content": document.text,
                    "type_": "PLAIN_TEXT",
                    "language_code": document.language,
                },
                retry=None,
                timeout=self.options.timeout,
            )
        except GoogleAPICallError as error:
            raise _service_error(error.response) from None
        except GoogleAuthError as error:
            transient = isinstance(error, TransportError) or error.retryable
            raise (TransientError if transient else bad_key)("no access token was granted") from None
        except RequestException as error:
            raise no_reply(error) from None

        if "document_sentiment" not in reply or not math.isfinite(reply.document_sentiment.score):
            return Reply({})
        if not reply.language_supported and not self.knows(reply.language_code.partition("-")[0] or "en"):
            return Reply({0: Abstention("the service does not support its language")})
        sentiment = reply.document_sentiment
        if not (sentiment.score or sentiment.magnitude):  # sent as an empty object
            return Reply({0: Abstention("the service found no sentiment in it")})
        return Reply({0: self.options.vote(sentiment.score, sentiment.magnitude)})


def _service_error(response: Any) -> ServiceError:
    status, body = response.status_code, response.text
    codes = re.findall(r'"(?:status|reason)":\s*"([A-Z_]+)"', body)
    code = codes[-1] if codes else None
    if status == 400 and ("API key" in body or "API_KEY" in body):
        return bad_key(describe(status, code))
    if status == 400 and "not supported for document_sentiment" in body:
        return TextRefused("unsupported language")
    if status == 429 and "per day" in body.lower():
        return quota_spent(describe(status, code))
    return http_error(status, response.headers, code)
