"""Commands that create, check and configure the store."""
