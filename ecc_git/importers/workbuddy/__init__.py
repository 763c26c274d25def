"""Migration from WorkBuddy's memory folder."""
