"""Language by language: the rows, who could read them, and how far to trust their labels."""

import pandas as pd

from sentivote.reports.page.blocks import Section, Table
from sentivote.reports.readiness import MOST_ERROR
from sentivote.reports.wording import listed, percent
from sentivote.sentiment import UNKNOWN_LANGUAGE
from sentivote.summaries import LanguageFigures

_MOST_LANGUAGES = 15


def languages_section(by_language: dict[str, LanguageFigures]) -> Section | None:
    """`by_language` has the commonest first."""
    if not by_language:
        return None
    named = [("unknown" if code == UNKNOWN_LANGUAGE else code, one) for code, one in by_language.items()]
    shown, rest = named[:_MOST_LANGUAGES], named[_MOST_LANGUAGES:]
    cells = pd.DataFrame(
        {
            "Language": name,
            "Rows": f"{one['rows']:,}",
            "Likely error": percent(one["likely_error"]),
            "Of kept rows": percent(one["likely_error_of_kept"]),
            "Labelers that voted": ", ".join(one["voters"]) or "none",
        }
        for name, one in shown
    )
    if any(one["likely_error"] is not None for _, one in shown):
        paragraphs = ["The errors are the consensus’s own estimates, and no measurement."]
    else:
        paragraphs = ["This consensus gives no estimate of the error."]
        cells = cells.drop(columns=["Likely error", "Of kept rows"])
    most = MOST_ERROR["model"]
    if weak := [name for name, one in shown if (one["likely_error_of_kept"] or 0) > most]:
        paragraphs.append(f"Over {most:.0%} of the kept labels are likely to be wrong in: {listed(weak)}.")
    others = ", ".join(f"{name} {one['rows']:,}" for name, one in rest)
    table = Table("", others and f"Rows in rarer languages: {others}.", cells, prose=("Labelers that voted",))
    return Section("Languages", "Language by language", paragraphs, [table])
