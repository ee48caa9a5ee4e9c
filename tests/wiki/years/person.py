"""A person who keeps one wiki in two clones, and remembers what must hold in each."""

import random
import re
import shutil
from dataclasses import dataclass, field
from unittest.mock import patch

from bench.prose import report
from rawikid.text.plain import squeezed
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.changes import Change
from rawikid.wiki.store import records
from tests.wiki.harness import Harness
from tests.wiki.other_tools import clone, formatted, keep_both, pull, wrapped

THINGS = ["harbour crane", "glass kiln", "night ferry", "salt mill"]
FACTS = [
    "The {} is inspected by its crew every {} days.",
    "A full overhaul of the {} costs {} crowns.",
    "The {} can carry a load of up to {} tonnes.",
    "Operators of the {} must train for {} weeks before their first shift.",
    "The {} uses {} litres of oil in an ordinary winter.",
    "The {} has a warranty of {} years against rust.",
]
_MOST_SOURCES = 14


@dataclass
class Clone:
    """`decided` has the ids of decisions, and `rejected` the article and words of some of them.

    `seen` are the claims at the last look, but for those that the person has removed since.
    """

    harness: Harness
    lines: set = field(default_factory=set)
    decided: set = field(default_factory=set)
    undone: set = field(default_factory=set)
    rejected: dict = field(default_factory=dict)
    seen: dict = field(default_factory=dict)

    def learn_from(self, other):
        self.lines |= other.lines
        self.decided |= other.decided
        self.undone |= other.undone
        self.rejected |= other.rejected


class Person:
    """Each `do_` method is one kind of step. It gives what it did, in words."""

    def __init__(self, folder, seed):
        self.folder, self.chance, self.count = folder, random.Random(seed), 0
        self.clones = [Clone(Harness(folder / "first"))]
        self.at = self.clones[0]

    @property
    def here(self):
        return self.at.harness

    def step(self):
        self.count += 1
        steps = [name for name in dir(self) if name.startswith("do_")]
        usual = ["do_add"] * 3 + ["do_revise"] * 2 + ["do_pull", "do_switch", "do_kill"]
        name = self.chance.choice(steps + usual) if len(self._sources()) > 3 else "do_add"
        try:
            return f"{name[3:]} {getattr(self, name)() or ''}"
        except Refusal as refusal:
            assert refusal.code in ("by_person", "exists", "invalid"), refusal
            return f"{name[3:]} was refused: {refusal.message}"
        except _NothingToPick:
            return f"{name[3:]} found nothing"

    def do_add(self):
        if len(self._sources()) >= _MOST_SOURCES:
            return self.do_remove()
        thing = self.chance.choice(THINGS)
        facts = "\n\n".join(self._fact(form, thing) for form in self.chance.sample(FACTS, 3))
        about = f"# {thing.capitalize()}\n\n{facts}\n\n<!-- {self.count} -->\n"
        text = self.chance.choice([about, report(self.chance, self.count % 100)])
        self.here.write(path := self._new_source(), text)
        return path

    def do_revise(self):
        text = self.here.text(path := self._pick(self._sources()))
        title, *rest = text.rstrip("\n").split("\n\n")
        at = self.chance.randrange(len(rest))
        match self.chance.choice(["figure", "drop", "shift"]):
            case "figure":
                rest[at] = re.sub(r"\d+", lambda old: str(int(old[0]) + 1), rest[at])
            case "drop" if len(rest) > 2:
                del rest[at]
            case _:
                rest.insert(0, f"<!-- revised at {self.count} -->")
        self.here.write(path, "\n\n".join([title, *rest]) + "\n")
        return path

    def do_remove(self):
        self.here.delete(path := self._pick(self._sources()))
        return path

    def do_rename_source(self):
        self.here.move(old := self._pick(self._sources()), new := self._new_source())
        return f"{old} {new}"

    def do_swap(self):
        first, second = self.chance.sample(self._sources(), 2)
        for old, new in ((first, "raw/spare"), (second, first), ("raw/spare", second)):
            self.here.move(old, new)
        return f"{first} {second}"

    def do_annotate(self):
        text = self.here.text(path := self._pick(self.here.articles()))
        line = f"My own remark, the one of step {self.count}, stands here."
        self.here.write(path, text.replace("\n[^", f"\n{line}\n\n[^", 1))
        if line not in self.here.text(path):
            self.here.write(path, f"{text}\n{line}\n")
        self.at.lines.add(line)
        return path

    def do_cut(self):
        path, claim = self._claim()
        self._cut(path, claim)
        made = [one for one in self.here.wiki.rulings.decisions if one.claim == claim.id]
        assert made, f"deleting “{claim.text}” from {path} decided nothing"
        self.here.wiki.flush()
        self._remember(made, path, claim)
        return f"{path} {claim.text}"

    def do_reject(self):
        path, claim = self._claim()
        self._remember(self.here.curator.reject(path, claim.id).decisions, path, claim)
        return f"{path} {claim.text}"

    def do_settle(self):
        path, claim = self._claim("disputed")
        both = self.chance.random() < 0.3
        self._remember(self.here.curator.settle(path, claim.id, both).decisions)
        assert self.here.wiki.article(path).find(claim.id).status == "current", (
            path,
            claim.text,
            both,
        )
        return f"{path} {claim.text}"

    def do_undo(self):
        return self._undo(self._pick(sorted(self.at.decided - self.at.undone)))

    def _undo(self, id):
        """What one request decided is taken back together."""
        before = self._decisions()
        self.here.curator.undo(id)
        self.at.undone |= before - self._decisions()
        self.at.seen = {}
        return id

    def do_merge_and_undo(self):
        self.here.compile()
        before = self._claims()
        origin, into = self._pick(sorted(before)), self._pick(sorted(before))
        decisions = self._merge(origin, into)
        self.here.compile()
        assert self._claims()[into] >= before[origin] | before[into]
        self._undo(decisions[0].id)
        assert all(self._claims()[path] >= before[path] for path in (origin, into))
        return f"{origin} {into}"

    def do_stale_save(self):
        """An editor has an article open while a source comes."""
        self.here.compile()
        buffer = self.here.text(path := self._pick(self.here.articles()))
        self.do_add()
        self.here.compile()
        if path in (before := self._claims()):
            line = f"My own remark, the one of step {self.count}, stands here."
            self.here.write(path, f"{buffer}\n{line}\n")
            self.at.lines.add(line)
            self.here.compile()
            assert self._claims()[path] >= before[path]
        return path

    def do_partial_save(self):
        self.here.compile()
        text = self.here.text(path := self._pick(self.here.articles()))
        self.here.write(path, text[: self.chance.randrange(len(text))])
        self.here.compile()
        self.here.write(path, text)
        return path

    def do_cut_and_restore(self):
        self.here.compile()
        path, claim = self._claim()
        text, before = self.here.text(path), self._claims()[path]
        self._cut(path, claim)
        self.here.compile()
        self.here.restart()
        self.here.write(path, text)
        self.here.compile()
        assert self._claims()[path] >= before
        return f"{path} {claim.text}"

    def do_merge(self):
        origin = self._pick(self.here.articles())
        into = self._pick(self.here.articles())
        self._merge(origin, into)
        return f"{origin} {into}"

    def _merge(self, origin, into):
        """It puts back what was deleted from one of the two, if the other has it."""
        claims = self._claims()
        standing = {one.id: one for one in self.here.wiki.rulings.decisions}
        decisions = self.here.curator.merge(origin, into).decisions
        self._remember(decisions)
        undone = standing.keys() - self._decisions()
        assert all(standing[id].text in claims[origin] | claims[into] for id in undone)
        self.at.undone |= undone
        return decisions

    def do_retitle(self):
        path = self._pick(self.here.articles())
        renamed = self.here.curator.rename(path, f"Dossier {self.count}", "")
        self._remember(renamed.decisions)
        return f"{path} {renamed.path}"

    def do_move_article(self):
        old = self._pick(self.here.articles())
        new = f"wiki/shelf{self.count}/{old.rpartition('/')[2]}"
        self.here.move(old, new)
        return f"{old} {new}"

    def do_rewrap(self):
        formatter = self.chance.choice([formatted, wrapped])
        for path in self.here.articles():
            new = formatter(old := self.here.text(path))
            # Of two footnotes with one label, mdformat drops the first, and the lines below it.
            lines = (one for one in map(squeezed, self.at.lines) if one in squeezed(old))
            if all(line in squeezed(new) for line in lines):
                self.here.write(path, new)
        return formatter.__name__

    def do_redo(self):
        self.here.compile()
        path = self._pick(self._sources())
        self.here.wiki.compile(Change("redo", path, self.here.hashes()[path]), self.here.compiler)
        return path

    def do_lint(self):
        self.here.compile()
        self.here.lint(fix=True, prune=(prune := self.chance.random() < 0.5))
        return "--prune" * prune

    def do_lose_home(self):
        self.here.compiler.close()
        for folder in ("triage", "past"):
            shutil.rmtree(self.here.root.parent / folder, ignore_errors=True)
        self.here.restart()

    def do_switch(self):
        if len(self.clones) == 1:
            self.clones.append(Clone(clone(self.here, self.folder / "second")))
            self.clones[1].learn_from(self.at)
        self.at = self._other()
        return self.here.root.parent.name

    def do_pull(self):
        other = self._other()
        conflicts = pull(self.here, other.harness)
        for path in conflicts:
            if (self.here.root / path).exists():
                keep_both(self.here, path)
        self.here.wiki.flush()
        self.at.learn_from(other)
        self.at.seen = {}  # what the other clone removed, it had its reasons for
        return conflicts

    def do_kill(self):
        """The files go back to what they were at one write of some work, and all else is lost."""
        change = self.chance.choice([self.do_add, self.do_revise, self.do_swap, self.do_remove])
        request = self.chance.choice([self.do_merge, self.do_retitle, None, None])
        home, copy = self.here.root.parent, self.folder / "at the kill"
        writes = [self.chance.randint(1, 9)]

        def count(*_):
            writes[0] -= 1
            if writes[0] == 0:
                shutil.copytree(home, copy, ignore=shutil.ignore_patterns(".git"))

        def record(*args, write=records.write_record):
            write(*args)
            count()

        said, known = change() if request is None else "", set(self.at.decided)
        undone = set(self.at.undone)
        with (
            patch.object(self.here, "on_write", count),
            patch.object(records, "write_record", record),
        ):
            try:
                said = f"{said} {request.__name__[3:]} {request()}" if request else said
                self.here.compile()
            finally:
                self._go_back(home, copy)
                self.here.wiki.flush()
                self.at.decided &= known | self._decisions()
                self.at.undone -= self._decisions() - undone
        return f"{change.__name__[3:] * (not request)} {said}"

    def _go_back(self, home, copy):
        self.here.compiler.close()
        if copy.exists():
            if (home / "base/.git").exists():
                (home / "base/.git").rename(copy / "base/.git")
            shutil.rmtree(home)
            copy.rename(home)
        self.here.restart()

    def _cut(self, path, claim):
        blocks = self.here.wiki.article(path).blocks
        last = claim.block if claim.mark is None else claim.mark
        kept = (*blocks[: claim.block], *blocks[last + 1 :])
        self.here.write(path, "".join(one.text + one.gap for one in kept))

    def _decisions(self):
        return {one.id for one in self.here.curator.decisions()}

    def _claims(self):
        articles = map(self.here.wiki.article, self.here.articles())
        return {one.path: {claim.text for claim in one.claims} for one in articles}

    def _remember(self, decisions, path=None, claim=None):
        self.at.decided.update(one.id for one in decisions)
        if claim:
            self.at.rejected[decisions[-1].id] = path, claim.text

    def _claim(self, *statuses):
        """None that lint asks to have mended: uncited, or in an article that repeats a claim."""
        articles = map(self.here.wiki.article, self.here.articles())
        return self._pick(
            [
                (article.path, claim)
                for article in articles
                if len({one.id for one in article.claims}) == len(article.claims)
                for claim in article.claims
                if claim.status in (statuses or ("current", "disputed")) and not claim.by_person
                if claim.citations
            ]
        )

    def _fact(self, form, thing):
        return form.format(thing, self.chance.choice([10, 10, 20]))

    def _other(self):
        return self._pick([one for one in self.clones if one is not self.at])

    def _sources(self):
        return self.here.paths("raw/**/*")

    def _new_source(self):
        return f"raw/{self.chance.choice('ab')}/{self.count}.md"

    def _pick(self, among):
        if not among:
            raise _NothingToPick
        return self.chance.choice(among)


class _NothingToPick(Exception):
    pass
