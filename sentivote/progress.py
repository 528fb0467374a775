"""Progress bars: on standard error, at a terminal alone, and only once work has proved slow."""

from tqdm import tqdm


def progress_bar(description: str, total: int | None, unit: str = "texts") -> tqdm:
    """A bar to `update` and close."""
    return tqdm(
        desc=description, total=total, unit=f" {unit}", delay=1, mininterval=0.2, leave=False, disable=None
    )
