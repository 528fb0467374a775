"""Free stand-ins for the four services, in this process. Their votes say nothing about the real ones."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import Field

from sentivote.emulator.fake_sentiment import FakeSentiment, fake_sentiment, uniform_hash
from sentivote.labelers.base import Labeler
from sentivote.labelers.cloud.adapter import Adapter, vendor_vote
from sentivote.labelers.cloud.amazon import Amazon
from sentivote.labelers.cloud.azure import Azure
from sentivote.labelers.cloud.google import Google, GoogleThresholds
from sentivote.labelers.cloud.watson import Watson
from sentivote.sentiment import Codes, Floats
from sentivote.settings import Options
from sentivote.votes import Answer, Failure


class MockSettings(Options):
    failure_rate: float = Field(0, ge=0, le=1)


class Mock(Labeler):
    """Has its service's languages and scores, and fails a fixed share of texts with that service's errors."""

    Settings: ClassVar[type[Options]] = MockSettings
    simulated = True
    seconds_per_text = 0.0001

    imitates: ClassVar[type[Adapter]]
    errors: ClassVar[tuple[str, ...]]

    def __init__(self, argument: str, options: Any) -> None:
        super().__init__(argument, options)
        name = f"mock-{self.imitates.extra}"
        self.voter = replace(self.imitates.vendor_voter, name=name, kind=name)
        self.languages = self.imitates.languages

    @property
    def fingerprint(self) -> str:
        return f"{self.voter.name}|1"

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        return [self._answer(text) for text in texts]

    def _answer(self, text: str) -> Answer:
        drawn = uniform_hash(f"{self.voter.name} fails", text)
        if drawn < self.options.failure_rate:
            return Failure(self.errors[int(drawn / self.options.failure_rate * len(self.errors))])
        return self.vote(fake_sentiment(self.imitates.extra, text))

    @abstractmethod
    def vote(self, fake: FakeSentiment) -> Answer:
        """The sentiment in the form that the service gives."""


class MockGoogleSettings(MockSettings, GoogleThresholds):
    pass


class MockGoogle(Mock):
    Settings = MockGoogleSettings
    imitates = Google
    errors = ("HTTP 429 RESOURCE_EXHAUSTED", "HTTP 503 UNAVAILABLE")

    def vote(self, fake: FakeSentiment) -> Answer:
        return self.options.vote(fake.polarity, abs(fake.polarity) + fake.mixed)

    def relabel(self, labels: Codes, scores: Floats) -> Codes:
        return self.options.relabel(labels, scores)


class MockAmazon(Mock):
    imitates = Amazon
    errors = ("HTTP 400 ThrottlingException", "HTTP 200 INTERNAL_SERVER_ERROR")

    def vote(self, fake: FakeSentiment) -> Answer:
        return vendor_vote(fake.label, *fake.shares(with_mixed=True))


class MockWatson(Mock):
    imitates = Watson
    errors = ("HTTP 429", "timed out")

    def vote(self, fake: FakeSentiment) -> Answer:
        return vendor_vote(fake.label, fake.polarity, fake.mixed)


class MockAzure(Mock):
    imitates = Azure
    errors = ("HTTP 429", "HTTP 500 InternalServerError")

    def vote(self, fake: FakeSentiment) -> Answer:
        return vendor_vote(fake.label, *fake.shares())
