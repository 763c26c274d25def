"""Word lists that tell whether a sentence is about programming or about the product being built."""

from ecc_git.detect.cues.patterns import either, pattern, terms

PYTHON_PACKAGING = "uvx? pip3? pipx poetry pipenv conda pdm venv virtualenv"
NODE_PACKAGING = "npm npx pnpm yarn bunx? deno node nvm"
TEST_TOOLS = "pytest unittest jest vitest mocha playwright cypress rspec junit"
LINTERS = "ruff flake8 pylint mypy pyright eslint prettier biome clippy gofmt rustfmt tsc isort"
SHELL_TOOLS = "rg ripgrep grep fd sed awk jq curl wget gh bash zsh powershell sudo rm tmux brew"
BUILD_TOOLS = "docker podman kubectl terraform cargo gradle maven makefile cmake webpack vite"
_LIBRARIES = """
    typescript javascript python3? tailwind axios lodash jquery redux zustand zod prisma pydantic
    sqlalchemy pathlib httpx pandas polars postgres(?:ql)? sqlite mysql
"""
_TOOLS = " ".join(
    (PYTHON_PACKAGING, NODE_PACKAGING, TEST_TOOLS, LINTERS, SHELL_TOOLS, BUILD_TOOLS, _LIBRARIES, "git")
)
TOOL = terms(_TOOLS)

CRAFT = terms(
    _TOOLS
    + r"""
    code codebase comments? docstrings? jsdoc functions? methods? variables? constants? classes enums?
    interfaces types typing type~(?:hints?|annotations?|assertions?|checks?) casts? imports? exports?
    modules? components hooks helpers? utilit(?:y|ies) utils wrappers? abstractions? globals logic
    tabs~(?:for|over|not|instead) spaces indent\w* semicolons? quotes braces commas f-strings? line~length
    camel~?case snake_?~?case pascal~?case kebab-case naming names prefix(?:es)? abbreviations?
    hard~?-?cod\w+ magic~(?:numbers?|strings?|values?) inline literals? ternar\w+ async await promises
    callbacks try try[/-](?:catch|except) exceptions? error~handling fallbacks? workarounds? hacks?
    shims? backwards?[-\s]compat\w* deprecat\w+ legacy placeholders? todos? boilerplate duplicat\w+
    console\.log print~statements? log logger logging ts-ignore noqa var unwrap early~returns?
    tests? testing tdd mock\w* stubs? fixtures? snapshots? assert\w* coverage e2e fakes?
    commit\w* push(?:ing)? branch(?:es)? rebas\w+ merg(?:e|ing) squash\w* amend\w* prs? pull~requests?
    co-?author\w* attribution no-verify worktrees? (?:to|on|into|from)~(?:main|master)
    changelog readme docs documentation markdown summar(?:y|ies) explanations? estimates? plans?
    emojis? em[-\s]?dash(?:es)? spelling english chinese jargon apolog\w+ concise verbose brief
    lint\w* formatter typecheck\w* ci deploy\w* migrations? schemas? sql orm queries dev~server
    dependenc(?:y|ies) packages? librar(?:y|ies) frameworks? scripts? commands? terminal cli mcp
    sub-?agents? files paths director(?:y|ies) repos? secrets? credentials api~keys? tokens pii env
    middleware controllers? services handlers? endpoints css styles conventions? patterns?
    answers repl(?:y|ies)
    inheritance composition recursion refactor\w* reformat\w* generated vendor\w* lock~?files? diffs?
    ask(?:ing|ed)? permission approval confirmation guess\w* assum\w+ over-?engineer\w*
    """,
    """
    代码 程式 注释 注解 函数 函式 变量 变数 常量 类型 命名 缩进 分号 引号 驼峰 下划线 硬编码 写死 魔法
    导入 模块 组件库 封装 异常 错误处理 日志 兜底 兼容 测试 单测 断言 提交 推送 分支 合并 文档 总结
    中文 英文 英语 简体 繁体 表情 回复 回答我 解释 废话 依赖 包管理 第三方 脚本 命令 终端 虚拟环境
    部署 迁移 密钥 路径 目录 资料夹 文件 配置 中间件 逻辑 规范 风格 格式化 问我 我确认 我同意 擅自
    启动服务 方案 计划 假数据 模拟数据 重构 编译 构建 重启 过度设计 样式
    """,
)
PRODUCT = terms(
    r"""
    buttons? pages? screens? modals? dialogs? pop-?ups? dropdowns? menus? (?:side|nav|tool|scroll)~?bars?
    tab tab~bar headers? footers? banners? tooltips? toasts? icons? logos? cards? panels? forms? rows?
    columns? charts? spinners? checkbox(?:es)? sliders? avatars? badges? thumbnails? animations? cursor
    users? customers? visitors? players? admins? guests? cart checkout orders? prices? accounts? game
    dashboard homepage notifications? emails? log-?in sign-?(?:in|up) app website window view results
    click\w* scroll\w* hover\w* swipe\w* tap drag\w* visible hidden cent(?:er|r)ed selected sorted
    blue red green gr[ae]y yellow background font pixels? \d+px dark~mode mobile
    """,
    """
    按钮 页面 界面 首页 弹窗 弹出 菜单 选单 导航 侧边栏 图标 图片 输入框 下拉 列表 表格 表单 卡片 标题
    用户 玩家 客户 管理员 订单 商品 购物车 登录 注册 点击 滚动 显示 隐藏 跳转 刷新 颜色 背景 字体 居中
    动画 游戏 选项 选择 画面 提示框 高度 宽度
    """,
)
MALFUNCTION = terms(
    r"""
    crash\w* fail(?:s|ed|ing) broken? breaks hangs freezes bugs? throws times~out errors?~(?:out|when)
    (?:an|this|same|the)~error (?:not|n'?t|never)~(?:work|load|show|start|run)(?:s|ing)?
    (?:does|did|is|wo|are)n'?t~(?:seem~to~)?(?:work|load|show|start|run|compile|build)(?:ing)?
    (?:it|this|that)~(?:always|never|still|keeps)~\w+ [45]0[0-4]
    """,
    "报错 出错 崩溃 失败 卡住 卡死 闪退 白屏 超时 没有?反应 不生效 不工作 打不开 有.{0,2}错误 [45]0[0-4]",
)

# Verbs for what a programmer does, as against what a program does or a person feels.
_WORK_VERBS = """
    add amend annotate answer apologize apply ask assume avoid branch build bump bundle bypass call cast
    catch change check clean comment commit confirm copy create declare default define delete deploy
    disable document drop duplicate edit embed explain export extract fake fetch fix focus follow force
    format generate give guess handle hardcode ignore implement import include indent inject inline
    install introduce invent keep kill leave lint log look make mention merge mock modify move mutate name
    nest open overengineer overwrite pass patch pin place plan prefer prefix print pull push put raise
    read rebase rebuild refactor reformat regenerate rely remove rename repeat replace reply respond
    restart return reuse revert review rewrite run save say search send separate set sign skip sort speak
    split squash stage start stick store stub suggest summarize suppress swallow switch tag talk tell test
    throw touch treat try type update use validate verify wait work wrap write
"""
WORK_VERB = either(_WORK_VERBS)
# A name in the code: a code span, a call, a path, snake_case or camelCase.
IDENTIFIER = pattern(r"`|\w\(\)|\w/|\w_\w|\w\.[a-z]{2,4}\b|(?-i:[a-z][A-Z])")
