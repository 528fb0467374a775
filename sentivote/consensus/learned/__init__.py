"""A label model for voters that are themselves models."""

from sentivote.consensus.learned.method import Learned

__all__ = ["Learned"]
