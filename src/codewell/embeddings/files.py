"""Finds a model's files, in a folder or through the Hugging Face hub."""

import hashlib
import os
from pathlib import Path

from codewell.errors import EmbedderError
from codewell.sources.caches import read_cache, write_cache

CURE = "set CODEWELL_EMBEDDINGS=local:<folder> to a copy of the model, or to none"


class ModelFiles:
    """The tokenizer, and the first of `weight_names` that the model has.

    With `config`, also that file if the model has it, and the data files that go with the weights.
    """

    def __init__(
        self, model: str, weight_names: tuple[str, ...], home: Path, config: str | None = None
    ) -> None:
        self._weight_names, self._config = weight_names, config
        self._is_folder = model.startswith(("/", ".", "~")) or Path(model).is_dir()
        self.name = str(Path(model).expanduser().absolute()) if self._is_folder else model
        # Importing the hub's client takes longer than a search, so we note where it put the files.
        self._note = (
            home / "cache" / "models" / hashlib.sha256(f"{model}{config or ''}".encode()).hexdigest()[:16]
        )

    def problem(self) -> str | None:
        if self._on_disk():
            return None
        if self._is_folder:
            return f"the model folder {self.name} needs tokenizer.json and {' or '.join(self._weight_names)}"
        return f"the model {self.name} is being downloaded (without a network, {CURE})"

    def locate(self, *, download: bool) -> tuple[Path, Path]:
        if not self._on_disk() and not self._is_folder:
            self._ask_hub(download)
        if found := self._on_disk():
            return found
        raise EmbedderError(self.problem() or CURE)

    def _on_disk(self) -> tuple[Path, Path] | None:
        noted = self.name if self._is_folder else os.fsdecode(read_cache(self._note) or b"")
        folder = Path(noted)
        weights = [folder / name for name in self._weight_names if (folder / name).is_file()]
        tokenizer = folder / "tokenizer.json"
        return (tokenizer, weights[0]) if noted and weights and tokenizer.is_file() else None

    def _ask_hub(self, download: bool) -> None:
        import httpx2
        from huggingface_hub import (
            errors,
            get_hf_file_metadata,
            hf_hub_download,
            hf_hub_url,
            try_to_load_from_cache,
        )
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        try:
            # The config is fetched last, and the cache remembers if there was none.
            is_whole = not self._config or try_to_load_from_cache(self.name, self._config) is not None
            if is_whole and isinstance(cached := try_to_load_from_cache(self.name, "tokenizer.json"), str):
                write_cache(self._note, os.fsencode(Path(cached).parent))
            if self._on_disk() or not download:
                return
            # Unlike a download, this does not spend half a minute on retries when the hub is out of reach.
            get_hf_file_metadata(hf_hub_url(self.name, "tokenizer.json"))
            folder = Path(hf_hub_download(self.name, "tokenizer.json")).parent
            for name in self._weight_names:
                try:
                    hf_hub_download(self.name, name, revision=folder.name)
                except errors.RemoteEntryNotFoundError:
                    continue
                if self._config:
                    self._download_companions(name, self._config, revision=folder.name)
                write_cache(self._note, os.fsencode(folder))
                return
        except (OSError, ValueError, httpx2.HTTPError) as error:
            reason = f"cannot download {self.name} from huggingface.co ({type(error).__name__})"
            raise EmbedderError(f"{reason}; check the name and the network, or {CURE}") from error
        raise EmbedderError(f"{self.name} has no {' or '.join(self._weight_names)}; choose another model")

    def _download_companions(self, weights: str, config: str, revision: str) -> None:
        from huggingface_hub import HfApi, errors, hf_hub_download

        names = HfApi().list_repo_files(self.name, revision=revision)
        for name in names:
            if name.startswith(weights) and name != weights:  # as model.onnx_data, or model.onnx.data
                hf_hub_download(self.name, name, revision=revision)
        try:
            hf_hub_download(self.name, config, revision=revision)
        except errors.EntryNotFoundError:
            if config in names:
                raise
