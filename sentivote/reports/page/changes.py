"""What moved since the previous snapshot, and whether the labelers or the customers moved it."""

from dataclasses import dataclass

import pandas as pd

from sentivote.errors import InputError
from sentivote.reports.error_rate import labelled_reviews
from sentivote.reports.page.blocks import Block, Section, Table
from sentivote.reports.page.drift import drift, moved, opinions
from sentivote.reports.review.choosing import population
from sentivote.reports.wording import MISSING, counted, listed, percent
from sentivote.sentiment import LABELS, NO_LABEL, label_codes
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace

_NOTABLE_DRIFT = 0.1


def changes_section(workspace: Workspace, now: Snapshot) -> Section | None:
    try:
        before = workspace.previous(now)
        return _changes(before, now) if before else None
    except InputError as damage:
        return Section("Changes", "What moved", [f"The previous snapshot could not be compared. {damage}"])


def _changes(before: Snapshot, now: Snapshot) -> Section:
    old, new = labelled_reviews(before.table), labelled_reviews(now.table)
    paragraphs = [*_set_up(before, now), *_same_reviews(old, new)]
    blocks: list[Block] = [_shares_table(old, new)] if len(old) and len(new) else []
    if blocks and population(before) != population(now):
        raters = _raters(before, now)
        labels_moved = moved(*(pd.Series(label_codes(rows["label"])) for rows in (old, new)))
        paragraphs.insert(0, _cause(raters, labels_moved))
        blocks += [_rater_table(raters)] if raters else []
    return Section("Changes", f"What moved since snapshot {before.name}", paragraphs, blocks)


def _fingerprints(snapshot: Snapshot) -> dict[str, str]:
    return {labeler["voter"]["name"]: labeler["fingerprint"] for labeler in snapshot.manifest["labelers"]}


def _altered(before: Snapshot, now: Snapshot) -> list[str]:
    old = _fingerprints(before)
    return [
        name for name, fingerprint in _fingerprints(now).items() if old.get(name, fingerprint) != fingerprint
    ]


def _set_up(before: Snapshot, now: Snapshot) -> list[str]:
    """Changes that the manifests record."""
    old, new = _fingerprints(before), _fingerprints(now)
    events = {
        "joined the panel": [name for name in new if name not in old],
        "left the panel": [name for name in old if name not in new],
        "changed version or settings": _altered(before, now),
    }
    changes = [f"{listed(names)} {event}" for event, names in events.items() if names]
    was, method = before.manifest["consensus"], now.manifest["consensus"]
    if was["name"] != method["name"]:
        changes.append(f"the consensus went from {was['name']} to {method['name']}")
    elif was["options"] != method["options"]:
        changes.append("the settings of the consensus changed")
    return (
        [f"The labeling changed, which can move labels by itself: {'; '.join(changes)}."] if changes else []
    )


def _same_reviews(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    review = ["_key", "_stars"]
    earlier = old[[*review, "label", "_gold"]].drop_duplicates(review)
    both = new[[*review, "label", "_gold"]].merge(earlier, on=review, suffixes=("", "_before"))
    if both.empty:
        return ["No labelled review stands in both snapshots."]
    changed = both["label"] != both["label_before"]
    by_person = int((changed & (both["_gold"] != NO_LABEL)).sum())
    sentence = f"Of {counted(len(both), 'review')} whose text and rating stand in both snapshots, "
    if not changed.any():
        return [sentence + "none changed label."]
    causes = {
        "by a person's label": by_person,
        "by other votes or a refitted consensus": changed.sum() - by_person,
    }
    why = listed([f"{rows:,} {cause}" for cause, rows in causes.items() if rows])
    return [sentence + f"{changed.sum():,} changed label: {why}."]


def _shares_table(old: pd.DataFrame, new: pd.DataFrame) -> Table:
    rows = [("reviews", f"{len(old):,}", f"{len(new):,}", f"{len(new) - len(old):+,}")]
    for label in LABELS:
        was, share = (old["label"] == label).mean(), (new["label"] == label).mean()
        if was or share:
            rows.append((label, percent(was), percent(share), f"{100 * (share - was):+z.1f} points"))
    return Table("Labels", "", pd.DataFrame(rows, columns=["", "Before", "Now", "Change"]), half=True)


@dataclass(frozen=True)
class _Rater:
    """A labeler on both panels, or the stars. Customers move them all; a changed labeler moves alone."""

    name: str
    before: pd.Series
    now: pd.Series
    altered: bool  # by its fingerprint
    drift: float | None  # None where it cannot be checked

    @property
    def drifted(self) -> bool:
        return not self.altered and (self.drift or 0) >= _NOTABLE_DRIFT

    @property
    def unchanged(self) -> bool:
        return not (self.altered or self.drifted or self.drift is None)

    @property
    def moved(self) -> bool:
        return moved(self.before, self.now)

    def reading(self) -> str:
        if self.altered:
            return "Its version or settings changed."
        if self.drifted:
            return f"At least {percent(self.drift)} of its votes differ where the others agree."
        motion = "Moved" if self.moved else "Steady"
        return (
            f"{motion}." if self.unchanged else f"{motion}; too few rows where the others agree to check it."
        )


def _raters(before: Snapshot, now: Snapshot) -> list[_Rater]:
    old, new = opinions(before), opinions(now)
    names = [name for name in new if name in old]
    old, new = old[names], new[names]
    unseen = new[~new.index.isin(old.index)]  # on the rest, the ledger repeats the old votes
    # Only a service can change behind its fingerprint.
    services = [labeler["voter"]["name"] for labeler in now.manifest["labelers"] if labeler["remote"]]
    altered = _altered(before, now)
    return [
        _Rater(
            name, old[name], new[name], name in altered, drift(old, unseen, name) if name in services else 0
        )
        for name in names
    ]


def _cause(raters: list[_Rater], labels_moved: bool) -> str:
    drifted = [rater.name for rater in raters if rater.drifted]
    movers = [rater.name for rater in raters if rater.unchanged and rater.moved]
    findings = []
    if drifted:
        findings.append(
            f"A labeler seems to have changed: {listed(drifted)} votes differently where the others agree."
        )
    if not labels_moved:
        findings.append("The shares of the labels moved no more than chance would move them.")
    elif movers:
        findings.append(f"The customers changed: {listed(movers)} moved beyond chance.")
    return " ".join(findings) or "The shares moved, but these votes cannot tell what moved them."


def _rater_table(raters: list[_Rater]) -> Table:
    cells = pd.DataFrame(
        [(one.name, _net(one.before), _net(one.now), one.reading()) for one in raters],
        columns=["", "Before", "Now", "Reading"],
    )
    note = "Positive less negative, in points, on the rows drawn at random and put to every labeler."
    return Table("Who moved", note, cells, prose=("Reading",), half=True)


def _net(codes: pd.Series) -> str:
    return f"{100 * (codes.mean() - 1):+z.0f}" if codes.count() else MISSING
