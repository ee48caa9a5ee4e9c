import pytest

from rawikid.settings import Limits
from rawikid.sources.document import Source
from rawikid.sources.extract import extract
from rawikid.wiki.plan import PlanDecisions, Planner


class Notes:
    """A planner that is given files as text."""

    def __init__(self, folder):
        self.folder, self.planner = folder, Planner(folder)

    def add(self, files):
        for path, text in files.items():
            document = extract(text.encode(), "." + path.rpartition(".")[2], Limits())
            self.planner.put(Source(path, "", document), str(len(text)))
        return self

    def plan(self, established=(), same=(), dismissed=()):
        return self.planner.plan(PlanDecisions(frozenset(same), frozenset(dismissed)), established)

    def subjects(self, **options):
        return {one.title: one for one in self.plan(**options).subjects}

    def main_sources(self, **options):
        return {
            title: one.main_sources
            for title, one in self.subjects(**options).items()
            if one.main_sources
        }


@pytest.fixture
def notes(tmp_path):
    found = Notes(tmp_path / "plan")
    yield found
    found.planner.close()
