"""What a project's shared files tell a host already, apart from what we published."""

from collections import defaultdict

from ecc_git.instructions.files import loaded_files
from ecc_git.instructions.generated import OWN_BLOCK, managed_blocks
from ecc_git.instructions.rules import rules_of, statements_in
from ecc_git.publish.items import Item
from ecc_git.records.lines import split_lines
from ecc_git.text.advice import gist, is_stated_by
from ecc_git.text.phrases import comparable


class Stated:
    def __init__(self, root: str, host: str) -> None:
        shared = [file for file in loaded_files(root, host) if file.is_always_loaded and not file.is_personal]
        rules = [rule for file in shared for rule in rules_of(file) if rule.block != OWN_BLOCK]
        statements = [text for rule in rules if rule.is_loaded for text in statements_in(rule.text)]
        self.texts = {file.name: comparable(_without_our_block(file.text)) for file in shared}
        self.wordings = set(map(comparable, statements))
        self.by_term: dict[str, set[str]] = defaultdict(set)
        for statement in statements:
            for term in gist(statement):
                self.by_term[term].add(statement)

    def has(self, item: Item) -> bool:
        # An edit is in its file only on the branches that have its commit.
        if item.written_into in self.texts and comparable(item.rule) in self.texts[item.written_into]:
            return True
        # A rule that the files state for all work holds under any trigger too.
        wordings = {item.text, item.rule or item.text}
        near = {statement for term in gist(item.text) for statement in self.by_term.get(term, ())}
        return any(comparable(wording) in self.wordings for wording in wordings) or any(
            is_stated_by(statement, wording) for statement in near for wording in wordings
        )


def _without_our_block(text: str) -> str:
    ours = {number for block in managed_blocks(text) if block.name == OWN_BLOCK for number in block.lines}
    return "".join(line for number, line in enumerate(split_lines(text)) if number not in ours)
