#!/usr/bin/env bash
# The main job on the sample reviews, with the sentivote on PATH. Writes into the folder given.
set -euo pipefail
data=$(cd "$(dirname "$0")/../data" && pwd)
mkdir -p "$1"
cd "$1"

run() {
    printf '\n$ sentivote %s\n' "${*//$data/data}"
    sentivote "$@"
}

rm -rf model # train never replaces a model
run label "$data/sample_reviews.csv" --keep product --out labels.csv
run train --out model
run score model "$data/sample_heldout.csv" --out scores.csv
run evaluate scores.csv --gold "$data/sample_gold.csv"
run report --by product --out report.html
printf '\nOpen %s/report.html\n' "$1"
