"""Commands that propose, apply and revert lessons, and show whether the lessons help."""
