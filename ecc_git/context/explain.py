"""What `ecc-git context` reports: the whole context, the size of each layer, and what was left out."""

from typing import Any

from ecc_git.context.assemble import Context
from ecc_git.context.layers import NO_ROOM, Layer, joined, used
from ecc_git.core import clock
from ecc_git.instructions.files import loaded_text
from ecc_git.kinds.instincts.confidence import APPROVED, STAYS_STABLE, effective
from ecc_git.kinds.memory.trust import HIDDEN_BELOW
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace


def whole_context(
    workspace: Workspace, prompt: str = "", host: str = "", explain: bool = False
) -> dict[str, Any]:
    loaded = loaded_text(workspace.project.worktree, host)
    context = Context(workspace.index, workspace.reach, workspace.store.settings, clock.now(), loaded)
    stable = context.stable()
    layers = stable.layers + context.current(stable)
    addition = context.for_prompt(prompt, {row.id for row in stable.rows}, used(layers))
    layers += [addition.layer, addition.playbook.layer]
    return {
        "text": joined(layers),
        "stable": [row.id for row in stable.rows],
        "relevant": [row.id for row in addition.matched],
        "playbook": addition.playbook.match.summary() if addition.playbook.match else None,
        "left_out": stable.left_out,
        "budget": context.budget,
        "layers": {
            layer.name: {"size": used([layer]), "ids": [row.id for row in layer.rows]} for layer in layers
        },
        **({"omitted": _omitted(context, layers)} if explain else {}),
    }


def _omitted(context: Context, layers: list[Layer]) -> list[dict[str, str]]:
    shown = {row.path for layer in layers if layer.name != "pointers" for row in layer.rows}
    reasons = {row.path: (row, reason) for layer in reversed(layers) for row, reason in layer.left_out}
    hidden = context.index.hidden(context.scopes)
    for row in (row for kind in ("instinct", "fact") for row in context.index.of_kind(kind, context.scopes)):
        reason = "a nearer record has the same id" if row.path in hidden else _reason(row, context.now)
        reasons.setdefault(row.path, (row, reason))
    return [
        {"id": r.id, "kind": r.kind, "reason": why}
        for path, (r, why) in sorted(reasons.items())
        if path not in shown
    ]


def _reason(row: Row, now: float) -> str:
    if row.stable_until > now:
        return NO_ROOM
    if error := row.data.get("error"):
        return f'it is given when a command prints "{error}"'
    if paths := row.data.get("paths"):
        return f"it is given when the agent reads or edits {', '.join(paths)}"
    if row.kind == "fact" and row.weight < HIDDEN_BELOW:
        return f"its trust is under {HIDDEN_BELOW}"
    if row.kind == "fact":
        return "it is no key fact, and the prompt does not call for it"
    if row.weight < APPROVED:
        return f"its confidence is under {APPROVED}, and the prompt does not call for it"
    faded = effective(row.weight, row.decays_from, now) < STAYS_STABLE
    return f"it has decayed under {STAYS_STABLE}" if faded else "a skill was made of it"
