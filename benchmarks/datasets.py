"""The public data sets that the benchmarks use, from a folder that the caller names."""

from pathlib import Path

import pandas as pd

from sentivote.reviews import read_reviews
from sentivote.settings import Settings

FILES = {
    "cebab": "cebab.csv",
    "dynasent": "dynasent.csv",
    "flipkart": "flipkart_product.csv.zip",
    "imdb": "imdb.csv.gz",
    "airline": "airline.csv.gz",
    "goemotions": "goemotions.csv.gz",
    "sentiment140": "sentiment140.csv.gz",
    "tripadvisor": "tripadvisor.csv.gz",
    "waimai": "waimai.csv.gz",
    "hotels": "chnsenticorp_hotels.csv.gz",
    "arabic": "arabic_restaurants.csv.gz",
}

# Reviews that people labelled, already shuffled. Only the first six may be fitted to.
FIT_SETS = (
    "ar_hotels_semeval16", "en_electronics_vader", "id_mixed_smsa", "id_products_prdect",
    "th_brands_wisesight", "tl_products_firecs",
)  # fmt: skip
MEASURING_SETS = (
    "en_hotels_oats", "en_laptops_semeval16", "en_movies_sst3", "en_restaurants_semeval16",
    "es_restaurants_semeval16", "ja_hotels_jrte", "ru_restaurants_sentirueval",
)  # fmt: skip
HUMAN_SETS = FIT_SETS + MEASURING_SETS
FILES |= {name: f"human/{name}.csv" for name in HUMAN_SETS}

# What each service charged when its answers were recorded (Chen, Zaharia and Zou 2020).
RECORDED_USD_PER_10K = {"google": 2.5, "amazon": 0.75, "baidu": 3.5, "lexicon": 0.001}


def load(folder: str | Path, name: str, rows: int | None = None, seed: int = 0) -> pd.DataFrame:
    """A set's `id` and `text`, with `rating` and `gold` where it has them; `rows` takes a random sample."""
    reviews = read_reviews(Path(folder, FILES[name]), Settings())
    table = reviews.table[["id", "text", "rating"] if reviews.layout.rating else ["id", "text"]]
    if "gold" in reviews.others:
        table = table.assign(gold=reviews.others["gold"].replace("", None))
    if rows is not None:
        table = table.sample(min(rows, len(table)), random_state=seed)
    return table.reset_index(drop=True)


def recorded(folder: str | Path, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The real services' recorded votes on "yelp", "imdb" or "waimai", and the gold labels."""
    votes, gold = (
        pd.read_csv(Path(folder, "api_votes", f"{name}_{part}.csv.gz"), dtype={"id": str})
        for part in ("votes", "gold")
    )
    return votes, gold
