"""The process that downloads and exports a model. PyTorch's memory goes when it ends."""

import shutil
from pathlib import Path

import msgspec

from rawikid.models import cache
from rawikid.models.cache import Prepared
from rawikid.models.messages import ModelError, Prepare, Ready, Reply, Request, Step, reason_of
from rawikid.models.prepare.download import find_model
from rawikid.models.runtimes.lanes import lower_priority
from rawikid.models.serving import Send, serve


def handle(request: Request, send: Send) -> Reply:
    assert isinstance(request, Prepare)
    folder = Path(request.folder)
    source = find_model(request.name, send)
    send(Step("preparing"))
    lower_priority()
    with cache.locked_draft(folder) as draft:
        # Another daemon may have done the work while this one waited for the lock.
        prepared = cache.read_prepared(folder)
        if prepared is None:
            prepared = _build(request, source, draft)
            cache.publish(draft, folder, prepared)
    return Ready(prepared.runtime)


def _build(request: Prepare, source: Path, draft: Path) -> Prepared:
    # Imported late, so that a download starts, or fails, without waiting for PyTorch.
    from rawikid.models.prepare.export import export
    from rawikid.models.runtimes.original import Original, has_gpu

    runtime = request.settings.runtime
    original = Original(request.role, str(source), request.settings.threads, cpu=runtime == "onnx")
    if request.role == "reranker" and original.model.num_labels != 1:
        raise ModelError("it is no reranker, since it gives more than one score to a passage")
    as_it_is = Prepared(
        source=str(source),
        revision=cache.folder_revision(source) if cache.local_folder(request.name) else source.name,
        runtime="torch",
        max_tokens=original.max_tokens,
        prompts={name: text for name, text in original.model.prompts.items() if text},
    )
    if runtime == "torch" or (runtime == "auto" and has_gpu()):
        return as_it_is
    try:
        agreement = export(original, request.role, draft)
    except (OSError, MemoryError):
        raise  # These pass, and must not leave the model on the slow runtime for good.
    except Exception as error:
        note = f"it will not run as int8 ONNX ({reason_of(error)})"
        if runtime == "onnx":
            raise ModelError(f'{note}. Set `runtime = "auto"` under [models]') from error
        shutil.rmtree(draft)
        draft.mkdir()
        return msgspec.structs.replace(as_it_is, note=note)
    return msgspec.structs.replace(as_it_is, runtime="onnx", agreement=agreement)


if __name__ == "__main__":
    serve(handle)
