"""A batch of texts for one labeler, and the till that a service's batch pays through."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field

from sentivote.errors import InputError
from sentivote.labelers.base import Labeler, Service
from sentivote.store.spending import Purse
from sentivote.votes import Answer, Failure


@dataclass
class BatchTill:
    """Commits each request's answers as they come, and gathers them for the batch."""

    purse: Purse
    labeler_id: int
    keys: Sequence[str]
    report_progress: Callable[[int], object]
    answers: dict[int, Answer] = field(default_factory=dict)

    def reserve(self, units: int, usd: float) -> int | None:
        return self.purse.reserve(self.labeler_id, units, usd)

    def settle(self, ticket: int | None, units: int, usd: float, answers: Mapping[int, Answer]) -> None:
        keyed = [(self.keys[position], answer) for position, answer in answers.items()]
        self.purse.settle(self.labeler_id, ticket, units, usd, keyed)
        self.answers.update(answers)
        self.report_progress(len(answers))


class Batch:
    """Only a service's batch has a till, and so must be answered in this process.

    Not a dataclass, since Prefect and Dask would each walk through its texts in search of futures.
    """

    def __init__(
        self, labeler: Labeler, texts: Sequence[str], languages: Sequence[str], till: BatchTill | None
    ) -> None:
        self.labeler, self.texts, self.languages, self.till = labeler, texts, languages, till

    def answer(self) -> list[Answer]:
        if isinstance(self.labeler, Service) and self.till is not None:
            self.labeler.ask_paying(self.texts, self.languages, self.till)
            stopped = Failure("the run was stopped")
            return [self.till.answers.get(position, stopped) for position in range(len(self.texts))]
        return self._answer_locally(self.texts, self.languages, may_split=True)

    def _answer_locally(
        self, texts: Sequence[str], languages: Sequence[str], may_split: bool
    ) -> list[Answer]:
        try:
            answers = self.labeler.ask(texts, languages)
            if len(answers) != len(texts):
                raise ValueError(f"{len(answers)} answers for {len(texts)} texts")
            return answers
        except (InputError, OSError):
            raise
        except Exception as error:
            if may_split and len(texts) > 1:
                # One bad text must not cost its batch.
                singles = zip(texts, languages, strict=True)
                return [self._answer_locally([text], [language], False)[0] for text, language in singles]
            # The error's own words could quote a review, and `forget` could not find them.
            return [Failure(f"the labeler raised {type(error).__name__}")] * len(texts)


# Answers batches in any order, and stops early when it is closed.
Dispatch = Callable[[Sequence[Batch]], Generator[tuple[Batch, list[Answer]], None, None]]
