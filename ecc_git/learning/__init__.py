"""From what people say in sessions to reviewed commits.

Start at `propose` and `decide`. In the order of a lesson's life:

    read       sources, sessions, past, sayings
    detect     detect/ (offline cues), model, signals
    propose    propose, scorer, assess, routing, abilities, facts, offers
    wait       proposal, inbox
    decide     decide, applying/, unverified
    undo       unlearn
    follow up  sticking/

`background` is the pass that runs all this unasked. It also runs:

    habits, mining/                  what recurs across sessions
    distill/                         playbooks, avoid rules and skills, from how tasks went
    upkeep, rounds                   bookkeeping in one commit, whose steps include
      daily/                         daily notes
      pieces, profiles               task records
      procedures, skill_uses         proposals from repeated use

Others: evolve/ (instincts into skills), tidy (room in the context), backlog, cache_use.
"""
