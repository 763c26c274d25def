"""From what people say in sessions to reviewed commits.

Start at `propose` and `decide`. In the order of a lesson's life:

    read       sources, sessions, past, sayings
    detect     detect/ (offline cues), model, signals
    propose    propose, scorer, assess, routing, guarding, abilities, facts, offers
    wait       proposal, inbox
    decide     decide, and as_instinct, as_edit, as_skill, as_fact, which write each kind
    undo       unlearn
    follow up  verdicts, relapses, outcomes, story (`why`), impact

`background` is the pass that runs all this unasked. It also runs:

    habits, mining/                  what recurs across sessions
    distil, distil_*                 playbooks, avoid rules and skills, from how tasks went
    upkeep, rounds                   bookkeeping in one commit, whose steps include
      days, day_items, day_model     daily notes
      pieces, profiles               task records
      procedures, skill_uses         proposals from repeated use

Others: evolve/ (instincts into skills), tidy (room in the context), backlog, cache_use.
"""
