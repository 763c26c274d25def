"""Phrases that mark how long an instruction holds, that it was given before, or a judgement of the work."""

from collections.abc import Container

from ecc_git.core import utf8
from ecc_git.detect.cues.patterns import either, mask, pattern, terms

_RESENT_BYTES = 100
_REPOSITORY = either("repo(?:sitory)? project code~?base monorepo team company")
_WORK_STEP = either(
    "change commit push edit task step feature fix phase pr session release merge modification iteration"
)

POLITE_REQUEST = r"(?:can|could|would|will)\ (?:you|u)\b"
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


_LEAD_IN = r"^\W*+(?:(?:ok(?:ay)?|oh|ah|hmm+|wait|but|ugh|well)\W++)*"
_FAULT = either(r"forgot missed broke ignored misunderstood did~?n[o']?t should(?:~?n[o']?t)?~have")
_PRAISE = either(
    """
    yes yeah yep yup perfect great excellent exactly nice awesome beautiful lgtm correct agreed approved
    thanks thank~you go~ahead well~done love~it much~better good~(?:job|work|call)
    """
)
OBJECTION = pattern(
    rf"""
      {_LEAD_IN}no+(?:\s*[,.!-]|$|\ (?=(?:no|i|we|you|it|that|not|use|just|do|don'?t|the)\b))(?!\s*thank)
    | {_LEAD_IN}(?:(?:nope|wrong|incorrect|not\ (?:that|this|like|quite)|(?:undo|revert)\ that)\b|stop\W*$)
    | \b(?:that|this|it)(?:'?s|\ is)\ (?:\w+\ )?
      (?:wrong|incorrect|not\ (?:right|correct|(?:what|how)\ (?:i|we)))\b
    | \byou\ (?:{_FAULT}|were\ supposed)\b | \byou(?:'?re|\ are)\ \w+ing\ .{{1,40}}\bwrong\b
    | \bi\ (?:did\ ?n[o']?t|never)\ (?:ask|say|said|want|tell) | \bi\ (?:meant|wanted\ you|asked\ for)\b
    | ^\s*(?:不对|不是[的啊]?[，,。！\s]|不是这样|错了|不不|不行|不[，,])
    | 你(?:搞|弄|理解|写|改)错 | 不是我(?:想?要|说)的 | 谁让你 | 我没让你
    """
)
APPROVAL = pattern(
    rf"""
      {_LEAD_IN}{_PRAISE}\b(?!\ (?:the|a|this|my)\b)
    | \b(?:looks|sounds|that'?s|that\ is|this\ is)\ (?:really\ |very\ )?
      (?:good|great|perfect|right|exactly|better)\b
    | \bkeep\ doing\ (?:that|this|it) | \bthat\ work(?:s|ed)\b
    | ^\s*(?:对的?|是的|好的|很好|不错|可以了?|完美|没错|非常好|太[好棒]了)(?:[，,。！!\s]|$)
    | 就是这样 | 就这[样么]做
    """
)
# Introduces a list of rules.
RULES_FOLLOW = pattern(
    r"""
    (?: \b(?:(?:ground|some|few|my|our|these|coding|general|project)\ rules|^rules|conventions|guidelines
             |preferences|remember|from\ now\ on|going\ forward)\b
      | 规范|约定|记住|以后 )[^:：]{0,40}[:：]$
    """
)
# Points back at the instruction before it as one to keep.
KEEP_THAT = pattern(
    r"""
      (?<!\byou\ )(?<!\bi\ )(?<!t\ )\b(?:remember|memori[sz]e)\ (?:this|that|it)
      (?:[.!]*$|\ (?:for|from|going|in|next)\b)
    | \b(?:add|put|save|write|note)\ (?:this|that|it)\ (?:to|in)\ (?:the\ |your\ )?
      @?(?:claude\.md|agents\.md|memory|rules)
    | \b(?:do|doing)\ (?:this|that|it)(?:\ th\w+\ way)?
      \ (?:from\ now\ on|going\ forward|every\ time|(?:after|before)\ (?:each|every))
    | \balways\ do\ (?:this|that|it)\b | \bnever\ do\ (?:this|that|it)\ again
    | 记住[了这]?[一点个条]{0,2}[。！!]*$ | 以后都?(?:这样|这么|照此)
    """
)
# Opens the brief of a task.
BRIEF = pattern(
    r"""
      \W*(?:\w+\ )?(?:requirements|constraints|tasks?|goals?|objective|acceptance\ criteria|deliverables)\W*$
    | you\ are\ an?\ (?:[\w-]+\ ){0,4}(?:engineer|developer|expert|assistant|reviewer|agent|architect)\b
    | \W*(?:需求|要求|任务|目标)(?:如下)?[:：]$
    """
)
# Linters and reviewers give orders too, and people paste them.
QUOTED = pattern(
    r"""
      ^\W*(?:\w*(?:error|warning|exception)|warn|hint|help|fatal)(?:\[\w+\])?:
    | \w/(?:no|prefer|ban)-\w | \.\w+:\d+:\d+ | \w:(?-i:[A-Z]{1,3}\d{3,4})\b | ^\W*(?-i:[A-Z]{1,3}\d{3,4})\b
    | \b(?:the\ \w+\ said|says|complains|(?:review|pr)\ comment|g[eo]t(?:ting)?\ this(?:\ \w+)?):
    """
)


def was_resent(message: str, earlier: Container[str]) -> bool:
    """Tell whether a message is a long one that comes again word for word: sent again, and not said again."""
    return message in earlier and len(utf8.encode(message)) > _RESENT_BYTES
