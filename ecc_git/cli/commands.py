"""The table of commands. The help and shell completion read it, so they import no command."""

from importlib import import_module
from typing import NamedTuple

import click


class Entry(NamedTuple):
    name: str
    module: str  # relative to ecc_git.cli
    summary: str  # short enough for one line of `ecc-git help --all`

    def load(self) -> click.Command:
        """Import the module and return its command of this name."""
        members = vars(import_module(f"ecc_git.cli.{self.module}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == self.name)


DAILY = "Every day"
AREAS = {
    DAILY: [
        Entry("install", "agents.install", "Connect your coding agent."),
        Entry("review", "review.command", "Choose which proposed lessons your agent should keep."),
        Entry("status", "lessons.status", "Show the lessons that apply here and what awaits review."),
    ],
    "Learning": [
        Entry("propose", "lessons.propose", "Read agent sessions and propose lessons."),
        Entry("proposals", "lessons.proposals", "List the proposals that await review."),
        Entry("apply", "lessons.decide", "Approve proposals and commit them."),
        Entry("reject", "lessons.decide", "Reject proposals."),
        Entry("revert", "lessons.decide", "Undo a lesson or a commit."),
        Entry("prune", "lessons.proposals", "Delete old proposals."),
    ],
    "Instruction files": [
        Entry("audit", "instructions.audit", "Find ignored, stale and conflicting rules."),
    ],
    "Looking up": [
        Entry("search", "lookup.records", "Search lessons, facts and other records."),
        Entry("show", "lookup.records", "Print one record or proposal in full."),
        Entry("log", "lookup.records", "List the store's commits, newest first."),
        Entry("context", "lookup.overview", "Print the text that an agent is given."),
        Entry("why", "lessons.effect", "Show where a lesson came from and what happened since."),
        Entry("impact", "lessons.effect", "Compare corrections before and after each lesson."),
        Entry("dashboard", "lookup.overview", "Write an HTML overview of the store."),
    ],
    "Agents": [
        Entry("doctor", "agents.doctor", "Check the installation and say how to fix each problem."),
        Entry("uninstall", "agents.install", "Disconnect a coding agent."),
        Entry("pause", "agents.observer", "Stop recording sessions."),
        Entry("resume", "agents.observer", "Start recording sessions again."),
        Entry("observer", "agents.observer", "Run the background pass, or show its last result."),
        Entry("mcp", "agents.observer", "Serve the store to an agent over MCP."),
    ],
    "Instincts": [
        Entry("instinct", "instincts.instinct", "Add, edit, confirm, guard or remove an instinct."),
        Entry("evolve", "instincts.evolve", "Group related instincts into skills, commands and agents."),
        Entry("promote", "instincts.instinct", "Make a project's instinct apply in every project."),
        Entry("import", "instincts.transfer", "Import instincts from files, folders or URLs."),
        Entry("export", "instincts.transfer", "Export instincts in a format that ECC can read."),
        Entry("migrate", "instincts.transfer", "Import all the data of ECC or WorkBuddy."),
    ],
    "Skills": [Entry("skill", "skills.group", "Store skills, link them to agents and restore their edits.")],
    "Memory": [
        Entry("memory", "memory.facts", "Manage facts and daily notes."),
        Entry("session", "memory.session", "List, show and search past agent sessions."),
        Entry("maintain", "memory.upkeep", "Run overdue upkeep in all projects."),
    ],
    "Tasks": [
        Entry("task", "memory.task", "Track a task's goal, steps and results across sessions."),
        Entry("feedback", "insights.group", "Rate how a task went."),
        Entry("insights", "insights.group", "Report on past tasks and propose playbooks."),
        Entry("match", "insights.group", "Find the playbooks that fit a request."),
    ],
    "Studying code": [
        # `study.document` imports the group and completes it.
        Entry("study", "study.document", "Study a codebase step by step and record the progress.")
    ],
    "Sharing": [
        Entry("sync", "sync.sync", "Fetch, merge and push the store, and update team stores."),
        Entry("team", "sync.team", "Create a team store or subscribe to one."),
        Entry("share", "sync.team", "Offer records to a team as a pull request."),
        Entry("publish", "instructions.publish", "Write lessons into the files that agents load."),
        Entry("purge", "sync.sync", "Remove a secret from the store and its history."),
    ],
    "The store": [
        Entry("init", "store.init", "Create the store, or repair its git hooks."),
        Entry("save", "store.validate", "Validate and commit the files that you edited by hand."),
        Entry("validate", "store.validate", "Check records and skills for errors."),
        Entry("projects", "instincts.projects", "List, link, merge or delete projects."),
        Entry("config", "store.config", "Read and change settings."),
        Entry("semantic", "store.config", "Set up search by meaning, with a local model."),
    ],
    "Getting help": [
        Entry("help", "help", "Show the help of a command, or list every command."),
        Entry("demo", "demo", "Try ecc-git on sample sessions in a temporary store."),
        Entry("completion", "help", "Print a shell completion script."),
    ],
}
LISTED = {entry.name: entry for entries in AREAS.values() for entry in entries}
COMMANDS = LISTED | {"git": Entry("git", "store.validate", "Run the store's git hooks and merge driver.")}
