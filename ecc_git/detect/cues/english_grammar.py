"""English grammar for the cues: the forms that give an instruction, and where a clause starts and ends."""

import re
from typing import NamedTuple

from ecc_git.detect.cues.markers import HENCEFORTH, IN_THIS_PROJECT, POLITE_REQUEST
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


class Frame(NamedTuple):
    """A way to open an instruction, with a weight for how strongly it alone suggests a lasting rule."""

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

# These bound the work on a line of data that is all commas.
_MOST_CLAUSES = 30
_LONGEST_CLAUSE = 300
_INTERJECTION = either(
    r"""
    ok(?:ay)? yes yeah yep yup nope nah please pls plz also and but so then just oh ah ugh hey hmm+ well
    no+(?=\s*[,.!:;-]|~(?:no|i|we|you|please|just|do|don'?t|never|always|use|stop)\b)
    wait actually btw fyi ps note(?:~that)? important again anyway seriously honestly dude man bro wtf ffs
    omg sorry thanks great good cool perfect wrong instead by~the~way one~more~thing for~the~record
    i~(?:think|guess|mean|believe|feel~like) i~(?:\w+~)?want~to~(?:mention|add|say|note)~that
    """
)
_REPROACH = r"""
    (?: (?:(?:as|like)\ )?i(?:'?ve|\ have)?\ (?:already\ |just\ |keep\ )?
        (?:told\ you|telling\ you|said|asked\ you)(?:\ (?:before|already|earlier|twice|\w+\ times))?
      | how\ many\ times\ (?:do|have|must)\ i\ (?:have\ to\ |need\ to\ )?(?:tell|told|say|said)
        (?:\ you|\ it|\ this)?
      | for\ the\ (?!first)\w+\ time
    )(?:\ to\b|\ that\b)?
"""
# All that can stand before a directive without being part of it.
PREAMBLE = pattern(
    rf"""
    (?: [\s,.:;!*()—–-]+ | (?:{_REPROACH}) | {HENCEFORTH} | {IN_THIS_PROJECT} | {POLITE_REQUEST}
      | {_INTERJECTION}\b(?![-']) )*+
    """
)
_STRONG_OPENING = rf"""
    (?:{NOT}|never|always|stop\ \w+ing|make\ sure|remember|i\ prefer|we\ (?:use|never|always|{NOT}))\b
"""
_BOUNDARY = pattern(
    rf"""
      [,;:]\s | \s[-–—]+\s | [—(] | \.\.\.
    | \s(?=(?:but|also|please|pls|nor|from\ now\ on|going\ forward|next\ time)\b)
    | \s(?=(?:and|so(?!\ (?:we|you)\ (?:never|always|{NOT})))
        \ (?:{_STRONG_OPENING}|i\ |we\ |you\ |in\ (?:the\ )?future)|so\ {WORK_VERB}\ )
    # None of these words can be the subject of what follows, so a new clause starts after it.
    | \b(?:it|this|too|again|now|here|there|wrong|fine|good|works|worked|thanks|tho(?:ugh)?|btw)
      \ (?={_STRONG_OPENING})(?!(?:always|never)\ (?!{WORK_VERB}\b))
    """
)
CONDITION = pattern(
    r"""(?:when(?:ever)?|if|before|after|while|once|(?:every|each|any)\ ?time|for|in|inside|on)
        \ (?!example|instance|fact)"""
)
_MAIN_CLAUSE = pattern(
    rf"""
    (?<!\byou)(?<!\bwe)(?<!\bi)(?<!\bto)(?<!\ba)(?<!\bthe)(?<!\band)(?<!\bor)(?<!n't)(?<!\bnot)
    \ (?={_STRONG_OPENING}|you\ (?:should|must|need)|(?:use|run|ask|update|add|put|write|keep|tell|include)\ )
    """
)
QUESTION = pattern(
    r"""
      (?:why|how|what|where|which|who)(?:'?s)?\b(?!\ (?:i|we|you)\ )
    | (?:is|are|was|were|does|did|should|shall|can|could|would|will|has)(?:n'?t)?\ (?!not\b|be\b)
    | (?:do|don'?t|have|am|when\ (?:do|does|did|is|should))\ (?:i|we|you|they)\b
    """
)
# Not "remove" or "revert", which correct the work and are often followed by the rule that it broke.
_TASK_VERB = either(
    """
    create build write implement add generate fix refactor convert migrate port rewrite set~up install update
    change move rename replace upgrade extend integrate finish clean~up start make(?!~sure) continue
    review explain summari[sz]e investigate analy[sz]e research debug figure~out find design translate
    (?:take|have)~a~look (?:look|go)~(?:at|into|through|over)
    """
)
TASK = pattern(
    rf"""(?:(?:let'?s|help\ me|(?:i|we)(?:'?d)?\ (?:want|need|like)(?:\ you)?\ to|try(?:\ to)?|now)\ )?
         {_TASK_VERB}(?:ing)?\b(?!\ (?:is|are|was|fail\w*|should|must)\b)
       | (?!(?:remove|revert|delete|drop|use|keep|leave)\b){WORK_VERB}\ (?:an?|the|this|these)\b
       | (?:i|we)\ (?:want\ an?\ |need\ (?!to\b|you\b)) | your\ (?:task|job|goal)\ is"""
)
# After a statement of how things are: "we use stripe, add a webhook".
NEXT_REQUEST = pattern(rf"(?:,|,?\ so)\ (?=(?:{_TASK_VERB}|remove|delete)\ )")
# What follows an instruction and is no part of it: a reason, a remark, thanks, the next request.
_AFTERTHOUGHT = pattern(
    r"""
      [,;(]?\ (?:because|cause|cuz|since|otherwise|if\ that|and\ now|so\ maybe|btw
                | (?:so|and|as)\ (?:it'?s|that'?s|i|we))\b
    | (?:[,;:]|\ [-–—]+|—|\.\.\.)\s*(?:and\ |but\ |so\ )?
      (?: (?:i|we|you|it|they|that|this|there|he|she)(?:'?(?:s|re|m|ve|ll|d))?
        | why|what|how|is|are|can|could|do\ you|does|thanks?|ok(?:ay)?|right|also|now|understood|got\ it
        | nor|nobody|the\ \w+\ (?:is|should|will)|\w+\ (?:is|are)(?:n'?t)? )\b
    | \ (?:it's|that'?s|its(?=\ (?:an?|the|not|too|so|\w+ing)\b)|thanks|thank\ you|i\ (?:hate|told))\b
    """
)
_NEXT_DIRECTIVE = pattern(rf",?\ (?:and|also|and\ also)\ (?=(?:{NOT}|never|always)\ (?P<verb>{WORK_VERB})\b)")
_NEXT_PROHIBITION = pattern(rf"[,;]\ (?=(?:{NOT}|never)\ (?P<verb>{WORK_VERB})\b)")
_WE_ALTERNATIVE = pattern(r"[,;]\ we\ (?:want\ to\ )?use\ ")


def clause_starts(masked: str) -> list[int]:
    """Return the offsets at which a clause may start. People often type without punctuation."""
    starts = {0, *(boundary.end() for boundary in _BOUNDARY.finditer(masked))}
    for start in sorted(starts)[:_MOST_CLAUSES]:
        condition = CONDITION.match(masked, skip_preamble(masked, start))
        main = condition and _MAIN_CLAUSE.search(masked, condition.end())
        if main and "," not in masked[start : main.start()]:
            starts.add(main.end())
    return sorted(starts)[:_MOST_CLAUSES]


def skip_preamble(masked: str, start: int) -> int:
    preamble = PREAMBLE.match(masked, start)
    return preamble.end() if preamble else start


def clause_end(masked: str, start: int) -> int:
    """Return the offset at which the instruction ends, given the start of its verb or object."""
    limit = len(masked)
    if limit - start > _LONGEST_CLAUSE:
        longest = start + _LONGEST_CLAUSE
        limit = next((at for mark in ", " if (at := masked.rfind(mark, start, longest)) > start), longest)
    afterthoughts = _AFTERTHOUGHT.finditer(masked, start, limit)
    ends = [stop.start() for stop in afterthoughts if not _WE_ALTERNATIVE.match(masked, stop.start())]
    verb = masked[start:].partition(" ")[0].lower()
    for joint in (_NEXT_DIRECTIVE, _NEXT_PROHIBITION):
        # The same verb again gives the other half of one rule: "use uv and never use pip".
        ends += [other.start() for other in joint.finditer(masked, start) if other["verb"].lower() != verb]
    return min([*ends, limit])
