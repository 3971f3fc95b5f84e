"""Getting a pack's files, checked by hash, and choosing the pack when nobody has."""

import hashlib
import logging
import threading
from concurrent.futures import Future
from pathlib import Path

from famtag import settings
from famtag.errors import FamtagError
from famtag.settings import PathLike
from famtag.vision.models.cache import keep, model_cache
from famtag.vision.packs import PACKS, HubFile, Pack, pack_named

PROBE_SECONDS = 3
STALL_SECONDS = 10

log = logging.getLogger(__name__)


def choose_pack(requested: str | None, models_dir: PathLike | None = None) -> Pack:
    """The pack that was asked for, with its files at hand. By default arcface if it can be had, else builtin."""
    name = settings.requested_pack(requested)
    pack = pack_named(name or "arcface")
    try:
        for source in pack.sources:
            fetch(source, models_dir)
    except FamtagError as error:
        if name:
            raise
        log.warning(
            "%s Using the builtin models, which tell people apart less well. "
            "`famtag models use arcface` switches a library once the files can be had.",
            error,
        )
        return PACKS["builtin"]
    return pack


def local_copy(source: HubFile, models_dir: PathLike | None) -> Path | None:
    """The file in the user's models folder, or else an earlier download that is still whole."""
    folder = settings.models_folder(models_dir)
    if folder and (own := folder / source.name).is_file():
        if _sha256(own) != source.sha256:
            raise FamtagError(
                f"{own} is not the expected file: its SHA-256 differs.",
                hint=f"Replace it with {source.path} from the hub's {source.repository}, or remove it.",
            )
        return own
    downloaded = model_cache() / source.name
    return downloaded if downloaded.is_file() and _sha256(downloaded) == source.sha256 else None


def fetch(source: HubFile, models_dir: PathLike | None) -> Path:
    """A checked copy of the file, downloaded if there is none."""
    return local_copy(source, models_dir) or keep(source.name, _download(source))


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FamtagError(f"Cannot read {path}: {error.strerror}.", hint="Check the file's permissions.") from error


def _download(source: HubFile) -> bytes:
    from huggingface_hub import get_session, hf_hub_url

    url = hf_hub_url(source.repository, source.path)
    hint = f"Try again online, or save {url} as {source.name} in a folder and give that as --models-dir."
    trouble = "the hub cannot be reached"
    try:
        _probe(url)
        trouble = "the hub was reached, but the download broke off"
        log.info("Downloading %s from %s.", source.name, url)
        # Not hf_hub_download, which retries a stalled hub for minutes.
        data = get_session().get(url, timeout=STALL_SECONDS, follow_redirects=True).raise_for_status().content
    except Exception as error:  # the client's errors share no base class
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub answered {status}" if status else trouble
        raise FamtagError(f"Cannot download {source.name}: {cause}.", hint=hint) from error
    if hashlib.sha256(data).hexdigest() != source.sha256:
        raise FamtagError(f"The download of {source.name} is not the expected file: its SHA-256 differs.", hint=hint)
    return bytes(data)


def _probe(url: str) -> None:
    """On a thread, because the client's own timeout leaves out the name look-up and starts anew for each address."""
    from huggingface_hub import get_hf_file_metadata

    answer: Future[object] = Future()

    def ask() -> None:
        try:
            answer.set_result(get_hf_file_metadata(url, token=False, timeout=PROBE_SECONDS))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    answer.result(PROBE_SECONDS)
