"""IBM Watson Natural Language Understanding."""

import os
import threading
from collections.abc import Sequence
from typing import Any

from sentivote.labelers.cloud.adapter import (
    Adapter,
    AdapterSettings,
    Concurrency,
    Rate,
    vendor_vote,
)
from sentivote.labelers.cloud.errors import (
    TextRefused,
    TransientError,
    bad_key,
    describe,
    http_error,
    no_reply,
)
from sentivote.labelers.cloud.sender import Document, Reply
from sentivote.options import Dollars
from sentivote.votes import Voter

_URL, _API_KEY, _TOKEN, _TOKEN_URL = (
    f"NATURAL_LANGUAGE_UNDERSTANDING_{name}" for name in ("URL", "APIKEY", "BEARER_TOKEN", "AUTH_URL")
)
_ABOUT_A_TEXT = ("not enough text", "unsupported text language")


class Watson(Adapter):
    class Settings(AdapterSettings):
        price: Dollars = 0.003
        rate: Rate = "150/s"
        concurrency: Concurrency = 24

    extra = "watson"
    vendor_voter = Voter("watson", "watson", "polarity", ("score", "mixed"))
    api = "2022-08-10"
    endpoint_variables = (_URL,)
    vendor_domains = (".watson.cloud.ibm.com",)
    languages = frozenset("ar cs da de en es fi fr he hi it ja ko nl no pl pt ro ru sk sv tr zh".split())  # noqa: SIM905
    unit = "10,000 characters"
    characters_a_unit = 10_000

    def __init__(self, argument: str, options: Any) -> None:
        super().__init__(argument, options)
        self._tokens: Any = None
        self._tokens_lock = threading.Lock()

    def fit(self, text: str) -> str:
        return text[:50_000]

    def connect(self) -> Any:
        sdk = self.sdk("ibm_watson")
        from ibm_cloud_sdk_core.authenticators import NoAuthAuthenticator

        if not (self.url and (self.key(_API_KEY) or self.key(_TOKEN))):
            raise self.missing(f"{_API_KEY} and {_URL}")
        client = sdk.NaturalLanguageUnderstandingV1(self.api, authenticator=NoAuthAuthenticator())
        # The constructor reads ibm-credentials.env, which can change the address and turn retries on.
        client.set_service_url(self.url)
        if client.retry_config:
            client.disable_retries()
        client.set_http_config({"timeout": self.options.timeout})
        client.set_default_headers({"X-Watson-Learning-Opt-Out": "true"})
        return client

    def _access_token(self) -> str:
        """Fetched apart from the request, because the second host's errors say nothing about the text."""
        from ibm_cloud_sdk_core import ApiException, IAMTokenManager
        from requests import RequestException

        if not (key := self.key(_API_KEY)):
            return self.key(_TOKEN)
        with self._tokens_lock:
            # A manager whose request failed blocks its next caller for a minute, so only a good one is kept.
            tokens, self._tokens = self._tokens or IAMTokenManager(key, url=os.environ.get(_TOKEN_URL)), None
            tokens.http_config = {"timeout": self.options.timeout}
            try:
                token: str = tokens.get_token()
            except ApiException as error:
                transient = error.status_code == 429 or error.status_code >= 500
                raise (TransientError if transient else bad_key)(
                    f"{describe(error.status_code)} from IAM"
                ) from None
            except RequestException:
                raise TransientError("could not reach IAM") from None
            self._tokens = tokens
        return token

    def send(self, client: Any, documents: Sequence[Document]) -> Reply:
        from ibm_cloud_sdk_core import ApiException
        from requests import RequestException

        (document,) = documents
        try:
            reply = client.analyze(
                {"sentiment": {}},
                text=document.text,
                language=document.language,
                headers={"Authorization": f"Bearer {self._access_token()}"},
            ).get_result()
        except ApiException as error:
            if error.status_code < 300:
                return Reply({})
            for phrase in _ABOUT_A_TEXT:
                if error.status_code in (400, 422) and phrase in str(error.message):
                    raise TextRefused(phrase) from None
            raise http_error(error.status_code, error.http_response.headers) from None
        except RequestException as error:
            raise no_reply(error) from None

        if not isinstance(reply, dict) or "sentiment" not in reply:
            return Reply({})
        sentiment = reply["sentiment"]["document"]
        mixed = str(sentiment.get("mixed")).lower() in ("1", "true")
        return Reply({0: vendor_vote("mixed" if mixed else sentiment["label"], sentiment["score"], mixed)})
