"""Paid services: an adapter for each, and the sending that they share."""
