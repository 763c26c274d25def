"""The state machine of the teaching loop. An event that is not listed for a state is refused."""

from ecc_git.core.errors import EccError

TEACHING = "TEACHING_CURRENT_NODE"
AWAITING_RECALL = "AWAITING_RECALL"
ANSWERING_RECALL = "ANSWERING_RECALL"
ANSWERING_RECALL_SIDE = "ANSWERING_RECALL_SIDE_QUESTION"
PAUSED = "AWAITING_QUESTIONS_OR_CONTINUE"
ANSWERING_SIDE = "ANSWERING_SIDE_QUESTION"
FINAL_QUESTIONS = "FINAL_QUESTION_PHASE"
ANSWERING_FINAL_SIDE = "ANSWERING_FINAL_SIDE_QUESTION"
AUDIT = "FINAL_AUDIT"
REPAIR = "FINAL_AUDIT_REPAIR"
CONSENT = "DOCUMENT_CONSENT"
READY = "READY_TO_GENERATE"

TRANSITIONS: dict[str, dict[str, str]] = {
    TEACHING: {"teaching-complete": AWAITING_RECALL, "nothing-left": PAUSED},
    AWAITING_RECALL: {"learner-recall": ANSWERING_RECALL, "side-question": ANSWERING_RECALL_SIDE},
    ANSWERING_RECALL: {"answer-saved": PAUSED},
    ANSWERING_RECALL_SIDE: {"answer-saved": AWAITING_RECALL},
    PAUSED: {"side-question": ANSWERING_SIDE, "continue": TEACHING, "route-complete": FINAL_QUESTIONS},
    ANSWERING_SIDE: {"answer-saved": PAUSED},
    FINAL_QUESTIONS: {"side-question": ANSWERING_FINAL_SIDE, "no-more-questions": AUDIT},
    ANSWERING_FINAL_SIDE: {"answer-saved": FINAL_QUESTIONS},
    AUDIT: {"audit-pass": CONSENT, "audit-fail": REPAIR},
    REPAIR: {"repair-complete": AUDIT},
    CONSENT: {"consent": READY, "decline": FINAL_QUESTIONS},
    READY: {},
}
ANSWERING = tuple(state for state, events in TRANSITIONS.items() if "answer-saved" in events)
AWAITING_THE_LEARNER = (AWAITING_RECALL, PAUSED, FINAL_QUESTIONS)
ROUTE_IS_OPEN = (TEACHING, AWAITING_RECALL, ANSWERING_RECALL, ANSWERING_RECALL_SIDE, PAUSED, ANSWERING_SIDE)
QUESTIONS_CLOSED = (AUDIT, REPAIR, CONSENT, READY)
# The frontmatter's flags, each with the states in which it is true.
FLAGS = {"learner_closed_question_phase": QUESTIONS_CLOSED, "learner_consented_to_generation": (READY,)}

# For each state: the command that comes next, and why, in English and in Chinese.
_ANSWER = ("answer", "Answer the open question in full.", "完整回答当前的问题。")
NEXT: dict[str, tuple[str, str, str]] = {
    TEACHING: (
        "teach",
        "Teach the current node, then ask one recall question.",
        "讲解当前节点，再提一个回忆题。",
    ),
    AWAITING_RECALL: ("recall", "Wait for the learner's own answer.", "等学习者自己作答。"),
    ANSWERING_RECALL: (
        "answer",
        "Judge the recall and give the full answer.",
        "评判回忆作答，并给出完整答案。",
    ),
    ANSWERING_RECALL_SIDE: _ANSWER,
    PAUSED: ("continue", "Wait until the learner asks or says to go on.", "等学习者提问，或明确说继续。"),
    ANSWERING_SIDE: _ANSWER,
    FINAL_QUESTIONS: ("close-questions", "Ask whether any question is left.", "询问学习者是否还有问题。"),
    ANSWERING_FINAL_SIDE: _ANSWER,
    AUDIT: ("audit", "Audit the ledger.", "审计台账。"),
    REPAIR: ("audit", "Repair what blocks the audit, then audit again.", "修复阻塞项，然后重新审计。"),
    CONSENT: ("consent", "Ask whether to write the document.", "询问学习者是否生成学习文档。"),
    READY: ("document", "Write the study document.", "生成学习文档。"),
}


def after(state: str, event: str) -> str:
    if event not in TRANSITIONS.get(state, {}):
        command, advice, _ = NEXT.get(state, ("check", "The ledger's state is unknown.", ""))
        hint = f"{advice} Next: `ecc-git study {command}`."
        raise EccError("wrong-state", f"{event} is not allowed in {state}.", hint, state=state)
    return TRANSITIONS[state][event]
