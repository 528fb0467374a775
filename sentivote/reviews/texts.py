"""A table's text columns -> each review's text and key, and the keys that other readings of it had."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

import numpy as np
import pandas as pd

from sentivote.keys import text_keys
from sentivote.reviews import limits, names
from sentivote.reviews.cells import as_text, review_text
from sentivote.reviews.decoding import original_bytes
from sentivote.reviews.site_text import SiteText
from sentivote.sentiment import Floats
from sentivote.settings import Settings

# Version 0.1 read a file as the first of UTF-8 and these that decoded its start. Its keys are in ledgers.
_FORMER_ENCODINGS = {"cp1252", "latin-1"}
# Files in other scripts were refused.
_MISREAD_ENCODINGS = ("utf-8", "cp1250", "cp1252", "cp1254", "cp1257")
_SAMPLE_ROWS, _ROWS_BETWEEN_STUDIES = 3_000, 100_000
_QUOTED_CHARACTERS = 200


class TextReader:
    """Reads the texts of one file, a chunk at a time, and remembers the site's sentences between chunks."""

    def __init__(self, columns: Sequence[str], settings: Settings) -> None:
        self._columns, self._keep_site_text = columns, settings.keep_site_text
        self._guessed = settings.encoding is None
        self._site_text = dict.fromkeys(columns, SiteText())
        self._set_aside: Counter[str] = Counter()
        self._rows_until_study = 0

    def study(self, cells: pd.DataFrame, stars: Floats) -> None:
        """Look for the site's sentences in a sample of the first chunk, and of a later one now and then."""
        self._rows_until_study -= len(cells)
        if self._rows_until_study <= 0 and not self._keep_site_text:
            self._rows_until_study = _ROWS_BETWEEN_STUDIES
            step = max(1, len(cells) // _SAMPLE_ROWS)
            for name, known in self._site_text.items():
                self._site_text[name] = known.extended(review_text(cells[name].iloc[::step]), stars[::step])

    def read(self, cells: pd.DataFrame, unmended: pd.DataFrame, passed_over: Sequence[str]) -> pd.DataFrame:
        """The columns `text`, `key`, `written`, `former_keys` and `part_keys` of `Reviews.table`."""
        parts = [review_text(cells[name]) for name in self._columns] or [pd.Series("", cells.index)]
        written = _joined(parts)
        _check_length(written)
        text = written
        if len(parts) > 1 or any(site != SiteText() for site in self._site_text.values()):
            text = self._customers_words(parts)
        readings = (
            [written[written != text], *self._garbled_readings(cells, unmended)] if self._columns else []
        )
        singles = [*parts] if len(parts) > 1 else []
        singles += [review_text(cells[name]) for name in passed_over]
        return pd.DataFrame(
            {
                "text": text,
                "key": _keys(text),
                "written": written.where(written != text, ""),
                "former_keys": _listed_keys(readings, text),
                "part_keys": _listed_keys((_unshared(single, text) for single in singles), text),
            }
        )

    def notes(self) -> list[str]:
        """Sentences for the summary, on what was set aside since the last call."""
        counts, self._set_aside = self._set_aside, Counter()
        if not counts:
            return []
        quotes = (
            f"{sentence[:_QUOTED_CHARACTERS]!r} ({count:,})" for sentence, count in counts.most_common()
        )
        return [
            "Taken for the site's own words and kept from the labelers, with the number of rows: "
            f"{', '.join(quotes)}. If customers wrote them, pass --keep-site-text."
        ]

    def _customers_words(self, parts: list[pd.Series]) -> pd.Series:
        kept = []
        for part, site_text in zip(parts, self._site_text.values(), strict=True):
            rest, counts = site_text.remove_from(part)
            self._set_aside.update(counts)
            kept.append(rest)
        if len(kept) == 1:
            return kept[0]
        # Beside praise, "None" under complaints is no opinion. By itself it is a text like any other.
        said = _joined([part.mask(part.str.lower().isin(names.MISSING), "") for part in kept])
        return said.where(said != "", _joined(kept))

    def _garbled_readings(self, cells: pd.DataFrame, unmended: pd.DataFrame) -> Iterator[pd.Series]:
        """The texts as they were before mending, or as a wrong encoding made them, on the rows concerned."""
        raw = [as_text(unmended[name]) for name in self._columns]
        encoding = cells.attrs.get("encoding", "utf-8")
        was_mended = reduce(or_, (column != as_text(cells[column.name]) for column in raw))
        if was_mended.any():
            unmended_parts = [column[was_mended] for column in raw]
            if encoding == "utf-8":
                unmended_parts = [_decoded(column, encoding, encoding) for column in unmended_parts]
            yield _joined(list(map(review_text, unmended_parts)))
        if self._guessed and _was_misread(encoding, cells.attrs["bad_bytes"]):
            beyond_ascii = reduce(or_, (~column.str.isascii() for column in raw))
            for former in sorted(_FORMER_ENCODINGS - {encoding}):
                yield _joined(
                    [review_text(_decoded(column[beyond_ascii], encoding, former)) for column in raw]
                )


def misread_keys(texts: pd.Series) -> pd.Series:
    """The keys that version 0.1 may have given these texts, from a file in any encoding; indexed by row."""
    odd = texts[~texts.str.isascii()]
    readings = [_decoded(odd, own, former) for own in _MISREAD_ENCODINGS for former in _FORMER_ENCODINGS]
    # A character that an encoding lacks becomes a question mark: no file in it can have held the text.
    whole = pd.concat(each[each.str.count(r"\?") == odd.str.count(r"\?")] for each in readings)
    return _keys(review_text(whole))


def _decoded(cells: pd.Series, encoding: str, other_encoding: str) -> pd.Series:
    rows, distinct = pd.factorize(cells)
    texts = [original_bytes(cell, encoding).decode(other_encoding, "replace") for cell in distinct.tolist()]
    return pd.Series(pd.array(texts, dtype="str").take(rows), cells.index)


def _was_misread(encoding: str, bad_bytes: bool) -> bool:
    return bad_bytes if encoding in ("utf-8", "cp1252") else not encoding.startswith("utf")


def as_written(rows: pd.DataFrame, written: str = "written") -> pd.Series:
    """The texts for an output: with the site's own sentences, in rows that have kept them."""
    return (
        rows["text"].mask(rows[written].fillna("") != "", rows[written]) if written in rows else rows["text"]
    )


def _joined(parts: list[pd.Series]) -> pd.Series:
    return reduce(lambda title, body: (title + "\n" + body).str.strip(), parts)


def _keys(texts: pd.Series) -> pd.Series:
    rows, distinct = pd.factorize(texts)
    return pd.Series(pd.array(text_keys(distinct.tolist()), dtype="str").take(rows), texts.index)


def _listed_keys(readings: Iterable[pd.Series], text: pd.Series) -> pd.Series:
    """For each row, the keys of those of its readings that differ from its text, between spaces."""
    differing = [each[(each != text.loc[each.index]) & (each != "")] for each in readings]
    rows = text.index[text.index.isin(np.concatenate([[], *(each.index for each in differing)]))]
    listed = pd.Series("", rows, dtype="str")
    for reading in filter(len, differing):
        listed += (_keys(reading) + " ").reindex(rows, fill_value="")
    return listed.str.rstrip().reindex(text.index, fill_value="")


def _unshared(part: pd.Series, text: pd.Series) -> pd.Series:
    """The cells that only one review has. Forgetting a stock title must not erase other people's reviews."""
    pairs = pd.DataFrame({"part": part, "text": text}).drop_duplicates()
    return part[~part.isin(pairs["part"][pairs["part"].duplicated()].unique())]


def _check_length(texts: pd.Series) -> None:
    lengths = texts.str.len()
    if lengths.max() > limits.REVIEW_CHARACTERS:
        raise limits.past_limit(
            "A review",
            limits.REVIEW_CHARACTERS,
            "characters",
            "Shorten or remove it.",
            cells=f"It starts {names.quoted([texts[lengths.idxmax()]])}.",
        )
