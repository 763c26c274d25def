"""The background pass, which learns from logged sessions and does the store's bookkeeping."""
