"""Paid services, their in-process mocks, and emulators of their wire protocols."""
