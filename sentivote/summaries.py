"""The summaries of labeling, as `--json` prints them and as a snapshot's manifest stores them."""

from typing import Any, NotRequired

from typing_extensions import TypedDict


class InputFile(TypedDict):
    path: str
    sha256: str
    rows: int
    ids: NotRequired[str]  # an IdKind


class ColumnsRead(TypedDict):
    text: list[str]
    rating: str | None
    id: str | None
    scale: str | None


class Measured(TypedDict):
    alpha: float | None
    raw: float | None
    rows: int


class PairAgreement(Measured):
    a: str
    b: str


class LabelerAgreement(Measured):
    labeler: str


class Agreement(Measured):
    band: str | None
    reason: str | None
    shares: dict[str, float]
    pairs: list[PairAgreement]
    to_consensus: list[LabelerAgreement]


class LanguageFigures(TypedDict):
    """`voters` voted on some of the rows. The errors are the method's own estimates, if it gives any."""

    rows: int
    voters: list[str]
    likely_error: float | None
    likely_error_of_kept: float | None


class LabelCounts(TypedDict):
    """What the labels alone decide."""

    rows: int
    status: dict[str, int]
    labels: dict[str, int]
    alpha: float | None
    agreement: Agreement
    consensus: str
    likely_error_of_kept: NotRequired[float | None]
    by_language: NotRequired[dict[str, LanguageFigures]]


class Failures(TypedDict):
    labeler: str
    reason: str
    texts: int
    run: NotRequired[int]


class ServiceCost(TypedDict):
    labeler: str
    asked: int
    cost_usd: float
    labels_changed: float | None


class AuditSummary(TypedDict):
    rows: int
    share_differing: float | None
    tightened: int
    share_asked: dict[str, float]


class Changed(TypedDict):
    since: str
    of: int
    rows: int


class RunFacts(TypedDict):
    """What only the run could know."""

    run: int
    layout: ColumnsRead
    texts: int
    languages: dict[str, int]
    asked: dict[str, int]
    cost_usd: float
    abstained: dict[str, dict[str, int]]
    other_language: dict[str, int]
    cut: dict[str, int]
    failures: list[Failures]
    services: list[ServiceCost]
    simulated: list[str]
    audit: AuditSummary | None
    notes: list[str]


class LabelSummary(RunFacts, LabelCounts):
    """A manifest's lacks the optional keys, and only `retry` gives the last two."""

    changed: Changed | None
    snapshot: str
    out: NotRequired[str | None]
    retried: NotRequired[int]
    pending_in_other_runs: NotRequired[int]


class LabelerQuote(TypedDict):
    labeler: str
    texts: int
    units: int
    unit: str | None
    cost_usd: float
    likely_cost_usd: float


class Quote(TypedDict):
    rows: int
    texts: int
    asked: dict[str, int]
    cost_usd: float
    likely_cost_usd: float
    labelers: list[LabelerQuote]
    layout: ColumnsRead
    notes: list[str]


class ScheduledRun(TypedDict):
    started: str | None
    seconds: float
    state: str | None
    message: str | None


class ScheduleSummary(TypedDict):
    path: str
    settings: dict[str, Any]
    out: str | None
    retrain: str | None
    cron: str
    timezone: str
    first_run: Quote | None
    deployment: str
    server: str
    password_file: str | None  # of our own server
    runs: list[ScheduledRun]
