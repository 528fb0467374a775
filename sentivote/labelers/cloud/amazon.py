"""Amazon Comprehend's BatchDetectSentiment."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

from sentivote.errors import InputError
from sentivote.labelers.cloud.adapter import (
    Adapter,
    AdapterSettings,
    Rate,
    first_bytes,
    vendor_vote,
)
from sentivote.labelers.cloud.errors import (
    ServiceError,
    TextRefused,
    TransientError,
    bad_key,
    describe,
    http_error,
    no_reply,
    throttled,
)
from sentivote.labelers.cloud.sender import Document, Reply
from sentivote.options import Dollars
from sentivote.sentiment import NEGATIVE, NEUTRAL, POSITIVE
from sentivote.votes import Voter

_SCORES = ("Negative", "Neutral", "Positive", "Mixed")
# Amazon sends nearly every error as HTTP 400, so they are told apart by words in the code.
_THROTTLING = ("throttl", "toomanyrequests", "requestlimit")
_DEAD_KEY = ("unrecognizedclient", "signature", "token", "accessdenied", "notauthorized", "subscription")
_ABOUT_A_TEXT = ("textsizelimit", "unsupportedlanguage")


class Amazon(Adapter):
    class Settings(AdapterSettings):
        price: Dollars = 0.0001
        rate: Rate = "10/s"
        instance_credentials: bool = False

    extra = "amazon"
    vendor_voter = Voter(
        "amazon",
        "amazon",
        "probability",
        ("negative", "neutral", "positive", "mixed"),
        (NEGATIVE, NEUTRAL, POSITIVE, NEUTRAL),
    )
    api = "2017-11-27"
    endpoint_variables = ("AWS_ENDPOINT_URL_COMPREHEND", "AWS_ENDPOINT_URL")
    vendor_domains = (".amazonaws.com", ".amazonaws.com.cn", ".api.aws")
    languages = frozenset("ar de en es fr hi it ja ko pt zh".split())  # noqa: SIM905
    language_codes: ClassVar = {"zh-Hant": "zh-TW"}
    texts_a_request = 25
    one_language_a_request = True
    unit = "100 characters"
    characters_a_unit = 100
    fewest_units = 3

    def fit(self, text: str) -> str:
        return first_bytes(text, 5000)

    def connect(self) -> Any:
        return self._client

    @cached_property
    def _client(self) -> Any:
        """One for all threads: boto3's clients can be shared, and are slow to make."""
        boto3 = self.sdk("boto3")
        import botocore.session
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError, NoRegionError

        options = self.options
        config = Config(
            retries={"total_max_attempts": 1},
            connect_timeout=options.timeout,
            read_timeout=options.timeout,
            max_pool_connections=options.concurrency,
        )
        try:
            core = botocore.session.get_session()
            if not options.instance_credentials:
                core.get_component("credential_provider").remove("iam-role")  # it asks the metadata address
            session = boto3.Session(botocore_session=core, region_name=os.environ.get("AWS_REGION") or None)
            if session.get_credentials() is None:
                raise self.missing("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or an AWS profile")
            client = session.client("comprehend", endpoint_url=self.url, config=config)
        except NoRegionError:
            raise self.missing("a region in AWS_REGION or in the AWS profile") from None
        except BotoCoreError as error:
            raise self.missing(f"AWS settings that can be used ({error})") from None
        if not (self.url or self.is_vendors(client.meta.endpoint_url)):
            raise InputError(
                "The AWS profile sends Comprehend's requests to a server that is not Amazon's. Name it in "
                "AWS_ENDPOINT_URL_COMPREHEND instead, so that its votes are kept apart from Amazon's."
            )
        return client

    def send(self, client: Any, documents: Sequence[Document]) -> Reply:
        from botocore import exceptions

        try:
            reply = client.batch_detect_sentiment(
                TextList=[document.text for document in documents],
                LanguageCode=documents[0].language,
            )
        except exceptions.ClientError as error:
            raise _service_error(error.response) from None
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            raise no_reply(error) from None
        except exceptions.ParamValidationError:
            raise TextRefused("it is empty") from None
        except (exceptions.TokenRetrievalError, exceptions.SSOError, exceptions.CredentialRetrievalError):
            raise bad_key("its credentials could not be renewed") from None
        answers = {
            item["Index"]: vendor_vote(item["Sentiment"], *(item["SentimentScore"][name] for name in _SCORES))
            for item in reply.get("ResultList", ())
        }
        errors = {item["Index"]: _item_error(item.get("ErrorCode")) for item in reply.get("ErrorList", ())}
        return Reply(answers, errors)


def _mentions(code: str | None, words: tuple[str, ...]) -> bool:
    return any(word in str(code).lower().replace("_", "") for word in words)


def _service_error(response: dict[str, Any]) -> ServiceError:
    code, metadata = response.get("Error", {}).get("Code"), response["ResponseMetadata"]
    status, headers = metadata["HTTPStatusCode"], metadata["HTTPHeaders"]
    reason = describe(status, code)
    if _mentions(code, _THROTTLING):
        return throttled(reason, headers)
    if _mentions(code, _DEAD_KEY):
        return bad_key(reason)
    if _mentions(code, _ABOUT_A_TEXT):
        return TextRefused(reason)
    if _mentions(code, ("internalserver",)):
        return TransientError(reason)
    return http_error(status, headers, code)


def _item_error(code: str | None) -> TextRefused | TransientError:
    """These codes are undocumented, so an unknown one is never taken as final."""
    return (TextRefused if _mentions(code, (*_ABOUT_A_TEXT, "invalid")) else TransientError)(
        describe(200, code)
    )
