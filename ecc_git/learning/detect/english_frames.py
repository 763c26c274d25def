"""The ways in which English tells someone what to do, and how far each alone suggests a lasting rule."""

import re
from dataclasses import dataclass

from ecc_git.learning.detect.patterns import either, pattern
from ecc_git.learning.detect.verdict import Reason
from ecc_git.learning.detect.vocabulary import WORK_VERB

# Words after "never" or "don't" that make no command: "never mind", "don't know", "always the same".
_NO_COMMAND = either(
    """
    mind worry know think understand see seem get have had got been seen heard saw knew thought did done
    was were is are want need like care remember forget feel believe recall the a an this that it i you we
    my in on at to of so too very really even same true false null good bad nice for with when if and or
    """
)
# Any word in the base form can be a verb, so that "never vendor dependencies" needs no dictionary.
VERB = rf"(?=(?:ever\ |just\ |\w+ly\ )?(?:{WORK_VERB}|(?!{_NO_COMMAND}\b)[a-z][\w-]*(?<!ed)(?<!ing)(?<![^s]s))\b(?!['-]))"
NOT = r"(?:don'?t|do\ not)"
_MUST = r"(?:should|must|need\ to|have\ to|ought\ to|(?:are|'?re)\ supposed\ to)"
_MUST_NOT = r"(?:should\ ?n[o']?t|must\ ?n[o']?t|(?:are|'?re)\ not\ (?:allowed|supposed)\ to|may\ not)"
_I = r"i(?:'?d|\ would)?\ (?:(?:really|much|just|also|generally|usually|strongly|personally|basically)\ )*"
_WE = r"we\ (?:(?:also|only|usually|generally|normally|typically|now|all|just)\ )?"
_YOU_TO = r"(?:for\ )?(?:you|us)\ to"
_GERUND = r"(?=\w+ing\b)"
_THE_PROJECT = r"(?:this|our|the|my)\ (?:repo(?:sitory)?|project|code\ ?base|team|stack)"
_AUTHORS_VERB = either(
    "use write keep put store name follow prefer run commit deploy test manage rely mock squash rebase"
    " merge push support allow do track handle import edit pin"
)


@dataclass(frozen=True)
class Frame:
    opening: re.Pattern[str]
    # The instruction, with the rest of the clause at {}; at {verb}, its first word loses "-ing" or "-ed".
    template: str
    weight: int
    reason: Reason = Reason.PREFERENCE
    # Whether it objects to something, so that it is a correction when it falls short of a rule.
    objects: bool = False


def _frame(opening: str, template: str, weight: int, reason: Reason = Reason.PREFERENCE) -> Frame:
    objects = template.startswith(("Do not", "Avoid"))
    return Frame(pattern(opening), template, weight, reason, objects)


_ABSOLUTES = (
    _frame(rf"(?:(?:you|we)\ (?:{_MUST}\ )?)?never(?:,?\ ever)?\ {VERB}", "Never {}", 4, Reason.GENERAL),
    _frame(rf"(?:{NOT}|(?:you|we)\ {_MUST_NOT})\ ever\ {VERB}", "Never {}", 4, Reason.GENERAL),
    _frame(rf"(?:(?:you|we)\ {_MUST}\ |we\ )?always\ {VERB}", "Always {}", 4, Reason.GENERAL),
    _frame(rf"(?:you|we)\ always\ {_MUST}\ ", "Always {}", 4, Reason.GENERAL),
    _frame(r"always\ remember\ to\ ", "Always {}", 4, Reason.GENERAL),
    _frame(r"never\ forget\ to\ ", "Always {}", 4, Reason.GENERAL),
    _frame(rf"{_I}(?:want|need|like|expect)\ {_YOU_TO}\ (?=always|never)", "{}", 4, Reason.GENERAL),
    _frame(rf"{_I}(?:never|{NOT}\ ever)\ want\ {_YOU_TO}\ ", "Never {}", 4, Reason.GENERAL),
    _frame(rf"{_I}(?:never|{NOT}\ ever)\ want\ (?:to\ see\ )?", "Never allow {}", 3, Reason.GENERAL),
    _frame(rf"{_I}always\ want\ {_YOU_TO}\ ", "Always {}", 4, Reason.GENERAL),
    _frame(rf"{_I}(?=(?:always|never)\ (?:use|write|prefer|put|keep)\b)", "{}", 3),
    _frame(r"under\ no\ circumstances?,?\ (?:should\ you\ )?", "Never {}", 4, Reason.GENERAL),
)
_REMINDERS = (
    _frame(rf"(?:remember|{NOT}\ forget|(?:make|making|be)\ sure)\ (?:not\ to|to\ not)\ ", "Do not {}", 2),
    _frame(rf"(?:remember|{NOT}\ forget)\ to\ ", "{}", 2),
    _frame(r"(?:make|making|be)\ sure\ (?:to|(?:that\ )?you)\ ", "{}", 2),
    _frame(
        r"(?:make\ sure|ensure)\ (?:that\ )?(?=all\ |every\ |.{1,60}\b(?:always|never)\b)", "Make sure {}", 1
    ),
    _frame(r"(?:make\ sure|ensure)\ ", "Make sure {}", 0),
    _frame(r"you\ (?:always|keep)\ forget(?:ting)?\ to\ ", "Always {}", 3),
)
_CONVENTIONS = (
    _frame(
        r"(?:we|i)(?:'?ve|\ have)?\ (?:\w+ly\ |just\ |already\ )?(?:switched|migrated|moved|standardi[sz]ed)"
        r"\ (?:over\ )?(?:from\ \S+\ )?(?:to|on)\ ",
        "Use {}", 2, Reason.CONVENTION,
    ),
    _frame(r"we\ (?:no\ longer\ use|stopped\ using|(?:'?re|are)\ not\ using)\ ", "Do not use {}", 2, Reason.CONVENTION),
    _frame(rf"{_WE}{NOT}\ (?={_AUTHORS_VERB}\b)", "Do not {}", 2, Reason.CONVENTION),
    _frame(rf"{_WE}(?=(?:use|prefer|follow)\b)", "{}", 2, Reason.CONVENTION),
    _frame(rf"{_WE}(?={_AUTHORS_VERB}\b)", "{}", 1, Reason.CONVENTION),
    _frame(r"(?:we(?:'?re|\ are)\ (?:now\ )?(?:using|on)|i\ (?:only\ )?use)\ ", "Use {}", 1, Reason.CONVENTION),
    _frame(rf"{_THE_PROJECT}\ (?:only\ )?(?:uses|is\ using|prefers)\ ", "Use {}", 2, Reason.CONVENTION),
    _frame(rf"{_THE_PROJECT}\ does\ ?n[o']?t\ use\ ", "Do not use {}", 2, Reason.CONVENTION),
    _frame(
        r"(?:our|the|my)\ (?:\w+\ )?(?:convention|rule|policy|standard|preference)\ (?:here\ )?is\ to\ ",
        "{}", 3, Reason.CONVENTION,
    ),
    _frame(
        r"(?:our|the|my)\ (?:\w+\ )?(?:convention|standard|preference)\ (?:here\ )?is\ (?!that|not|wrong)",
        "Use {}", 2, Reason.CONVENTION,
    ),
)  # fmt: skip
_PREFERENCES = (
    _frame(rf"{_I}(?:prefer|rather)\ (?:(?:that\ |if\ )?(?:you|we)\ )?(?:not(?:\ to)?|{NOT}|didn'?t)\ ", "Do not {}", 2),
    _frame(rf"{_I}prefer\ (?:(?:{_YOU_TO}|to)\ |(?:it\ )?(?:that\ |if\ |when\ )?(?:you|we)\ )", "{verb}", 2),
    _frame(rf"(?:{_I})?(?:prefer|favou?r)\ ", "Prefer {}", 2),
    _frame(rf"{_I}rather\ (?:have|see)\ ", "Prefer {}", 2),
    _frame(rf"{_I}rather\ (?:you\ |we\ )?", "{verb}", 1),
    _frame(rf"(?:{_I}|{_WE}){NOT}\ (?:want|need)\ (?:{_YOU_TO}|to|you(?=\ \w+ing))\ ", "Do not {verb}", 1),
    _frame(rf"{_I}(?:hate|{NOT}\ like)\ (?:it\ )?(?:when|that|how)\ you\ ", "Do not {verb}", 2),
    _frame(rf"(?:{_I}|{_WE})(?:hate|dislike|can'?t\ stand|{NOT}\ (?:want|like))\ (?!how|what|the\ way)", "Avoid {}", 1),
    _frame(r"i(?:'?m|\ am)\ not\ a\ (?:big\ )?fan\ of\ ", "Avoid {}", 1),
    _frame(rf"{_I}(?:want|need|like|expect)\ {_YOU_TO}\ ", "{}", 0),
    _frame(r"i\ like\ (?:it\ when\ you|to)\ ", "{}", 2),
    _frame(r"i\ like\ (?!how|what|the\b|your)", "Prefer {}", 1),
    _frame(rf"{_I}(?:want|like|expect)\ (?=(?:all|every)\ )", "Aim for {}", 1),
    _frame(r"it(?:'?s|\ is)\ (?:better|best)\ (?:not\ to|to\ not)\ ", "Do not {}", 1),
    _frame(r"it(?:'?s|\ is)\ (?:better|best|important)\ to\ ", "{}", 1),
)  # fmt: skip
_PROHIBITIONS = (
    _frame(rf"(?:stop|quit)\ {_GERUND}", "Do not {verb}", 2),
    _frame(r"(?:stop|enough)\ with\ (?:all\ )?(?:the\ )?|no\ more\ ", "Avoid {}", 2),
    _frame(rf"(?:why\ (?:do|are)\ )?you(?:'?re|\ are)?\ (?:keep|still|always)\ (?:on\ )?{_GERUND}", "Do not {verb}", 1),
    _frame(r"(?:avoid|refrain\ from|stay\ away\ from)\ ", "Avoid {}", 1),
    _frame(rf"(?:{NOT}|not(?:\ to)?(?=\ {WORK_VERB}\ )|(?:you|we)\ {_MUST_NOT})\ {VERB}", "Do not {}", 1),
    _frame(rf"(?:(?:there(?:'?s|\ is)\ )?no\ need|(?:you|we)\ {NOT}\ (?:need|have))\ to\ ", "Do not {}", 1),
    _frame(r"i\ (?:did\ ?n[o']?t|never)\ (?:ask|tell|told)(?:ed)?\ you\ to\ ", "Do not {} unless asked", 1),
    _frame(r"i\ (?:did\ ?n[o']?t|never)\ ask(?:ed)?\ (?:you\ )?for\ ", "Do not add {} unless asked", 1),
    _frame(
        rf"no\ (?!(?:{WORK_VERB}\ (?!\w+s\b)|(?:i|we|you|it|its|that|thats|this|the|not|no|just|please|dont|do|wait"
        r"|idea|need|problems?|worries|thanks|luck|way|one|longer|matter|changes?|errors?|issues?|never|always)\b))"
        r"(?![^,;]{0,80}\b(?:is|are|was|were|found|ran|\w+ed$))",
        "Avoid {}", 1,
    ),
)  # fmt: skip
_COMMANDS = (
    _frame(rf"you\ {_MUST}\ {VERB}", "{}", 1),
    _frame(rf"we\ (?:should|must)\ (?=be\ \w+ing|only\ |use\ |keep\ |follow\ |prefer\ |stick\ )", "{}", 1),
    _frame(rf"we\ (?:{_MUST}|want\ to)\ {VERB}", "{}", 0),
    _frame(rf"(?=only\ {WORK_VERB}\b|stick\ (?:to|with)\ |default\ to\ )", "{}", 1),
    _frame(r"(?=(?:reply|respond|answer|speak|talk|write)\b.{0,40}\bin\ (?-i:[A-Z]|english|chinese)\w*)", "{}", 2),
    _frame(rf"(?=keep\ (?:your\ |all\ )?(?:\w+\ )?\w+s\ (?:short|small|brief|concise|simple|under|in|out|focused))", "{}", 1),
    _frame(r"(?=be\ (?:more\ |less\ )?(?:concise|brief|terse|verbose|direct)\b)", "{}", 1),
    _frame(rf"(?:let'?s\ |try\ to\ )?(?={WORK_VERB}(?:\ |$)(?!is\ |are\ |was\ |should\ |must\ |\w+ed\b$))", "{}", 0),
    _frame(r"(?=(?:show|let|do|be|go|think|list|provide|present|end|finish|break)\ )", "{}", 0),
)  # fmt: skip

# The first frame that fits is taken.
FRAMES = (*_ABSOLUTES, *_REMINDERS, *_CONVENTIONS, *_PREFERENCES, *_PROHIBITIONS, *_COMMANDS)

# A rule stated about things, not to someone: "tests should never hit the network", "hooks live in lib/".
NORM = pattern(
    r"""
    (?P<subject>(?!(?:i|you|we|it|they|there|this|that|these|those|he|she|which|what|if|when|because|since)\b)
        (?:[^\s,;:]+\ ){1,7}?)
    (?: (?P<modal>should(?:n'?t)?|must(?:n'?t)?|ha(?:s|ve)\ to|needs?\ to)\b(?!\ (?:have\ been|now|already|work|pass\ now))
      | (?:always\ |only\ )?(?:go(?:es)?|lives?|belongs?|stays?)\ (?:in|into|under|next\ to|through|alongside)\b
      | (?:is|are)\ (?:not\ allowed|forbidden|banned|off[-\ ]limits|mandatory) )
    """
)
# Asks that what follows be kept, which makes even a plain fact a lesson.
MEMO = pattern(
    rf"""
    (?: (?:always\ )?(?:remember|{NOT}\ forget|(?:keep|bear)\ in\ mind|i\ remind\ you|(?:a\ )?reminder)
        (?!\ (?:to|not|when|what|how|the\ time|about|me)\b)(?:\ this(?=\s*[:,-]))?
      | (?:new\ |general\ |one\ )?(?:rule|convention)(?=\s*:)
      | (?:add|create|write|make)\ (?:me\ )?an?\ (?:new\ )?(?:cursor\ |claude\ |project\ )?(?:rule|memory)
        (?:\ (?:in|to)\ [^,:]{{1,40}}?)?(?:\ (?:to\ ensure|saying|so|that\ says|to|that)\b|(?=:))
      | (?:add|put|note|save|write)\ (?:this\ |it\ )?(?:to|in)\ (?:the\ |your\ )?(?:claude\.md|agents\.md|memory)
    )\b[\s,:-]*(?:that\ )?
    """
)
