"""Requests that read and check the wiki."""

import secrets
import sys

from msgspec.structs import replace

from rawiki.errors import Conflict, Unavailable
from rawiki.protocol.envelope import Done
from rawiki.protocol.wiki import (
    ArticleList,
    ArticleView,
    CheckWiki,
    Citing,
    Finding,
    Graph,
    LinkGraph,
    Lint,
    LintResult,
    ListArticles,
    Log,
    LogPage,
    Mend,
    MentionList,
    ReadArticle,
    Resolve,
    Resolved,
)
from rawikid.bases.layout import is_article
from rawikid.jobs import requested
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.runners.planning import plan_unless_compiling, write_index
from rawikid.server.caller import Caller, require_unheld
from rawikid.server.handlers.browsing import holder
from rawikid.server.routes import handles
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.lint.run import mend_line
from rawikid.wiki.review import review

# Revisions are counted afresh at each start.
_RUN = secrets.token_hex(4)


@handles(ListArticles, long=True)
def list_articles(caller: Caller, request: ListArticles) -> ArticleList:
    base = caller.read(request.kb)
    revision = f"{_RUN}-{base.wiki.changed_since(sys.maxsize)[0]}"
    if request.published:
        requested.look(base, caller.until(base))
        return ArticleList(base.name, base.wiki.list_articles(base.inventory.files), revision)
    articles = [] if request.known == revision else base.wiki.list_articles()
    return ArticleList(base.name, articles, revision)


@handles(ReadArticle, long=True)
def read_article(caller: Caller, request: ReadArticle) -> ArticleView:
    base = holder(caller, request.kb, request.path)
    base.layout.resolve(request.path)
    present = base.inventory.files if request.published else None
    return replace(base.wiki.read_article(request.path, request.text, present), kb=base.name)


@handles(Citing, long=True)
def citing(caller: Caller, request: Citing) -> MentionList:
    base = holder(caller, request.kb, request.path)
    base.layout.absolute(request.path)  # refuses a malformed path
    return MentionList(base.wiki.views.citing(request.path))


@handles(Resolve, long=True)
def resolve(caller: Caller, request: Resolve) -> Resolved:
    base = holder(caller, request.kb, request.path)
    base.layout.absolute(request.path)  # refuses a malformed path
    return Resolved(base.wiki.views.resolve(request.path, request.targets, base.records()))


@handles(Graph, long=True)
def graph(caller: Caller, request: Graph) -> LinkGraph:
    return caller.read(request.kb).wiki.views.graph()


@handles(Log, long=True)
def log(caller: Caller, request: Log) -> LogPage:
    base = caller.read(request.kb)
    return replace(base.wiki.views.log_page(request.limit, request.offset), kb=base.name)


@handles(CheckWiki, long=True)
def check_wiki(caller: Caller, request: CheckWiki) -> LintResult:
    findings, degraded = [], []
    if request.path is None:
        bases = [caller.open(record) for record in caller.reach.read_all(request.kb)]
    else:
        bases = [holder(caller, request.kb, request.path)]
        bases[0].layout.resolve(request.path)
    for base in bases:
        if (request.path is None and request.scan) or not base.inventory.complete:
            requested.look(base, caller.until(base))
        if base.online and request.path is not None:
            findings += _named(base, base.wiki.check(base.hashes(), request.path, request.text))
        elif base.online:
            files = base.inventory.files, base.records()
            findings += _named(base, base.wiki.check_all(base.hashes, files))
        else:
            degraded.append(f"{base.name}: the base is offline, so its wiki was not checked.")
    return LintResult(findings, degraded)


@handles(Lint, long=True)
def lint(caller: Caller, request: Lint) -> LintResult:
    findings: list[Finding] = []
    degraded: list[str] = []
    for base in map(caller.open, caller.reach.write_all(request.kb)):
        requested.look(base, caller.until(base))
        plan_unless_compiling(base)
        if base.held and (request.fix or request.prune or not base.online):
            raise Unavailable(f"{base.name}: {base.held.message} {base.held.remedy}")
        reasons: list[str] = []
        found = base.wiki.lint(
            base.hashes(), request.fix, request.prune, stop=caller.stop, unlogged=reasons.append
        )
        degraded += (f"{base.name}: this run is not in the log. {reason}" for reason in reasons)
        if request.model:
            read = review(base.wiki, caller.services.chat, base.search, request.fix, caller.stop)
            found += read.findings
            degraded += (f"{base.name}: {problem}" for problem in read.problems)
        if fixed := {finding.path for finding in found if finding.fixed}:
            write_index(base, now=True)
            requested.learn_paths(base, filter(is_article, fixed), caller.until(base))
        findings += _named(base, found)
    return LintResult(findings, degraded)


@handles(Mend, long=True)
def mend(caller: Caller, request: Mend) -> Done:
    caller.reach.require_person("change what a person wrote")
    base = caller.write(holder(caller, request.kb, request.path).id)
    requested.look(base, until := caller.until(base))
    require_unheld(base)
    try:
        with base.wiki.editing("lint", "1 fixed on request") as editor:
            mend_line(editor, base.hashes(), request.path, request.replacement)
    except (Refusal, PutOff) as refusal:
        raise Conflict(str(refusal)) from None
    write_index(base, now=True)
    requested.learn_paths(base, [request.path], until)
    return Done()


def _named(base: OpenBase, findings: list[Finding]) -> list[Finding]:
    return [replace(finding, kb=base.name) for finding in findings]
