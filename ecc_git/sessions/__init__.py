"""What happened in a host session: transcripts, their events and their project."""
