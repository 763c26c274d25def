"""Finding the requests that a person makes in several sessions, in any language."""
