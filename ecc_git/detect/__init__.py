"""Finding lessons in what a person typed. Start at `scan`.

sources, sessions, unread    which sessions to read
sayings, journal             their typed messages, with fingerprints, and the local copy of them
reading/                     the request for a model or an agent, and its answer
hearing, signals, cues/      with no model: rules that are stated outright
counting, recurring/         with no model: requests that come back in several sessions
"""
