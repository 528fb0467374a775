"""The promises together: any mix of verbs, kills and overlapping files, against a plain model of a workspace.

No committed vote is lost or bought again, no cent passes the budget, a person's label stands, and a forgotten
review never returns, nor takes a stranger's with it. benchmarks/kills.py does the same with real kills.
"""

import os
from collections import namedtuple
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import sentivote
from sentivote.keys import text_keys
from sentivote.sentiment import LABELS
from sentivote.store.database import Database
from tests import scripted
from tests.reports.sheets import fill

Review = namedtuple("Review", "shop id text")
PRICE, AMPLE = scripted.Paid.usd_per_unit, 100  # budgets are in votes
COMMON = "Simply lovely"


def shop(name, ids):
    return [Review(name, id, f"Order {name}{n} was {scripted.WORDS[n % 3]}") for n, id in enumerate(ids)]


OWN = shop("own", [f"R{n * 7919}" for n in range(3, 13)])
OWN[2], OWN[7] = OWN[2]._replace(text=COMMON), OWN[7]._replace(text=COMMON)
FILES = {
    "january.csv": OWN[:6],
    "february.csv": [*OWN[3:5], OWN[5]._replace(text="On second thoughts it is awful"), *OWN[6:]],
    "year.csv": OWN,
    "north.csv": shop("north", "12345"),
    "south.csv": shop("south", "12345"),
    "no-ids.csv": shop("bare", [None] * 4),
}
REVIEWS = sorted({review for file in FILES.values() for review in file}, key=str)

budgets = st.sampled_from([2, AMPLE, 0, 4])
failures = st.sampled_from([None, "lovely", "Order"])
kills = st.none() | st.integers(0, 24)


def identity(review):
    return review.shop, review.id or review.text


@contextmanager
def killed_at(step):
    """Ends the block just before its `step`th transaction or rename."""
    steps = count()

    def mortal(function):
        def call(*arguments):
            if step is not None and next(steps) >= step:
                raise scripted.Killed
            return function(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(scripted.Killed):
        for owner, name in [(Database, "transaction"), (Path, "replace"), (Path, "rename")]:
            patch.setattr(owner, name, mortal(getattr(owner, name)))
        yield


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        os.chdir(mkdtemp(dir=self.scratch))
        for name, reviews in FILES.items():
            pd.DataFrame(reviews)[["id", "text"]].dropna(axis="columns").to_csv(name, index=False)
        self.held = set()  # reviews that the workspace surely has
        self.sent, self.answered, self.bought, self.billed = set(), set(), set(), 0
        self.forgotten, self.corrections, self.sheets = set(), {}, []

    def is_gone(self, review):
        return identity(review) in self.forgotten

    def gone_texts(self):
        return {one.text for one in REVIEWS} - {one.text for one in REVIEWS if not self.is_gone(one)}

    def pay(self, command, failing=None, kill=None):
        """Returns the command's result, None if it was killed, and the number of votes billed."""
        script = scripted.SCRIPT = scripted.Script(fails=lambda _, text: failing and failing in text)
        result = None
        with killed_at(kill):
            result = command()
        asked = script.asked["paid"]
        assert not self.bought.intersection(asked), "bought again"
        assert not self.gone_texts().intersection([*asked, *script.asked["free"]]), "forgotten, and sent"
        answered = [text for text in asked if not script.fails("paid", text)]
        assert len(set(answered)) == len(answered), "bought twice"
        in_flight = asked[-1:] if result is None else []
        self.sent.update(asked)
        self.answered.update(answered)
        self.bought.update(set(answered) - set(in_flight))
        self.billed += len(answered)
        return result, len(answered)

    def within(self, budget, verb, failing, kill, again):
        """A command that is killed and run `again` has one budget for both."""
        command = partial(verb, budget=budget * PRICE)
        labels, billed = self.pay(command, failing, kill)
        if labels is None and again:
            labels, more = self.pay(command, failing)
            billed += more
        assert billed <= budget
        return labels

    def check_labels(self, labels):
        rows = labels[labels["status"] != "no_text"]
        assert rows["vote_paid"][rows["text"].isin(self.bought)].notna().all(), "a vote was lost"
        corrected = rows[rows["text"].isin(self.corrections)]
        assert corrected["label"].tolist() == corrected["text"].map(self.corrections).tolist()

    @initialize(budget=budgets, failing=failures, kill=st.integers(12, 24))
    def first_month(self, budget, failing, kill):
        self.label(["january.csv"], budget, failing, kill, again=True)

    @rule(
        files=st.lists(st.sampled_from(list(FILES)), min_size=1, max_size=2, unique=True),
        budget=budgets,
        failing=failures,
        kill=kills,
        again=st.booleans(),
    )
    def label(self, files, budget, failing, kill, again):
        verb = partial(
            scripted.label, files, "free:free,paid:paid", "labels.parquet", consensus="majority", ask_all=True
        )
        labels = self.within(budget, verb, failing, kill, again)
        reviews = [review for name in files for review in FILES[name]]
        if labels is not None:
            self.held.update(reviews)
            self.check_labels(labels)
            expected = ["" if self.is_gone(review) else review.text for review in reviews]
            assert labels["text"].fillna("").tolist() == expected

    @rule(budget=budgets, failing=failures, kill=kills, again=st.booleans())
    def retry(self, budget, failing, kill, again):
        labels = self.within(budget, scripted.retry, failing, kill, again)
        if labels is not None and budget == AMPLE and not failing:
            owed = {review.text for review in self.held if not self.is_gone(review)}
            assert owed <= self.answered, "pending rows were dropped"
            runs = sentivote.status()
            assert set(runs["state"]) <= {"complete", "superseded"}

    @rule()
    def export_a_sheet(self):
        name = f"sheet-{len(self.sheets)}.xlsx"
        with suppress(sentivote.InputError):  # nothing is left to label
            sentivote.review_export(name, random=2, doubtful=2)
            self.sheets.append(name)

    @precondition(lambda self: self.sheets)
    @rule(data=st.data(), answer=st.sampled_from(LABELS), kill=st.none() | st.integers(0, 4))
    def import_a_sheet(self, data, answer, kill):
        """It may be an old one, with reviews that were forgotten since."""
        sheet = data.draw(st.sampled_from(self.sheets))
        answers = fill(sheet, lambda text: answer)
        with killed_at(kill):
            sentivote.review_import(sheet)
        labels = sentivote.review_import(sheet)
        held = {review.text for review in self.held if not self.is_gone(review)}
        self.corrections = {text: label for text, label in self.corrections.items() if text not in answers}
        self.corrections |= {text: label for text, label in answers.items() if text in held}
        self.check_labels(labels)

    @precondition(lambda self: not all(map(self.is_gone, self.held)))
    @rule(data=st.data(), kill=st.none() | st.integers(0, 10))
    def forget(self, data, kill):
        review = data.draw(
            st.sampled_from([one for one in REVIEWS if one in self.held and not self.is_gone(one)])
        )
        request = pd.DataFrame([review])[["id", "text"]].dropna(axis="columns")
        if kill is not None:
            with killed_at(kill):
                sentivote.forget(request)
        summary = sentivote.forget(request).attrs["summary"]
        assert summary["not_found"] == []
        assert "paid" in summary["services"] or review.text not in self.sent
        self.forgotten.add(identity(review))
        # Votes and corrections go with the last review that has their text.
        erased = {one.text for one in REVIEWS if identity(one) == identity(review)}
        erased -= {one.text for one in self.held if not self.is_gone(one)}
        self.bought -= erased
        self.sent -= erased
        self.answered -= erased
        self.corrections = {text: label for text, label in self.corrections.items() if text not in erased}

    @invariant()
    def the_ledger_covers_the_bill(self):
        assert sentivote.status().attrs["summary"]["cost_usd"] >= self.billed * PRICE - 1e-9

    @invariant()
    def nothing_forgotten_is_stored(self):
        if gone := self.gone_texts():
            for file in Path(".sentivote").rglob("*.parquet"):
                assert not pd.read_parquet(file, columns=["text"])["text"].isin(gone).any(), file
            ledger = b"".join(file.read_bytes() for file in Path(".sentivote").glob("ledger.sqlite*"))
            answers = Database(Path(".sentivote/ledger.sqlite"))
            stored = answers.rows("SELECT key FROM answers UNION SELECT key FROM corrections")
            answers.close()
            assert not set(text_keys(gone)).intersection(key for (key,) in stored)
            assert not any(text.encode() in ledger for text in gone)


@pytest.mark.usefixtures("scripted")
def test_the_promises_hold_under_any_mix_of_verbs_and_kills(tmp_path):
    """For a longer search, set PROMISES_EXAMPLES."""
    Promises.scratch = tmp_path
    examples = int(os.environ.get("PROMISES_EXAMPLES", 4))
    search = settings(max_examples=examples, stateful_step_count=10, phases=[Phase.generate])
    run_state_machine_as_test(Promises, settings=search)
