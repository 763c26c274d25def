"""What an agent is shown, and when."""
