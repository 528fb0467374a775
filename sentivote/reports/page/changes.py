"""What moved since the previous snapshot, and whether the labelers or the customers moved it."""

import pandas as pd

from sentivote.reports.page.blocks import Block, Section, Table
from sentivote.reports.page.drift import STARS, drift, moved, opinions
from sentivote.reports.page.shares import settled_reviews
from sentivote.reports.wording import MISSING, counted, listed, percent
from sentivote.sentiment import LABELS, NO_LABEL, label_codes
from sentivote.store.snapshot import Snapshot

_NOTABLE_DRIFT = 0.1


def changes_section(before: Snapshot, now: Snapshot) -> Section:
    old, new = settled_reviews(before.table), settled_reviews(now.table)
    paragraphs = [*_set_up(before, now), *_same_reviews(old, new)]
    blocks: list[Block] = [_shares_table(old, new)] if len(old) and len(new) else []
    if not (old["_key"].isin(new["_key"]).all() and new["_key"].isin(old["_key"]).all()) and blocks:
        finding, table = _cause(before, now, _shift(old["label"], new["label"]))
        paragraphs.insert(0, finding)
        blocks.append(table)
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
        [f"The labelling changed, which can move labels by itself: {'; '.join(changes)}."] if changes else []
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
    return Table("Labels", "", pd.DataFrame(rows, columns=["", "Before", "Now", "Change"]))


def _shift(old: pd.Series, new: pd.Series) -> bool:
    return moved(pd.Series(label_codes(old)), pd.Series(label_codes(new)))


def _cause(before: Snapshot, now: Snapshot, labels_moved: bool) -> tuple[str, Table]:
    """Customers move the stars and every labeler together; a changed labeler moves alone."""
    old, new = opinions(before), opinions(now)
    witnesses = [name for name in new if name in old]
    old, new = old[witnesses], new[witnesses]
    unseen = new[~new.index.isin(old.index)]  # the ledger repeats the old votes on the others
    drifts = {name: drift(old, unseen, name) for name in witnesses if name != STARS}
    drifted = [name for name, gap in drifts.items() if gap is not None and gap >= _NOTABLE_DRIFT]
    altered = _altered(before, now)
    steady = [name for name in witnesses if name not in drifted + altered]
    movers = [name for name in steady if moved(old[name], new[name])]

    findings = [f"A labeler changed: {listed(drifted)} now votes differently where the others agree."] * bool(
        drifted
    )
    if len(movers) > len(steady) / 2 and (len(movers) > 1 or movers == [STARS]):
        findings.append(f"The customers changed: {listed(movers)} moved beyond chance.")
    elif not labels_moved:
        findings.append("The shares of the labels moved no more than chance would move them.")
    elif not drifted:
        findings.append(
            "The shares moved, but these votes cannot tell whether labelers or customers moved them."
        )

    def reading(name: str) -> str:
        if name in altered:
            return "Its version or settings changed."
        if name in drifted:
            return f"At least {percent(drifts[name])} of its votes differ where the others agree."
        unchecked = name != STARS and drifts[name] is None
        motion = "Moved." if name in movers else "Steady."
        return f"{motion} Too few other voices or new rows to check it against." if unchecked else motion

    cells = pd.DataFrame(
        [(name, _net(old[name]), _net(new[name]), reading(name)) for name in witnesses],
        columns=["", "Before", "Now", "Reading"],
    )
    note = "Positive less negative, in points, on the rows drawn at random and put to every labeler."
    return " ".join(findings), Table("Who moved", note, cells, prose=("Reading",))


def _net(codes: pd.Series) -> str:
    return f"{100 * (codes.mean() - 1):+z.0f}" if codes.count() else MISSING
