"""The operations that plan a study's route (Steps, scenarios and call nodes) and move along it."""

from ecc_git.core.errors import EccError
from ecc_git.study import states
from ecc_git.study.ledger.draft import FINAL_NODES, FINAL_STEPS, Draft, Place, today
from ecc_git.study.markup import Row
from ecc_git.study.operations.fields import Field, Operation, Values, may, need, operation
from ecc_git.study.readiness import is_agreement, route_blockers
from ecc_git.study.vocabulary import TRACED, YES_NO

_WHY = (
    may("reason", "Why the route changes. Needed to skip, defer or mark stale."),
    may("impact", "What the learner loses by it. Needed where nodes are left out."),
    may("acceptance", "The learner's words of agreement. Needed to skip, defer or mark stale."),
)
_STEP = (
    need("id", "Its number, such as 2 or 4.1."),
    may("topic", "What it teaches. Needed for a new Step."),
    may("criterion", "What the learner must be able to do. Needed for a new Step."),
    may("required", "Yes by default.", YES_NO),
    may("status", "Only `done` makes it done.", ("planned", "skipped", "stale")),
    may("next", "The decision that follows it."),
    *_WHY,
)
_SCENARIO = (
    need("id", "Such as RUN-train."),
    may("name", "What happens in it. Needed for a new scenario."),
    may("entry", "Its entry point or command. Needed for a new scenario."),
    may("output", "What it produces."),
    may("verification", "How it was or will be checked: by reading, or by a run."),
    may("required", "Yes by default.", YES_NO),
    may("status", "It is traced or verified once its nodes are.", ("planned", "skipped")),
    *_WHY,
)
_NODE = (
    may("id", "The node to change. A new one gets the next NODE id."),
    need("symbol", "Its class or function."),
    need("scenario", "The scenario that runs it."),
    need("micro_step", "Such as 2.1, in Step 2."),
    may("order", "Its place in the call order; last by default."),
    may("caller", "The node that calls it, by id or by its symbol, or what else does."),
    may("downstream", "The nodes that it calls. By default those that name it as their caller."),
    may("io", "Its input and output."),
    may("prerequisites", "What must be learned first."),
    may(
        "status",
        "Only `done` makes it traced or verified.",
        ("discovered", "planned", "blocked-prerequisite", "deferred", "skipped", "stale"),
    ),
    may("revisit", "When to come back to it. Needed to skip or defer, like `impact`."),
    *_WHY,
)
_NEW = {"required": "yes", "status": "planned"}  # the defaults of a new Step or scenario
_LEFT_OUT = ("skipped", "deferred", "stale")


def _require(values: Values, names: tuple[str, ...], what: str) -> None:
    if missing := [name for name in names if name not in values]:
        raise EccError("bad-input", f"{what} needs {', '.join(missing)}.", "Add that, and send it again.")


def _skip_nodes(draft: Draft, name: str, nodes: list[Row], values: Values) -> None:
    """Skip the unfinished nodes of a skipped Step or scenario, which would otherwise still be taught."""
    for node in nodes if values.get("status") == "skipped" else ():
        _require(values, ("impact",), f"Skipping {name} with its nodes")
        revisit = draft.say(f"when {name} is taken up again", f"重新安排 {name} 时")
        why = {key: values[key] for key in ("reason", "impact", "acceptance")}
        draft.put("nodes", node["id"], status="skipped", revisit=revisit, **why)


def _record_adjustment(draft: Draft, name: str, old: Row | None, values: Values, *more: str) -> None:
    """Check and log a change to the route. Leaving anything out needs the learner's agreement."""
    status = values.get("status", "")
    made_optional = old is not None and old["required"] != "no" and values.get("required") == "no"
    if status in _LEFT_OUT or made_optional:
        _require(values, ("reason", "acceptance", *more), f"Leaving out {name}")
        if not is_agreement(values["acceptance"]):
            hint = "Ask the learner whether to leave it out, and give their plain yes."
            raise EccError("bad-input", "The acceptance does not read as agreement.", hint)
    elif (status or old is None) and draft.state not in states.ROUTE_IS_OPEN:
        hint = "Record it as an open item, or start another study for it."
        raise EccError("wrong-state", f"The route is complete, so {name} could not be taught.", hint)
    if "reason" in values:
        row = {key: values.get(key, "none") for key in ("reason", "impact")}
        row["confirmed"] = values.get("acceptance", "none")
        draft.append("adjustments", date=today(), change=f"{name}: {status}" if status else name, **row)


def _step(draft: Draft, values: Values) -> str:
    name = values["id"].removeprefix("Step").strip()
    old = draft.row("steps", name)  # a ledger from elsewhere may have 4.x or 6+
    if not old and not all(part.isdecimal() for part in name.split(".")):
        raise EccError("bad-input", f"{name!r} is not a Step number.", "Write it like 2 or 4.1.")
    if not old:
        _require(values, ("topic", "criterion"), f"The new Step {name}")
    _record_adjustment(draft, f"Step {name}", old, values)
    _skip_nodes(draft, f"Step {name}", draft.nodes_left(name), values)
    why = {"evidence": values["reason"], "tx": draft.tx} if values.get("status") in _LEFT_OUT else {}
    draft.put("steps", name, **({} if old else _NEW) | values | why)
    return f"Step {name}"


def _scenario(draft: Draft, values: Values) -> str:
    name: str = "RUN-" + values["id"].removeprefix("RUN-")
    if not (name.isascii() and name.replace("-", "_").isidentifier()):
        raise EccError("bad-input", f"{name!r} is not a scenario id.", "Write it like RUN-train.")
    old = draft.row("scenarios", name)
    if not old:
        _require(values, ("name", "entry"), f"The new scenario {name}")
    _record_adjustment(draft, name, old, values)
    own = [node for node in draft.rows("nodes") if node["scenario"] == name]
    _skip_nodes(draft, name, [node for node in own if node["status"] not in FINAL_NODES], values)
    draft.put("scenarios", name, **({} if old else _NEW) | values)
    return name


def _same_node(draft: Draft, cells: Values) -> Row | None:
    """Find an existing node with these cells, so that sending a route again adds no duplicate."""
    keys = ("symbol", "scenario", "micro_step")
    return next((row for row in draft.rows("nodes") if all(row[key] == cells[key] for key in keys)), None)


def _node(draft: Draft, values: Values) -> str:
    cells = dict(values)
    if "scenario" in values:
        cells["scenario"] = "RUN-" + values["scenario"].removeprefix("RUN-")
        draft.existing("scenarios", cells["scenario"])
    old = draft.existing("nodes", values["id"]) if "id" in values else _same_node(draft, cells)
    name = old["id"] if old else draft.new_id("NODE")
    if "micro_step" in values:
        draft.existing("steps", draft.step_of(values["micro_step"]) or values["micro_step"])
    if not values.get("order", "1").isdecimal():
        raise EccError("bad-input", "order must be a whole number.", "Write it like 3.")
    _record_adjustment(draft, name, old, values, "impact", "revisit")
    callers = (
        row for row in reversed(draft.rows("nodes")) if values.get("caller") in (row["id"], row["symbol"])
    )
    if caller := next(callers, None):
        cells["caller"] = caller["id"]
        called = [other for other in caller["downstream"].split(", ") if other not in ("", "none", name)]
        draft.put("nodes", caller["id"], downstream=", ".join([*called, name]))
    new = {} if old else {"order": str(len(draft.rows("nodes")) + 1), "status": "planned"}
    draft.put("nodes", name, **new | cells)
    return name


@operation(
    "route",
    "--from-json route.json",
    Field("steps", "The Steps.", each=_STEP),
    Field("scenarios", "The runs that are followed.", each=_SCENARIO),
    Field("nodes", "The calls, in order.", each=_NODE),
)
def _route(draft: Draft, values: Values) -> str:
    """Set or adjust the route. The first one replaces the suggested Steps after Step 0."""
    if not values:
        raise EccError("bad-input", "The route is empty.", _route.described())
    return _change_route(draft, values, replaces_suggested="steps" in values and not draft.rows("nodes"))


def _change_route(draft: Draft, values: Values, replaces_suggested: bool = False) -> str:
    named = [_step(draft, step) for step in values.get("steps", ())]
    if replaces_suggested:
        carded = [f"Step {draft.step_of(card['step'])}" for card in draft.rows("cards")]
        for step in draft.having("steps", "planned"):
            if f"Step {step['id']}" not in named + carded and draft.log.row("steps", step["id"]):
                draft.remove("steps", step["id"])
    named += [_scenario(draft, scenario) for scenario in values.get("scenarios", ())]
    named += [_node(draft, node) for node in values.get("nodes", ())]
    settle_scenarios(draft)
    _settle_steps(draft)
    left = draft.places_left()
    if draft.state == states.TEACHING and not left:
        draft.move("nothing-left")
    elif draft.state == states.TEACHING:
        nearest = [place for place in left if place.step == draft.place.step]
        _go_to(draft, draft.place if draft.place in left else (nearest or left)[0])
    return draft.did("route", ", ".join(named))


def finish_step(draft: Draft, step: str, card: str, mastery: str) -> None:
    draft.put("steps", step, status="done", card=card, tx=draft.tx, evidence=mastery)


def _settle_steps(draft: Draft) -> None:
    """Finish each active Step whose remaining nodes have all been left out."""
    for step in draft.having("steps", "active"):
        nodes = [row for row in draft.rows("nodes") if draft.step_of(row["micro_step"]) == step["id"]]
        traced = {node["id"] for node in nodes if node["status"] in TRACED}
        cards = [
            card for card in draft.rows("cards") if card["node"] in traced and card["step"] == step["id"]
        ]
        is_cut_short = any(node["status"] in _LEFT_OUT for node in nodes)
        if cards and is_cut_short and not draft.nodes_left(step["id"]):
            finish_step(draft, step["id"], cards[-1]["id"], cards[-1]["mastery"])


def settle_scenarios(draft: Draft) -> None:
    for scenario in draft.rows("scenarios"):
        found = {node["status"] for node in draft.rows("nodes") if node["scenario"] == scenario["id"]}
        studied = found - set(_LEFT_OUT)
        if scenario["status"] == "skipped" or not found:
            continue
        status = "verified" if studied == {"verified"} else "traced"
        is_finished = studied and found <= set(FINAL_NODES)
        draft.put("scenarios", scenario["id"], status=status if is_finished else "planned")


def _go_to(draft: Draft, place: Place) -> None:
    for table in ("steps", "nodes"):
        for row in draft.having(table, "active"):
            draft.put(table, row["id"], status="planned")
    if draft.existing("steps", place.step)["status"] not in FINAL_STEPS:
        draft.put("steps", place.step, status="active")
    if node := draft.row("nodes", place.node):
        draft.put("nodes", place.node, status="active")
        draft.set_front(current_scenario=node["scenario"])
    draft.set_front(
        current_step=place.step,
        current_micro_step=node["micro_step"] if node else place.step,
        current_node_id=place.node,
        continuation_node_id=place.node,
    )
    draft.log_edit.set_values("current", {"position": f"Step {place}"})


@operation(
    "continue",
    "--tx TX-0007",
    need("tx", "The study's last transaction when they said it. Any later save voids the continue."),
    may("again", "Teach the same node once more.", YES_NO),
    teaches=True,
)
def _continue(draft: Draft, values: Values) -> str:
    """Go on, because the learner has just said so. After the last node come the final questions."""
    states.after(draft.state, "continue")
    if values["tx"] != (last := draft.front["last_transaction_id"]):
        message = f"That continue was for {values['tx']}, and the study is at {last}."
        raise EccError("stale-continue", message, "Ask the learner again whether to go on.")
    draft.require_questions_settled()
    again, left = values.get("again") == "yes", draft.places_left()
    if draft.is_unfinished() and not again:
        hint = "Save its card and run `study done`; or skip it; or teach it anew with `--again yes`."
        raise EccError("unfinished", f"Step {draft.place} is not done.", hint)
    if not left and not again:
        if blockers := route_blockers(draft.log):  # nothing can be added by the time of the audit
            message = "\n  ".join(["The route cannot end yet:", *(blocker.message for blocker in blockers)])
            raise EccError("unfinished", message, "Add what is missing with `study route`, or skip it.")
        draft.move("route-complete")
        return draft.did("end")
    draft.move("continue")
    if not again:
        _go_to(draft, left[0])
    return draft.did("continue", f"Step {draft.place}")


def _for_one_item(name: str, fields: tuple[Field, ...], example: str) -> Operation:
    def apply(draft: Draft, values: Values) -> str:
        return _change_route(draft, {f"{name}s": [values]})

    return Operation(name, f"Add one {name} to the route, or change one.", example, fields, apply)


OPERATIONS = (
    _route,
    _for_one_item("step", _STEP, '--id 1 --status skipped --reason "Known already" --acceptance "Skip it"'),
    _for_one_item(
        "scenario", _SCENARIO, '--id RUN-count --name "Count a file" --entry "python main.py a.txt"'
    ),
    _for_one_item("node", _NODE, "--symbol main --scenario RUN-count --micro-step 2.1"),
    _continue,
)
