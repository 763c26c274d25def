"""What happened in a session, in the same terms for every host: events, project and the hook's log."""
