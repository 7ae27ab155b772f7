import re

from huggingface_hub import constants

from workbench.io.models import trunk


def test_one_revision_is_fetched_without_telemetry_or_token(monkeypatch):
    asked = {}

    def download(repository, file, **options):
        asked.update(options, is_quiet=constants.HF_HUB_DISABLE_TELEMETRY)
        return file

    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    trunk.fetch_trunk()
    assert re.fullmatch("[0-9a-f]{40}", asked.pop("revision"))
    assert asked == {"token": False, "is_quiet": True}


def test_only_that_revision_is_taken_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    folder = tmp_path / f"models--{trunk.REPOSITORY.replace('/', '--')}"
    (folder / "refs").mkdir(parents=True)
    (folder / "refs" / "main").write_text(later := "0" * 40)
    for revision in (later, trunk.REVISION):
        assert trunk.fetched_trunk() is None
        (file := folder / "snapshots" / revision / trunk.FILE).parent.mkdir(parents=True)
        file.touch()
    assert trunk.fetched_trunk() == str(file)
