"""Which voters in a file of votes or labels were mocks or emulators."""

from collections.abc import Iterable
from contextlib import suppress

from sentivote.errors import SentivoteError
from sentivote.store.workspace import Workspace


def simulated_among(labelers: Iterable[str], workspace: Workspace) -> list[str]:
    """Ours say so in their names. The ledger also knows plug-ins, and students that learned from mocks."""
    known: set[str] = set()
    with suppress(SentivoteError), workspace.ledger() as ledger:  # these verbs need no workspace
        known = {name for (name,) in ledger.rows("SELECT name FROM labelers WHERE simulated")}
    return [name for name in labelers if name.startswith(("mock-", "emulated-")) or name in known]
