"""The record format: parsing, editing, validating and merging text, with no access to the store."""
