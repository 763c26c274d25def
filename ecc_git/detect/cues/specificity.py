"""Checking whether a sentence is too vague, too obvious or too dependent on its conversation to be kept."""

from ecc_git.detect.cues.markers import POLITE_REQUEST, REPEATED
from ecc_git.detect.cues.patterns import either, fold, mask, pattern

_WORD = pattern(r"[^\s.,;:!?。，；：！？、'\"()-]+(?:'[a-z]+)?")
# A rule made of these words alone names nothing to act on.
_EMPTY_WORD = pattern(
    either(
        """
        a an the this that these those it its them they there here so such one ones way ways thing things
        have stuff something anything everything nothing i me my you your we us our to of in on at for with
        about like as and or but if than is are be being been do does doing done don'?t not no never always
        ever again avoid stop please just only very really too more less much bit lot all any same other
        else instead now next time make makes sure try trying keep get go use prefer allow remember happen
        happens should must can will need want fix change improve add unless asked careful carefully better
        best good bad well right wrong correct correctly proper properly nice nicer hard harder smart smarter
        lazy stupid dumb sloppy silly mistake mistakes mess up screw break think pay attention job work
        differently different forget mind what said say told how give going from
        """
    )
)
_EMPTY_CHINESE = pattern(
    either(
        """
        不要 不能 不用 禁止 避免 以后 下次 永远 始终 一定 必须 务必 记住 记得 注意 小心 仔细 认真 这样 那样
        这么 那么 这个 那个 这种 这些 一点 一些 一下 好好 优化 改进 正确 错误 犯错 出错 问题 东西 事情 继续
        保持 使用 优先 同样 [别请你我再都要做弄搞写改用好更点些得的地了是就乱瞎犯错它吧啊]
        """
    )
)
# Plain words that are also the names of a type, a language and a tool.
_WORD_AS_A_NAME = pattern(r"(?:\b(?:use|avoid|prefer)\ |用\s*)(?:any|go|make|just)(?:,?\ ever)?[.。!]?$")
_LEAD = r"(?:(?:always|please|remember\ to|make\ sure\ to|be\ sure\ to|try\ to|you\ should)\ )*"
_VIRTUE = either(
    "clean good readable maintainable clear quality high[-\\s]quality efficient secure robust modular"
    " reusable correct simple idiomatic well[-\\s]\\w+ bug-free testable meaningful descriptive proper"
)
_VIRTUES = rf"{_VIRTUE}(?:(?:,\ |,?\ and\ |\ ){_VIRTUE})*"
_NEVER = r"(?:do\ not|don'?t|never)"
_HAZARD = either(
    "sql~injections? xss csrf bugs code~duplication duplicated?~code (?:security~)?vulnerabilities"
)
_PLATITUDE = pattern(
    rf"""
    {_LEAD}(?:
        (?:write|produce)\ {_VIRTUES}\ code | (?:keep|make)\ (?:the\ |your\ )?code\ (?:{_VIRTUES}|dry)
      | (?:follow|use|apply|adhere\ to|stick\ to)\ (?:the\ )?(?:\w+\ )?best\ practices?
      | (?:(?:follow|apply|use)\ )?(?:the\ )?(?:dry|solid|kiss|yagni|separation\ of\ concerns)
        (?:\ principles?)?
      | {_NEVER}\ repeat\ yourself | keep\ (?:it|things)\ (?:simple|dry)
      | (?:avoid|prevent|(?:protect|guard)\ against)\ {_HAZARD}(?:\ attacks)?
      | (?:use|choose)\ {_VIRTUES}\ (?:variable\ |function\ |and\ )*names
      | (?:validate|saniti[sz]e)\ (?:all\ )?(?:user\ )?inputs?
      | handle\ (?:errors|exceptions|edge\ cases)(?:\ (?:properly|gracefully|correctly|appropriately))?
      | {_NEVER}\ (?:write|introduce)\ (?:bugs|bad\ code|buggy\ code)
      | follow\ (?:the\ )?rules\ of\ hooks | (?:make\ sure|ensure)\ (?:that\ )?(?:the\ code|it)\ works
    )
    | (?:请|要|始终|总是|一定要|注意)*(?:
        (?:编?写出?|保持)(?:干净|整洁|清晰|高质量|可读|可维护|[、且和的])+代码
      | (?:保持)?代码要?(?:干净|整洁|清晰|可读)
      | (?:遵循|遵守|使用)\s*(?:最佳实践|(?:dry|solid|kiss)\s*(?:原则)?)
      | (?:防止|避免|防范)\s*(?:sql\s*注入|xss|重复代码|代码重复)
      | 使用有意义的(?:变量名|命名) | (?:验证|校验)用户输入 | 关注点分离 )
    """
)
_JOINT = pattern(r"[\s,;，；、.。!！]*(?:(?:and|to)\ |并且?)?")

_LISTED_CHOICE = pattern(
    r"""\#\d{1,2}\b | \b(?:option|approach|alternative)\ (?:\d|[b-d]\b|(?-i:A)\b) | ^(?-i:[A-D])[.)]
      | \b(?:this|that|the\ (?:first|second|third|last|other))\ ones?\b | \bthe\ (?:former|latter|above)\b
      | 方案\s*[a-d\d一二三] | 第[一二三\d]+[个种] | 刚才 | 上面"""
)
_PRONOUN = pattern(
    r"""\b(?:it|them)\b(?!'?s\b|\ is\b|\ when\b|\ simple\b)
      | \b(?:this|that|these|those)(?=\s*(?:[,.;!?]|$)
        |\ (?:in|to|for|on|with|again|way|here|from|every|before|after)\b)
      | 它 | [这那][样么]"""
)
_QUESTION = pattern(r"(?:[?？]|吗)\W*$")
_ASKS_FOR_SOMETHING = pattern(rf"\b{POLITE_REQUEST} | \b(?:ok(?:ay)?|got\ it)\W*$ | 能不能 | [好行]吗")


def is_specific(rule: str) -> bool:
    """Tell whether the rule names anything to act on, which "be careful" and "don't do that" do not."""
    if _WORD_AS_A_NAME.search(rule):
        return True
    words = _WORD.finditer(_EMPTY_CHINESE.sub(" ", fold(rule)))
    return any(not _EMPTY_WORD.fullmatch(word[0]) and any(map(str.isalnum, word[0])) for word in words)


def is_common_practice(rule: str) -> bool:
    """Tell whether the whole rule is advice that any agent follows anyway, with no concrete detail."""
    text = fold(rule).strip()
    position = 0
    while platitude := _PLATITUDE.match(text, position):
        joint = _JOINT.match(text, platitude.end())
        position = joint.end() if joint else platitude.end()
    return 0 < position == len(text)


def stands_alone(sentence: str) -> bool:
    """Return False for a question, and for a sentence that points at something which it does not name."""
    masked = mask(sentence)
    if _QUESTION.search(masked) and not (_ASKS_FOR_SOMETHING.search(masked) or REPEATED.search(masked)):
        return False
    if _LISTED_CHOICE.search(masked) or sentence.endswith((":", "：")):
        return False
    if not (pronoun := _PRONOUN.search(masked)):
        return True
    # A pronoun may refer to an earlier noun of the sentence, but the word just before it is its verb.
    opening = sentence[: pronoun.start()]
    return is_specific(" ".join(opening.split()[:-1]) if opening.isascii() else opening[:-2])
