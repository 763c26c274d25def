"""The ways in which English tells someone what to do, and how far each alone suggests a lasting rule."""

import re
from dataclasses import dataclass

from ecc_git.detect.cues.patterns import either, pattern
from ecc_git.detect.cues.verdict import Reason
from ecc_git.detect.cues.vocabulary import CRAFT, WORK_VERB

# Words after "never" or "don't" that make no command: "never mind", "don't know", "always the same".
_NO_COMMAND = either(
    """
    mind worry know think understand see seem get have had got been seen heard saw knew thought did done
    was were is are want need like care remember forget feel believe recall the a an this that it i you we
    my in on at to of so too very really even same true false null good bad nice for with when if and or
    """
)
# Any word in the base form can be a verb, so that "never vendor dependencies" needs no dictionary.
_BASE_FORM = rf"(?!{_NO_COMMAND}\b)[a-z][\w-]*(?<!ed)(?<!ing)(?<![^s]s)"
_VERB = rf"(?=(?:ever\ |just\ |\w+ly\ )?(?:{WORK_VERB}|{_BASE_FORM})\b(?!['-]))"
_GERUND = r"(?=\w+ing\b)"
_CRAFT_NOUN = rf"(?=(?:\S+\ ){{0,2}}(?:{CRAFT.pattern}|`|any\b))"
NOT = r"(?:don'?t|do\ not)"
_MUST = r"(?:should|must|need\ to|have\ to|ought\ to|are\ supposed\ to)"
_MUST_NOT = r"(?:should\ ?n[o']?t|must\ ?n[o']?t|are\ not\ (?:allowed|supposed)\ to|may\ not)"
_HEDGE = either("really much just also generally usually strongly personally basically")
_I = rf"i(?:'?d|\ would)?\ (?:{_HEDGE}\ )*"
_WE = r"we\ (?:(?:also|only|usually|generally|normally|typically|now|all|just)\ )?"
_YOU_TO = r"(?:for\ )?(?:you|us)\ to"
_DOER = rf"(?:(?:you|we)\ {_MUST}\ |let'?s\ |we\ )"
_THE_PROJECT = r"(?:this|our|the|my)\ (?:repo(?:sitory)?|project|code\ ?base|team|stack)"
_OUR_RULE = r"(?:our|the|my)\ (?:\w+\ )?(?:convention|rule|policy|standard|preference)\ (?:here\ )?is"
_SWITCHED = r"""
    (?:we|i)(?:'?ve|\ have)?\ (?:\w+ly\ |just\ |already\ )?(?:switched|migrated|moved|settled)
    \ (?:over\ )?(?:from\ \S+\ )?(?:to|on)\ (?!(?:main|master|dev|develop|staging)\b|.{0,40}\bbranch)
"""
_HABIT_VERB = either(
    """
    use write keep put store name follow prefer run commit deploy test manage rely mock squash rebase merge
    push support allow do track handle import edit pin
    """
)
# "Write commit messages in the imperative" says how a class of things is done; "write tests" is a task.
_HOW_THINGS_ARE_DONE = r"""
    (?:write|put|name|place|keep|format|store|prefix|sort|group|define|declare)
    \ (?!the\ |a\ |an\ |some\ |th[eo]se\ |this\ )(?:[\w-]+\ ){0,2}\w+s
    \ (?:in|into|next\ to|with|using|under|as|at|alongside|short|small|brief|concise|simple|focused|out)\b
    (?!\ a\ new)
"""
_IN_A_LANGUAGE = r"""
    (?:reply|respond|answer|speak|talk|communicate|write\ (?:\w+\ )?\w+s)\b(?:\ to\ me|\ with\ me|\ only)?
    \ in\ (?:\w+\ )?(?:\w+(?:ish|ese|ian|ean)|french|german|dutch)\b
"""


@dataclass(frozen=True)
class Frame:
    opening: re.Pattern[str]
    weight: int
    reason: Reason
    # A frame that is against something is still a correction when it falls short of a rule.
    objects: bool = False
    # Where the opening takes the place of the verb ("I prefer | tabs"), this is the verb that it stands for.
    implied_verb: str = ""


def _frames(reason: Reason, *rows: tuple[int, str], objects: bool = False, verb: str = "") -> list[Frame]:
    return [Frame(pattern(opening), weight, reason, objects, verb) for weight, opening in rows]


# The first frame that fits is taken.
FRAMES = (
    *_frames(
        Reason.GENERAL,
        (4, r"(?:always\ remember|never\ forget)\ to\ "),
        (4, rf"(?:{_DOER}|try\ to\ )?always\ {_VERB}"),
        (4, rf"(?:you|we)\ always\ {_MUST}\ | {_I}always\ want\ {_YOU_TO}\ "),
        (4, rf"(?:{_I}(?:want|need|like|expect)\ {_YOU_TO}|make\ sure\ (?:to|you))\ (?=always|never)"),
        (3, rf"{_I}(?=(?:always|never)\ (?:use|write|prefer|put|keep)\b)"),
    ),
    *_frames(
        Reason.GENERAL,
        (4, rf"(?:(?:{_DOER}|you\ )?never(?:,?\ ever)?|(?:{NOT}|(?:you|we)\ {_MUST_NOT})\ ever)\ {_VERB}"),
        (4, rf"under\ no\ circumstances?,?\ | (?:{_I}|we\ )(?:never|{NOT}\ ever)\ want\ (?:{_YOU_TO}\ )?"),
        objects=True,
    ),
    *_frames(
        Reason.CONVENTION,
        (2, rf"we\ (?:no\ longer\ use|stopped\ using)\ | {_THE_PROJECT}\ does\ ?n[o']?t\ use\ "),
        objects=True,
        verb="use",
    ),
    *_frames(
        Reason.CONVENTION,
        (2, rf"{_SWITCHED} | {_THE_PROJECT}\ (?:only\ )?(?:uses|is\ using|prefers)\ "),
        (2, rf"{_OUR_RULE}\ (?!to\ |that|not|wrong|too|\w+ing\b|\w+e[dn]\b)"),
        (1, r"(?:we(?:'?re|\ are)\ (?:now\ )?(?:using|on)|i\ (?:only\ )?use)\ "),
        verb="use",
    ),
    *_frames(Reason.CONVENTION, (2, rf"{_WE}{NOT}\ (?={_HABIT_VERB}\b)"), objects=True),
    *_frames(
        Reason.CONVENTION,
        (3, rf"{_OUR_RULE}\ to\ "),
        (2, rf"{_WE}(?=(?:use|prefer|follow)\b)"),
        (1, rf"{_WE}(?={_HABIT_VERB}\b)"),
    ),
    *_frames(
        Reason.PREFERENCE,
        (3, r"you\ (?:always|keep)\ forget(?:ting)?\ to\ "),
        (2, r"remember\ to\ | i\ like\ (?:it\ when\ you|to)\ "),
        (2, rf"{_I}prefer\ (?:(?:{_YOU_TO}|to)\ |(?:it\ )?(?:that\ |if\ |when\ )?(?:you|we)\ )"),
        (1, rf"{NOT}\ forget\ to\ | (?:make|making|be)\ sure\ (?:to|(?:that\ )?(?:you|we)(?:'?re)?)\ "),
        (1, rf"{_I}rather\ (?:you\ |we\ )? | it(?:'?s|\ is)\ (?:better|best|important)\ to\ "),
        (0, rf"you\ forgot\ to\ | {_I}(?:want|need|like|expect)\ {_YOU_TO}\ "),
    ),
    *_frames(Reason.PREFERENCE, (2, rf"(?:{_I})?(?:prefer|favou?r)\ "), verb="use"),
    *_frames(
        Reason.PREFERENCE,
        (1, r"(?:make\ sure|ensure)\ (?:that\ )?(?=every\ |.{1,60}\b(?:always|never)\b)"),
        (0, r"(?:make\ sure|ensure)\ "),
        verb="have",
    ),
    *_frames(
        Reason.PREFERENCE,
        (2, rf"(?:stop|quit)\ {_GERUND} | {_I}(?:hate|{NOT}\ like)\ (?:it\ )?(?:when|that|how)\ you\ "),
        (1, rf"(?:{_I}|{_WE}){NOT}\ (?:want|need)\ (?:{_YOU_TO}|to|you(?=\ \w+ing))\ "),
        (1, rf"(?:why\ (?:do|are)\ )?you(?:'?re|\ are)?\ (?:keep|still|always)\ {_GERUND}"),
        (1, rf"(?:{NOT}|let'?s\ not|(?:you|we)\ {_MUST_NOT})\ {_VERB}"),
        (1, rf"(?:try\ )?not(?:\ to)?\ (?={WORK_VERB}\ ) | you\ can(?:no|')?t\ (?=use\ |run\ |just\ )"),
        (1, rf"(?:(?:there(?:'?s|\ is)\ )?no\ need|(?:you|we)\ {NOT}\ (?:need|have))\ to\ "),
        (1, r"i\ (?:did\ ?n[o']?t|never)\ (?:ask|tell|told)(?:ed)?\ you\ to\ "),
        objects=True,
    ),
    *_frames(
        Reason.PREFERENCE,
        (2, r"(?:stop|enough)\ with\ (?:all\ )?(?:the\ )?"),
        (1, rf"(?:{_I}|{_WE})(?:hate|dislike|{NOT}\ (?:want|like))\ (?!how|what|the\ way)"),
        (1, r"(?:avoid|refrain\ from|stay\ away\ from)\ | i\ (?:did\ ?n[o']?t|never)\ ask(?:ed)?\ for\ "),
        # "No emojis" forbids; "no tests are running" and "no output from the command" report.
        (1, rf"no\ (?:more\ )?{_CRAFT_NOUN}(?![^,;]{{0,80}}\b(?:is|are|was|were|found|ran|far|\w+ed$))"),
        objects=True,
        verb="have",
    ),
    *_frames(
        Reason.PREFERENCE,
        (2, rf"(?={_IN_A_LANGUAGE})"),
        (1, rf"you\ (?:should|must|are\ supposed\ to|{_MUST}(?=\ use\ ))\ {_VERB}"),
        (1, r"we\ (?:should|must)\ (?=be\ \w+ing|only\ |use\ |keep\ |follow\ |prefer\ |stick\ )"),
        (1, rf"(?:let'?s\ )?(?=only\ {WORK_VERB}\b|stick\ (?:to|with)\ |default\ to\ )"),
        (1, rf"(?:let'?s\ )?(?={_HOW_THINGS_ARE_DONE})"),
        (1, r"(?=be\ (?:more\ |less\ )?(?:concise|brief|terse|verbose|direct)\b)"),
        (-1, r"let'?s\ (?=use\ )"),  # a decision about the work at hand
        (0, rf"(?:we|you)\ (?:{_MUST}|want\ to)\ {_VERB}"),
        (0, rf"(?:let'?s\ |try\ to\ )?(?={WORK_VERB}(?:\ |$)(?!is\ |are\ |was\ |should\ |must\ |\w+ed$))"),
        (0, r"(?=(?:show|let|do|be|go|think|list|provide|present|end|finish|break)\ )"),
    ),
)

# A rule stated about things, not to someone: "tests should never hit the network", "hooks live in lib/".
NORM = pattern(
    r"""
    (?!(?:i|you|we|it|they|there|this|that|these|those|he|she|which|what|if|when|because|since|so)\b)
    (?P<subject>(?:[^\s,;:]+\ ){1,7}?)
    (?: (?:should(?:n'?t)?|must(?:n'?t)?)\b
        (?!\ (?:have\ been|now|already|work|pass\ now|be\ (?:fine|ok|good|green|passing|fixed|there)))
      | (?P<need>ha(?:s|ve)\ to|needs?)\b
      | (?:always\ |only\ )?(?:go(?:es)?|lives?|belongs?|stays?)\ (?P<place>in|into|under|next\ to)\b
      | (?P<ban>(?:is|are)\ (?:not\ allowed|forbidden|banned|off[-\ ]limits|mandatory)) )
    """
)
# Asks that what follows be kept, which makes even a plain fact a lesson.
MEMO = pattern(
    rf"""
    (?: (?:always\ )?(?:remember|{NOT}\ forget|(?:keep|bear)\ in\ mind|i\ remind\ you|(?:a\ )?reminder)
        (?!\ (?:to|not|when|what|how|the\ time|about|me)\b)(?:\ this(?=\s*[:,-]))?
      | (?:new\ |general\ |one\ )?(?:rule|convention)(?=\s*:)
      | (?:add|create|write|make)\ (?:me\ )?an?\ (?:new\ )?(?:cursor\ |claude\ |project\ )?(?:rule|memory)
        (?:\ (?:in|to)\ [^,:]{{1,40}}?)?
        (?:\ (?:to\ ensure|saying|so|that\ says|to(?=\ always|\ never|\ not)|that(?!\ \w+s\ ))\b|(?=:))
      | (?:add|put|note|save|write)\ (?:this\ |it\ )?(?:to|in)\ (?:the\ |your\ )?
        (?:claude\.md|agents\.md|memory)(?=:|\ that|\ to)(?:\ to)?
    )\b[\s,:-]*(?:that\ )?
    """
)
