"""The playbook kind: a procedure distilled from tasks that went well."""

from ecc_git.records.document import Document
from ecc_git.records.kind import LESSON, SHARD, Entry, Kind


def _describe(document: Document) -> Entry:
    return Entry(
        text=document.body.strip(), cue=document.string("title"), name=" ".join(document.strings("keywords"))
    )


PLAYBOOK = Kind("playbook", rf"playbooks/{SHARD}(?P<id>[^/]+)\.md", LESSON, _describe, folder="playbooks")
