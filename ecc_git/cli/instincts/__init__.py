"""Managing instincts and projects, and moving instincts in and out."""
