"""Moving in from WorkBuddy."""
