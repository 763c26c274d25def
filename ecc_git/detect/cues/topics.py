"""The subjects that rules have, each with a trigger in the words that a future prompt would use."""

import re
from dataclasses import dataclass

from ecc_git.detect.cues import vocabulary
from ecc_git.detect.cues.patterns import fold, terms


@dataclass(frozen=True)
class Topic:
    domain: str
    words: re.Pattern[str]
    trigger: str
    trigger_zh: str
    # A habit of the person, which goes with them from project to project.
    personal: bool = False


# The first that matches is taken, so the narrower come first: a commit message before a language.
_TOPICS = (
    Topic(
        "security",
        terms(
            r"secrets? credentials? passwords? (?:api|private|ssh)~keys? (?:access|auth|api)~tokens? pii"
            r" (?<=\.)env",
            "密钥 密码 凭证 敏感",
        ),
        "when handling secrets, credentials, API keys or personal data",
        "处理密钥、密码或敏感数据时",
        personal=True,
    ),
    Topic(
        "security",
        terms(
            "saniti[sz]e injection xss csrf eval encrypt\\w* security (?:user|untrusted)~inputs?",
            "注入 加密 安全",
        ),
        "when handling untrusted input or security-sensitive code",
        "处理不可信输入或安全相关代码时",
    ),
    Topic(
        "git",
        terms(
            "commit~messages? conventional~commits? co-?author\\w*",
            "提交信息 提交说明 提交消息 commit\\s*[信消]息",
        ),
        "when committing changes or writing a git commit message",
        "提交代码或编写 commit 信息时",
        personal=True,
    ),
    Topic(
        "workflow",
        terms("before~(?:you~|each~|every~|any~)?(?:commit|push|merg)\\w*", "(?:提交|推送)(?:代码)?之?前"),
        "when about to commit or push changes",
        "提交或推送代码时",
    ),
    Topic(
        "git",
        terms("prs? pull~requests?", "合并请求"),
        "when opening or updating a pull request (PR)",
        "创建或更新 PR 时",
        personal=True,
    ),
    Topic(
        "git",
        terms(
            "git commit(?:s|ting)? push(?:ing)? branch(?:es)? rebas\\w+ merge squash amend stash no-verify",
            "提交 推送 分支 变基",
        ),
        "when using git to commit, push, branch or merge",
        "用 git 提交、推送或合并分支时",
        personal=True,
    ),
    Topic(
        "testing",
        terms(
            f"{vocabulary.TEST_TOOLS} tests? testing tdd mock\\w* fixtures? e2e coverage snapshots?",
            "测试 单测 断言",
        ),
        "when writing or running tests",
        "编写或运行测试时",
    ),
    Topic(
        "tooling",
        terms(vocabulary.PYTHON_PACKAGING, "虚拟环境"),
        "when installing or managing Python packages",
        "安装或管理 Python 包和依赖时",
    ),
    Topic(
        "tooling",
        terms(vocabulary.NODE_PACKAGING),
        "when installing JavaScript packages or running scripts",
        "安装 JavaScript 依赖包或运行脚本时",
    ),
    Topic(
        "tooling",
        terms(f"{vocabulary.LINTERS} lint\\w* formatter typecheck", "格式化"),
        "when linting, formatting or type-checking code",
        "检查或格式化代码时",
    ),
    Topic(
        "tooling",
        terms("rg ripgrep grep fd"),
        "when searching code or finding files",
        "搜索代码或查找文件时",
        personal=True,
    ),
    Topic(
        "tooling",
        terms(f"{vocabulary.SHELL_TOOLS} shell terminal commands?", "命令 终端"),
        "when running shell commands",
        "运行终端命令时",
        personal=True,
    ),
    Topic(
        "tooling",
        terms(
            "install\\w* dependenc(?:y|ies) packages?(?!-) librar(?:y|ies) lock~?files?", "依赖 安装 第三方"
        ),
        "when adding or installing packages and dependencies",
        "添加或安装依赖时",
    ),
    Topic(
        "workflow",
        terms("deploy\\w* releas\\w+ production staging ci", "部署 上线 发布"),
        "when deploying or releasing",
        "部署或发布时",
    ),
    Topic(
        "tooling",
        terms(f"{vocabulary.BUILD_TOOLS} build dev~server", "构建 编译 启动 重启"),
        "when building or running the project",
        "构建或运行项目时",
    ),
    Topic(
        "documentation",
        terms("changelog", "更新日志"),
        "when finishing a change or updating the changelog",
        "完成改动或更新 changelog 时",
    ),
    Topic(
        "code-style",
        terms("comments? docstrings? jsdoc", "注释"),
        "when writing code, comments or docstrings",
        "编写代码和注释时",
    ),
    Topic(
        "documentation",
        terms("readme docs documentation markdown", "文档"),
        "when writing documentation or a README",
        "编写文档时",
    ),
    Topic(
        "communication",
        terms(
            "reply replies respond answers? explain explanations? summar\\w+ apolog\\w+ concise brief english"
            " chinese spelling speak talk tone estimates",
            "回复 回答 中文 英文 解释 总结 废话 交流",
        ),
        "when writing replies or explanations",
        "回复或解释时",
        personal=True,
    ),
    Topic(
        "code-style",
        terms("try try[/-]\\w+ catch exceptions? error~handling errors fallbacks?", "异常 错误处理 兜底"),
        "when writing error handling or catching exceptions",
        "编写错误处理或捕获异常时",
    ),
    Topic(
        "debugging",
        terms("debug\\w* root~cause reproduce bugs? stack~traces?", "调试 排查 根因"),
        "when debugging or fixing a bug",
        "调试或修复问题时",
    ),
    Topic(
        "code-style",
        terms("console\\.log logg(?:er|ing) print", "日志"),
        "when adding logging or debug output",
        "添加日志或调试输出时",
    ),
    Topic(
        "architecture",
        terms("migrations? schemas? database sql orm quer(?:y|ies)", "数据库 迁移 表结构"),
        "when changing the database schema, queries or migrations",
        "修改数据库、查询或迁移时",
    ),
    Topic(
        "architecture",
        terms(
            "middleware controllers? layers? services? logic architecture abstractions? endpoints? api",
            "中间件 架构 分层 逻辑 接口",
        ),
        "when designing modules, APIs or where logic belongs",
        "设计模块、接口或安排逻辑时",
    ),
    Topic(
        "code-style",
        terms(
            "css tailwind (?<!code~)styles? styling colou?rs? theme components? class~?names?",
            "样式 组件 颜色",
        ),
        "when writing or styling UI components",
        "编写界面组件或样式时",
    ),
    Topic(
        "code-style",
        terms(
            "naming (?<!class~)names? camel~?case snake_?~?case pascal~?case kebab-case", "命名 驼峰 变量名"
        ),
        "when naming variables, functions or files",
        "给变量、函数或文件命名时",
    ),
    Topic(
        "code-style",
        terms("types? typing typescript interfaces? enums? (?<=`)any any(?=\\W*$)", "类型"),
        "when writing types or type annotations",
        "编写类型或类型注解时",
    ),
    Topic(
        "code-style",
        terms("imports? exports?", "导入 导出"),
        "when writing imports or exports",
        "编写导入或导出时",
    ),
    Topic(
        "code-style",
        terms("tabs spaces indent\\w* semicolons? quotes braces line~length", "缩进 分号 引号 空格"),
        "when writing or formatting code",
        "编写或格式化代码时",
    ),
    Topic(
        "file-patterns",
        terms("files? folders? director(?:y|ies) paths?", "文件 目录 路径 资料夹"),
        "when creating, moving or editing files",
        "创建、移动或修改文件时",
    ),
    Topic(
        "workflow",
        terms("ask\\w* plans? permission approval confirm\\w* features guess", "问我 确认 计划 方案"),
        "when planning or starting a change",
        "计划或开始改动时",
    ),
    Topic(
        "code-style",
        terms(
            "code functions? variables? class(?:es)? constants? hard~?-?cod\\w+ async returns? emojis?"
            " ternar\\w+ inheritance helpers? hooks loops? ts-ignore literals? inline var const",
            "代码 函数 变量 常量 硬编码 写死",
        ),
        "when writing or changing code",
        "编写或修改代码时",
    ),
)


def topic_of(rule: str) -> Topic | None:
    folded = fold(rule)
    return next((topic for topic in _TOPICS if topic.words.search(folded)), None)
