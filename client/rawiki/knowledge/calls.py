"""A call of a tool: its arguments, the request that they make, and the reply for a model."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, ClassVar, Generic, TypeVar

import msgspec
from msgspec import Meta

from rawiki.errors import InvalidRequest
from rawiki.knowledge import replies
from rawiki.knowledge.replies import ToolReply
from rawiki.protocol.bases import BaseList, ListBases
from rawiki.protocol.compile import Tool
from rawiki.protocol.envelope import R, Request
from rawiki.protocol.search import DEFAULT_MIN_SCORE, DEFAULT_TOP_K, MAX_TOP_K, Search, SearchResult
from rawiki.protocol.sources import Add, Learn, LearnResult, Saved

T = TypeVar("T", bound=ToolReply)
C = TypeVar("C")


class KnowledgeCall(msgspec.Struct, Generic[R, T], frozen=True, forbid_unknown_fields=True):
    """A tool whose request gives an `R`, and whose reply is a `T`. tools.toml describes each."""

    tool: ClassVar[str]

    def request(self) -> Request[R]:
        raise NotImplementedError

    def reply(self, result: R) -> T:
        raise NotImplementedError


AnyCall = KnowledgeCall[Any, Any]


class ListCall(KnowledgeCall[BaseList, replies.Bases], frozen=True):
    tool = "knowledge_base_list"

    def request(self) -> ListBases:
        return ListBases()

    def reply(self, result: BaseList) -> replies.Bases:
        return replies.bases(result)


class QueryCall(KnowledgeCall[SearchResult, replies.QueryReply], frozen=True):
    tool = "knowledge_base_query"
    query: str
    knowledgeBaseId: str = ""
    topK: Annotated[int, Meta(ge=1, le=MAX_TOP_K)] = DEFAULT_TOP_K
    minScore: Annotated[float, Meta(ge=0, le=1)] = DEFAULT_MIN_SCORE

    def request(self) -> Search:
        return Search(self.query, self.knowledgeBaseId or None, self.topK, self.minScore)

    def reply(self, result: SearchResult) -> replies.QueryReply:
        return replies.citations(result)


class AddCall(KnowledgeCall[Saved, replies.SavedDocument], frozen=True):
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


class LearnCall(KnowledgeCall[LearnResult, replies.LearnReply], frozen=True):
    tool = "knowledge_base_learn"
    knowledgeBaseId: str = ""
    full: bool = False

    def request(self) -> Learn:
        return Learn(self.knowledgeBaseId or None, self.full)

    def reply(self, result: LearnResult) -> replies.LearnReply:
        return replies.learned(result)


KNOWLEDGE_CALLS: dict[str, type[AnyCall]] = {
    ListCall.tool: ListCall,
    QueryCall.tool: QueryCall,
    AddCall.tool: AddCall,
    LearnCall.tool: LearnCall,
}


def parse_call(calls: Mapping[str, type[C]], name: str, arguments: Mapping[str, Any]) -> C:
    """Models send null for an argument that they mean to leave out, and "8" for 8."""
    if name not in calls:
        raise InvalidRequest(f"There is no tool {name!r}. The tools are: {', '.join(calls)}.")
    try:
        return msgspec.convert(_without_nulls(dict(arguments)), calls[name], strict=False)
    except msgspec.ValidationError as error:
        raise InvalidRequest(f"{name}: {str(error).replace('`$.', '`')}.") from None


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _object_schema(struct: type[msgspec.Struct]) -> Any:
    """A struct's JSON Schema. Some hosts follow no reference, and an empty default says nothing."""
    schema = msgspec.json.schema(struct)

    def plain(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if name := value.get("$ref", "").rpartition("/")[2]:
            whole = schema["$defs"][name].items()
            return plain({key: each for key, each in whole if key not in ("title", "description")})
        return {key: plain(each) for key, each in value.items() if key != "default" or each}

    return plain(schema)


@cache
def _descriptions() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("rawiki.knowledge").joinpath("tools.toml").read_text("utf-8"))


def describe(call: Any) -> Tool:
    texts = {key: replies.one_line(text) for key, text in _descriptions()[call.tool].items()}
    schema = _object_schema(call)
    for name, argument in schema["properties"].items():
        argument |= {"description": texts[name]} if name in texts else {}
    return Tool(call.tool, texts["description"], schema)
