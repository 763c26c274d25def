"""Which instruction files each coding agent loads by itself, agents that we cannot install into included."""

from typing import NamedTuple


class RuleFolder(NamedTuple):
    """A folder of rule files, each of which may be confined to some paths by a key of its frontmatter."""

    path: str
    suffix: str
    key: str
    always_key: str = ""  # If the host has one, a file without it and without paths loads only on request.
    lists_globs: bool = False  # Its globs are a YAML list, and not one string with commas.
    is_yaml: bool = True  # If not, the host takes a quotation mark to be part of a glob.


class Loading(NamedTuple):
    host: str
    # Of each group, the host loads the first set of which any file exists. New rules go into the first.
    groups: tuple[tuple[tuple[str, ...], ...], ...]
    user_files: tuple[str, ...] = ()  # below the home folder; the first that exists is loaded
    nested: tuple[str, ...] = ()  # names that it also loads from subfolders, for work in them
    rule_folders: tuple[RuleFolder, ...] = ()  # the first is its own
    user_rule_folder: RuleFolder | None = None
    import_hops: int = 0  # how far it follows `@path`
    byte_limit: int | None = None  # of the project's text
    drops_comments: bool = False
    marks: tuple[str, ...] = ()  # files and folders which show that a project is used with this host


PERSONAL_FILES = ("CLAUDE.local.md",)  # in the project, but not committed
SHARED_FILE = "AGENTS.md"  # the file that most hosts read

_CLAUDE_RULES = RuleFolder(".claude/rules", ".md", "paths", lists_globs=True)
_COPILOT_FILE = ".github/copilot-instructions.md"
NEW_FILES = (SHARED_FILE, "CLAUDE.md", "GEMINI.md", _COPILOT_FILE)  # what `publish` may create, best first
LOADINGS = {
    loading.host: loading
    for loading in (
        Loading(
            "claude",
            groups=((("CLAUDE.md", ".claude/CLAUDE.md"), ("AGENTS.md",)), (PERSONAL_FILES,)),
            user_files=(".claude/CLAUDE.md",),
            nested=("CLAUDE.md",),
            rule_folders=(_CLAUDE_RULES,),
            user_rule_folder=_CLAUDE_RULES,
            import_hops=4,
            drops_comments=True,
            marks=("CLAUDE.md", ".claude"),
        ),
        Loading(
            "codex",
            groups=((("AGENTS.override.md",), ("AGENTS.md",)),),
            user_files=(".codex/AGENTS.override.md", ".codex/AGENTS.md"),
            nested=("AGENTS.override.md", "AGENTS.md"),
            byte_limit=32_768,
            marks=("AGENTS.md", "AGENTS.override.md", ".codex"),
        ),
        Loading(
            "gemini",
            groups=((("GEMINI.md",),),),
            user_files=(".gemini/GEMINI.md",),
            nested=("GEMINI.md",),
            import_hops=5,
            marks=("GEMINI.md", ".gemini"),
        ),
        Loading(
            "copilot",
            groups=((("AGENTS.md", _COPILOT_FILE, "CLAUDE.md", "GEMINI.md"),),),
            user_files=(".copilot/copilot-instructions.md",),
            rule_folders=(RuleFolder(".github/instructions", ".instructions.md", "applyTo"), _CLAUDE_RULES),
            marks=(_COPILOT_FILE, ".github/instructions"),
        ),
        Loading(
            "opencode",
            groups=((("AGENTS.md",), ("CLAUDE.md",)),),
            user_files=(".config/opencode/AGENTS.md",),
            nested=("AGENTS.md",),
            marks=(".opencode", "opencode.json", "opencode.jsonc"),
        ),
        Loading(
            "cursor",
            groups=((("AGENTS.md", "CLAUDE.md", ".cursorrules"),),),
            rule_folders=(RuleFolder(".cursor/rules", ".mdc", "globs", "alwaysApply", is_yaml=False),),
            marks=(".cursor", ".cursorrules"),
        ),
    )
}
