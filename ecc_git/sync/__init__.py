"""Between machines and with a team. Git remotes and forges do the work; there is no server of ours."""
