"""One method for each request, on both clients, with the request's fields as its arguments."""

import os
from collections.abc import Callable, Coroutine
from typing import Any, Generic, ParamSpec, Protocol, Self, overload

from rawiki.connection import Connection
from rawiki.errors import UnknownBot
from rawiki.exchange import Exchange, OnProgress
from rawiki.paths import Paths
from rawiki.protocol import bases, compile, curation, daemon, events, sources, wiki
from rawiki.protocol.envelope import USER, R, Request
from rawiki.protocol.search import Search

P = ParamSpec("P")


class _Blocking(Protocol):
    def __enter__(self) -> object: ...


class _Awaiting(Protocol):
    async def __aenter__(self) -> object: ...


class Operation(Generic[P, R]):
    def __init__(self, request: Callable[P, Request[R]]) -> None:
        self.request = request
        self.__doc__ = request.__doc__

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: _Blocking, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: _Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self

        def method(*args: P.args, **kwargs: P.kwargs) -> Any:
            return client.call(self.request(*args, **kwargs))

        method.__doc__ = self.__doc__
        vars(method)["__wrapped__"] = self.request  # gives help() the signature
        return method


class Operations:
    """What `Client` and `AsyncClient` share."""

    def __init__(
        self,
        bot: str | None = None,
        *,
        home: str | os.PathLike[str] | None = None,
        timeout: float = 30,
        autostart: bool = True,
        on_progress: OnProgress | None = None,
    ) -> None:
        """Act as the person, or as `bot`. `timeout` is of silence, not of a whole call."""
        if bot == USER:
            raise UnknownBot(f"{USER!r} is no bot's name. Leave `bot` out to act as the person.")
        self.bot = bot
        self.timeout = timeout
        self.on_progress = on_progress
        self._connection = Connection(Paths.resolve(home), autostart)

    def _exchange(self, request: Request[R]) -> Exchange[R]:
        owner = USER if self.bot is None else self.bot
        return Exchange(request, owner, self.timeout, self.on_progress)

    hello = Operation(daemon.Hello)
    status = Operation(daemon.Status)
    diagnose = Operation(daemon.Diagnose)
    pause = Operation(daemon.Pause)
    resume = Operation(daemon.Resume)
    wait = Operation(daemon.Wait)
    reload = Operation(daemon.Reload)
    stop = Operation(daemon.Stop)
    find_models = Operation(daemon.FindModels)
    set_model = Operation(daemon.SetModel)
    subscribe = Operation(events.Subscribe)

    init = Operation(bases.Init)
    list_bases = Operation(bases.ListBases)
    set_base = Operation(bases.SetBase)
    remove_base = Operation(bases.RemoveBase)
    prompt = Operation(bases.Prompt)
    add_bot = Operation(bases.AddBot)
    list_bots = Operation(bases.ListBots)
    set_bot = Operation(bases.SetBot)
    remove_bot = Operation(bases.RemoveBot)

    learn = Operation(sources.Learn)
    add = Operation(sources.Add)
    forget = Operation(sources.Forget)
    trash = Operation(sources.Trash)
    ingest = Operation(sources.Ingest)
    upload = Operation(sources.Upload)
    upload_files = Operation(sources.UploadFiles)
    tree = Operation(sources.Tree)
    show = Operation(sources.Show)
    read_file = Operation(sources.ReadFile)
    locate = Operation(sources.Locate)
    export = Operation(sources.Export)

    search = Operation(Search)

    list_articles = Operation(wiki.ListArticles)
    read_article = Operation(wiki.ReadArticle)
    citing = Operation(wiki.Citing)
    resolve = Operation(wiki.Resolve)
    graph = Operation(wiki.Graph)
    log = Operation(wiki.Log)
    lint = Operation(wiki.Lint)
    check_wiki = Operation(wiki.CheckWiki)
    mend = Operation(wiki.Mend)

    settle = Operation(curation.Settle)
    reject = Operation(curation.Reject)
    confirm = Operation(curation.Confirm)
    dismiss = Operation(curation.Dismiss)
    alias = Operation(curation.Alias)
    merge = Operation(curation.Merge)
    rename = Operation(curation.Rename)
    delete = Operation(curation.Delete)
    tidy = Operation(curation.Tidy)
    exclude = Operation(curation.Exclude)
    purge = Operation(curation.Purge)
    list_decisions = Operation(curation.ListDecisions)
    undo = Operation(curation.Undo)
    changes = Operation(curation.Changes)
    history = Operation(curation.ListRevisions)
    restore = Operation(curation.Restore)

    ask = Operation(compile.Ask)
    describe_compiler = Operation(compile.DescribeCompiler)
    next_source = Operation(compile.NextSource)
    use_tool = Operation(compile.UseTool)
    write = Operation(compile.Write)
    plan_subjects = Operation(compile.PlanSubjects)
    get_passages = Operation(compile.GetPassages)
    rewrite = Operation(compile.Rewrite)
    estimate = Operation(compile.Estimate)
    compile = Operation(compile.Compile)
