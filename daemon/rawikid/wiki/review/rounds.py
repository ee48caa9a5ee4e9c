"""One conversation for each article. A run that a budget cuts short is taken up by the next."""

from collections.abc import Callable
from importlib.resources import files

import msgspec

from rawiki.protocol.wiki import Finding
from rawikid.models.chat import Chat, ChatError, Stopped
from rawikid.models.chat.conversation import ChatPrompt, Failed, Said
from rawikid.models.chat.dialogue import Dialogue
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Interrupted
from rawikid.wiki.review.reports import TOOLS, Reports
from rawikid.wiki.tools.browsing import Browser, SearchBase
from rawikid.wiki.tools.pages import page_tokens
from rawikid.wiki.wiki import Wiki

# One run's cost is bounded, whatever the size of the wiki.
MOST_ARTICLES = 25
# A model that fails on this many articles in a row would fail on the rest.
_MOST_FAILURES = 3
_TITLE = "Review by the model"


class Review(msgspec.Struct):
    """The result of a model's review. `problems` say what was not reviewed, and why."""

    findings: list[Finding] = []
    reviewed: list[str] = []
    problems: list[str] = []
    tokens: int = 0


def review(
    wiki: Wiki, chat: Chat, search: SearchBase, fix: bool, stop: Callable[[], bool]
) -> Review:
    done = Review()
    try:
        with wiki.editing("lint", f"{_TITLE}: what it mended", stop=stop, author="model") as editor:
            _review_due(editor, chat, search, fix, done, stop)
    except Stopped:
        raise Interrupted from None
    except ChatError as error:
        done.problems.append(f"The review by the model stopped. {error}")
    finally:
        if done.tokens:
            fixed = sum(finding.fixed for finding in done.findings)
            fields = [("Reviewed", path) for path in done.reviewed]
            fields += [("Note", text) for text in (*done.problems, f"{done.tokens} tokens used")]
            wiki.log("lint", f"{_TITLE}: {len(done.findings)} found, {fixed} fixed", fields)
    return done


def _review_due(
    editor: Editor,
    chat: Chat,
    search: SearchBase,
    fix: bool,
    done: Review,
    stop: Callable[[], bool],
) -> None:
    with editor.session.store.lock:
        last_reviewed = dict(editor.session.log_file.log_state.reviewed)
    paths = [entry.path for entry in editor.entries() if entry.claims]
    paths.sort(key=lambda path: last_reviewed.get(path, 0))
    system = files(__package__).joinpath("prompt.md").read_text("utf-8").strip()
    failures = 0
    for path in paths[:MOST_ARTICLES]:
        steps = chat.settings.steps_per_source
        dialogue = Dialogue(chat, stop, steps=steps, closing=frozenset({"finish"}))
        task = Said(f"Review the article {msgspec.json.encode(path).decode()}.")
        prompt = ChatPrompt(system, (task,), tuple(TOOLS))
        browser = Browser(editor, search, page_tokens(dialogue.free_room(prompt)))
        reports = Reports(editor, browser, path, fix)
        try:
            dialogue.converse(prompt, reports.call)
            done.reviewed.append(path)
            failures = 0
        except Failed as error:
            if (failures := failures + 1) == _MOST_FAILURES:
                raise
            done.problems.append(f"{path} was not reviewed to its end. {error}")
        finally:
            done.findings += reports.findings
            done.tokens += dialogue.input_tokens + dialogue.output_tokens
    if len(paths) > MOST_ARTICLES:
        done.problems.append(
            f"The model reviewed {len(done.reviewed)} of {len(paths):,} articles. "
            "The next run goes on with the others."
        )
