"""Judge a Chinese sentence. Its clauses are strung on commas, so a rule is a run of them."""

from ecc_git.detect.cues import markers
from ecc_git.detect.cues.patterns import mask, pattern
from ecc_git.detect.cues.specificity import is_specific
from ecc_git.detect.cues.verdict import Directive, Reason, Verdict
from ecc_git.detect.cues.vocabulary import CRAFT, IDENTIFIER, MALFUNCTION, PRODUCT

_CLAUSE = pattern(r"(?:[^，,；;\s]|\s(?<![一-鿿]\s)|\s(?![\s一-鿿]))+")
_QUESTION = pattern(
    r"[?？]|[吗呢么][。！!\s]*$|为什么|为啥|怎么(?!又)|如何|是否|是不是|要不要|有没有|哪[个里些]|什么(?!都)"
)
_PLEA = pattern(r"能不能|可不可以|能否|(?:好|行|可以|知道|明白|记住了)吗")
_PROHIBITION = pattern(
    r"""(?<!要)不要 | (?<![分区特个类级识性告差])别(?![的人名处]) | 不许 | 不准(?!确) | 不得(?!不)
      | 禁止 | 严禁 | 不允许 | 避免 | 勿 | 不用 | 不需要 | 无需 | 不能[用在直] | 从不"""
)
# 应该是 guesses ("it is probably"), where 应该用 obliges.
_OBLIGATION = pattern(
    r"""必须 | 务必 | 一定要 | 都[要得用放写] | 应该(?![是有没不就会可能]) | 应当 | 只[能用写放]
      | 尽量 | 优先(?!级) | 要先 | 统一使?用 | 默认用 | 保持"""
)
_COMMAND = pattern(
    r"""用(?!户) | [请要先写放加跑说问改删按] | 帮我 | 运行 | 执行 | 提交 | 更新 | 回[复答] | 检查 | 告诉
      | 遵[循守] | 而不是 | 而非 | 等我"""
)
_REMINDER = pattern(r"记住(?!密码)|(?<![我不还])记得|牢记|切记|(?:别|不要)忘[了记]")
_PREFERENCE = pattern(r"我(?:个人)?(?:更|比较|还是|一般|不太?)?(?:喜欢|倾向|习惯|偏好|讨厌)")
_CONVENTION = pattern(
    rf"""(?:我们|咱们|团队|项目|{markers.IN_THIS_PROJECT_ZH})(?:这[里边])?
         (?:现在|已经|一直|一般|都|是|只|统一|不再?){{0,4}}
         (?:使?用|采用|[改换](?:用|成)|切换到|迁移到)(?!户|到|[了的][这很太])
       | (?:规范|约定|惯例|原则)(?:是|[：:]) | (?:都|统一|应该?|必须)放[在到]"""
)
_PLACEMENT = pattern(r"(?:逻辑|测试|代码|文件|组件|函数|常量|类型|脚本|文档|配置)[都要]?放在")
_LANGUAGE = pattern(r"(?:用|说|讲)\s*(?:简体|繁体)?(?:中文|英文|英语)|(?:中文|英文)(?:回复|回答|交流)")
_STRONG_FORMS = (_REMINDER, _PREFERENCE, _CONVENTION, _PLACEMENT, _LANGUAGE)
_HABIT = pattern(
    r"""每次 | 每当 | 凡是 | 所有 | 任何
      | (?:提交|推送|修改|改|写|完成|动手|部署|合并|commit|push)[^，,]{0,8}
        (?:[前后](?![端台面缀])|(?<![同及临暂超])时(?!间))"""
)
_CONTRAST = pattern(r"而不是|而非|代替|替代|用.{1,30}(?:不要|别|不)用|(?:不要|别)用.{1,30}用")
_POINTING = pattern(
    r"""[这那][个些样么种段行几](?!项目|仓库|专案|代码库)
      | 它 | 刚才 | [上下]面 | 第.[个步行] | 图[里中片] | 其他 | 现有"""
)
_HOLD_OFF = pattern(
    r"""(?: (?:不要|别|不用|不需要)(?:(?:直接)?(?:写|改|修改|动)(?:任何)?(?:代码|文件)
                                    | [改动]测试|推送|提交|遗漏|停)
          | (?:不要|别|不用)[动改] | 保持[^，,]{0,8}不变 )(?:[，,。！!]|$)"""
)
_REMARK = pattern(
    r"""\s*(?: 因为 | 不然 | 否则 | 免得 | [太很真这那它] | 我(?!们|确认|同意|说) | 谢谢 | 现在 | 然后帮
             | 帮我 | 另外 | 还有 | 顺便 | 知道 | 明白 | 好[吗不] )"""
)
# A 了 after a prohibition calls off what was under way: 不用测试了 is "never mind the tests".
_TASK = pattern(r"帮我|给我|一下|一个|^\s*请?(?:把|实现|添加|新增|修复)|不(?:用|需要)[^，,再]{0,12}了")
_SETS_TASK = pattern(
    r"""(?:^|[，,；;])\s*(?:请|现在|然后|继续)?
        (?:帮我|给我|[写做加]一?个|实现|添加|新增|创建|生成|修复|重构|优化|分析|解释|检查|看看|按照.{1,12}实现
          | 把(?!.{0,12}(?:删|去掉|撤|改回)))"""
)
_NAMES_A_TOOL = pattern(r"(?:用|换成|改成|切换到|迁移到)了?\s*[a-z`]")


def judge(sentence: str, bonus: int) -> list[Verdict]:
    """Return a verdict for each run of clauses that gives one instruction."""
    masked = mask(sentence)
    about_product = len(PRODUCT.findall(masked)) > len(CRAFT.findall(masked))
    verdicts = [Verdict("none", Reason.QUESTION)] if _QUESTION.search(masked) else []
    bonus += bool(markers.SETTING.search(masked))
    if _SETS_TASK.search(masked):
        verdicts.append(Verdict("none", Reason.ONE_OFF, sets_task=True))
        bonus -= 1  # an instruction in the same sentence as a task is most likely a term of that task
    done = 0
    for start, end in _runs(masked):
        words, scope = masked[start:end], masked[done:end]
        directive = Directive(
            sentence[start:end],
            end,
            is_vague=not is_specific(sentence[start:end]),
            weight=_weight(words, scope) - about_product,
            reason=Reason.CONVENTION if _CONVENTION.search(words) else Reason.PREFERENCE,
            objects=bool(_PROHIBITION.search(words)) and not _HOLD_OFF.search(words),
            about_product=about_product and not CRAFT.search(words),
        )
        verdicts.append(directive.verdict(scope, bonus))
        done = end
    return verdicts


def _runs(masked: str) -> list[tuple[int, int]]:
    """Group each directive with the condition before it and the alternative after it."""
    runs: list[tuple[int, int]] = []
    opened: int | None = None
    joins = False
    for clause in _CLAUSE.finditer(masked):
        words = clause[0]
        if not _is_directive(words):
            is_condition = _HABIT.search(words) and not _QUESTION.search(words)
            opened, joins = (clause.start() if is_condition else None), False
        elif joins and not _REMARK.match(words) and not markers.STANDING.match(words.strip()):
            runs[-1] = (runs[-1][0], clause.end())
        else:
            runs.append((clause.start() if opened is None else opened, clause.end()))
            opened, joins = None, _form_weight(words) > 0 or not _TASK.search(words)
    return runs


def _is_directive(clause: str) -> bool:
    if _QUESTION.search(clause) and not _PLEA.search(clause) and not markers.REPEATED.search(clause):
        return False
    if _form_weight(clause) > 0:
        return True
    return bool(_COMMAND.search(clause)) and not MALFUNCTION.search(clause)


def _form_weight(words: str) -> int:
    if any(form.search(words) for form in _STRONG_FORMS):
        return 2
    return int(bool(_PROHIBITION.search(words) or _OBLIGATION.search(words)))


def _weight(words: str, scope: str) -> int:
    form = _form_weight(words)
    names_code = _NAMES_A_TOOL.search(words) or (form == 2 and IDENTIFIER.search(words))
    craft = bool(CRAFT.search(words) or names_code)
    particular = bool(_POINTING.search(words) or _TASK.search(words) or _HOLD_OFF.search(words))
    recurs = bool(_HABIT.search(words))
    generic = form > 0 and craft and not particular
    memo = bool(_REMINDER.search(scope)) and not _REMINDER.search(words)
    every_time = "每次" in words and not MALFUNCTION.search(scope)
    contrast = bool(_CONTRAST.search(words))
    return form + craft + generic + recurs + every_time + contrast + 2 * memo - particular
