"""Other words for the composition of an article. What fails a check stays an extract."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

import msgspec
from msgspec.structs import replace

from rawikid.models.chat import Chat
from rawikid.models.chat.conversation import ChatError, Failed
from rawikid.models.chat.sentences import ask_for_sentences
from rawikid.models.service import ModelUnavailable
from rawikid.text.plain import folded, squeezed
from rawikid.text.terms import overlap, terms
from rawikid.text.wording import is_unspaced
from rawikid.wiki.check.quotations import Quote, Statement
from rawikid.wiki.compilers.writer.backing import backing, cited, is_told
from rawikid.wiki.compilers.writer.tasks import Task, tasks_of
from rawikid.wiki.editor.composition import Composition
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff
from rawikid.wiki.format.article import Article, Claim
from rawikid.wiki.store.memo import Memo

FORMAT_VERSION = 1
REPEAT = 0.6
_WHOLE_WIKI = "wiki"
_CHECKER_SECONDS = 600.0


class Writer:
    """One for each base. The model's replies are kept in `folder`, which may be deleted."""

    def __init__(self, chat: Callable[[], Chat], language: Callable[[], str], folder: Path) -> None:
        self._chat, self._language = chat, language
        self._memo = Memo(folder, "wording", FORMAT_VERSION, list[str])
        self._trouble: PutOff | None = None

    def close(self) -> None:
        self._memo.close()

    @property
    def is_behind(self) -> bool:
        """Whether some articles have not been put to this model, in this language."""
        return not self._trouble and self._memo.get(_WHOLE_WIKI) != self._voice

    def note_begun(self) -> None:
        self._memo.put(_WHOLE_WIKI, "", self._voice)

    def raise_trouble(self) -> None:
        """Raises `PutOff` if articles were left as extracts for a cause that may pass."""
        trouble, self._trouble = self._trouble, None
        if trouble:
            raise trouble

    def worded(
        self, editor: Editor, title: str, article: Article | None, composition: Composition
    ) -> Composition:
        claims = [c for c in article.claims if c.id in composition.replacing] if article else []
        written: list[Statement] = []
        for heading, group in groupby(composition.statements, lambda one: one.heading):
            there = [claim for claim in claims if folded(claim.heading) == folded(heading)]
            written += self._section(editor, title, list(group), there)
        return replace(composition, statements=list(dict.fromkeys(written)))

    @property
    def _voice(self) -> list[str]:
        return [self._chat().settings.model, self._language()]

    def _section(
        self,
        editor: Editor,
        title: str,
        extracts: list[Statement],
        there: list[Claim],
    ) -> list[Statement]:
        """One whose evidence is the same keeps its words, unless the model or language is new."""
        key = _key(title, extracts[0].heading)
        quotes = {_place(one) for each in extracts for one in each.quotes}
        same = quotes == {_place(one) for claim in there for one in _quotes(claim)}
        is_worded = not {claim.text for claim in there} <= {one.text for one in extracts}
        kept = [Statement(c.text, _quotes(c), extracts[0].heading, label=c.label) for c in there]
        if same and is_worded and self._memo.get(key) in (None, self._voice):
            return kept
        written: list[Statement] = []
        for task in tasks_of(title, extracts, self._language()):
            written += self._done(editor, task)
        if self._trouble:
            self._memo.put(key, "", [])
            return kept if same else written
        self._memo.put(key, "", self._voice)
        return written

    def _done(self, editor: Editor, task: Task) -> Sequence[Statement]:
        try:
            return _checked(editor, task, self._sentences(editor, task))
        except ChatError as error:
            self._put_off(PutOff(str(error), error.code, False, error.retry_after))
        except ModelUnavailable as error:
            reason = f"No wording can be checked. {error}"
            self._put_off(PutOff(reason, "no_checker", False, _CHECKER_SECONDS))
        return task.extracts

    def _put_off(self, trouble: PutOff) -> None:
        self._trouble = self._trouble or trouble
        self._memo.drop(_WHOLE_WIKI)

    def _sentences(self, editor: Editor, task: Task) -> list[str]:
        key = _key(task.instruction, *task.notes)
        found = self._memo.get(key, self._voice[0])
        if found is None and not self._trouble:
            try:
                found = ask_for_sentences(
                    self._chat(), task.notes, task.instruction, len(task.notes), editor.session.stop
                )
            except Failed:
                found = []
            self._memo.put(key, self._voice[0], found)
        return found or []


def _checked(editor: Editor, task: Task, sentences: list[str]) -> list[Statement]:
    """In the order of the extracts, of which those stay that the sentences do not tell."""
    backed: dict[str, tuple[Statement, ...]] = {}
    translated = False
    for sentence in sentences:
        if any(overlap(terms(sentence), terms(other)) >= REPEAT for other in backed):
            continue
        other_script = is_unspaced(sentence) != is_unspaced(task.notes[0])
        if other_script and not task.language:
            continue
        foreign = bool(task.language) and (other_script or _is_foreign(sentence, task.notes))
        if group := backing(editor, sentence, task.extracts, task.dated, foreign):
            backed[sentence] = group
            translated |= foreign
    untold = [
        one
        for one in task.extracts
        if not is_told(one, [text for text in backed if one in backed[text]], translated)
    ]
    claims: list[Statement] = []
    for one in task.extracts:
        own = [text for text, group in backed.items() if group[0] is one]
        own = [text for text in own if not set(backed[text]) <= set(untold)]
        claims += [cited(text, backed[text]) for text in own] + [one] * (one in untold)
    return claims


def _is_foreign(sentence: str, notes: list[str]) -> bool:
    """Two texts in one language have small words in common."""
    words = set(sentence.casefold().split())
    return 3 * len(words & set(" ".join(notes).casefold().split())) < len(words)


def _quotes(claim: Claim) -> tuple[Quote, ...]:
    return tuple(Quote(one.quote, one.path) for one in claim.citations)


def _place(quote: Quote) -> tuple[str, str]:
    return quote.path, squeezed(quote.text)


def _key(*texts: str) -> str:
    return hashlib.blake2b(msgspec.json.encode(texts), digest_size=16).hexdigest()
