"""Where an English clause starts and ends, in text that is often typed without punctuation."""

from ecc_git.detect.cues.english_grammar import NOT
from ecc_git.detect.cues.markers import HENCEFORTH, IN_THIS_PROJECT
from ecc_git.detect.cues.patterns import either, pattern
from ecc_git.detect.cues.vocabulary import WORK_VERB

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
POLITE_REQUEST = r"(?:can|could|would|will)\ (?:you|u)\b"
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
    """Offsets at which a clause may start, before its preamble."""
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
    """Where the instruction whose verb or object begins at `start` ends."""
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
