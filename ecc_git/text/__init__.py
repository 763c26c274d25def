"""Functions on plain text: terms, sentences, similarity, shell words and secrets."""
