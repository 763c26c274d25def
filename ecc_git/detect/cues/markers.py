"""Words that say how long an instruction holds, and whether it has been given before."""

from ecc_git.detect.cues.patterns import either, mask, pattern, terms

_REPOSITORY = either("repo(?:sitory)? project code~?base monorepo team company")
_WORK_STEP = either(
    "change commit push edit task step feature fix phase pr session release merge modification iteration"
)

HENCEFORTH = rf"""
    \b(?: from\ (?:now|here)\ on(?:wards?|\ out)? | (?:going|moving)\ forwards? | henceforth
    | in\ (?:the\ )?future | for\ (?:the\ )?future(?:\ reference)? | (?:for\ )?next\ time
    | as\ a\ (?:general\ )?rule(?:\ of\ thumb)? | in\ general | generally
    | (?:in|for|across|on)\ (?:all|every|any)\ (?:of\ )?(?:my\ |our\ )?{_REPOSITORY}s? )\b
"""
THIS_PROJECT = rf"(?:this|our)\ {_REPOSITORY}\b"
IN_THIS_PROJECT = rf"\b(?:in|for|on|across|throughout)\ {THIS_PROJECT}"
# In mid-clause 以后 only means "after": 点击以后 is "after a click".
HENCEFORTH_ZH = r"""
    (?: (?:^|(?<=[，,；;：:\s你们请那但得住望是]))(?:以后|之后都|往后|后续都|后面都|接下来都|下次|下回)
        (?!再说|再[做改加弄]|启动|打开|登录|进入|可能|也许|会|有|的话|还会|要是|想)
      | 今后 | 从(?:现在|今天|今)(?:开始|起|以后|往后) )
"""
IN_THIS_PROJECT_ZH = r"在?(?:这个|本|我们的?|咱们的?|当前)(?:项目|专案|仓库|代码库|工程|团队)[里中内]?"

# "In the future we might need it" foresees, and orders nothing.
_FORECAST = r",?\ (?:(?:we|i|they)\ (?:might|may|could)|(?:it|the\ \w+)\ (?:will|might|may|runs|starts))\b"

STANDING = pattern(
    rf"""
    {HENCEFORTH}(?!{_FORECAST}) | {HENCEFORTH_ZH}
    | \b(?: (?:(?:every|each|any)\ ?time|whenever)(?:\ (?:you|we|possible|i\ (?:say|ask))|(?=\W*$))
    | (?:after|before|with|for|on)\ (?:each|every|any)\ (?:\w+\ )?{_WORK_STEP}s?
    | as\ you\ go | at\ all\ times | ever(?!\ since) | under\ any\ circumstances | no\ matter\ what
    | (?:unless|until)\ (?:i|you(?:'re|\ are))\ (?:\w+ly\ )?(?:ask|say|tell|told|request|approve)\w*
    | unless\ (?:\w+ly\ )?(?:asked|told|requested|instructed)
    | (?<!ahead\ )(?<!continue\ )(?<!proceed\ )
      without\ (?:\w+\ )?(?:asking|permission|approval|consent|being\ (?:asked|told)|checking\ with) )\b
    | 一律 | 永远 | 始终 | ^总是(?:使?用|要|先) | 从不使?用 | 任何时候 | 一贯 | 绝不
    | 绝对不[要能许] | 除非我 | 未经 | 没有?经过我 | 没有我的
    """
)
PROJECT_WIDE = pattern(rf"{IN_THIS_PROJECT} | {IN_THIS_PROJECT_ZH}")
UNIVERSAL = terms("always never", "每次 总是要 都要 都用 统一使?用 记住")
_ONE_OFF = terms(
    r"""
    for~now right~now this~time this~once just~once yet today tonight tomorrow temporarily for~the~moment
    at~the~moment for~the~time~being at~this~(?:point|stage) in~this~(?:case|instance|one) (?<!from~)now
    (?:for|in|on)~this~(?:one|task|pr|commit|change|fix|file|function|test|run|step|session|line|ticket)
    for~(?:this|that|these)~(?!(?:repo\w*|project|code\w*|monorepo|team|company|kind|sort|type|reason)\b)\w+
    for~the~new~\w+[^s\W] when~(?:you'?re~|you~are~)?(?:done|finished)
    for~this(?=\W*$) (?:just|only)~here here~only
    """,
    r"这次 这一次 本次 这回 暂时 暂且 临时(?!文件) 先不 先别 (?:^|现在|目前)先 就这一 今天(?!起|开始)",
)
# In "we use pnpm now", the "now" lasts.
_CHANGED_WAYS = pattern(r"(\bwe\ use\b[^.;!?]{0,80}?)(?<!for)(?<!right)\ now\b")
_THIS_PLACE = terms("here there(?!~is|~are|~should|~must|'s)", "这里 这儿 这边 这个地方 此处 这一?[段行处]")
# At the end of a clause this is as often a purpose: "so that we can add more in the future".
_TRAILING_FUTURE = pattern(r"(?<=\w\ )(?<!but\ )(?<!and\ )(?<!so\ )(?:in|for)\ (?:the\ )?future\b")
# Facts about the person's set-up, which stay true after the task.
SETTING = terms(
    r"""
    (?:i'?m|i~am|we'?re|we~are)~on~(?:windows|an?~mac|mac(?:os)?|linux|wsl|nixos) on~(?:this|my)~machine
    (?:on|in)~my~path (?:i'?ll|i~will|i~can|i~run|i~do|let~me)~[^,.]{1,40}~myself
    """,
    "我自己(?:来|会) 我用的是",
)
_WE_AS_A_HABIT = pattern(r"\bwe\ (?!need|should|can|could|want|have|must|might|will)\w | convention | 我们")
REPEATED = pattern(
    r"""
    \b(?: i(?:'?ve|\ have)?\ (?:already\ |just\ )?(?:told\ you|said|asked\ you)
    | (?:as|like)\ i\ (?:said|mentioned) | how\ many\ times\ (?:do|have|must)\ i
    | i\ keep\ (?:telling|saying|asking) | we(?:'?ve)?\ (?:been|went)\ over\ this
    | for\ the\ (?:second|third|\w+th|last|\d+\w\w)\ time
    | you\ keep\ (?!going|working)\w+ing | you(?:'?re|\ are)\ still\ \w+ing
    | (?<!can\ )(?<!could\ )you(?:'?re\ \w+ing|\ are\ \w+ing|\ \w+ed|\ (?:did|forgot|broke|wrote|put|ran))
      \ (?:[^.?!,]{1,60}\ )?again )\b
    | ^\W*(?:once\ |yet\ )?again\s*[,:!-]
    | 说[过了](?:多少|很多|好多|好?几)[次遍] | (?:我|都|已经|跟你|和你|不是|之前)(?:说过|讲过)
    | (?:都|不是)说了 | 再(?:说|强调)一[次遍] | 你(?:怎么|为什么)?(?:又|老是|总是) | 怎么又[用加写改]
    """
)


def standing_weight(masked: str) -> int:
    """Rate from 0 to 3 how strongly the words around a directive say that it holds from now on."""
    if STANDING.search(_TRAILING_FUTURE.sub("", masked)):
        return 3
    return 2 if _TRAILING_FUTURE.search(masked) else int(bool(PROJECT_WIDE.search(masked)))


def is_marked_general(text: str) -> bool:
    """Tell whether words such as "always" or "from now on" make the text a lasting rule."""
    masked = mask(text)
    return bool(STANDING.search(masked) or UNIVERSAL.search(masked))


def is_one_off(quote: str) -> bool:
    """Tell whether the quote limits itself to now, this time or this one place."""
    masked = _CHANGED_WAYS.sub(r"\1", mask(quote))
    if STANDING.search(masked):
        return False
    if _ONE_OFF.search(masked):
        return not UNIVERSAL.search(masked) or "for now" in masked.lower()
    # With "never" or "we", "here" means this project.
    means_project = UNIVERSAL.search(masked) or _WE_AS_A_HABIT.search(masked)
    return bool(_THIS_PLACE.search(masked)) and not means_project
