"""The record format: reading, editing, checking and merging text. No I/O."""
