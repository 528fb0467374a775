"""The services' wire protocols on loopback.

Limits and prices are written out again here, on purpose: the emulators check the adapters, so the two share
no code for them.
"""

from sentivote.labelers.cloud.emulator.desk import Conditions
from sentivote.labelers.cloud.emulator.server import Emulator

__all__ = ["Conditions", "Emulator"]
