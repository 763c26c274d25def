"""Guessing a rule's domain, and whether it holds in one project or in all, from its words."""

from typing import Literal, NamedTuple

from ecc_git.detect.cues import vocabulary
from ecc_git.detect.cues.markers import IN_THIS_PROJECT_ZH, THIS_PROJECT
from ecc_git.detect.cues.patterns import fold, pattern, terms


class Topic:
    def __init__(self, domain: str, english: str, chinese: str, personal: bool = False) -> None:
        self.domain = domain
        self.words = terms(english, chinese)
        self.personal = personal  # a habit of the person, which goes with them from project to project


# The first that matches is taken, so the narrower come first: a commit message before a language.
_TOPICS = (
    Topic(
        "security",
        r"secrets? credentials? passwords? (?:api|private|ssh)~keys? (?:access|auth|api)~tokens? pii"
        r" (?<=\.)env",
        "密钥 密码 凭证 敏感",
        personal=True,
    ),
    Topic("security", r"saniti[sz]e injection xss csrf eval encrypt\w* security untrusted", "注入 加密 安全"),
    Topic(
        "workflow",
        r"before~(?:you~|each~|every~|any~)?(?:commit|push|merg)\w*",
        "(?:提交|推送)(?:代码)?之?前",
    ),
    Topic(
        "git",
        r"git commit(?:s|ting)? push(?:ing)? branch(?:es)? rebas\w+ merge squash amend stash no-verify"
        r" co-?author\w* prs? pull~requests?",
        "提交 推送 分支 变基 合并请求",
        personal=True,
    ),
    Topic(
        "testing",
        rf"{vocabulary.TEST_TOOLS} tests? testing tdd mock\w* fixtures? e2e coverage snapshots?",
        "测试 单测 断言",
    ),
    Topic(
        "tooling",
        rf"{vocabulary.PYTHON_PACKAGING} {vocabulary.NODE_PACKAGING} {vocabulary.LINTERS}"
        r" lint\w* formatter typecheck",
        "虚拟环境 格式化",
    ),
    Topic("tooling", f"{vocabulary.SHELL_TOOLS} shell terminal commands?", "命令 终端", personal=True),
    Topic("workflow", r"deploy\w* releas\w+ production staging ci", "部署 上线 发布"),
    Topic(
        "tooling",
        rf"{vocabulary.BUILD_TOOLS} build dev~server install\w* dependenc(?:y|ies) packages?(?!-)"
        " librar(?:y|ies) lock~?files?",
        "依赖 安装 第三方 构建 编译 启动 重启",
    ),
    Topic("code-style", "comments? docstrings? jsdoc", "注释"),
    Topic("documentation", "changelog readme docs documentation markdown", "更新日志 文档"),
    Topic(
        "communication",
        r"reply replies respond answers? explain explanations? summar\w+ apolog\w+ concise brief english"
        " chinese spelling speak talk tone estimates",
        "回复 回答 中文 英文 解释 总结 废话 交流",
        personal=True,
    ),
    Topic("debugging", r"debug\w* root~cause reproduce bugs? stack~traces?", "调试 排查 根因"),
    Topic(
        "architecture",
        "migrations? schemas? database sql orm quer(?:y|ies) middleware controllers? layers? services?"
        " logic architecture abstractions? endpoints? api",
        "数据库 迁移 表结构 中间件 架构 分层 逻辑 接口",
    ),
    Topic(
        "code-style",
        r"""
        try catch exceptions? error~handling errors fallbacks? console\.log logg(?:er|ing) print css
        tailwind styles? styling colou?rs? theme components? naming names? (?:camel|snake_?|pascal)~?case
        kebab-case types? typing typescript interfaces? enums? (?<=`)any any(?=\W*$) imports? exports?
        tabs spaces indent\w* semicolons? quotes braces line~length
        """,
        "异常 错误处理 兜底 日志 样式 组件 颜色 命名 驼峰 变量名 类型 导入 导出 缩进 分号 引号 空格",
    ),
    Topic("file-patterns", "files? folders? director(?:y|ies) paths?", "文件 目录 路径 资料夹"),
    Topic("workflow", r"ask\w* plans? permission approval confirm\w* features guess", "问我 确认 计划 方案"),
    Topic(
        "code-style",
        r"code functions? variables? class(?:es)? constants? hard~?-?cod\w+ async returns? emojis?"
        r" ternar\w+ inheritance helpers? hooks loops? ts-ignore literals? inline var const",
        "代码 函数 变量 常量 硬编码 写死",
    ),
)


class Facets(NamedTuple):
    domain: str
    scope: Literal["project", "global"]
    # Whether the words themselves confine the rule to this project: "in this repo", "our codebase".
    names_project: bool


_EVERYWHERE = pattern(
    r"""\b(?:all|any|every)\ (?:of\ )?(?:my\ |our\ )?(?:projects?|repos?(?:itor(?:y|ies))?|codebases?)\b
      | \bacross\ projects\b | (?:所有|任何|每个|全部)的?(?:项目|仓库|专案)"""
)
_NAMES_PROJECT = pattern(rf"\b{THIS_PROJECT} | {IN_THIS_PROJECT_ZH}")
_OURS = terms("we our here", "我们 咱们 团队")
_PATH = pattern(r"\w/[\w*.]|\w/(?:\s|$)|\w\.(?:py|[jt]sx?|json|ya?ml|toml|md|lock)\b")


def describe(sentence: str) -> Facets:
    """Give a sentence its domain and scope. It is global only if it says so or states a personal habit."""
    said = fold(sentence)
    topic = next((topic for topic in _TOPICS if topic.words.search(said)), None)
    domain = topic.domain if topic else "general"
    if _EVERYWHERE.search(said):
        return Facets(domain, "global", names_project=False)
    names_project = bool(_NAMES_PROJECT.search(said))
    is_habit = topic and topic.personal and not (names_project or _OURS.search(said) or _PATH.search(said))
    return Facets(domain, "global" if is_habit else "project", names_project)
