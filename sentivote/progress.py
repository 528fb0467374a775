"""Progress bars: on standard error, and only once work has proved slow."""

import sys

from tqdm import tqdm


def progress_bar(description: str, total: int | None, unit: str = "texts") -> tqdm:
    """A bar to `update` and close. In a log file it writes a line every half minute at most."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=description, total=total, unit=f" {unit}", delay=max(interval, 1), mininterval=interval,
        maxinterval=60, leave=False,
    )  # fmt: skip
