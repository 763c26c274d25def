"""The table of kinds. A new kind is one more entry here."""

from ecc_git.kinds.instincts.record import INSTINCT
from ecc_git.kinds.memory.daily import DAILY
from ecc_git.kinds.memory.fact import FACT
from ecc_git.kinds.skills.record import AGENT, COMMAND, EDIT, SKILL
from ecc_git.kinds.tasks.playbook import PLAYBOOK
from ecc_git.kinds.tasks.record import TASK
from ecc_git.records.bookkeeping import CONFLICT, DECLINED, EVIDENCE
from ecc_git.records.kind import Kinds
from ecc_git.store.projects import PROJECT
from ecc_git.study.record import STUDY, STUDY_DOCUMENT, STUDY_QA

KINDS = Kinds(
    [
        INSTINCT,
        EDIT,
        SKILL,
        COMMAND,
        AGENT,
        FACT,
        DAILY,
        TASK,
        PLAYBOOK,
        STUDY,
        STUDY_QA,
        STUDY_DOCUMENT,
        EVIDENCE,
        DECLINED,
        CONFLICT,
        PROJECT,
    ]
)
