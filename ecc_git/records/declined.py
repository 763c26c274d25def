"""A rejected proposal: the hashes of what was said, and no text."""

from ecc_git.records.kind import BOOKKEEPING, SHARD, Entry, Kind

DECLINED = Kind(
    "declined",
    rf"declined/{SHARD}(?P<id>[^/]+)\.md",
    BOOKKEEPING,
    lambda document: Entry(data={"signals": document.strings("signals")}),
    folder="declined",
    searchable=False,
)
