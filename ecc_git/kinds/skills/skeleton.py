"""Writing the skeleton of a new skill or team skill, for a person to fill in."""

from collections.abc import Sequence
from itertools import pairwise

from ecc_git.core import resources
from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.skills import generate, lint
from ecc_git.kinds.skills.generate import Draft, Step
from ecc_git.kinds.skills.record import check_new_name, without_fence
from ecc_git.records import yaml12
from ecc_git.records.document import parse
from ecc_git.records.kind import LESSON
from ecc_git.store.workspace import Workspace


def create(
    workspace: Workspace, scope: str, name: str, description: str, roles: Sequence[str]
) -> tuple[list[str], str | None]:
    """Commit a skill, or with roles a team skill. Return its paths, SKILL.md first, and the commit."""
    check_new_name(name)
    texts = {"SKILL.md": _skill_text(name, description, roles), **(_team_files(roles) if roles else {})}
    folder = f"{scope_folder(scope)}/skills/{name}"
    with workspace.transaction(scope) as transaction:
        if transaction.holds(folder):
            raise EccError("exists", f"The store has a skill called {name}.", "Choose another name.")
        for path, text in texts.items():
            transaction.write(f"{folder}/{path}", text)
        return [f"{folder}/{path}" for path in texts], transaction.commit(f"{LESSON}: add the skill {name}")


def _skill_text(name: str, description: str, roles: Sequence[str]) -> str:
    steps = [Step(f"Have {role} do its part, with `roles/{role}.md` as its brief.") for role in roles]
    draft = Draft(
        name,
        steps or [Step("Write the first step here.")],
        "user",
        when=[f"when the person asks for {name.replace('-', ' ')}"],
        when_not=["when the person asks for something else"],
        example="See [a worked example](examples/example.md)." if roles else "Show a request and its result.",
        done_when=["Every role has met its own Done When." if roles else "State how to check the result."],
        metadata=lint.MARK if roles else {},
    )
    links = "\n".join(f"- [{role}](roles/{role}.md)" for role in roles)
    members = resources.fill("team-skill/members.md", members=links) if roles else ""
    document = parse(generate.render("skill", draft) + members)
    if description.strip():
        document = document.with_fields({"description": description.strip()})
    return document.opening + without_fence(document.header) + document.closing + document.body


def _team_files(roles: Sequence[str]) -> dict[str, str]:
    """Return the files beside a team's SKILL.md, by path. The roles work in the order given."""
    for role in roles:
        check_new_name(role)
        if role in lint.KEYWORDS or roles.count(role) > 1:
            why = "is a Mermaid keyword" if role in lint.KEYWORDS else "is given twice"
            raise EccError("bad-name", f"The role {role} {why}.", "Choose another name.")
    nodes, chain = ["Task([Task])", *roles, "Done([Done])"], ["the lead", *roles, "the lead"]
    values = {
        "edges": "\n".join(f"    {first} --> {second}" for first, second in pairwise(nodes)),
        "order": "\n".join(f"{n}. {role} hands over to {chain[n + 1]}." for n, role in enumerate(roles, 1)),
        "roles": "\n".join(f"  {yaml12.dump_key(role)}:\n    tools: []\n    data: []" for role in roles),
    }
    texts = {part: resources.fill(f"team-skill/{part}", **values) for part in lint.REQUIRED_FILES}
    texts["examples/example.md"] = resources.fill("team-skill/example.md", **values)
    for before, role, after in zip(chain, roles, chain[2:], strict=False):
        title = role.replace("-", " ").capitalize()
        text = resources.fill("team-skill/role.md", title=title, role=role, before=before, after=after)
        texts[f"roles/{role}.md"] = text
    return texts
