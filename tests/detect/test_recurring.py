import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecc_git.detect.recurring.requests import Recurring, find_recurring
from ecc_git.text.sentences import split_sentences

TASKS = {
    "en": [
        "Add a search box to the orders page.",
        "Rename the invoice exporter.",
        "Speed up the nightly import.",
    ],
    "de": ["Baue eine Suche für Bestellungen.", "Benenne den Exporter um.", "Beschleunige den Import."],
    "es": ["Añade un buscador de pedidos.", "Renombra el exportador.", "Acelera la importación nocturna."],
    "ru": ["Добавь поиск по заказам.", "Переименуй экспорт счетов.", "Ускорь ночной импорт."],
    "ja": ["注文の検索を追加して。", "請求書の出力名を変えて。", "夜間の取り込みを速くして。"],
    "zh": ["给订单页加一个搜索框。", "重命名发票导出器。", "加快夜间导入。"],
    "pl": ["Dodaj wyszukiwarkę zamówień.", "Zmień nazwę eksportera.", "Przyspiesz nocny import."],
}


def in_sessions(*texts):
    return [(f"s{number}", text) for number, text in enumerate(texts)]


def found(*texts):
    return [result.sentence for result in find_recurring(in_sessions(*texts))]


def beside_tasks(language, *sentences):
    return [f"{task} {sentence}" for task, sentence in zip(TASKS[language], sentences, strict=True)]


REQUESTS = [
    ("en", "Open a draft PR."),
    ("en", "Use uv."),
    ("en", "Run the tests before you commit."),
    ("en", "Before pushing, run mypy."),
    ("en", "Bump the version number."),
    ("en", "Write tests first."),
    ("en", "Don't commit."),
    ("en", "No emojis."),
    ("en", "Can you update the changelog?"),
    ("en", "Make sure that you sign the commits."),
    ("de", "Schreib die Commit-Nachricht auf Deutsch."),
    ("de", "Bitte immer die Versionsnummer erhöhen."),
    ("es", "Ejecuta las pruebas antes de hacer commit."),
    ("es", "No uses punto y coma."),
    ("ru", "Обнови журнал изменений, пожалуйста."),
    ("ru", "Всегда отвечай по-русски."),
    ("ja", "コミットメッセージは日本語で書いてください。"),
    ("ja", "コミットする前にテストを実行してください。"),
    ("zh", "提交之前先跑测试。"),
    ("zh", "记得更新版本号。"),
    ("pl", "Zawsze odpowiadaj po polsku."),
]


@pytest.mark.parametrize(("language", "request_"), REQUESTS)
def test_a_request_beside_three_tasks(language, request_):
    history = in_sessions(*beside_tasks(language, *[request_] * 3))
    assert find_recurring(history) == [Recurring(request_, [(0, request_), (1, request_), (2, request_)])]


@pytest.mark.parametrize(("language", "request_"), REQUESTS)
def test_a_request_in_a_message_of_its_own(language, request_):
    history = [(task, text) for task in TASKS[language] for text in (task, request_)]
    assert [result.sentence for result in find_recurring(history)] == [request_]


@pytest.mark.parametrize(
    "sentences",
    [
        (
            "Open a draft PR.",
            "Rename the invoice exporter and open a draft PR for it",
            "commit, push, then make a draft PR",
            "can you put up a draft PR when the import is faster?",
        ),
        (
            "Aktualisiere den Changelog.",
            "Benenne den Exporter um und aktualisiere den Changelog",
            "Danach bitte den Changelog aktualisieren",
        ),
        (
            "Responde en español.",
            "Renombra el exportador y responde en español",
            "por favor responde en español",
        ),
        ("Обнови документацию.", "Ускорь импорт и обнови документацию", "потом обновить документацию"),
        (
            "日本語で答えて。",
            "検索を追加して、日本語で答えてください。",
            "原因を調べて、日本語で答えること。",
        ),
        ("写单元测试", "重命名导出器，并写单元测试", "加快导入，然后写单元测试"),
    ],
)
def test_the_plainest_of_different_sentences_states_the_request(sentences):
    said = sentences[::-1]
    assert find_recurring(in_sessions(*said)) == [Recurring(sentences[0], list(enumerate(said)))]


def test_a_request_that_never_has_a_sentence_of_its_own():
    (result,) = find_recurring(
        in_sessions(
            "Add a search box with filters for date and total to the orders page and open a draft PR",
            "Rename the invoice exporter, then open it as a draft PR",
            "Speed up the nightly import of supplier prices and create a draft PR",
        )
    )
    assert len(result.mentions) == 3


def test_sessions_count_and_messages_do_not():
    often = [("s0", "Keep the summary brief.")] * 5
    assert find_recurring(often) == []
    history = [*often, ("s1", "Keep the summary brief."), *in_sessions(*["Update the changelog."] * 3)]
    assert [(result.sentence, len(result.mentions)) for result in find_recurring(history)] == [
        ("Update the changelog.", 3),
        ("Keep the summary brief.", 6),
    ]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        *(("en", text) for text in ("continue", "commit this", "yes go ahead", "run the tests again")),
        *(
            ("en", text)
            for text in ("it still fails", "commit and push", "looks good, thanks", "don't worry")
        ),
        *(
            ("en", text)
            for text in ("Fix the lint errors.", "The export button does not work.", "Go with option 2.")
        ),
        *(("en", text) for text in ("Why is the changelog empty?", "Don't commit yet.", "Don't do that.")),
        *(
            ("en", text)
            for text in (
                "Let me know what you think.",
                "Keep going.",
                "Take a look.",
                "Good job.",
                "don't stop",
                "Try it again please.",
            )
        ),
        *(
            ("de", text)
            for text in ("Mach bitte weiter.", "Führe die Tests nochmal aus.", "Es geht immer noch nicht.")
        ),
        *(("es", text) for text in ("Sí, adelante.", "Ejecuta las pruebas otra vez.", "Sigue fallando.")),
        *(("ru", text) for text in ("Продолжай.", "Запусти тесты ещё раз.", "Всё ещё не работает.")),
        *(("ja", text) for text in ("続けてください。", "もう一度テストを実行して。", "まだ動かない。")),
        *(("zh", text) for text in ("继续", "提交代码", "再跑一遍测试", "还是报错", "请修复这个问题")),
    ],
)
def test_chatter_reports_and_questions_are_no_lessons(language, text):
    assert found(*[text] * 4, *beside_tasks(language, *[text] * 3)) == []


@pytest.mark.parametrize(
    "text", ["haz commit de esto", "fais un commit de ça", "faça o commit disso", "mach einen Commit davon"]
)
def test_commit_this_is_chatter_in_every_listed_language(text):
    assert found(*[text] * 4) == []


def test_a_short_step_in_an_unlisted_language_is_chatter():
    assert found(*["uruchom testy ponownie"] * 4) == []


@pytest.mark.parametrize(
    "texts",
    [
        [
            "Add a coupon field to the checkout page",
            "Center the checkout page",
            "Translate the checkout page",
        ],
        ["Continue with the checkout page"] * 3,
        ["Look at src/billing/invoice.py", "Split src/billing/invoice.py", "Profile src/billing/invoice.py"],
        ["优化购物车页面", "给购物车页面添加优惠券", "继续优化购物车页面", "购物车页面改成两栏"],
        ["Übersetze die Kasse-Seite", "Zentriere die Kasse-Seite", "Beschleunige die Kasse-Seite"],
        ["/review update the changelog"] * 3,
        ["```\nUpdate the changelog.\n```", "> Update the changelog.", "warning: Update the changelog."],
        ["Stack trace:\nconn.execute(query, params)\nretries = max_retries"] * 3,
        [f"{part} leaks\n\nMedium Severity\n\nIt is never closed." for part in ("Pool", "Socket", "File")],
    ],
)
def test_subject_matter_pastes_and_commands_are_no_lessons(texts):
    assert found(*texts) == []


def test_a_request_in_title_case_is_no_heading():
    texts = (f"Use Conventional Commits\n\nFix the {part}." for part in ("pool", "socket", "file"))
    assert found(*texts) == ["Use Conventional Commits"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ask before installing dependencies.", "Install dependencies without asking."),
        ("Don't install dependencies.", "Install dependencies without asking."),
        ("Update the changelog.", "Don't update the changelog."),
        ("Run the linter before the tests.", "Run the linter after the tests."),
        ("Run the linter before the tests.", "Run the tests before the linter."),
        ("Use pnpm instead of yarn.", "Use yarn instead of pnpm."),
        ("Use tabs to indent Python files.", "Use spaces to indent Python files."),
        ("Write commit messages in English.", "Write commit messages in German."),
        ("Keep the inline code comments.", "Remove the inline code comments."),
        ("Wrap comments at 80 columns.", "Wrap comments at 100 columns."),
        ("Schreib Kommentare in den Code.", "Schreib keine Kommentare in den Code."),
        ("Añade comentarios al código.", "No añadas comentarios al código."),
        ("Пиши комментарии в коде.", "Не пиши комментарии в коде."),
        ("コメントを書いてください。", "コメントを書かないでください。"),
        ("给函数写注释。", "不要给函数写注释。"),
    ],
)
def test_opposites_are_counted_apart(one, other):
    results = find_recurring(in_sessions(*[one, other] * 3))
    assert sorted([sentence for _, sentence in result.mentions] for result in results) == sorted(
        [[one] * 3, [other] * 3]
    )


def test_a_sentence_with_two_requests_is_counted_once():
    assert found(*["Update the changelog and open a draft PR."] * 3) == [
        "Update the changelog and open a draft PR."
    ]


def test_a_request_is_found_among_many_other_sentences():
    chance = random.Random(1)
    nouns = ["".join(chance.choices("bdfgklmnpt", k=5)) for _ in range(300)] + ["docs", "plan", "branch"] * 30
    verbs = ["use", "move", "never touch", "sort", "document"]

    def sentence():
        return f"{chance.choice(verbs)} the {' '.join(chance.choices(nouns, k=chance.randint(2, 6)))}."

    history = [(str(number // 10), f"{sentence()} {sentence()} Sign the commits.") for number in range(300)]
    results = find_recurring(history)
    assert "Sign the commits." in [result.sentence for result in results]


PIECES = [
    "use ",
    "uv ",
    "don't ",
    "ask ",
    "before ",
    "the docs",
    ". ",
    ", ",
    "\n",
    "不要",
    "注释",
    "`",
    "İ",
    "@a/b",
]


@settings(deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), max_size=6))
def test_mentions_are_verbatim_and_belong_to_one_result(texts):
    history = in_sessions(*texts, *texts)
    results = find_recurring(history)
    mentions = [mention for result in results for mention in result.mentions]
    assert len(mentions) == len(set(mentions))
    assert all(sentence in split_sentences(history[index][1]) for index, sentence in mentions)
    assert all(result.sentence in dict(result.mentions).values() for result in results)
