"""The few kinds of words that counting cannot tell apart, in the languages that people type most.

The lists hold English, German, Spanish, Portuguese, French, Russian, Chinese and Japanese, in lower case.
A request in another language is judged by its repetition and its punctuation alone.
"""

import re

from ecc_git.detect.cues.patterns import either, fold, pattern

_LETTER = "[a-zà-ÿа-яё]"


def _any_of(words: str, unspaced: str) -> str:
    """Match one of `words` as a whole word, in which `*` stands for any ending, or one of `unspaced`."""
    spaced = either(words.replace("*", f"{_LETTER}*"))
    return f"(?<!{_LETTER}){spaced}(?!{_LETTER}) | {either(fold(unspaced))}"


def _pattern(words: str, unspaced: str) -> re.Pattern[str]:
    return pattern(_any_of(words, unspaced))


JOINT = pattern(
    r"[,;](?:\s|$) | \s[-–—]+\s | \s\( | \.\.\. | [，；、（）] | (?<=[一-鿿])\s+(?=[一-鿿])"
    r"| (?<!sure)\ (?=(?:that|which|if|when|once|as\ (?:we|you|i))\ ) |"
    + _any_of(
        "and then but so because und dann aber y luego pero mas et puis mais и потом затем но",
        "(?<!合)并且? 然后 还有 そして",
    )
)
# These forbid something. Any other negation may just as well report that something is missing.
PROHIBITION = _pattern(
    """
    don'?t do~not never avoid no~need stop(?=~[a-z]+ing) nie niemals nunca jamás jamais evit* никогда нельзя
    """,
    "不[要许准用] (?<![分区特级识类个])别(?![的人名ぁ-ゟ々]) 禁止 避免 勿 ないで",
)
NEGATION = pattern(
    PROHIBITION.pattern
    + "|"
    + _any_of("no not [a-z]+n't skip nicht kein* não ne pas не", "不(?![错同过断]) ない ません")
)
WITHOUT = _pattern("without ohne sin sem sans без", "无需 ずに なしで")
REMOVAL = _pattern(
    """
    remove delete drop disable off hide entfern* lösch* deaktivier* elimin* quita* desactiv* удал* убер*
    отключ*
    """,
    "删 去掉 移除 关闭 禁用 削除 無効",
)
# The terms on the two sides of these words cannot change places.
BEFORE = _pattern("before vor bevor antes avant перед до прежде", "之?(?<![名目当提])前(?![端台面缀])")
AFTER = _pattern("after nach nachdem después depois après после", "之?(?<![最然以今])后(?![端台面缀])")
INSTEAD = _pattern(
    "instead than over statt anstatt lugar vez~de lieu вместо", "而不是 而非 代替 ではなく 代わりに"
)

QUESTION = pattern(
    r"""[?？]\W*$ | ¿ | [吗呢] | 什么 | 为啥 | 怎么 | 如何 | 哪 | 是不是 | 是否 | 有没有 | [すの]か | なぜ
      | ^\W*(?:why|what|how|where|which|who|is|are|does|did|should|do\ (?:we|you|i))\b"""
)
# These make a request of a question.
PLEA = _pattern(
    """
    (?:can|could|would)~(?:you|we|u) (?:kannst|könntest)~du puedes podrías peux-tu pouvez-vous можешь
    """,
    "能不能 [好行]吗 もらえ くれ",
)
# English words that come before the verb of a request.
_LEAD_IN = either(
    """
    ok(?:ay)? yes yeah yep please pls also just now next first again actually maybe always never only don'?t
    do~not no~need~to no let'?s (?:can|could|would)~(?:you|we|u) help~me go~ahead feel~free~to
    (?:remember|forget|try|(?:make|be)~sure)~to (?:make|be)~sure(?:~that)?(?:~you|~we)?
    i(?:'d|~would)?~(?:want|like|need)~(?:you~)?to (?:we|you)~(?:should|must|(?:need|have)~to)
    i~(?:want|prefer)(?:~an?)? we(?=~use) (?:when|once)(?:~you(?:'re|~are))?~(?:done|finished)
    """
)
# Where one of these follows, the clause has a subject or no verb, or it is a turn of speech.
_NO_VERB = either(
    r"""
    i we you it they he she there here this that these those (?:it|that|t?here)s im ive (?:you|they)re
    the an? my our your some any all more few what why how which who where when once if as for in on at of
    to with from by or not e\.g \w{3,}ing \w{2,}[^e\W]ed like thanks? know worry mind let~me might sounds
    stop\W*$
    """
)
NO_REQUEST = pattern(rf"(?:[\s\d.()*_'-]|{_LEAD_IN}(?!{_LETTER}))*+{_NO_VERB}(?!{_LETTER})")
# A clause with one of these tells how things are, or what went wrong.
REPORT = _pattern(
    """
    (?:is|are|was|were|has|does|did|wo|ca)(?:n'?t)? looks seems still fail* broken crash* works succeeded
    sieht ist sind war funktioniert geht immer~noch kaputt están? sigue~[a-z]+ndo falla* funciona todavía
    ainda est marche работает падает опять вс[её]~ещ[её]
    """,
    """
    还是 仍然 无法 没有 不行 不了 失败 报错 有问题 已经 你是 不存在 不[对到见] まだ ません ました ています
    できない 動かない
    """,
)
# A task that repairs something is over once it is done.
REPAIR = _pattern(
    """
    fix debug errors? bugs? problems? conflicts? beheb* fehler* arregl* corrig* errores erros? erreurs?
    исправ* почини* ошибк*
    """,
    "修复 解决 排查 问题 错误 修正 直して エラー バグ",
)
# Articles, pronouns, politeness and emphasis, which `terms` drops only in English.
FILLER = _pattern(
    """
    der die das den dem des ein eine[mnrs]? du ich wir mir mich es bitte danke immer auch mal noch jetzt mit
    für auf zu[mr]? im von ja el la los las un una de del en con para por favor gracias que lo se siempre sí
    ahora os um uma com em da na sempre le les une pour avec dans toujours merci oui в на с к по для это
    вс[её] я ты мне пожалуйста спасибо всегда да ещ[её] теперь feel~free make~sure remember
    (?:keep~)?in~mind like help davon dies es[t]?o is[st]o dis[st]o ça cela ceci
    """,
    "请你? 谢谢你? 帮我 一下 [这那一]个 这些 进行 记得 お願い [ぁ-ゟ]+ 毎回 必ず",
)
# A request made of these words alone moves the work along and teaches nothing.
ROUTINE = """
    again apply back branch build change check code commit continue everything file fine finish git go good
    great look main make merge next open option phase pr proceed pull push ready remaining request rest
    restart resume rerun retry review run see server show start status step sure task test thing think try
    work keep time best recommendation one more weiter mach machen führe aus ausführen starte lass laufen
    nochmal erneut wieder committe committen pushe gut passt änderungen prüfe continúa continuar sigue
    adelante haz ejecuta corre prueba otra vez nuevo vale cambios sube fais lance relance encore testes rode
    take job nice perfect hard faça faz o
    продолжай дальше давай сделай запусти тесты раз снова закоммить коммит запушь хорошо изменения проверь
    """
_ROUTINE_UNSPACED = """
    继续 提交 推送 代码 运行 测试 检查 修改 优化 文件 项目 执行 开始 完成 分析 重新 再次 下一步 可以 一[遍次]
    [再跑吧] 続 進 コミット プッシュ テスト 実行 一度 再度 確認 変更 次
    """
ROUTINE_UNSPACED = pattern(either(fold(_ROUTINE_UNSPACED)))
# With a part of the product as their object, these verbs set a task.
BUILDING = _pattern(
    """
    add build change continue create delete finish implement improve look make(?!~sure) move refactor remove
    rename review show start test work write füge bau* ändere erstell* implementier* verbesser* arbeite*
    weiter* añad* agreg* cambi* crea implementa mejora* continúa sigue trabaj* ajoute добав* измени* сдела*
    созда* улучши* реализуй доработай продолж*
    """,
    "添加 增加 实现 创建 修改 调整 优化 重构 删除 继续 检查 分析 完善 追加 実装 作成 変更 改善 続",
)
# These speak of how the work is done, whatever the product is.
PRACTICE = _pattern(
    """
    readme changelog docs document* docstrings? comments? plans? todos? conventions? root~cause
    branch draft(?!~(?:an?|the|this|these|those)~) commit~messages? squash rebase worktrees?
    (?:create|open|file|log)~(?:[a-z]+~){0,2}(?:issue|ticket) (?:write|add|create)~(?:[a-z0-9-]+~){0,2}tests?
    tdd coverage lint* formatter typecheck* type~(?:hints|annotations) sub-?agents? mcp
    ask(?:ing)? questions approv* concise brief simplif* simple emojis? english chinese german spanish
    dokumentation kommentar* deutsch englisch documentación comentarios español inglés
    документаци* комментари* русск* английск*
    """,
    "文档 注释 计划 分支 中文 英文 (?:写|创建|添加|补充?)(?:单元)?测试 ドキュメント コメント 日本語 英語",
)
CHOICE = _pattern("use prefer verwende benutze nutze usa utiliza utilise используй", "使用 改用 使[っう]")
ALWAYS = _pattern(
    "always each every whenever immer stets siempre sempre toujours всегда",
    "每次 总是 始终 一律 以后 毎回 常に 必ず",
)
