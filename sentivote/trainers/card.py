"""A model's card: what taught it, what it knows, and how well it did."""

from collections.abc import Iterator
from typing import Any

from sentivote.sentiment import UNKNOWN_LANGUAGE

# A few texts in a language teach nothing, and are often the detector's mistakes.
_LEAST_SHARE, _ENOUGH_TEXTS = 0.05, 500


def taught_languages(manifest: dict[str, Any]) -> list[str]:
    counts = {code: n for code, n in manifest.get("languages", {}).items() if code != UNKNOWN_LANGUAGE}
    least = min(_LEAST_SHARE * sum(counts.values()), _ENOUGH_TEXTS)
    return [code for code, texts in counts.items() if texts >= least]


def model_card(manifest: dict[str, Any]) -> str:
    """Markdown, with the metadata that the Hugging Face hub reads."""
    languages = taught_languages(manifest)
    source = manifest["source"]
    facts = {
        "Labels": ", ".join(f"{label} ({rows:,} rows)" for label, rows in manifest["labels"].items()),
        "Taught from": f"snapshot {source['snapshot']}" if "snapshot" in source else f"`{source['file']}`",
        "Teachers": ", ".join(f"`{name}`" for name in manifest["teachers"]) or "the file's own labels",
        "Consensus": manifest["consensus"],
        "Languages": ", ".join(languages) or "unknown: the texts were too short to tell",
        "Distinct texts": f"{manifest['texts']:,}",
        "Settings": ", ".join(f"{name} `{value}`" for name, value in manifest["options"].items()),
        "Trained": f"{manifest['created']}, sentivote {manifest['sentivote']}, seed {manifest['seed']}",
    }
    lines = [
        *("---", "pipeline_tag: text-classification", f"language: {languages}", "---", ""),
        f"# A `{manifest['student']}` sentiment model\n",
        *_warning(manifest["simulated"]),
        *(f"- **{name}:** {fact}" for name, fact in facts.items() if fact),
        "\n## Results\n",
        *_results(manifest),
        "\n## Use\n",
        "    sentivote score THIS_FOLDER reviews.csv --out scores.csv\n",
        "It can repeat its teachers' mistakes, and may do worse in other languages or kinds of text.",
        "The folder holds words of the training reviews and a hash of each, and no review.\n",
    ]
    return "\n".join(lines)


def _warning(simulated: list[str]) -> Iterator[str]:
    if simulated:
        yield f"**Taught by mocks or emulators, which are no real service: {', '.join(simulated)}.**\n"


def _results(manifest: dict[str, Any]) -> Iterator[str]:
    if not (figures := manifest["folds"] or manifest["validation"]):
        yield "There were too few reviews to hold any out, so it is neither measured nor calibrated."
        return
    if manifest["folds"]:
        yield f"Mean and standard deviation over {figures['count']} folds."
    else:
        yield f"On {figures['rows']:,} held-out texts, which also chose when to stop and set the calibration."
    yield "The figures show agreement with the training labels, on texts with no near-copy in training.\n"
    yield f"Accuracy {shown(figures['accuracy'])}, macro-F1 {shown(figures['macro_f1'])}.\n"
    yield "| label | precision | recall | F1 |\n|---|---|---|---|"
    for label, row in figures["per_class"].items():
        yield f"| {label} | {shown(row['precision'])} | {shown(row['recall'])} | {shown(row['f1'])} |"


def shown(figure: float | dict[str, float]) -> str:
    """A figure of one split, or its mean and spread over folds."""
    return f"{figure['mean']:.3f} ± {figure['sd']:.3f}" if isinstance(figure, dict) else f"{figure:.3f}"
