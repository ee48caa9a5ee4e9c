"""A claim is an extract, is checked for its meaning, or is marked. The model is the real one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.answer.documents import Documents
from rawikid.sources.document import Document, Source
from rawikid.wiki.check.figures import with_sources_figures
from rawikid.wiki.check.grounds import Grounds
from rawikid.wiki.check.quotations import Proposal, ProposedRow, Quote
from rawikid.wiki.errors import Refusal
from tests.wiki.harness import NO_MODELS, Harness

SOURCE = "raw/2024-03-02.md"
GROWN = "Earnings have grown from $4.2 million to $12.6 million."
REPORT = f"""# Harbour Bank

We are glad to say that the year went well. {GROWN}

The Alder Group formed the bank in 1931.

Deposits rose by 19% last spring. Loans came to $8.6 million.

There is no evidence that the vault was robbed.

The bank opened a branch at the harbour. It is closed on Sundays.

Sales were $21,904,000, and the stake was 36 1/2%.

Reserves (000's omitted):

| Fund | 2023 |
| --- | --- |
| Fire | $7,412 |

港口银行于1931年成立，不提供汽车贷款。
"""
UNVERIFIED = "> **Status: Unverified**"
ARTICLE = "wiki/banks/Harbour Bank.md"
TRUE = "The bank's earnings increased.", GROWN
DOUBTFUL = "The bank's earnings pleased its oldest customers in particular.", GROWN


@pytest.fixture
def models(checking):
    return checking


@pytest.fixture
def bank(tmp_path, models):
    harness = Harness(tmp_path, models)
    harness.write(SOURCE, REPORT)
    return harness


def statement(text, quote, heading=""):
    return Proposal(text, (Quote(quote, SOURCE),), heading)


def outcome(harness, *claim):
    try:
        with harness.wiki.editing("edit", "test") as editor:
            return editor.check(statement(*claim)).kind
    except Refusal as refusal:
        return refusal.code


def create(harness, *claims):
    with harness.wiki.editing("edit", "test") as editor:
        editor.create("Harbour Bank", "banks", [statement(*claim) for claim in claims])
    harness.wiki.flush()


def switch(harness, models):
    harness.models = models
    harness.restart()


def rules(harness, **options):
    return [one for one in harness.rules(**options) if one[0] != "uncompiled"]


@pytest.mark.parametrize(
    ("text", "quote", "code"),
    [
        ("The company went bankrupt.", "that", "contradicted"),
        ("Earnings fell from $12.6 million to $4.2 million.", GROWN[14:], "number"),
        ("Earnings fell to $12.6 million.", GROWN[14:], "contradicted"),
        ("The Birch Trust founded Quay Mutual in 1931.", "formed the bank in 1931", "contradicted"),
        ("The bank has 19 employees.", "by 19%", "number"),
        ("Earnings have not grown.", GROWN, "contradicted"),
        ("Loans came to €8.6 million.", "Loans came to $8.6 million.", "number"),
        ("Loans came to $8.6.", "Loans came to $8.6", "number"),
        (
            "evidence that the vault was robbed.",
            "evidence that the vault was robbed.",
            "contradicted",
        ),
        ("Sales were $22.9 million.", "Sales were $21,904,000", "number"),
        ("The fire fund held $7,412 million.", "| Fire | $7,412 |", "number"),
        ("Loans came to over $9 million.", "Loans came to $8.6 million.", "number"),
        ("The bank was formed in the 1940s.", "formed the bank in 1931", "number"),
        ("The group formed over 1,000 banks.", "formed the bank in 1931", "number"),
        ("A branch was opened in 2021.", "opened a branch", "number"),
        ("Green tea is rich in vitamins.", "is closed on Sundays", "unrelated"),
        ("港口银行提供汽车贷款。", "提供汽车贷款", "contradicted"),
    ],
)
def test_a_false_claim_is_refused(bank, text, quote, code):
    assert outcome(bank, text, quote) == code


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        TRUE,
        ("In 2024 the bank opened a branch at the harbour.", "opened a branch at the harbour"),
        ("Sales were $21.9 million.", "Sales were $21,904,000"),
        ("Loans came to over $8 million.", "Loans came to $8.6 million."),
        ("The bank was formed in the 1930s.", "formed the bank in 1931"),
        ("The stake was 36.5%.", "the stake was 36 1/2%"),
        ("The fire fund had reserves of $7.4 million in 2023.", "| Fire | $7,412 |"),
        ("The harbour branch is shut on Sundays.", "It is closed on Sundays."),
        ("港口银行创办于1931年。", "于1931年成立"),
        ("The bank offers no car loans.", "不提供汽车贷款"),
    ],
)
def test_a_true_paraphrase_is_checked(bank, text, quote):
    assert outcome(bank, text, quote) == "checked"


def test_a_name_that_the_source_lacks_never_stands(bank):
    claim = "The Alder Group, also called Quay Holdings, formed the bank.", "formed the bank"
    assert outcome(bank, *claim) == "doubted"


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("History", "extract"),
        ("Profits", "extract"),
        ("Earnings have tripled in size", "extract"),
        ("The company went bankrupt", "heading"),
        ("Earnings have not grown", "heading"),
        ("Crash of 1929", "heading"),
    ],
)
def test_a_heading_asserts_nothing_that_its_claim_does_not(bank, heading, kind):
    assert outcome(bank, GROWN, GROWN, heading) == kind


def test_only_whole_sentences_in_their_order_need_no_model(bank):
    switch(bank, NO_MODELS)
    both = "The bank opened a branch at the harbour. It is closed on Sundays."
    assert outcome(bank, both, both) == outcome(bank, GROWN, GROWN) == "extract"
    assert outcome(bank, "Fund: Fire; 2023: $7,412", "| Fire | $7,412 |") == "extract"
    assert outcome(bank, *["the vault was robbed."] * 2) == "unchecked"
    spliced = "The Alder Group formed the bank in 1931.", "It is closed on Sundays."
    with bank.wiki.editing("edit", "test") as editor:
        quotes = tuple(Quote(one, SOURCE) for one in spliced)
        assert editor.check(Proposal(" ".join(spliced), quotes)).kind == "unchecked"


def test_a_doubtful_claim_is_marked_and_is_no_evidence(bank):
    create(bank, DOUBTFUL, TRUE)
    assert bank.claims(ARTICLE) == {DOUBTFUL[0]: "unverified", TRUE[0]: "current"}
    assert f"]\n\n{UNVERIFIED}\n\n{TRUE[0]}" in bank.text(ARTICLE)
    documents = Documents(bank.wiki, "kb", "id")
    doubtful, true = bank.wiki.article(ARTICLE).claims
    assert documents.point_of(true) and not documents.point_of(doubtful)
    (hidden,) = documents.superseded(ARTICLE)
    text = bank.text(ARTICLE)[hidden.evidence.offset : hidden.end]
    assert text.startswith(DOUBTFUL[0]) and text.endswith(UNVERIFIED)


def test_with_no_model_a_paraphrase_is_unverified_until_lint_can_check_it(bank, models):
    switch(bank, NO_MODELS)
    create(bank, TRUE, ("Earnings have not grown.", GROWN))
    assert set(bank.claims(ARTICLE).values()) == {"unverified"}
    switch(bank, models)
    assert rules(bank, fix=True) == [("unverified", True), ("unverified", False)]
    assert list(bank.claims(ARTICLE).values()) == ["current", "unverified"]


def test_lint_marks_what_a_changed_source_no_longer_bears_out(bank):
    create(bank, ("The harbour branch is shut on Sundays.", "closed on Sundays"))
    bank.write(SOURCE, REPORT.replace("It is closed", "It is never closed"))
    assert rules(bank) == [("meaning", False)]
    assert rules(bank, fix=True) == [("meaning", True), ("unverified", False)]
    assert list(bank.claims(ARTICLE).values()) == ["unverified"]


def test_a_mark_that_a_person_removes_stays_away(bank):
    create(bank, DOUBTFUL)
    bank.replace(ARTICLE, f"{UNVERIFIED}\n\n", "")
    bank.restart()
    assert rules(bank, fix=True) == [] and UNVERIFIED not in bank.text(ARTICLE)


def test_the_mark_follows_its_claim_through_edits(bank):
    create(bank, DOUBTFUL, TRUE)
    with bank.wiki.editing("edit", "test") as editor:
        doubtful, true = (claim.id for claim in editor.read(ARTICLE).claims)
        other = editor.split(ARTICLE, [doubtful], "Customers")
        assert bank.claims(other) == {DOUBTFUL[0]: "unverified"}
        editor.revise(other, doubtful, statement(GROWN, GROWN))
        assert UNVERIFIED not in bank.text(other) + bank.text(ARTICLE)
        with pytest.raises(Refusal, match="cannot supersede"):
            editor.mark_outdated(ARTICLE, true, statement(*DOUBTFUL))
        editor.dispute(ARTICLE, true, statement(*DOUBTFUL))
        editor.withdraw(ARTICLE, true)
    assert bank.claims(ARTICLE) == {DOUBTFUL[0]: "unverified"}


@given(
    st.lists(
        st.sampled_from(
            [*"019-.,/ ½$€%年月万k", " million", " to ", "from ", " days", "May ", "1 1/2", "two"]
        )
    )
)
def test_any_sentence_bears_out_its_own_figures(parts):
    text = f"It is {''.join(parts)} so"
    ground = Grounds(Source("raw/a.txt", "", Document(text))).of(0, len(text), text)
    with_sources_figures(text, [ground])


@pytest.mark.parametrize(("answer", "stands"), [("No", True), ("Yes", False)])
def test_a_cell_that_says_yes_or_no_is_judged_as_a_statement(bank, answer, stands):
    bank.write("raw/plans.md", said := "The basic plan does not include phone support.")
    row = ProposedRow(("Basic plan", answer), (Quote(said, "raw/plans.md"),))
    table = Proposal("Support", (), columns=("Plan", "Phone support"), rows=(row,))
    with bank.wiki.editing("edit", "table") as editor:
        try:
            assert editor.check(table).stands == stands
        except Refusal as refusal:
            assert (refusal.code, stands) == ("contradicted", False)


FIRMS = (
    "Northmill and Southquay both make paper. Northmill is the older firm, and is well liked in "
    "the valley. Southquay has grown faster since the war. It was also fined twice for polluting "
    "the river."
)
FRIENDS = (
    "The pilot and the harbour master were old friends. The pilot was cheerful, and was liked "
    "wherever he went. In cleverness the harbour master was far ahead. Nobody doubted that. He was "
    "also proud, silent and hard to please."
)
QUAY = (
    'The pilot met the harbour master on the quay. "The channel is safe at low water," said the '
    'harbour master. "It has silted up badly since the winter," the pilot answered.'
)
SAFE = "the channel is safe at low water"


@pytest.mark.model
@pytest.mark.parametrize(
    ("source", "claim", "right", "wrong"),
    [
        (FIRMS, "{} was fined twice for polluting the river.", "Southquay", "Northmill"),
        (FIRMS, "{}. It was fined twice.", "Southquay has grown faster", "Northmill is older"),
        (FRIENDS, "The {} was proud, silent and hard to please.", "harbour master", "pilot"),
        (QUAY, f"The {{}} said that {SAFE}.", "harbour master", "pilot"),
        (QUAY, "{} channel is safe at low water.", "The harbour master says that the", "The"),
    ],
    ids=["firm", "pronoun", "person", "speaker", "view"],
)
def test_a_claim_about_the_wrong_one_does_not_stand(tmp_path, models, source, claim, right, wrong):
    harness = Harness(tmp_path, models)
    harness.write(path := "raw/note.txt", source)
    with harness.wiki.editing("edit", "who") as editor:
        statements = (Proposal(claim.format(one), (Quote(source, path),)) for one in (right, wrong))
        found = list(map(editor.check, statements))
    assert [one.kind for one in found] == ["checked", "doubted"], found
