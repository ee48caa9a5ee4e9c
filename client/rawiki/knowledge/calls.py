"""A call of a tool: its arguments, the request that they make, and the reply for a model."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, ClassVar, Generic, TypeVar, get_args

import msgspec
from msgspec import Meta

from rawiki.errors import InvalidRequest
from rawiki.knowledge import replies
from rawiki.knowledge.replies import Reply
from rawiki.protocol.bases import BaseList, ListBases
from rawiki.protocol.compile import Tool
from rawiki.protocol.envelope import R, Request
from rawiki.protocol.search import DEFAULT_MIN_SCORE, DEFAULT_TOP_K, MAX_TOP_K, Search, SearchResult
from rawiki.protocol.sources import Add, Learn, LearnResult, Saved

T = TypeVar("T", bound=Reply)


class ToolCall(msgspec.Struct, Generic[R, T], frozen=True, forbid_unknown_fields=True):
    """A tool whose request gives an `R`, and whose reply is a `T`. tools.toml describes each."""

    tool: ClassVar[str]

    def request(self) -> Request[R]:
        raise NotImplementedError

    def reply(self, result: R) -> T:
        raise NotImplementedError

    @classmethod
    def reply_type(cls) -> type[Reply]:
        found: type[Reply] = get_args(cls.__orig_bases__[0])[1]  # type: ignore[attr-defined]
        return found


AnyCall = ToolCall[Any, Any]


class ListCall(ToolCall[BaseList, replies.Bases], frozen=True):
    tool = "knowledge_base_list"

    def request(self) -> ListBases:
        return ListBases()

    def reply(self, result: BaseList) -> replies.Bases:
        return replies.bases(result)


class QueryCall(ToolCall[SearchResult, replies.Citations], frozen=True):
    tool = "knowledge_base_query"
    query: str
    knowledgeBaseId: str = ""
    topK: Annotated[int, Meta(ge=1, le=MAX_TOP_K)] = DEFAULT_TOP_K
    minScore: Annotated[float, Meta(ge=0, le=1)] = DEFAULT_MIN_SCORE

    def request(self) -> Search:
        return Search(self.query, self.knowledgeBaseId or None, self.topK, self.minScore)

    def reply(self, result: SearchResult) -> replies.Citations:
        return replies.citations(result)


class AddCall(ToolCall[Saved, replies.SavedDocument], frozen=True):
    tool = "knowledge_base_add_document"
    title: str
    content: str
    knowledgeBaseId: str = ""
    sourceType: str = ""
    url: str = ""
    pinId: str = ""
    tags: list[str] = []

    def request(self) -> Add:
        return Add(
            self.title,
            self.content,
            self.knowledgeBaseId or None,
            self.sourceType or None,
            self.url or None,
            self.pinId or None,
            self.tags,
        )

    def reply(self, result: Saved) -> replies.SavedDocument:
        return replies.saved_document(result)


class LearnCall(ToolCall[LearnResult, replies.Learned], frozen=True):
    tool = "knowledge_base_learn"
    knowledgeBaseId: str = ""
    full: bool = False

    def request(self) -> Learn:
        return Learn(self.knowledgeBaseId or None, self.full)

    def reply(self, result: LearnResult) -> replies.Learned:
        return replies.learned(result)


KNOWLEDGE_CALLS: dict[str, type[AnyCall]] = {
    ListCall.tool: ListCall,
    QueryCall.tool: QueryCall,
    AddCall.tool: AddCall,
    LearnCall.tool: LearnCall,
}


def parse_call(
    calls: Mapping[str, type[AnyCall]], name: str, arguments: Mapping[str, Any]
) -> AnyCall:
    """Models send null for an argument that they mean to leave out, and "8" for 8."""
    if name not in calls:
        raise InvalidRequest(f"There is no tool {name!r}. The tools are: {', '.join(calls)}.")
    given = {key: value for key, value in arguments.items() if value is not None}
    try:
        return msgspec.convert(given, calls[name], strict=False)
    except msgspec.ValidationError as error:
        raise InvalidRequest(f"{name}: {str(error).replace('`$.', '`')}.") from None


def object_schema(struct: type[msgspec.Struct]) -> dict[str, Any]:
    """A struct's JSON Schema, with the object itself at the top, where hosts look for it."""
    definitions = msgspec.json.schema(struct)["$defs"]
    schema: dict[str, Any] = definitions.pop(struct.__name__)
    del schema["title"]
    return schema | ({"$defs": definitions} if definitions else {})


@cache
def _descriptions() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("rawiki.knowledge").joinpath("tools.toml").read_text("utf-8"))


def describe(call: type[AnyCall]) -> Tool:
    texts = {key: replies.one_line(text) for key, text in _descriptions()[call.tool].items()}
    schema = object_schema(call)
    for name, argument in schema["properties"].items():
        argument["description"] = texts[name]
    return Tool(call.tool, texts["description"], schema)
