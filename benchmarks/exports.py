"""How well exports are read: their encodings, and whether setting a site's sentences aside loses anything.

python -m benchmarks.exports DATA_FOLDER encodings|site-text

`encodings` compares chardet and charset-normalizer too, where they are installed.
"""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import ftfy
import pandas as pd

from benchmarks import datasets
from sentivote.errors import InputError
from sentivote.reviews import read_reviews, read_table
from sentivote.settings import Settings

CODE_PAGES = {
    "human/ar_hotels_semeval16.csv": "cp1256",
    "human/es_restaurants_semeval16.csv": "cp1252",
    "human/ja_hotels_jrte.csv": "cp932",
    "human/ru_restaurants_sentirueval.csv": "cp1251",
    "human/th_brands_wisesight.csv": "cp874",
    "waimai.csv.gz": "gbk",
    "airline.csv.gz": "cp1252",
}
EXCELS = ["cp874", "cp932", "gb18030", "cp949", "big5hkscs", *(f"cp{page}" for page in range(1250, 1259))]
BAD_BYTES = [b" caf\xe9", b" \x92s", b"\xff", b"\xf0\x9f"]


def files(folder: Path, generator: random.Random) -> Iterator[tuple[str, bytes, list[str]]]:
    """The kind of each file, its bytes, and the texts that it should give."""
    for name, code_page in CODE_PAGES.items():
        pool = read_table(folder / name)["text"].str.replace(r'[\s"]+', " ", regex=True).str.slice(0, 300)
        pool = pool[~pool.str.isascii()].str.strip().tolist()
        for rows in (5, 20, 300) * 4:
            texts = generator.sample(pool, min(rows, len(pool)))
            for kind, encoding in {"code page": code_page, "UTF-8": "utf-8", "UTF-16": "utf-16"}.items():
                held = [text.encode(encoding, "ignore").decode(encoding).strip() for text in texts]
                yield kind, "\n".join(["id\ttext", *(f"1\t{text}" for text in held)]).encode(encoding), held
            lines = [f"1\t{text}".encode() for text in texts]
            lines.insert(generator.randrange(len(lines)), b"2\tCut" + generator.choice(BAD_BYTES))
            size = "300 rows" if rows > 20 else "5 or 20 rows"
            yield f"bad byte, {size}", b"\n".join([b"id\ttext", *lines]), texts


def detectors() -> dict[str, Callable[[bytes], str | None]]:
    """None leaves the choice to sentivote."""
    found: dict[str, Callable[[bytes], str | None]] = {"sentivote": lambda _: None}
    with suppress(ImportError):
        import chardet

        allowed = ["utf-8", "utf-8-sig", "utf-16", "latin-1", *EXCELS]
        found["chardet"] = lambda content: chardet.detect(content, include_encodings=allowed)["encoding"]
    with suppress(ImportError):
        import charset_normalizer

        found["charset-normalizer"] = lambda content: (
            charset_normalizer.detect(content)["encoding"] or "utf-8"
        )
    return found


def encodings(folder: Path) -> None:
    right: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        path, candidates = Path(scratch, "reviews.tsv"), detectors()
        for kind, content, texts in files(folder, random.Random(0)):
            path.write_bytes(content)
            right["files"][kind] += 1
            for name, detect in candidates.items():
                with suppress(InputError, KeyError):
                    read = set(read_table(path, detect(content))["text"])
                    right[name][kind] += all(
                        text in read or ftfy.fix_encoding(text) in read for text in texts
                    )
    print(pd.DataFrame(right).fillna(0).astype(int).to_string())


def site_text(folder: Path) -> None:
    """Each set whole, and in random parts, since a share of a small file is reached more easily."""
    human = {path for path in folder.glob("human/*_*_*.csv") if "themes" not in path.name}
    for path in sorted({folder / name for name in datasets.FILES.values()} | human):
        reviews = read_reviews(path, Settings(keep_site_text=True))
        whole = reviews.table[["text", "rating"]]
        parts = [whole.sample(min(rows, len(whole)), random_state=rows) for rows in (50, 200, 1_000, 5_000)]
        read = [read_reviews(part, Settings(scale=reviews.layout.scale)) for part in (whole, *parts)]
        changed = [int((each.table["written"] != "").sum()) for each in read]
        print(f"{path.name:32} {len(whole):7,} rows, {changed[0]} changed; in its parts, {changed[1:]}")
        for note in {note for each in read for note in each.notes if "--keep-site-text" in note}:
            print("   ", note)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("part", choices=["encodings", "site-text"])
    arguments = parser.parse_args()
    {"encodings": encodings, "site-text": site_text}[arguments.part](arguments.data_folder)
