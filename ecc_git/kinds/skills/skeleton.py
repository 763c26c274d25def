"""The skeleton of a new skill, for a person to fill in."""

from collections.abc import Sequence

from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.skills import generate, team
from ecc_git.kinds.skills.generate import Draft, Step
from ecc_git.kinds.skills.record import check_new_name, without_fence
from ecc_git.records.document import parse
from ecc_git.records.kind import LESSON
from ecc_git.store.workspace import Workspace


def create(
    workspace: Workspace, scope: str, name: str, description: str, roles: Sequence[str]
) -> tuple[list[str], str | None]:
    """With roles, a team. Returns the paths written, SKILL.md first, and the commit."""
    check_new_name(name)
    texts = {"SKILL.md": _skill_text(name, description, roles), **(team.render(roles) if roles else {})}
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
        example="See [a worked example](examples/example.md)." if roles else "Show a request and its result.",
        done_when=["Every role has met its own Done When." if roles else "State how to check the result."],
        metadata=team.MARK if roles else {},
    )
    document = parse(generate.render("skill", draft) + (team.members_text(roles) if roles else ""))
    if description.strip():
        document = document.with_fields({"description": description.strip()})
    return document.opening + without_fence(document.header) + document.closing + document.body
