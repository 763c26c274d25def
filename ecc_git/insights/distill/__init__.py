"""Playbooks, avoid rules and skills, distilled from how tasks went."""
