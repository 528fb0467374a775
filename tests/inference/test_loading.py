import json
import os
import shutil
import subprocess
import sys

import pytest

from sentivote import InputError
from sentivote.inference import Checkpoint, Classifier, loading
from sentivote.labelers import make_labeler
from tests.tiny_models import tiny_classifier

COMMIT = "a" * 40


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTIVOTE_CACHE", str(tmp_path / "cache"))
    loading._load.cache_clear()
    return tmp_path / "cache" / "models"


@pytest.fixture
def folder(tmp_path):
    return tiny_classifier(tmp_path / "model")


def test_a_warm_run_of_a_hub_model_needs_no_hub_and_no_pytorch(cache, folder, tmp_path, monkeypatch):
    repository = tmp_path / "hub" / "models--shop--tiny"
    shutil.copytree(folder, repository / "snapshots" / COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(repository.parent))
    labeler = make_labeler("hf:shop/tiny")
    assert f"shop/tiny@{COMMIT}" in labeler.fingerprint
    script = """
import json, os, sys
def refuse_sockets(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(9)
sys.addaudithook(refuse_sockets)
from sentivote.labelers import make_labeler
[vote] = make_labeler("hf:shop/tiny").ask(["good"], ["en"])
heavy = sorted({"torch", "transformers", "onnx"} & set(sys.modules))
print(json.dumps([vote.scores, heavy, os.environ["ORT_DISABLE_TELEMETRY"]]))
"""
    [vote] = labeler.ask(["good"], ["en"])
    environment = os.environ | {"HF_HUB_CACHE": str(repository.parent), "HF_HUB_OFFLINE": "0"}
    del environment["ORT_DISABLE_TELEMETRY"]
    output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert json.loads(output) == [list(vote.scores), [], "1"]


def test_a_process_loads_a_model_once(folder):
    assert Classifier(folder).load() is Classifier(folder).load()


@pytest.mark.parametrize("damaged", ["manifest.json", "int8.onnx", "int8.weights", "tokenizer.json"])
@pytest.mark.parametrize("zeroed", [False, True], ids=["cut short", "zeroed"])
def test_a_damaged_conversion_is_made_again(cache, folder, damaged, zeroed):
    expected = Classifier(folder).logits(["good"])
    loading._load.cache_clear()
    file = next(cache.glob(f"*/{damaged}"))
    content = file.read_bytes()
    half = content[: len(content) // 2]
    file.write_bytes(half.ljust(len(content), b"\0") if zeroed else half)
    assert (Classifier(folder).logits(["good"]) == expected).all()
    assert file.read_bytes() == content


def test_a_cache_that_cannot_be_written_is_named(cache, folder):
    cache.parent.write_text("a file")
    with pytest.raises(InputError, match="SENTIVOTE_CACHE"):
        Classifier(folder).load()


@pytest.mark.parametrize(("model", "message"), [("shop/absent", "hub"), ("./absent", "no config.json")])
def test_a_missing_model_is_named(model, message):
    with pytest.raises(InputError, match=message):
        Checkpoint.find(model)


@pytest.mark.parametrize("pattern", ["model.safetensors", "tokenizer*"])
def test_a_folder_that_lacks_a_part_is_refused(cache, folder, pattern):
    for file in folder.glob(pattern):
        file.unlink()
    with pytest.raises(InputError, match=str(folder)):
        Classifier(folder).load()
    assert not list(cache.glob("*/manifest.json"))


def test_code_that_comes_with_a_model_is_never_run(folder):
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "homemade", "auto_map": {"AutoConfig": "homemade.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "homemade.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="never runs"):
        Classifier(folder).load()
    assert not (folder / "ran").exists()
