"""The background pass, and the bookkeeping that it does in one commit."""
