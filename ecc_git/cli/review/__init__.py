"""The `review` command: a checklist of proposals, or a numbered list where no checklist can run."""
