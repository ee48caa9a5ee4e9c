"""The process that downloads and exports a model. PyTorch's memory goes when it ends."""

import shutil
from pathlib import Path

import msgspec

from rawikid.models import cache
from rawikid.models.cache import Prepared
from rawikid.models.values import ModelError, PreparationStep, Role, reason_of
from rawikid.process import reporter
from rawikid.settings import ModelSettings


def prepare(
    role: Role, name: str, folder: Path, settings: ModelSettings, revision: str | None = None
) -> None:
    """Download a model, and export it into `folder`."""
    # Imported late, since the daemon imports this module to name the function.
    from rawikid.models.prepare.download import find_model

    report = reporter()
    source = find_model(name, revision, report)
    report(PreparationStep("preparing"))
    with cache.locked_draft(folder) as draft:
        # Another daemon may have done the work while this one waited for the lock.
        if cache.read_prepared(folder) is None:
            cache.publish(draft, folder, _build(role, name, settings, source, draft))


def _build(role: Role, name: str, settings: ModelSettings, source: Path, draft: Path) -> Prepared:
    # Imported late, so that a download starts, or fails, without waiting for PyTorch.
    from rawikid.models.prepare.export import export
    from rawikid.models.runtimes.torch_runtime import TorchRuntime, has_gpu

    runtime = settings.runtime
    stays = runtime == "torch" or (runtime == "auto" and has_gpu())
    original = TorchRuntime(role, str(source), settings.threads, cpu=not stays)
    if role == "reranker" and original.model.num_labels != 1:
        raise ModelError("it is no reranker, since it gives more than one score to a passage")
    names = original.model.config.id2label if role == "checker" else {}
    labels = tuple(str(names[place]).lower() for place in sorted(names))
    if role == "checker" and "entailment" not in labels:
        raise ModelError("it is no entailment model, since none of its labels is `entailment`")
    as_it_is = Prepared(
        source=str(source),
        revision=cache.folder_revision(source) if cache.local_folder(name) else source.name,
        runtime="torch",
        max_tokens=original.max_tokens,
        prompts={name: text for name, text in original.model.prompts.items() if text},
        labels=labels,
    )
    if stays:
        return as_it_is
    try:
        agreement = export(original, role, draft)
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
