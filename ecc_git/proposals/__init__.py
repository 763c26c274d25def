"""Proposals, from the signals that make them to the commits that apply them.

signal, proposal, changes         define the types
intake, scorer                    add signals up to proposals
offers, skills                    make the proposals that the tool itself comes up with
assess                            decides what is offered for review, using router, known and guards
inbox, file_format, unverified    keep proposals in local files
decide                            carries out the reviewer's decisions, using amendment, commit and applying/
unlearn                           undoes a lesson
"""
