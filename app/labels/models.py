"""PaddlePaddle's own PP-OCRv6 files (Apache-2.0): where they come from, and fetching them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from app.core.errors import Refusal

NAMES = ("det.onnx", "rec.onnx", "characters.txt")
SECONDS_TO_ANSWER = 5


@dataclass(frozen=True)
class Source:
    repository: str
    revision: str
    file: str
    sha256: str


_DETECTOR = "PaddlePaddle/PP-OCRv6_small_det_onnx", "28fe5895c24fd108c19eb3e8479f4ab385fbfc62"
_RECOGNISER = "PaddlePaddle/PP-OCRv6_small_rec_onnx", "b8f84f0b80c529de40b4fbb3544b84fa7233a513"
OFFICIAL = (
    Source(
        *_DETECTOR,
        "inference.onnx",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    ),
    Source(
        *_RECOGNISER,
        "inference.onnx",
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    ),
    Source(
        *_RECOGNISER,
        "inference.yml",
        "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
    ),
)
"""In the order of `NAMES`."""


def has_models(folder: Path) -> bool:
    return all((folder / name).is_file() for name in NAMES)


def fetch_models(
    folder: Path, sources: Sequence[Source] = OFFICIAL, endpoint: str | None = None
) -> None:
    """Put the three files in the folder, only once all of them have passed their checks."""
    import yaml

    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        files = [
            _download(source, Path(scratch, name), endpoint)
            for name, source in zip(NAMES, sources, strict=True)
        ]
        # The base loader keeps characters such as "1" and "~" as text.
        configuration = yaml.load(files[-1].read_bytes(), yaml.BaseLoader)
        files[-1].write_text("\n".join(configuration["PostProcess"]["character_dict"]), "utf-8")
        for name, file in zip(NAMES, files, strict=True):
            file.replace(folder / name)


def _download(source: Source, folder: Path, endpoint: str | None) -> Path:
    import huggingface_hub as hub

    repository, revision = source.repository, source.revision
    url = hub.hf_hub_url(repository, source.file, revision=revision, endpoint=endpoint)
    try:
        # A download retries for a long time, so first ask once whether anybody is there.
        hub.get_hf_file_metadata(url, token=False, timeout=SECONDS_TO_ANSWER)
        file = hub.hf_hub_download(
            repository,
            source.file,
            revision=revision,
            local_dir=folder,
            token=False,
            endpoint=endpoint,
        )
    except Exception as error:  # The client lets its HTTP library's own errors through.
        cause = (
            f"{error}".strip().partition("\n")[0].removesuffix(": None.") or type(error).__name__
        )
        raise Refusal("no_models", f"{repository} could not be fetched ({cause})", 503) from error
    if hashlib.sha256(Path(file).read_bytes()).hexdigest() != source.sha256:
        raise Refusal("no_models", f"{repository}/{source.file} is not the pinned file", 503)
    return Path(file)
