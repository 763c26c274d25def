"""The headings, columns, fields and values of the study files, by stable key, in Chinese and English."""

from typing import NamedTuple

from ecc_git.study.record import FILES

LOG, QA, DOCUMENT = FILES
CHINESE, ENGLISH = LANGUAGES = ("zh-CN", "en")
DOCUMENT_TYPES = {
    LOG: "project-code-study-ledger",
    QA: "project-code-study-qa",
    DOCUMENT: "project-study-document",
}
SCHEMAS = {LOG: "4.1", QA: "1.1", DOCUMENT: "1.2"}
OLDER_SCHEMAS = {LOG: ("4.0", "3.1"), QA: ("1.0",), DOCUMENT: ("1.1", "1.0")}


class Term(NamedTuple):
    zh: str
    en: str

    def of(self, language: str) -> str:
        return self.en if language == ENGLISH else self.zh


Terms = dict[str, Term]


def terms(listing: str) -> Terms:
    """Parse `key=Chinese=English; …`. An entry with one wording uses it for both languages."""
    entries = (entry.strip().split("=") for entry in listing.split(";"))
    return {key: Term(wordings[0], wordings[-1]) for key, *wordings in entries}


# The H2s of each file, in order. A table has the key of the heading that it stands under.
HEADINGS = {
    LOG: terms("""navigation=阅读导航=Reading guide; legend=状态规范=States;
        current=1. 当前状态与主线锚点=1. Current state and main-line anchor;
        contract=2. 学习契约=2. Learning contract; route=3. 动态学习路线=3. Learning route;
        knowledge=4. Step 知识卡与掌握度=4. Knowledge cards and mastery;
        evidence=5. 证据索引=5. Evidence index; open_items=6. 开放事项=6. Open items;
        corrections=7. 误区、纠正与规范表述=7. Misconceptions, corrections and canonical wording;
        questions=8. 问题索引=8. Question index;
        experiments=9. 实验、命令与失败尝试=9. Experiments, commands and failed attempts;
        sources=10. 来源冲突、相关方法与组合延伸=10. Source conflicts, related methods and combinations;
        reviews=11. 复习队列=11. Review queue; maintenance=12. 维护状态=12. Maintenance;
        milestones=13. 里程碑总结=13. Milestones; sessions=14. 会话日志=14. Session log;
        notes=15. 用户心得摘要=15. Summary of the learner's notes;
        feedback=16. 用户反馈摘要=16. Summary of the learner's feedback"""),
    QA: terms("""questions=1. 问题索引=1. Question index; answers=2. 详细问答=2. Questions and answers;
        notes=3. 用户心得与学习感受=3. The learner's notes; feedback=4. 用户反馈=4. The learner's feedback;
        maintenance=5. 维护与归档=5. Maintenance and archiving"""),
    DOCUMENT: terms("""identity=1. 文档身份与证据范围=1. Identity and scope of evidence;
        summary=2. 学习成果摘要=2. What was learned;
        project=3. 项目、任务与问题定义=3. Project, task and problem;
        route=4. 动态学习路线、知识覆盖与掌握情况=4. Route, coverage and mastery;
        scenarios=5. 运行场景与真实调用链=5. Run scenarios and call chains;
        units=6. 可重新学习的核心知识单元=6. Knowledge units;
        data=7. 数据、Shape 与状态流=7. Data, shapes and state;
        objectives=8. 目标函数、训练、推理与评估=8. Objectives, training, inference and evaluation;
        mappings=9. 论文—代码映射与设计解释=9. Paper-to-code mapping and design;
        questions=10. 用户重要提问=10. The learner's important questions;
        corrections=11. 误区、规范修正与认知变化=11. Misconceptions and corrections;
        comparisons=12. 相关方法、相似思想与模块组合=12. Related methods, ideas and combinations;
        experiments=13. 实验、失败、局限与未解决事项=13. Experiments, failures, limits and open items;
        reproduction=14. 复现、验证与修改指南=14. Reproducing, verifying and modifying;
        next=15. 后续行动=15. Next actions; evidence=16. 证据与产物索引=16. Evidence and artifacts"""),
}
SUBHEADINGS = {
    LOG: terms("""resume=1.1 恢复摘要=1.1 Resume summary; next_action=1.2 唯一主行动=1.2 The one next action;
        steps=3.1 路线骨架=3.1 Steps; scenarios=3.2 运行场景=3.2 Run scenarios;
        nodes=3.3 调用节点与微 Step 顺序=3.3 Call nodes and micro Step order;
        adjustments=3.4 路线调整记录=3.4 Route adjustments;
        cards=4.1 Step / 微 Step 知识卡=4.1 Step / micro Step knowledge cards;
        card_details=4.1.1 Durable knowledge card details; mastery=4.2 掌握度地图=4.2 Mastery map;
        conflicts=10.1 论文、代码与来源冲突=10.1 Paper, code and source conflicts;
        comparisons=10.2 相关方法与模块组合=10.2 Related methods and module combinations;
        transactions=12.1 事务日志=12.1 Transaction log"""),
    QA: {},
    DOCUMENT: {},
}
SUMMARIES = ("resume", "milestones")  # the sections of the LOG that hold free text
CONTENTS = Term("目录", "Contents")
# The H2s that an older schema, or the document as a book, words differently.
OLDER_HEADINGS = {
    (LOG, "3.1"): terms("""current=1. 当前状态; route=3. 学习路线; knowledge=4. 掌握度地图;
        corrections=7. 误区与纠正; questions=8. 用户问题; sources=10. 论文、代码与来源冲突;
        notes=15. 用户心得与学习感受; feedback=16. 用户问题与反馈"""),
    (DOCUMENT, "1.0"): terms("route=4. 动态学习路线与掌握情况; units=6. 核心抽象与源码节点"),
    (DOCUMENT, "book"): terms("scenarios=How the code runs"),
}

_STATUS, _DATE, _TX = "status=状态=Status", "date=日期=Date", "tx=Transaction ID"
_WHERE, _TYPE, _NEXT = "where=Step / Node", "type=类型=Type", "next=下一动作=Next action"
_ITEMS = "item=项目=Item; value=当前值=Current value"
_CONFIDENCE, _RATING = "confidence=自信度 1-5=Confidence 1-5", "rating=评分 1-5=Rating 1-5"
_SUMMARY = "summary=问题摘要=Question summary; parent=Parent Q"
_SCOPE = "evidence=证据=Evidence; scope=影响范围=Affects; stale_pattern=Stale pattern"

# The columns of each table, in order.
TABLES = {
    LOG: {
        "navigation": terms("want=想了解什么=To find out; read=首先阅读=Read first"),
        "legend": terms("object=对象=Object; values=允许值=Allowed values"),
        "current": terms("item=字段=Field; value=当前值=Current value"),
        "next_action": terms(f"""action=下一行动=Next action; why=为什么现在价值最高=Why now;
            evidence=完成证据=Evidence of completion; {_STATUS}"""),
        "contract": terms("item=项目=Item; value=内容=Content"),
        "steps": terms(f"""id=Step; topic=主题=Topic; required=Required; {_STATUS};
            criterion=完成标准=Done when; evidence=当前行为证据=Behavior evidence so far; card=K ID; {_TX};
            next=下一决策=Next decision"""),
        "scenarios": terms(f"""id=Scenario ID; name=场景=Scenario; required=Required;
            entry=入口 / 命令=Entry / command; output=目标输出=Expected output;
            verification=静态或运行验证=Static or run verification; {_STATUS}"""),
        "nodes": terms(f"""order=顺序=Order; scenario=场景=Scenario; micro_step=微 Step=Micro Step;
            id=Node ID; caller=调用者=Caller; symbol=当前类 / 函数=Class / function;
            downstream=下游节点=Downstream nodes; io=输入 / 输出=Input / output;
            prerequisites=前置依赖=Prerequisites; {_STATUS}; reason=Reason; impact=Impact;
            revisit=Revisit condition; acceptance=Learner acceptance"""),
        "adjustments": terms(f"""{_DATE}; change=调整=Adjustment; reason=原因 / 证据=Reason / evidence;
            confirmed=用户确认=Learner confirmed; impact=影响=Impact"""),
        "cards": terms(f"""id=K ID; step=Step; node=Node ID; conclusion=核心结论=Core conclusion;
            boundary=调用 / Shape 边界=Call / shape boundary; evidence=证据 ID=Evidence IDs;
            corrections=修正 ID=Correction IDs; mastery=掌握行为证据=Mastery evidence; {_TX}; {_STATUS}"""),
        "mastery": terms(f"""id=ID; concept=概念或能力=Concept or skill; importance=重要性=Importance;
            level=掌握度=Mastery; evidence=行为证据=Behavior evidence; {_CONFIDENCE};
            tested=最近测试=Last tested; next_review=下次复习=Next review"""),
        "evidence": terms(f"""id=ID; {_TYPE}; location=定位=Location; version=版本 / 页码=Version / page;
            checked=实际检查内容=What was checked; supports=支持对象=Supports; {_STATUS}"""),
        "open_items": terms(f"""id=ID; {_TYPE}; item=事项=Item; blocking=是否阻塞=Blocking;
            needed=需要的证据=Evidence needed; {_NEXT}; where=目标 Step / Node=Target Step / Node;
            {_STATUS}"""),
        "corrections": terms(f"""id=ID; original=原表述 / 误解=Original wording / misconception;
            problem=问题=Problem; canonical=规范修正表述=Canonical wording; {_SCOPE};
            retest=重测问题=Retest question; {_TX}; {_STATUS}"""),
        "questions": terms(f"""id=Q ID; {_WHERE}; {_SUMMARY}; {_STATUS}; blocking=是否阻塞=Blocking;
            links=修正 / 证据 ID=Correction / evidence IDs; {_NEXT}"""),
        "experiments": terms(f"""id=ID; {_DATE}; purpose=假设 / 目的=Hypothesis / purpose;
            command=命令或改动=Command or change; result=结果=Result; artifact=证据产物=Artifact;
            explanation=解释=Interpretation; {_NEXT}"""),
        "conflicts": terms(f"""id=ID; claim=主张=Claim; source_a=来源 A=Source A; source_b=来源 B=Source B;
            judgement=当前规范判断=Current judgement; confidence=置信度=Confidence;
            verification=验证动作=How to verify; {_STATUS}"""),
        "comparisons": terms(f"""id=CMP ID; level=层级=Level; subject=对比 / 模块=Comparison / module;
            shared=共享问题或思想=Shared problem or idea;
            difference=关键差异 / 不兼容=Key difference / incompatibility;
            hypothesis=可验证假设=Testable hypothesis; {_STATUS}"""),
        "reviews": terms("""due=到期时间=Due; subject=知识 / 问题 ID=Knowledge / question ID;
            reason=到期原因=Why due; form=复习形式=Form of review; result=结果=Result;
            rescheduled=重新安排=Rescheduled"""),
        "maintenance": terms(_ITEMS),
        "transactions": terms("""id=Transaction ID; time=时间=Time; qa_delta=QA delta; log_delta=LOG delta;
            read_back=精确回读=Exact read-back; validation=Strict validation; receipt=Receipt"""),
        "sessions": terms(f"""id=Session ID; {_DATE}; {_WHERE}; mode=模式 / 时长=Mode / duration;
            goal=本次目标=Goal; ids=学习与问题 IDs=Knowledge and question IDs;
            evidence=行为证据=Behavior evidence; change=状态变化=State change; result=会话结果=Outcome;
            next=唯一下一行动=The one next action"""),
        "notes": terms(f"""id=NOTE ID; {_DATE}; {_WHERE}; summary=学习信号摘要=Learning signal;
            adjustment=AI 调整=AI adjustment; {_STATUS}"""),
        "feedback": terms(f"""id=FB ID; {_DATE}; {_WHERE}; {_TYPE}; summary=反馈摘要=Feedback summary;
            {_RATING}; adjustment=AI 调整与下一行动=AI adjustment and next action; {_STATUS}"""),
    },
    QA: {
        "questions": terms(f"""id=Q ID; {_DATE}; {_WHERE}; {_TYPE}; {_SUMMARY}; {_STATUS};
            location=回答位置=Answer location; corrections=修正 ID=Correction IDs; {_TX}"""),
        "notes": terms(f"""id=NOTE ID; {_DATE}; {_WHERE}; text=用户原文=The learner's words; {_CONFIDENCE};
            wish=希望如何调整=Wished adjustment; adjustment=AI 已读取 / 调整=AI read / adjusted;
            {_STATUS}"""),
        "feedback": terms(f"""id=FB ID; {_DATE}; {_WHERE}; {_TYPE}; text=用户反馈原文=The learner's words;
            difficulty=为什么不满意 / 困难=What was wrong / difficult; wish=希望得到什么=What is wanted;
            {_RATING}; response=AI 回应摘要=AI response; adjustment=调整动作=Adjustment; {_STATUS}"""),
        "maintenance": terms(_ITEMS),
    },
    DOCUMENT: {
        "totals": terms("item=指标=Measure; value=数量或结论=Count or conclusion"),
        "coverage": terms(f"""id=Step / 微 Step=Step / micro Step; {_STATUS};
            knowledge=本 Step 学到的知识=What this Step taught; links=RUN / NODE / K;
            evidence=掌握证据=Mastery evidence; questions=重要 Q / 修正=Important Q / corrections;
            units=复习单元=Review units"""),
        "mappings": terms(f"""concept=论文或设计概念=Paper or design concept;
            paper=论文/设计证据=Paper/design evidence; code=当前代码证据=Code evidence; {_STATUS};
            impact=复现影响=Effect on reproduction"""),
        "corrections": terms(f"""id=M/C ID; original=原问题或旧说法=Original question or old wording;
            canonical=规范表述=Canonical wording; {_SCOPE}"""),
        "evidence": terms(f"""id=ID / 类型=ID / type; location=路径或位置=Path or location;
            supports=支持的结论=Conclusion supported; {_STATUS}"""),
    },
}
# The columns that LOG 4.1 and QA 1.1 added.
ADDED_COLUMNS = {
    (LOG, "steps"): ("required", "card", "tx"),
    (LOG, "scenarios"): ("required",),
    (LOG, "nodes"): ("reason", "impact", "revisit", "acceptance"),
    (LOG, "cards"): ("id", "mastery", "tx"),
    (LOG, "corrections"): ("stale_pattern", "tx"),
    (QA, "questions"): ("tx",),
}

_UPKEEP = """read_back=最近一次写入回读验证=Last write read back;
    last_transaction_id=最近成功事务 ID=Last saved transaction ID"""
_ARCHIVE = "archive_suggested=建议归档=Archiving suggested; archive_allowed=用户授权归档=Archiving allowed"
# The row labels of the tables whose columns are `item` and `value`.
LABELS = {
    LOG: {
        "current": terms("""study_mode=学习模式=Study mode; goal=目标结果=Goal;
            current_scenario=当前场景=Current scenario; step=当前 Step / 微 Step=Current Step / micro Step;
            current_node_id=当前节点=Current node; continuation_node_id=继续节点 ID=Continuation node ID;
            interaction_state=交互状态=Interaction state;
            pending_user_response=等待用户回应=Waiting for the learner;
            finished_nodes=已完成主链节点=Finished main-line nodes;
            active_side_question_ids=当前支线问题=Active side questions;
            position=精确继续位置=Exact place to continue; blockers=当前阻塞 / 前置缺口=Blockers / gaps;
            reviews_due=到期复习=Reviews due; concern=用户当前最关心的问题=The learner's main concern;
            last_question_id=最近 Q ID=Last Q ID; last_transaction_id=最近事务 ID=Last transaction ID;
            updated_at=更新时间=Updated at"""),
        "contract": terms("""background=学习者背景=Background; prerequisites=已掌握前置知识=Already known;
            motivation=学习动机=Motivation; success=成功证明=Proof of success;
            time=单次 / 总时间=Time a sitting / in all; style=期望讲解方式=Preferred teaching style;
            may_run=允许运行实验=May run experiments; may_browse=允许联网或论文检索=May use the network;
            may_edit=允许修改项目源码=May edit the source; out_of_scope=明确不学的范围=Out of scope"""),
        "maintenance": terms(f"""{_UPKEEP}; saved_at=最近成功事务时间=Last saved at;
            checked_at=最近一次重复 / 过期检查=Last check for duplicates / staleness;
            qa_path=Q&A 路径=Q&A path; {_ARCHIVE}; included=可进入最终总结的材料=For the final document;
            excluded=明确不进入最终总结的材料=Not for the final document"""),
    },
    QA: {"maintenance": terms(f"{_UPKEEP}; last_question_id=最近一个 Q ID=Last Q ID; {_ARCHIVE}")},
    DOCUMENT: {
        "totals": terms("""done=已完成 Step / 微 Step=Steps / micro Steps done;
            mapped=已映射到复习单元=Mapped to review units; skipped=已明确跳过=Explicitly skipped;
            unmapped=未映射 Step=Unmapped Steps""")
    },
}
# What the learner said or a program printed is kept as it is, right or wrong.
VERBATIM = ("question", "text", "original", "stale_pattern", "command", "artifact")
# The rows of `current` that repeat the frontmatter key of the same name. `step` repeats two keys.
MIRRORED = """current_scenario current_node_id continuation_node_id interaction_state pending_user_response
    active_side_question_ids last_question_id last_transaction_id updated_at""".split()  # noqa: SIM905

CARD_FIELDS = terms(f"""{_TX}; prerequisites=Prerequisites; objective=Learning objective;
    position=Runtime position; explanation=Complete explanation; locations=Source locations;
    io=Inputs / outputs / Shapes / states; rationale=Rationale / alternatives / trade-offs;
    questions=Important Q IDs; corrections=Canonical M/C IDs and wording;
    evidence=Evidence status and remaining boundary; self_check=Self-check;
    answer=Complete reference answer; next=Next connection; mastery=Mastery behavior evidence""")
QUESTION_FIELDS = terms(f"""{_DATE}; {_WHERE}; parent=Parent Q; position=主线继续位置=Main-line position;
    question=用户问题原意=The learner's question; conclusion=直接结论=Direct conclusion; verdict=判断=Verdict;
    correct=用户回答中正确的部分=What the learner got right;
    missing=缺失或需要纠正的部分=What was missing or wrong; answer=完整参考答案=Complete reference answer;
    evidence=项目 / 论文 / 背景证据=Project / paper / background evidence;
    changes=是否改变旧结论=Changes an earlier conclusion; links=关联 M-/C-/SRC- ID=Related M-/C-/SRC- IDs;
    verification=最小验证动作=Smallest check; back=回到主线=Back to the main line; {_STATUS}; {_TX};
    receipt=Persistence receipt""")
UNIT_FIELDS = terms("""steps=覆盖 Step=Covers Steps; prerequisites=前置知识=Prerequisites;
    problem=本单元解决的问题=Problem this unit solves; objective=学习目标=Learning objective;
    position=运行位置与上游 / 下游=Runtime position, upstream / downstream;
    locations=源码、配置、公式或论文位置=Source, configuration, formula or paper locations;
    evidence=证据状态=Evidence status; boundary=未验证边界=Unverified boundary""")
UNIT_PARTS = terms("""explanation=核心讲解=Explanation; order=关键源码执行顺序=Order of execution;
    io=输入、输出、Shape、公式与状态变化=Inputs, outputs, shapes, formulas and state;
    rationale=设计原因、替代方案与取舍=Rationale, alternatives and trade-offs;
    questions=重要提问、误区与规范修正=Questions, misconceptions and corrections; self_check=自测=Self-check;
    answer=参考答案=Reference answer; next=与下一知识单元的连接=Connection to the next unit""")
UNIT_PART_LENGTHS = dict(zip(UNIT_PARTS, (80, 30, 30, 30, 20, 12, 30, 15), strict=True))
DOCUMENT_QUESTION_FIELDS = terms("""where=学习位置=Asked at; question=用户问题=Question;
    why=为什么重要=Why it matters; answer=规范答案=Canonical answer; evidence=证据=Evidence;
    changes=改变了什么理解=What it changed; corrections=关联修正=Related corrections;
    status=当前状态=Current status""")
# For each file and id prefix: the section that holds the blocks, and their fields.
BLOCKS = {
    LOG: {"K": ("card_details", CARD_FIELDS)},
    QA: {"Q": ("answers", QUESTION_FIELDS)},
    DOCUMENT: {"UNIT": ("units", UNIT_FIELDS), "Q": ("questions", DOCUMENT_QUESTION_FIELDS)},
}


def _values(listing: str) -> tuple[str, ...]:
    return tuple(listing.split())


STEP_STATES = _values("planned active blocked-prerequisite review done skipped stale")
NODE_STATES = _values("discovered planned active traced verified blocked-prerequisite deferred skipped stale")
OLDER_NODE_STATES = _values("discovered queued active traced deferred out-of-scope stale")
QUESTION_STATES = _values("open answered retest-due closed deferred stale")
SCENARIO_STATES = _values("planned traced verified skipped")
CARD_STATES = _values("active traced verified stale")
ITEM_STATES = _values("open resolved closed stale")
CORRECTION_STATES = _values("open canonical resolved stale")
CONFLICT_STATES = _values("open resolved stale")
COMPARISON_STATES = _values("open verified closed stale")
TRACED = _values("traced verified")  # the statuses of a node or a card that has been learned
SETTLED = _values("closed resolved done verified stale 已关闭 已解决 已完成")
EVIDENCE_LEVELS = _values("E0 E1 E2 E3")
YES_NO = _values("yes no")
RATINGS = _values("1 2 3 4 5")
QUESTION_TYPES = _values("concept code syntax shape paper runtime comparison review")
MASTERY_LEVELS = _values("unseen introduced explainable traceable applied verified revisit")
CONFIDENCES = _values("high medium low")
SESSION_RESULTS = _values("advanced reviewed blocked interrupted finalized")
EXPERIMENT_RESULTS = _values("not-run pass fail partial")
COMPARISON_LEVELS = _values("same-task same-bottleneck analogous-idea composable-module")
REVIEW_FORMS = _values("explain trace predict debug modify")
REVIEW_RESULTS = _values("pass partial fail")
FEEDBACK_STATES = _values("new in-progress answered retest-due closed")
RECEIPTS = _values("saved unsaved-partial unsaved")
GOALS = _values("understand reproduce modify research-extend")
COLD_STARTS = _values("pass fail not-run static-proxy-pass")
VERDICTS = terms("""correct=正确=correct; partial=部分正确=partly correct; wrong=错误=wrong;
    insufficient=证据不足=insufficient evidence; not-applicable=不适用=not applicable""")
CLAIMS = terms("""confirmed=已确认=confirmed; inferred=可推断=inferred; background=背景知识=background;
    unverified=待验证=unverified""")
UNANSWERED = Term(
    "尚未回答；回答完成之后，完整内容会保存在这里。", "Not answered yet; the answer is saved here."
)
NONE = Term("无", "none")
NOTHING = Term("没有需要记录的内容", "nothing to record")  # for a field in which other tools refuse `none`
