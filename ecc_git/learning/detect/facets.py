"""When a rule applies, what it is about and how far it reaches."""

import re
from dataclasses import dataclass
from typing import Literal

from ecc_git.learning.detect import vocabulary
from ecc_git.learning.detect.markers import PROJECT_WIDE
from ecc_git.learning.detect.patterns import fold, is_chinese, mask, pattern, terms

Scope = Literal["project", "global"]


@dataclass(frozen=True)
class Facets:
    trigger: str
    domain: str
    scope: Scope


@dataclass(frozen=True)
class _Topic:
    domain: str
    words: re.Pattern[str]
    trigger: str
    trigger_zh: str
    # A habit of the person, which goes with them from project to project.
    personal: bool = False


# The first that matches is taken, so the narrower come first: a commit message before a language.
_TOPICS = (
    _Topic(
        "security",
        terms(r"secrets? credentials? passwords? (?:api|private|ssh)~keys? (?:access|auth|api)~tokens? pii"
              r" (?<=\.)env", "密钥 密码 凭证 敏感"),
        "when handling secrets, credentials, API keys or personal data", "处理密钥、密码或敏感数据时", True,
    ),
    _Topic(
        "security",
        terms("saniti[sz]e injection xss csrf eval encrypt\\w* security (?:user|untrusted)~inputs?", "注入 加密 安全"),
        "when handling untrusted input or security-sensitive code", "处理不可信输入或安全相关代码时",
    ),
    _Topic(
        "git",
        terms("commit~messages? conventional~commits? co-?author\\w*", "提交信息 提交说明 提交消息 commit\\s*[信消]息"),
        "when committing changes or writing a git commit message", "提交代码或编写 commit 信息时", True,
    ),
    _Topic(
        "workflow",
        terms("before~(?:you~|each~|every~|any~)?(?:commit|push|merg)\\w*", "(?:提交|推送)(?:代码)?之?前"),
        "when about to commit or push changes", "提交或推送代码时",
    ),
    _Topic("git", terms("prs? pull~requests?", "合并请求"), "when opening or updating a pull request (PR)",
           "创建或更新 PR 时", True),
    _Topic(
        "git",
        terms("git commit(?:s|ting)? push(?:ing)? branch(?:es)? rebas\\w+ merge squash amend stash no-verify",
              "提交 推送 分支 变基"),
        "when using git to commit, push, branch or merge", "用 git 提交、推送或合并分支时", True,
    ),
    _Topic("testing", terms(f"{vocabulary.TEST_TOOLS} tests? testing tdd mock\\w* fixtures? e2e coverage snapshots?",
                            "测试 单测 断言"), "when writing or running tests", "编写或运行测试时"),
    _Topic("tooling", terms(vocabulary.PYTHON_PACKAGING, "虚拟环境"), "when installing or managing Python packages",
           "安装或管理 Python 包和依赖时"),
    _Topic("tooling", terms(vocabulary.NODE_PACKAGING), "when installing JavaScript packages or running scripts",
           "安装 JavaScript 依赖包或运行脚本时"),
    _Topic("tooling", terms(f"{vocabulary.LINTERS} lint\\w* formatter typecheck", "格式化"),
           "when linting, formatting or type-checking code", "检查或格式化代码时"),
    _Topic("tooling", terms("rg ripgrep grep fd"), "when searching code or finding files", "搜索代码或查找文件时", True),
    _Topic("tooling", terms(f"{vocabulary.SHELL_TOOLS} shell terminal commands?", "命令 终端"),
           "when running shell commands", "运行终端命令时", True),
    _Topic("tooling", terms("install\\w* dependenc(?:y|ies) packages? librar(?:y|ies)", "依赖 安装 第三方"),
           "when adding or installing packages and dependencies", "添加或安装依赖时"),
    _Topic("workflow", terms("deploy\\w* releas\\w+ production staging ci", "部署 上线 发布"),
           "when deploying or releasing", "部署或发布时"),
    _Topic("tooling", terms(f"{vocabulary.BUILD_TOOLS} build dev~server", "构建 编译 启动 重启"),
           "when building or running the project", "构建或运行项目时"),
    _Topic("documentation", terms("changelog", "更新日志"), "when finishing a change or updating the changelog",
           "完成改动或更新 changelog 时"),
    _Topic("code-style", terms("comments? docstrings? jsdoc", "注释 注解"),
           "when writing code, comments or docstrings", "编写代码和注释时"),
    _Topic("documentation", terms("readme docs documentation markdown", "文档"),
           "when writing documentation or a README", "编写文档时"),
    _Topic(
        "communication",
        terms("reply replies respond answers? explain explanations? summar\\w+ apolog\\w+ concise brief english"
              " chinese spelling speak talk tone estimates", "回复 回答 中文 英文 解释 总结 废话 交流"),
        "when writing replies or explanations", "回复或解释时", True,
    ),
    _Topic("code-style", terms("try try[/-]\\w+ catch exceptions? error~handling errors fallbacks?", "异常 错误处理 兜底"),
           "when writing error handling or catching exceptions", "编写错误处理或捕获异常时"),
    _Topic("debugging", terms("debug\\w* root~cause reproduce bugs? stack~traces?", "调试 排查 根因"),
           "when debugging or fixing a bug", "调试或修复问题时"),
    _Topic("code-style", terms("console\\.log logg(?:er|ing) print", "日志"), "when adding logging or debug output",
           "添加日志或调试输出时"),
    _Topic("architecture", terms("migrations? schemas? database sql orm quer(?:y|ies)", "数据库 迁移 表结构"),
           "when changing the database schema, queries or migrations", "修改数据库、查询或迁移时"),
    _Topic(
        "architecture",
        terms("middleware controllers? layers? services? logic architecture abstractions? endpoints? api",
              "中间件 架构 分层 逻辑 接口"),
        "when designing modules, APIs or where logic belongs", "设计模块、接口或安排逻辑时",
    ),
    _Topic("code-style", terms("css tailwind styles? styling colou?rs? theme components? classnames?", "样式 组件 颜色"),
           "when writing or styling UI components", "编写界面组件或样式时"),
    _Topic("code-style", terms("naming names? camel~?case snake_?~?case pascal~?case kebab-case", "命名 驼峰 变量名"),
           "when naming variables, functions or files", "给变量、函数或文件命名时"),
    _Topic("code-style", terms("types? typing typescript interfaces? enums? (?<=`)any any(?=\\W*$)", "类型"),
           "when writing types or type annotations", "编写类型或类型注解时"),
    _Topic("code-style", terms("imports? exports?", "导入 导出"), "when writing imports or exports", "编写导入或导出时"),
    _Topic("code-style", terms("tabs spaces indent\\w* semicolons? quotes braces line~length", "缩进 分号 引号 空格"),
           "when writing or formatting code", "编写或格式化代码时"),
    _Topic("file-patterns", terms("files? folders? director(?:y|ies) paths?", "文件 目录 路径 资料夹"),
           "when creating, moving or editing files", "创建、移动或修改文件时"),
    _Topic("workflow", terms("ask\\w* plans? permission approval confirm\\w* features", "问我 确认 计划 方案"),
           "when planning or starting a change", "计划或开始改动时"),
    _Topic(
        "code-style",
        terms("code functions? variables? class(?:es)? constants? hard~?-?cod\\w+ async returns? emojis?",
              "代码 函数 变量 常量 硬编码 写死"),
        "when writing or changing code", "编写或修改代码时",
    ),
)  # fmt: skip

_OWN_CONDITION = pattern(
    r"""\b(?P<word>when(?:ever)?|(?:every|each|any)\ time|if|while|before|after)
        \ (?!possible|needed|necessary|so\b|not\b|in\ doubt)(?P<rest>(?:[^,;.]|\.(?=\w)){3,100}?)(?=[,;]|\.?$|\.\ )"""
)
_OWN_CONDITION_ZH = pattern(
    r"^(?:每次|每当|当|在|如果)?(?P<rest>[^，,。；]{2,30}?)(?:的时候|(?<![同及临暂随超])时(?!间)|(?P<order>之?[前后](?![端台缀面])))"
)
_COMMANDING = pattern(
    r"^(?:(?:always|never|do\ not|don'?t|avoid|prefer|use|remember\ that|make\ sure|only)\ )+|^(?:不要|禁止|避免|始终|优先|使?用)+"
)
_EVERYWHERE = pattern(
    r"""\b(?:(?:all|any|every)\ (?:of\ )?(?:my\ |our\ )?(?:projects?|repos?(?:itor(?:y|ies))?|codebases?)|across\ projects)\b
        | (?:所有|任何|每个|全部)的?(?:项目|仓库|专案)"""
)
_OURS = terms("we our here", "我们 咱们 团队")
_PATH = pattern(r"\w/[\w*.]|\w/(?:\s|$)|\w\.(?:py|[jt]sx?|json|ya?ml|toml|md|lock)\b")


def describe_rule(rule: str, quote: str = "") -> Facets:
    """Give a rule its trigger, domain and scope. `quote` holds the person's words, which may set the scope."""
    folded = fold(rule)
    topic = next((topic for topic in _TOPICS if topic.words.search(folded)), None)
    trigger = _chinese_trigger(rule, topic) if is_chinese(rule) else _english_trigger(rule, topic)
    return Facets(trigger, topic.domain if topic else "general", _scope(folded, fold(quote), topic))


def _english_trigger(rule: str, topic: _Topic | None) -> str:
    if condition := _OWN_CONDITION.search(mask(rule)):
        word, rest = condition["word"].lower(), rule[slice(*condition.span("rest"))]
        if word not in ("before", "after"):
            return f"when {rest}"
        if re.match(r"\w+ing\b|(?:you|we|I)\b", rest):
            return f"when {rest}"
        if re.match(r"(?:each|every|any)\b", rest):
            return f"when making {rest}"
    if topic:
        return topic.trigger
    subject = re.split(r"[,;]|\.(?:\s|$)", _COMMANDING.sub("", rule.strip()), maxsplit=1)[0]
    return f"when working on anything that involves {' '.join(subject.split()[:8])}".strip()


def _chinese_trigger(rule: str, topic: _Topic | None) -> str:
    condition = _OWN_CONDITION_ZH.match(mask(rule))
    if condition and not _COMMANDING.match(condition["rest"]):
        return rule[slice(*condition.span("rest"))].strip() + "时"
    if topic:
        return topic.trigger_zh
    subject = re.split(r"[，,；。]", _COMMANDING.sub("", rule.strip()), maxsplit=1)[0]
    return f"涉及{subject[:20].strip()}时"


def _scope(rule: str, quote: str, topic: _Topic | None) -> Scope:
    said = f"{rule}\n{quote}"
    if _EVERYWHERE.search(said):
        return "global"
    if PROJECT_WIDE.search(said) or _OURS.search(said) or _PATH.search(rule):
        return "project"
    return "global" if topic and topic.personal else "project"
