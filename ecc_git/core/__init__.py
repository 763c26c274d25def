"""What every package needs: the clock, errors, files, locks, settings and the git program."""
