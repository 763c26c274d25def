"""Proposals, from the signals that make them to the commits that apply them.

signal, proposal    define the types
intake              adds signals up to proposals
offers, skills      make the proposals that the tool itself comes up with
assess              decides what is offered for review, using router, known and guards
inbox               keeps proposals in local files
decide, commit      carry out the reviewer's decisions
unlearn             undoes a lesson
"""
