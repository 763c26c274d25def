"""What becomes of a stored lesson: confirmations, relapses, guards, and whether it helps."""
