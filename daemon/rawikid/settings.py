"""The settings file. config/rawiki.toml explains each key."""

import datetime
import os
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from rawiki.errors import InvalidSettings

FORMAT_VERSION = 1
MEGABYTE = 1024 * 1024

Seconds = Annotated[float, Meta(ge=0, le=10**9)]
Duration = Annotated[float, Meta(gt=0, le=10**9)]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
ClockTime = Annotated[str, Meta(pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")]


def back_off(failures: int, first: float, longest: float) -> float:
    """The wait before the next try, after this many earlier failures in a row."""
    return min(first * 2.0 ** min(failures, 30), longest)


class SettingsSection(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class LogSettings(SettingsSection, frozen=True):
    level: Literal["debug", "info", "warning", "error"] = "info"
    max_mb: Positive = 5
    keep: Positive = 3


class WatchSettings(SettingsSection, frozen=True):
    settle_seconds: Seconds = 0.15
    rescan_seconds: Duration = 900
    poll_seconds: Duration = 5
    force_polling: bool = False


class JobSettings(SettingsSection, frozen=True):
    retry_seconds: Duration = 5
    max_retry_seconds: Duration = 900
    attempts: Positive = 4

    def back_off(self, failures: int) -> float:
        return back_off(failures, self.retry_seconds, self.max_retry_seconds)


class ServerKey(SettingsSection, frozen=True):
    """Where the key of a model server comes from. The key itself is never a setting."""

    api_key_env: str = ""
    api_key_file: str = ""

    def api_key(self) -> str | None:
        if self.api_key_file:
            try:
                return Path(self.api_key_file).expanduser().read_text("utf-8-sig").strip()
            except (OSError, UnicodeError) as error:
                reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
                raise InvalidSettings(f"api_key_file cannot be read: {reason}.") from None
        return os.environ.get(self.api_key_env, "").strip() or None


class EmbedderSettings(ServerKey, frozen=True):
    model: str = "ibm-granite/granite-embedding-107m-multilingual"
    query_prefix: str | None = None
    passage_prefix: str | None = None
    url: str = ""
    concurrency: Positive = 4
    window_tokens: Count = 0
    on_battery: bool = False


class RerankerSettings(SettingsSection, frozen=True):
    model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"


class CheckerSettings(SettingsSection, frozen=True):
    model: str = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


class ModelSettings(SettingsSection, frozen=True):
    runtime: Literal["auto", "onnx", "torch"] = "auto"
    threads: Count = 0
    idle_seconds: Duration = 600
    mirror: str = ""


class ChatSettings(ServerKey, frozen=True):
    api: Literal["openai", "anthropic"] = "openai"
    model: str = ""
    url: str = ""
    tools: Literal["auto", "native", "json"] = "auto"
    context_tokens: Annotated[int, Meta(ge=2048)] = 32_000
    reply_tokens: Positive = 4096
    timeout_seconds: Duration = 180
    steps_per_source: Positive = 80
    tokens_per_source: Positive = 600_000
    tokens_per_day: Count = 3_000_000


class WikiSettings(SettingsSection, frozen=True):
    quiet_seconds: Seconds = 3
    keep_off_seconds: Seconds = 60
    vanish_share: Annotated[float, Meta(gt=0, le=1)] = 0.5
    lease_seconds: Duration = 900


class NightlySettings(SettingsSection, frozen=True):
    start: ClockTime = "00:00"
    end: ClockTime = "06:00"
    check_minutes: Duration = 30
    catch_up: bool = True
    catch_up_delay_minutes: Seconds = 10

    def __post_init__(self) -> None:
        if self.opens == self.closes:
            raise ValueError("`start` and `end` are the same time")

    @property
    def opens(self) -> datetime.time:
        return datetime.time(*map(int, self.start.split(":")))  # type: ignore[arg-type]

    @property
    def closes(self) -> datetime.time:
        return datetime.time(*map(int, self.end.split(":")))  # type: ignore[arg-type]


class Limits(SettingsSection, frozen=True):
    file_mb: Positive = 200
    unpacked_mb: Positive = 1000
    text_mb: Positive = 50
    nesting: Positive = 200
    parse_seconds: Duration = 120
    parse_memory_mb: Positive = 2048
    request_mb: Positive = 64
    query_chars: Positive = 10_000
    fetch_mb: Positive = 100
    fetch_seconds: Duration = 60
    redirects: Count = 5


class Settings(SettingsSection, frozen=True):
    version: Annotated[int, Meta(ge=1, le=FORMAT_VERSION)] = FORMAT_VERSION
    log: LogSettings = LogSettings()
    watch: WatchSettings = WatchSettings()
    jobs: JobSettings = JobSettings()
    embedder: EmbedderSettings = EmbedderSettings()
    reranker: RerankerSettings = RerankerSettings()
    checker: CheckerSettings = CheckerSettings()
    models: ModelSettings = ModelSettings()
    chat: ChatSettings = ChatSettings()
    wiki: WikiSettings = WikiSettings()
    nightly: NightlySettings = NightlySettings()
    limits: Limits = Limits()


def load_settings(file: Path) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(file.read_text("utf-8-sig")), Settings)
    except FileNotFoundError:
        return Settings()
    except (OSError, ValueError, msgspec.ValidationError) as error:
        reason = (
            str(error).replace("`$.", "`").replace("Object contains unknown field", "Unknown key")
        )
        raise InvalidSettings(f"{file}: {reason}. Correct it, or remove it.") from None
