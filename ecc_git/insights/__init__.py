"""What works: how lessons, tasks and sessions went."""
