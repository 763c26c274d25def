"""Setting ecc-git up inside Claude Code and Codex."""
