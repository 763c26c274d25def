"""The store itself: making, checking and configuring it."""
