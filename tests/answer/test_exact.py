"""An answer is held to its question's exact things."""

import pytest

from rawiki.errors import InvalidRequest
from tests.daemons import write_files

pytestmark = pytest.mark.model
MISSED = pytest.mark.xfail(reason="it differs from its answer in no exact thing")


def letter(year, amount):
    return (
        "To the shareholders of Northgate:\n\n"
        f"Our insurance float was ${amount} billion at yearend, up from $2 billion in 1995.\n\n"
        "The table shows our earnings, in millions:\n\n"
        f"                     {year}        {year - 1}\n"
        f"Railroad .......     {amount + 100}         {amount + 200}\n"
        f"Utilities ......     {amount + 300}         {amount + 400}\n"
    )


def law(name, number, day):
    return (
        f"{name}\n\n（2007年6月29日常务委员会第二十八次会议通过）\n\n"
        f"第{number}条 茶园应当每年登记一次。\n\n登记不收取费用。\n\n"
        f"第九十八条 本法自{day}起施行。\n"
    )


FILES = {
    "letters/2019.txt": letter(2019, 12),
    "letters/2022.txt": letter(2022, 17),
    "茶园法.txt": law("茶园法", "四十七", "2008年1月1日"),
    "茶园法实施细则.txt": law("茶园法实施细则", "五十", "2009年3月1日"),
    "茶会法.txt": "茶会法\n\n第一条 茶会法施行前工作满10年的，应当登记。\n",
    "till.md": "# Till 7.1.1\n\nIt was released on 24 July 2023.\n",
    "specs.md": "# Specs\n\nTEA379 has the specification of the kettle.\n",
    "shipping.md": "# Shipping\n\nA parcel takes 9 days to reach Europe. #post\n",
    "wholesale.md": "# Wholesale\n\nThe minimum wholesale order is 5 kilograms.\n",
    "prices.csv": "SKU,中文名,Price (yuan)\nTG-201,铁观音,96\nDH-205,大红袍,158\n",
    "settings.md": "# Settings\n\n## `gc_time`\n\n- Default: 10\n\n## `gc_size`\n\n- Default: 64\n",
    "kiln.eml": "From: Glaze Works <desk@glaze.example>\nSubject: Your firing\n\n"
    "The kiln is free on 18 April.\n\nYours,\n\nGlaze Works\n",
    "tea.md": "# Notes\n\nWe sold more matcha in May. Matcha is a powder of shaded green tea.\n",
}


@pytest.fixture(scope="module")
def ask(asking_daemon):
    base = asking_daemon.make_base(FILES, compile="manual")
    return lambda question, **filters: asking_daemon.client.ask(question, kb=base.id, **filters)


@pytest.mark.parametrize(
    ("question", "statements"),
    [
        ("What was Northgate's insurance float in 2019?", ["$12 billion"]),
        ("What were the railroad earnings in 2021?", ["Railroad; 2021: 217 ["]),
        ("What was the insurance float?", ["$17 billion", "$12 billion"]),
        ("What was the insurance float in 2019 and 2022?", ["$12 billion", "$17 billion"]),
        pytest.param("茶园法什么时候生效？", ["2008年1月1日"], marks=MISSED),
        ("茶园法第47条规定了什么？", ["每年登记一次。\n登记不收取费用。"]),
        ("铁观音多少钱？", ["Price (yuan): 96"]),
        ("Compare the prices of TG-201 and DH-205.", ["96", "158"]),
        ("What is the default of gc_size?", ["`gc_size`) - Default: 64"]),
        ("Which TEA specifies the kettle?", ["TEA379"]),
        ("When was Till 7.1 released?", ["24 July 2023"]),
        ("What is matcha?", ["Matcha is a powder"]),
    ],
)
def test_the_answer_has_what_was_asked_and_nothing_more(ask, question, statements):
    said = ask(question).answer.split("\n\n")
    assert len(said) == len(statements), said
    assert all(map(str.__contains__, said, statements)), said


@pytest.mark.parametrize(
    "question",
    [
        "How many days does a parcel take to reach Australia?",
        pytest.param("What is the maximum wholesale order?", marks=MISSED),
        "What was Northgate's insurance float in 2020?",
        "What was Southgate's insurance float in 2019?",
        pytest.param("茶会法什么时候开始施行？", marks=MISSED),
        pytest.param("茶园法第50条规定了什么？", marks=MISSED),
        "Compare the prices of TG-201 and DH-206.",
        "What is the default of gc_count?",
        "When was Till 7.1.0 released?",
        "How much does a parcel to Europe cost?",
        "What is the phone number of Glaze Works?",
    ],
)
def test_a_near_miss_is_no_answer(ask, question):
    answer = ask(question)
    assert (answer.sufficient, answer.citations) == (False, []), answer.answer


def test_the_closest_passages_come_only_with_no_answer(ask):
    assert ask("What is the wholesale order for Norway?").closest[0].path == "raw/wholesale.md"
    assert ask("What is the minimum wholesale order?").closest == []


def test_the_filters_of_search_apply(ask):
    question = "How many days does a parcel take to reach Europe?"
    assert ask(question, tags=["post"]).sufficient
    assert not ask(question, exclude=["shipping"]).sufficient
    assert not ask(question, until="2001-01-01").sufficient
    assert "$12" in ask("What was the insurance float?", paths=["letters/2019.txt"]).answer
    with pytest.raises(InvalidRequest):
        ask(question, since="yesterday")


def test_a_history_and_the_themes_come_from_subject_articles(asking_daemon):
    said = {f"202{at}-03-01": f"The pottery fired {at + 2} kilns." for at in (2, 0, 1)}
    files = {f"{day}.md": f"{text}\n" for day, text in said.items()}
    base = asking_daemon.make_base(files, name="minutes", compile="manual")
    claims = [f"**{day}.** {text}[^{day}]\n" for day, text in said.items()]
    notes = [f'[^{day}]: [{day}.md](../../raw/{day}.md): "{text}"' for day, text in said.items()]
    head = "---\naliases: [Brimley Pottery]\ntype: subject\n---\n# Pottery\n"
    write_files(base.root, {"wiki/places/Pottery.md": "\n".join([head, *claims, *notes, ""])})
    client = asking_daemon.client
    client.learn(base.id)
    assert client.search("brimley pottery", kb=base.id).hits[0].path == "wiki/places/Pottery.md"
    history = client.ask("How did Brimley Pottery change over time?", kb=base.id).answer
    assert [statement[1:11] for statement in history.split("\n\n")] == sorted(said)
    assert client.ask("What are the main themes?", kb=base.id).answer.startswith("(Pottery)")
