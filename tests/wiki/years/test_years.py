"""Years of use in a few seconds. For longer: pytest tests/wiki/years --steps 300 --seeds 1-8"""

from collections import Counter

import pytest

from rawikid.text.plain import squeezed
from rawikid.wiki.compilers.builtin.composing import MOST_CITED
from rawikid.wiki.editor.composition import is_replaceable
from tests.wiki.years.person import THINGS, Person

# What lint may find in a wiki that is right.
_NO_FAULTS = {"dispute", "outdated", "empty", "orphan", "duplicate"}


def pytest_generate_tests(metafunc):
    first, _, last = metafunc.config.getoption("seeds").partition("-")
    metafunc.parametrize("seed", range(int(first), int(last or first) + 1))


@pytest.mark.timeout(0)  # its time goes by --steps
def test_a_person_loses_nothing_and_is_told_what_is_wrong(tmp_path, pytestconfig, seed):
    person, common = Person(tmp_path, seed), set()
    for number in range(1, pytestconfig.getoption("steps") + 1):
        print(number, person.step())
        if person.chance.random() < 0.8:  # else changes pile up, as while the daemon is off
            person.here.compile()
            assert list(untold_faults(person.here, common)) == []
            assert list(overruled(person.at)) == []
            assert person.here.pending() == []
        assert list(losses(person.at)) == []
        assert list(lost_claims(person.at)) == []


def losses(clone):
    harness = clone.harness
    whole = squeezed(" ".join(map(harness.text, harness.articles())))
    yield from (line for line in clone.lines if squeezed(line) not in whole)
    standing = {one.id: one.text for one in harness.curator.decisions()}
    yield from clone.decided - clone.undone - standing.keys()
    yield from (f"nobody decided: {standing[id]}" for id in standing.keys() - clone.decided)


def lost_claims(clone):
    """Only a decision, its source, or the compiler that chose it takes a claim out."""
    harness, editor = clone.harness, clone.harness.wiki.reader()
    articles = list(map(harness.wiki.article, harness.articles()))
    sources = {path: squeezed(harness.text(path)) for path in harness.paths("raw/**/*")}
    for (path, id), (claim, is_held) in clone.seen.items():
        now = editor.session.find(path)
        is_said = all(squeezed(c.quote) in sources.get(c.path, "") for c in claim.citations)
        is_lost = is_held and is_said and claim.status != "outdated" and not (now and now.find(id))
        if is_lost and not editor.rejection(now.path if now else path, id, claim.citations):
            yield f"{path} has lost “{claim.text}”"
    clone.seen = {
        (one.path, claim.id): (claim, not is_replaceable(one, claim, "compiler"))
        for one in articles
        for claim in one.claims
        if claim.citations
    }


def overruled(clone):
    for id in clone.rejected.keys() - clone.undone:
        path, text = clone.rejected[id]
        with clone.harness.wiki.editing("edit", "") as editor:
            article = editor.session.find(path)
        if article and any(one.text == text and not one.by_person for one in article.claims):
            yield f"{article.path} has the rejected “{text}”"


def untold_faults(harness, common):
    sources = {path: squeezed(harness.text(path)) for path in harness.paths("raw/**/*")}
    articles = [harness.wiki.article(path) for path in harness.articles()]
    if harness.check_all() != (findings := harness.lint()):
        yield f"the kept findings differ in {set(findings) ^ set(harness.check_all())}"
    found = (one for one in findings if one.rule not in _NO_FAULTS or one.fix)
    told = {(one.path, one.line) for one in found if "“My own remark" not in one.message}
    for article in articles:
        untold = [one for one in article.claims if told.isdisjoint(places_of(one))]
        standing = (one for one in article.claims if one.status != "outdated")
        for claim in (one for one in standing if not is_a_persons_own(one)):
            own = [one for one in claim.citations if says(claim, one.quote)]
            if not own and (claim in untold or (claim.citations and not claim.by_person)):
                yield f"{article.path}: “{claim.text}” has another claim's footnote, or none"
        yield from (f"{article.path}: {fault}" for fault in faults_of(untold, sources))
    yield from unsaid(harness, articles, common, findings)


def is_a_persons_own(claim):
    """A remark, or the scrap of a remark or a header that keeping both sides of a merge leaves."""
    is_scrap = len(claim.text.split()) < 4 or "Raw:" in claim.text
    return claim.text.startswith("My own remark") or (
        claim.by_person and not claim.citations and is_scrap
    )


def places_of(claim):
    """Its own lines, those of its mark, and those of its footnotes."""
    last = claim.end_line + 2 * (claim.mark is not None)
    lines = (*range(claim.line, last + 1), *(one.article_line for one in claim.citations))
    return {(claim.article, line) for line in lines}


def says(claim, quote):
    """To keep both sides of a wrapped paragraph repeats some of its words, and makes it theirs."""
    if claim.by_person:
        return set(quote.split()) <= set(claim.text.split())
    return squeezed(quote) in squeezed(claim.text)


def faults_of(claims, sources):
    for claim in claims:
        held = [squeezed(one.quote) in sources.get(one.path, "") for one in claim.citations]
        if claim.status == "outdated" and all(held) and (held or claim.by_person):
            yield f"“{claim.text}” is true, and marked outdated"
        if claim.status != "outdated" and not all(held):
            yield f"“{claim.text}” cites a source that does not say so"
    times = Counter(one.text for one in claims if one.status != "outdated" and one.citations)
    yield from (f"“{text}” stands {n} times" for text, n in times.items() if n > 1)


def unsaid(harness, articles, common, findings):
    """A source that is about one thing is in the wiki whole, but for what was ever rejected.

    `common` gathers the lines that more sources have had than one claim cites.
    """
    lines = Counter(
        one for path in harness.paths("raw/**/*") for one in harness.text(path).split("\n")
    )
    common.update(line for line, times in lines.items() if times > MOST_CITED)
    # Only lint's fix may bring back a claim that has become a person's.
    fixes = {(one.path, one.line) for one in findings if one.fix}
    claims = [
        one
        for article in articles
        for one in article.claims
        if one.status != "outdated" or (one.by_person and (article.path, one.line) in fixes)
    ]
    decisions = harness.paths("wiki/.rawiki/decisions.jsonl")
    known = [*common, *(claim.text for claim in claims), *map(harness.text, decisions)]
    known = squeezed(" ".join(known))
    for path in harness.paths("raw/**/*"):
        title, *facts = filter(None, harness.text(path).splitlines())
        if title[2:].lower() in THINGS:
            lacking = (one for one in facts if one.endswith(".") and squeezed(one) not in known)
            yield from (f"“{fact}” of {path} is in no article" for fact in lacking)
