"""Commands that rate tasks, report on them and find playbooks for them."""
