"""Compiling one source with no language model."""

from pathlib import Path

from rawikid.models.service import Models
from rawikid.wiki.compilation import Compilation
from rawikid.wiki.compilers.builtin.meaning import Meaning, meaning_of
from rawikid.wiki.compilers.builtin.outline import headings_for
from rawikid.wiki.compilers.builtin.selection import key_passages, passages
from rawikid.wiki.compilers.builtin.statements import statements
from rawikid.wiki.compilers.builtin.titles import title_of
from rawikid.wiki.compilers.builtin.triage import RELATED, Triage


class BuiltinCompiler:
    """One for each base. `folder` holds a cache that may be deleted at any time."""

    def __init__(self, models: Models, folder: Path) -> None:
        self.models = models
        self._triage = Triage(folder)
        self._meaning: Meaning | None = None

    def close(self) -> None:
        self._triage.close()

    def __call__(self, compilation: Compilation) -> None:
        editor = compilation.editor
        found = passages(statements(compilation.source.document))
        if found and not compilation.deleted:
            self._meaning = meaning_of(self.models, self._meaning, compilation.check_stop)
            title = title_of(compilation.source, found)
            chosen = key_passages(found, title.text)
            near = self._triage.neighbours(editor, title, [one.text for one in chosen], self._meaning)
            new = [p.statement(h) for p, h in zip(chosen, headings_for(chosen, title), strict=True)]
            homes = [one.article for one in compilation.claims()]
            homes += [one.path for one in near if one.same_topic]
            if homes:
                editor.add(home := homes[0], new)
            else:
                home = editor.create(title.text, compilation.topic, new)
            for one in near[:3]:
                if one.path != home and one.score >= RELATED:
                    editor.link(home, one.path)
        compilation.finish()
