"""The compiler's tools. A docstring here is the description that the model reads."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from rawikid.models.chat.tools import Arguments

Page = Annotated[int, Meta(ge=1)]
ArticlePath = Annotated[str, Meta(description="wiki/…")]
ClaimId = Annotated[str, Meta(description="from read_article")]


class Quotation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    source: Annotated[str, Meta(description="raw/…, unless it is the source that you hold")] = ""


Quotations = list[Quotation | str]


class NewClaim(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    quotes: Quotations
    heading: str = ""
    form: Literal["paragraph", "bullet", "step"] = "paragraph"


class ReadSourceTool(Arguments, frozen=True, tag="read_source"):
    """Read the next page of the source, or one again by its number."""

    page: Page | None = None


class SearchTool(Arguments, frozen=True, tag="search"):
    """Find articles, and passages of other sources, about a subject."""

    query: str


class ListArticlesTool(Arguments, frozen=True, tag="list_articles"):
    """List the wiki's articles with their first words, or those of one topic (folder)."""

    topic: str = ""
    page: Page = 1


class ReadArticleTool(Arguments, frozen=True, tag="read_article"):
    """Read an article: its claims, with their ids and quotations."""

    path: ArticlePath
    page: Page = 1


class ListClaims(Arguments, frozen=True, tag="list_claims"):
    """List the claims that already cite this source, in all articles."""

    page: Page = 1


class CreateArticle(Arguments, frozen=True, tag="create_article"):
    """Start an article on a subject that has none. The topic is its folder: a word or two."""

    title: str
    claims: list[NewClaim]
    topic: str = ""


class AddClaims(Arguments, frozen=True, tag="add_claims"):
    """Add claims to an article, each under its heading. A new heading is made for you."""

    path: ArticlePath
    claims: list[NewClaim]


class ReviseClaim(Arguments, frozen=True, tag="revise_claim"):
    """Replace a claim's text and its quotations of this source. Those of other sources stay."""

    path: ArticlePath
    id: ClaimId
    text: str
    quotes: Quotations
    replace: Annotated[bool, Meta(description="drop the other sources' quotations too")] = False


class DisputeClaim(Arguments, frozen=True, tag="dispute_claim"):
    """Set what this source says against a claim that it contradicts. The text is the new side."""

    path: ArticlePath
    id: ClaimId
    text: str
    quotes: Quotations


class MarkOutdated(Arguments, frozen=True, tag="mark_outdated"):
    """Mark a claim that no longer holds. The text says what holds now, and is added beside it."""

    path: ArticlePath
    id: ClaimId
    text: str
    quotes: Quotations


class RemoveClaim(Arguments, frozen=True, tag="remove_claim"):
    """Remove a claim. While you hold a source, it must cite that one alone."""

    path: ArticlePath
    id: ClaimId


class LinkArticles(Arguments, frozen=True, tag="link_articles"):
    """List two articles under each other's "See also"."""

    path: ArticlePath
    other: ArticlePath


class SplitArticle(Arguments, frozen=True, tag="split_article"):
    """Move claims out of an article that has grown too long, into a new one with this title."""

    path: ArticlePath
    ids: list[str]
    title: str


class NextPart(Arguments, frozen=True, tag="next_part"):
    """Go on to the next part of a long source. The note is a line to yourself on where you are."""

    note: str = ""


class PutOffSource(Arguments, frozen=True, tag="put_off"):
    """Leave the source pending, and say why. Your edits stay."""

    reason: Annotated[str, Meta(min_length=1)]


class Finish(Arguments, frozen=True, tag="finish"):
    """End with your verdicts. The note, if any, is a line for the log."""

    verdicts: list[Literal["new", "update", "disputed", "no material"]]
    note: str = ""


Look = SearchTool | ListArticlesTool | ReadArticleTool
Destructive = ReviseClaim | RemoveClaim | MarkOutdated
Edit = (
    CreateArticle | AddClaims | ReviseClaim | DisputeClaim | MarkOutdated | RemoveClaim
    | LinkArticles | SplitArticle
)  # fmt: skip
Call = ReadSourceTool | Look | ListClaims | Edit | NextPart | PutOffSource | Finish
