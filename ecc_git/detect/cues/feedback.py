"""Patterns for sentences that object to the agent's work, approve of it, or frame a rule or a task."""

from ecc_git.detect.cues.patterns import either, pattern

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
