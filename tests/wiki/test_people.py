"""What a person wrote stays, whatever else goes on."""

import os
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rawikid.wiki.check.quotations import Proposal, Quote
from rawikid.wiki.errors import Interrupted, PutOff
from tests.wiki.harness import ARTICLE, FOURTEEN, RETURNS, STORING, THIRTY, Harness

TERMS = "raw/shop/terms.md"
MORE = "# Returns\n\nTeaware must go back in its original box.\n"
MINE = "Our own view is that the label should be prepaid."


def test_a_claim_that_a_person_reworded_is_neither_changed_nor_added_again(shop):
    shop.replace(ARTICLE, THIRTY, "You get 30 days, which is fair.")
    shop.add(TERMS, RETURNS + "\nGift cards are refunded as shop credit.\n")
    assert THIRTY not in shop.claims()
    shop.add(TERMS, RETURNS.replace("30", "60"))
    assert shop.claims()["You get 30 days, which is fair."] == "outdated"
    assert shop.claims()[THIRTY.replace("30", "60")] == "current"


def test_a_persons_article_is_joined_and_can_be_disputed(harness):
    harness.write("wiki/mine/Returns.md", mine := f"# Returns\r\n\r\n{FOURTEEN}\r\n")
    assert harness.add(TERMS, RETURNS) == ["update", "disputed"]
    assert harness.articles() == ["wiki/mine/Returns.md"]
    text = harness.text("wiki/mine/Returns.md")
    assert text.startswith(mine) and "\n" not in text.replace("\r\n", "")


def test_a_line_below_the_footnotes_is_a_claim_and_stays_last(shop):
    shop.add("raw/tea/storing.md", STORING)
    with shop.wiki.editing("edit", "test") as editor:
        editor.link(ARTICLE, "wiki/tea/Storing tea.md")
    shop.write(ARTICLE, f"{shop.text()}\n{MINE}\n")
    shop.add("raw/shop/more.md", MORE + "\n## Boxes\n\nA box is sold at the counter.\n")
    assert re.search(rf"Storing%20tea.md\)\n\n(\[\^\w+\].*\n){{5}}\n{MINE}\n\Z", shop.text())
    assert MINE in shop.claims()


def test_background_work_keeps_off_an_article_that_was_just_saved(tmp_path):
    shop = Harness(tmp_path, keep_off_seconds=60)
    shop.add(TERMS, RETURNS)
    shop.write(ARTICLE, saved := f"{shop.text()}\n{MINE}\n")
    shop.write("raw/shop/more.md", MORE)
    with pytest.raises(PutOff) as put_off:
        shop.compile(background=True)
    assert 0 < put_off.value.retry_after < 60 and shop.text() == saved
    assert shop.compile() == {"raw/shop/more.md": ["update"]}


def test_an_edit_is_made_again_when_a_person_saves_in_between(shop):
    saves = [f"{shop.text()}\n{MINE}\n"]

    def edit(article):
        if saves:
            (shop.root / ARTICLE).write_text(saves.pop())
        return article.blocks[:1] + article.blocks[2:]

    with shop.wiki.editing("edit", "test") as editor:
        editor.session.change(ARTICLE, edit)
    assert MINE in shop.text() and "> Raw" not in shop.text()


def test_a_moved_article_stays_one_article_and_links_follow_it(shop):
    shop.add("raw/tea/storing.md", STORING)
    with shop.wiki.editing("edit", "test") as editor:
        editor.link(ARTICLE, "wiki/tea/Storing tea.md")
    shop.move(ARTICLE, moved := "wiki/policies/Sending back.md")
    shop.add(TERMS, RETURNS.replace("30", "60"))
    assert shop.articles() == [moved, "wiki/tea/Storing tea.md"]
    assert "30 days" not in shop.text(moved)
    assert shop.lint() == []


def test_a_deleted_article_comes_back_only_when_asked_for(shop):
    shop.delete(ARTICLE)
    assert shop.add(TERMS, RETURNS.replace("30", "60")) == ["no material"]
    assert shop.add("raw/shop/more.md", MORE) == ["no material"]
    assert shop.articles() == [] and "Returns.md" not in shop.text("wiki/index.md")
    with shop.wiki.editing("query", "asked") as editor:
        quote = Quote("its original box", "raw/shop/more.md")
        editor.create("Returns", "shop", [Proposal("Keep the box.", (quote,))])
    assert shop.articles() == [ARTICLE]


class Crash(BaseException):
    """The process dies, and no handler runs."""


VERSIONS = [
    RETURNS,
    RETURNS.replace("30", "14"),
    RETURNS.replace(THIRTY, "Teaware must go back in its original box."),
    STORING + "\nAn order of stale tea can be sent back for a refund.\n",
]
FORMS = ["{}", "- {}", "## {}", "> {}", "```\n{}\n```", "| {} |", "[^n]: {}"]
SOURCE = st.sampled_from(["raw/shop/a.md", "raw/shop/b.md", "raw/tea/c.md"])
PLACE = st.integers(0, 30)
TYPING = st.tuples(PLACE, PLACE, st.sampled_from([*FORMS, "inside"]))
STEP = st.one_of(
    st.tuples(st.just("write"), SOURCE, st.sampled_from(VERSIONS)),
    st.tuples(st.just("delete"), SOURCE),
    st.tuples(st.just("type"), TYPING),
    st.tuples(st.just("move"), PLACE),
    st.tuples(st.just("lint")),
)
# After so many writes, the compile that follows a step is stopped, dies, or meets a person's save.
MISHAP = st.tuples(st.sampled_from(["stop", "crash", "type"]), st.integers(0, 2), TYPING)


class Person:
    def __init__(self, harness):
        self.store, self.typed = harness, []

    def type(self, which, where, form):
        paths = [*self.store.articles(), "wiki/index.md"]
        file = self.store.root / paths[which % len(paths)]
        blocks = file.read_text().split("\n\n")
        at = where % len(blocks)
        words = f"Typed line {len(self.typed)} by hand."
        if form == "inside":
            blocks[at] = f"{blocks[at].rstrip()} {words}"
        else:
            blocks.insert(at + 1, words := form.format(words))
        file.write_text("\n\n".join(blocks))
        os.utime(file, (1, len(self.typed)))
        self.typed.append((words, file.name == "index.md"))

    def check(self):
        articles = "".join(map(self.store.text, self.store.articles()))
        articles = re.sub(r"\[[^]]*\]\(", "", articles)  # a link may repeat a title they typed
        for words, in_index in self.typed:
            assert (self.store.text("wiki/index.md") if in_index else articles).count(words) == 1


@settings(max_examples=40)
@given(st.lists(st.tuples(STEP, MISHAP), min_size=3, max_size=8))
def test_no_human_text_is_lost_among_compiles_edits_and_interruptions(tmp_path_factory, steps):
    harness = Harness(tmp_path_factory.mktemp("people"))
    harness.add("raw/shop/a.md", RETURNS)
    person = Person(harness)
    for number, (step, mishap) in enumerate(steps):
        match step:
            case "write", path, text:
                harness.write(path, text)
            case "delete", path:
                (harness.root / path).unlink(missing_ok=True)
            case "type", typing:
                person.type(*typing)
            case "move", which if articles := harness.articles():
                harness.move(articles[which % len(articles)], f"wiki/moved/{number}.md")
            case ("lint",):
                harness.lint(fix=True, prune=True)
        compile_with(mishap, harness, person)
        person.check()
    harness.compile()
    person.check()
    assert harness.pending() == []
    for path in harness.articles():
        own = [claim.id for claim in harness.wiki.article(path).claims if not claim.by_person]
        assert len(own) == len(set(own))


def compile_with(mishap, harness, person):
    kind, after, typing = mishap
    writes = []

    def on_write(path):
        writes.append(path)
        if len(writes) == after + 1 and kind == "crash":
            raise Crash
        if len(writes) == after + 1 and kind == "type":
            person.type(*typing)

    harness.on_write = on_write
    try:
        with suppress(Interrupted):
            harness.compile(stop=lambda: kind == "stop" and len(writes) > after)
    except Crash:
        harness.restart()
    harness.on_write = lambda path: None
