"""The study document, which teaches a finished study to a reader who was not there.

`generator.generate` writes and commits it: in English as a `book`, and in Chinese as the `form` that
project-code-study prescribes. `checks.check` validates a document of schema 1.0 to 1.2.
"""
