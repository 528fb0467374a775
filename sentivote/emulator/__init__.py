"""The services' wire protocols on loopback, and their mocks in this process.

Limits and prices are written out again here, on purpose: the emulators check the adapters, so the two share
no code for them.
"""

from sentivote.emulator.server import Emulator
from sentivote.emulator.service import Conditions
