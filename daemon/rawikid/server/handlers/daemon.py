"""Requests about the daemon's process."""

import os

from rawiki.protocol.daemon import (
    DaemonInfo,
    FindModels,
    Hello,
    ModelServers,
    Reload,
    SetModel,
    Stop,
)
from rawiki.protocol.envelope import PROTOCOL_VERSION, Done
from rawiki.protocol.events import Subscribe, Subscription
from rawiki.version import __version__
from rawikid.models.chat import setup
from rawikid.server.caller import Caller
from rawikid.server.events import events_endpoint
from rawikid.server.routes import handles


@handles(Hello, needs_memory=False)
def hello(caller: Caller, request: Hello) -> DaemonInfo:
    endpoint, limit = caller.services.paths.endpoint(), caller.parts.request_bytes
    return DaemonInfo(__version__, PROTOCOL_VERSION, os.getpid(), endpoint, limit)


@handles(Subscribe)
def subscribe(caller: Caller, request: Subscribe) -> Subscription:
    caller.parts.serve_owners()
    return Subscription(events_endpoint(caller.services.paths, caller.owner))


@handles(Reload, long=True)
def reload(caller: Caller, request: Reload) -> Done:
    caller.reach.require_person("reload the settings")
    caller.parts.reload()
    return Done(f"Read {caller.services.paths.settings_file} again.")


@handles(Stop)
def stop(caller: Caller, request: Stop) -> Done:
    caller.reach.require_person("stop the daemon")
    caller.parts.stop()
    return Done("The daemon is stopping.")


@handles(FindModels, long=True)
def find_models(caller: Caller, request: FindModels) -> ModelServers:
    caller.reach.require_person("look for a model server")
    if request.url:
        return ModelServers([setup.server_at(request.url, request.key)])
    return ModelServers(list(setup.find_servers()))


@handles(SetModel, long=True)
def set_model(caller: Caller, request: SetModel) -> Done:
    caller.reach.require_person("set the language model")
    caller.parts.reload()  # a file that is wrong is not written to
    window = setup.adopt(caller.services.paths, caller.services.chat.settings, request, caller.stop)
    caller.parts.reload()
    return Done(f"{request.model} answers, and is set, with a window of {window:,} tokens.")
