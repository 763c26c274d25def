"""Writing an approved proposal, as each kind of record that it can become."""
