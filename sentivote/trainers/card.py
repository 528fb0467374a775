"""A model's card: what taught it, what it knows, and how well it did."""

import pandas as pd

from sentivote.metrics import FoldMetrics, Metrics, Spread
from sentivote.trainers.manifest import Description, source_name, taught_languages
from sentivote.votes import simulated_note


def model_card(model: Description) -> str:
    """Markdown, with the metadata that the Hugging Face hub reads."""
    languages = taught_languages(model)
    facts = {
        "Labels": ", ".join(f"{label} ({rows:,} rows)" for label, rows in model["labels"].items()),
        "Trained on": source_name(model),
        "Labelers": ", ".join(f"`{name}`" for name in model["teachers"]) or "the file's own labels",
        "Consensus": model["consensus"],
        "Languages": ", ".join(languages) or "unknown: the texts were too short to tell",
        "Distinct texts": f"{model['texts']:,}",
        "Settings": ", ".join(f"{name} `{value}`" for name, value in model["options"].items()),
        "Trained": f"{model['created']}, sentivote {model['sentivote']}, seed {model['seed']}",
    }
    sentence, table = held_out_results(model)
    lines = [
        *("---", "pipeline_tag: text-classification", f"language: {languages}", "---", ""),
        f"# A `{model['student']}` sentiment model\n",
        *(f"**{note}**\n" for note in simulated_note(model["simulated"])),
        *(f"- **{name}:** {fact}" for name, fact in facts.items() if fact),
        f"\n## Results\n\n{sentence}\n",
        *(["```", table.to_string(index=False), "```\n"] if len(table) else []),
        "## Use\n",
        "    sentivote score THIS_FOLDER reviews.csv --out scores.csv\n",
        "It can repeat its labelers' mistakes, and may do worse in other languages or kinds of text.",
        "The folder holds words of the training reviews and a hash of each, and no review.\n",
    ]
    return "\n".join(lines)


def held_out_results(model: Description) -> tuple[str, pd.DataFrame]:
    """A sentence and each label's figures, as the card, the report and the command line show them."""
    figures: FoldMetrics | Metrics
    if folds := model["folds"]:
        figures, where = folds, f"over {folds['count']} folds"
    elif validation := model["validation"]:
        figures, where = validation, f"on {validation['rows']:,} held-out texts"
    else:
        return "Too few reviews to hold any out, so it is neither measured nor calibrated.", pd.DataFrame()
    sentence = (
        f"Accuracy {_shown(figures['accuracy'])} and macro-F1 {_shown(figures['macro_f1'])} {where}. "
        "This is how well it follows its training labels, not how right they are."
    )
    table = pd.DataFrame(figures["per_class"]).T[["precision", "recall", "f1"]].map(_shown)
    return sentence, table.rename(columns={"f1": "F1"}).rename_axis("label").reset_index()


def _shown(figure: float | Spread) -> str:
    return f"{figure['mean']:.3f} ± {figure['sd']:.3f}" if isinstance(figure, dict) else f"{figure:.3f}"
