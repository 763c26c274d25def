"""Commands that connect coding agents, check the connection and control recording."""
