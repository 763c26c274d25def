"""The background pass, and what it learns besides the lessons that `detect` finds in typed messages.

    background, backlog              the pass, and the sessions that it has yet to read
    propose                          a scan or a report, with the follow-up of any repeats
    sticking/                        relapses, evidence, and whether a lesson helps
    habits, mining/                  what recurs in the agent's work
    distill/                         playbooks, avoid rules and skills, from how tasks went
    upkeep, rounds                   bookkeeping in one commit, whose steps include
      daily/                         daily notes
      pieces, profiles               task records
      procedures, skill_uses         proposals from repeated use

Others: evolve/ (instincts into skills), tidy (room in the context), past, cache_use.
"""
