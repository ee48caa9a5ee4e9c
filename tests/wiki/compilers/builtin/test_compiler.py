"""The built-in compiler, by words alone and with the real embedder."""

import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from rawikid.passages import PassageContext
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.check.meaning import Judge
from rawikid.wiki.compilers.builtin.comparing import disagree, nearness
from rawikid.wiki.compilers.builtin.extracts import Extract
from tests.wiki.harness import ARTICLE, RETURNS, STORING, THIRTY, Harness, open_models

EXAMPLE = Path(__file__).parents[4] / "examples/teashop/raw"


@pytest.fixture(scope="module")
def models():
    with closing(open_models()) as models:
        yield models


def test_a_source_gives_whole_cited_sentences_under_its_headings(shop):
    claims = shop.wiki.article(ARTICLE).claims
    assert [(claim.heading, claim.citations[0].line) for claim in claims] == [
        ("", 3),
        ("Time limit", 7),
        ("Refunds", 11),
    ]
    assert all(claim.text == claim.citations[0].quote for claim in claims)
    assert "| [Returns](shop/Returns.md) | An order can" in shop.text("wiki/index.md")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("empty.md", ""),
        ("toc.md", "- [One](a.md)\n- [Two](b.md)\n- [Six](c.md)\n"),
        ("again.md", RETURNS.replace("\n\n", "\n\n\n")),
    ],
)
def test_a_source_with_nothing_to_add_is_no_material(shop, name, text):
    claims = shop.claims()
    assert shop.add(f"raw/shop/{name}", text) == ["no material"]
    assert shop.articles() == [ARTICLE] and shop.claims() == claims
    assert shop.pending() == []


def test_two_spellings_of_a_company_make_one_article(harness):
    harness.add("raw/a/one.md", "# MRF Limited\n\nMRF Limited is a maker of tyres in Chennai.")
    assert harness.add("raw/b/two.md", "# MRF Ltd.\n\nMRF Ltd. also makes toys and paints.") == [
        "update"
    ]
    assert harness.articles() == ["wiki/a/MRF Limited.md"]


def test_a_chinese_source_gives_a_chinese_article_with_its_names_kept(harness):
    harness.add("raw/note.md", "# 模型训练\n\n我们团队使用 PyTorch 训练图像识别模型。")
    assert list(harness.claims("wiki/general/模型训练.md")) == [
        "我们团队使用 PyTorch 训练图像识别模型。"
    ]


def test_two_things_of_a_kind_are_neither_merged_nor_disputed(harness):
    page = "# {} 向量嵌入\n\n该模型把文本转换为向量。\n\n- 最大输入文本长度：{} 个字符\n"
    harness.add("raw/ai/a.md", page.format("Gemini", 2048))
    assert harness.add("raw/ai/b.md", page.format("Cohere", 512)) == ["new"]
    assert len(harness.articles()) == 2 and ("dispute", False) not in harness.rules()


def test_many_sources_on_one_thing_repeat_nothing(shop):
    def source(number):
        rules = (f"Parcel `p{number}x{n}` goes to its own depot." for n in range(13))
        return f"# Returns\n\n## Region {number}\n\n" + "\n\n".join(rules)

    for number in range(5):
        shop.add(f"raw/shop/{number}.md", source(number))
    assert shop.add("raw/shop/again.md", source(4) + "\n") == ["no material"]
    assert shop.articles() == [ARTICLE] and len(shop.claims()) == 68 and shop.lint() == []


def test_a_long_source_gives_the_opening_of_each_section(harness):
    def section(name):
        return f"## {name}\n\n" + "\n\n".join(
            f"The kiln's {name} has part p{n}." for n in range(40)
        )

    names = ["door", "flue", "shelf"]
    harness.add("raw/kiln.md", "# Kiln\n\n" + "\n\n".join(map(section, names)))
    claims = harness.wiki.article("wiki/general/Kiln.md").claims
    assert Counter(one.heading for one in claims) == dict.fromkeys(names, 16)
    assert claims[0].text == "The kiln's door has part p0."


def test_a_damaged_cache_changes_nothing(shop):
    assert shop.add("raw/tea.md", STORING) == ["new"]
    for file in (shop.root.parent / "triage").iterdir():
        file.write_bytes(b"not a database" * 100)
    shop.restart()
    assert shop.add("raw/shop/more.md", "# Returns\n\nTeaware goes back in its box.") == ["update"]


@pytest.mark.model
def test_the_example_compiles_as_its_readme_says(tmp_path, models):
    harness = Harness(tmp_path, models)
    shutil.copytree(EXAMPLE, harness.root / "raw", dirs_exist_ok=True)
    harness.compile()
    shared = {one.title: one.disputed for one in harness.wiki.list_articles() if one.sources > 1}
    assert shared == {
        "Returns and refunds": 1,
        "会员积分规则": 1,
        "会员积分问答": 1,
        "Brewing green tea": 0,
        "西湖龙井": 0,
        "Green tea": 0,
        "Cloudpeak Tea": 0,
        "Refund": 0,
        "Longjing": 0,
        "Teaware": 0,
    }
    assert len(harness.articles()) == 17
    assert sorted(finding.rule for finding in harness.lint()) == [*["dispute"] * 3, "maybe_same"]


@pytest.mark.model
def test_a_contradiction_in_other_words_is_a_dispute(tmp_path, checking):
    harness = Harness(tmp_path, checking)
    harness.add("raw/shop/terms.md", RETURNS)
    harness.add(
        "raw/shop/faq.md", "# Returns\n\nAn order can be returned for 14 days after delivery."
    )
    assert harness.claims()[THIRTY] == "disputed"


@pytest.mark.model
def test_disputes_are_found_in_hard_pairs_with_few_false_ones(tmp_path, checking):
    judge, marked = Judge(Checker(checking, tmp_path)), Counter()
    for row in Path(__file__).with_name("pairs.tsv").read_text("utf-8").splitlines()[1:]:
        label, *texts = row.split("\t")
        near = nearness(*(Extract(text, (), PassageContext(), 0) for text in texts), ["one", "one"])
        marked[label] += bool(near and disagree(*texts, near, judge))
    assert marked["dispute"] >= 29 and marked["none"] <= 3


def test_commands_that_differ_in_a_word_or_an_ending_stay_apart(harness):
    for number, name in enumerate(["SET DEFAULT ROLE", "SET ROLE", "SET ROLES"]):
        page = f"# {name}\n\nThe `{name}` statement gives a role to the user of the session.\n"
        assert harness.add(f"raw/sql/{number}.md", page) == ["new"]


def test_the_notes_of_two_releases_do_not_dispute_each_others_dates(harness):
    page = "# Kettle {} release notes\n\nKettle RC3 was released on {} with many fixes.\n"
    harness.add("raw/a.md", page.format("2.0 RC3", "23 March 2018"))
    assert harness.add("raw/b.md", page.format("RC3", "16 June 2017")) == ["new"]
