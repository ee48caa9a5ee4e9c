"""The built-in compiler, by words alone and with the real embedder."""

import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from bench.wiki import grouping
from rawikid.wiki.compilers.builtin import growth
from rawikid.wiki.compilers.builtin.meaning import meaning_of
from rawikid.wiki.compilers.builtin.merging import disagree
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
        ("404.html", "<title>404 Not Found</title><p>The server is run by a small team.</p>"),
        ("gone.md", "# Oops\n\nThe page you asked for could not be found. Our shop sells tea."),
        ("错误.md", "# 提示\n\n您访问的页面不存在或已被删除。系统将在三秒后跳转到首页。"),
        (
            "legal.md",
            "Copyright 2026 Tea Ltd. All rights reserved.\n\nWe use cookies on this site.",
        ),
        (
            "toc.md",
            "- [One](a.md)\n- [Two](b.md)\n- Reading the data of the past year\n- [Six](c.md)\n",
        ),
        ("prices.csv", "tea,price\nThe green tea is cheap.,3\n"),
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


def test_two_things_of_a_kind_are_linked_and_neither_merged_nor_disputed(harness):
    page = "# {} 向量嵌入\n\n该模型把文本转换为向量。\n\n- 最大输入文本长度：{} 个字符\n"
    harness.add("raw/ai/a.md", page.format("Gemini", 2048))
    assert harness.add("raw/ai/b.md", page.format("Cohere", 512)) == ["new"]
    cohere, gemini = harness.articles()
    assert "Gemini%20向量嵌入.md" in harness.text(cohere) and "Cohere%20" in harness.text(gemini)


def test_a_long_source_does_not_join_an_article_that_only_shares_common_words(harness):
    def report(name):
        parts = (" or ".join(f"{name}{n}{letter}" for letter in "abcdef") for n in range(30))
        return " ".join(f"The company sold the {one}." for one in parts)

    harness.add("raw/1.txt", report("airplane"))
    assert harness.add("raw/2.txt", report("software")) == ["new"]


def test_an_article_that_outgrows_a_reading_is_split_and_repeats_nothing(shop):
    def source(number):
        rules = (f"Parcel `p{number}x{n}` goes to its own depot." for n in range(13))
        return f"# Returns\n\n## Region {number}\n\n" + "\n\n".join(rules)

    for number in range(5):
        shop.add(f"raw/shop/{number}.md", source(number))
    sizes = [len(shop.claims(path)) for path in shop.articles()]
    assert len(sizes) == 2 and sum(sizes) == 68 and max(sizes) <= growth.MOST_CLAIMS
    assert shop.add("raw/shop/again.md", source(4) + "\n") == ["no material"]
    assert shop.lint() == []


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
        "Brewing green tea": 0,
        "西湖龙井": 0,
        "Green tea": 0,
        "Cloudpeak Tea": 0,
        "Refund": 0,
    }
    assert len(harness.articles()) == 13
    assert [finding.rule for finding in harness.lint()] == ["dispute"] * 2


@pytest.mark.model
def test_a_contradiction_in_other_words_is_a_dispute(tmp_path, models):
    harness = Harness(tmp_path, models)
    harness.add("raw/shop/terms.md", RETURNS)
    faq = "An order can be returned for 14 days after delivery. The refund is paid to your card."
    assert "disputed" in harness.add("raw/shop/faq.md", faq)
    assert harness.claims()[THIRTY] == "disputed"


@pytest.mark.model
@pytest.mark.parametrize(("embedder", "found", "false"), [(True, 29, 3), (False, 21, 1)])
def test_disputes_are_found_in_hard_pairs_with_few_false_ones(models, embedder, found, false):
    likeness = meaning_of(models, None, lambda: None).likeness if embedder else None
    rows = Path(__file__).with_name("pairs.tsv").read_text("utf-8").splitlines()[1:]
    pairs = [row.split("\t") for row in rows]
    marked = Counter(label for label, one, other in pairs if disagree(one, other, likeness))
    assert marked["dispute"] >= found and marked["none"] <= false


@pytest.mark.model
def test_triage_groups_passages_by_topic(public_data, models):
    assert grouping(public_data, models, seed=None)[2] >= 0.75


def test_commands_that_differ_in_a_word_or_an_ending_stay_apart(harness):
    for number, name in enumerate(["SET DEFAULT ROLE", "SET ROLE", "SET ROLES"]):
        page = f"# {name}\n\nThe `{name}` statement gives a role to the user of the session.\n"
        assert harness.add(f"raw/sql/{number}.md", page) == ["new"]


def test_the_notes_of_two_releases_do_not_dispute_each_others_dates(harness):
    page = "# Kettle {} release notes\n\nKettle RC3 was released on {} with many fixes.\n"
    harness.add("raw/a.md", page.format("2.0 RC3", "23 March 2018"))
    assert harness.add("raw/b.md", page.format("RC3", "16 June 2017")) == ["new"]
