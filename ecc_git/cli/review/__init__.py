"""The `review` command: a checklist of proposals, or a numbered list where no checklist can run."""

from ecc_git.cli.review.command import review, review_in_terminal, show_review

__all__ = ["review", "review_in_terminal", "show_review"]
