"""How tasks went, and the playbooks made from that."""
