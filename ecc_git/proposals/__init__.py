"""Proposals, from the signals that make them to the commits that apply them.

signal, proposal, changes    the types
intake, scorer, offers       taking in signals, and what the tool itself came up with
assess                       what is offered; it uses routing, known, facts, rivals and guarding
inbox, saved, unverified     the local files in which proposals wait
decide                       the reviewer's decisions; it uses amending, commit and applying/
unlearn                      undoing a lesson
"""
