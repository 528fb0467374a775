"""The HTML report. Each module here makes one section out of the blocks in `blocks`."""
