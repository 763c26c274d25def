"""Pure text: tokens, sentences, secrets."""
