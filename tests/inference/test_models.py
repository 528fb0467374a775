import numpy as np
import pytest
import torch

from sentivote import InputError
from sentivote.inference import Checkpoint, Classifier, Task, Tokenizer, conversion, dense, embed
from sentivote.inference.conversion import export_onnx
from sentivote.inference.onnx_engine import open_session
from sentivote.inference.torch_engine import TorchEngine
from tests.tiny_models import tiny_classifier, tiny_encoder

TEXTS = ["good", "bad", "This is not very good, but fine", "great product " * 40, "awful", "GOOD", "ok"]


@pytest.fixture(scope="module", params=["bert", "distilbert", "roberta", "deberta-v2"])
def folder(request, tmp_path_factory):
    return tiny_classifier(tmp_path_factory.mktemp("model"), family=request.param)


def by_transformers(folder, auto_class="AutoModelForSequenceClassification"):
    checkpoint = Checkpoint.find(folder)
    batch = checkpoint.load("AutoTokenizer")(TEXTS, padding=True, return_tensors="pt")
    with torch.no_grad():
        return batch, checkpoint.load(auto_class)(batch["input_ids"], attention_mask=batch["attention_mask"])


def logits_by_transformers(folder):
    return by_transformers(folder)[1].logits.numpy()


@pytest.mark.parametrize(("full", "precision", "error"), [(True, "float32", 1e-5), (False, "int8", 0.05)])
def test_logits_are_those_of_transformers(folder, full, precision, error):
    classifier = Classifier(folder, full)
    assert classifier.load().precision == precision
    assert classifier.logits(TEXTS) == pytest.approx(logits_by_transformers(folder), abs=error)


def test_rounding_does_not_depend_on_the_batch(folder):
    classifier = Classifier(folder)
    alone = np.concatenate([classifier.logits([text]) for text in TEXTS])
    assert classifier.logits(TEXTS) == pytest.approx(alone, abs=1e-6)
    assert classifier.logits([]).shape == (0, 3)


def test_a_text_at_any_length_fits_the_positions(folder):
    _, cut = Classifier(folder).run(["good " * words for words in range(120, 132)])
    assert not cut[0]
    assert cut[-1]


def test_an_export_takes_padded_batches(folder, tmp_path):
    export_onnx(folder, tmp_path / "model.onnx")
    batch, expected = by_transformers(folder)
    feed = {name: batch[name].numpy() for name in ("input_ids", "attention_mask")}
    [logits] = open_session(tmp_path / "model.onnx").run(["logits"], feed)
    assert logits == pytest.approx(expected.logits.numpy(), abs=1e-5)


def test_another_architecture_runs_in_pytorch_and_is_not_exported(tmp_path):
    folder = tiny_classifier(tmp_path / "model", family="electra")
    assert Classifier(folder).load().precision == "pytorch-float32"
    assert Classifier(folder).logits(TEXTS) == pytest.approx(logits_by_transformers(folder), abs=1e-5)
    with pytest.raises(InputError, match="electra"):
        export_onnx(folder, tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("broken", "precision"), [(1, "int8-blocks"), (2, "float32"), (3, "pytorch-float32")]
)
def test_a_form_that_changes_the_labels_gives_way_to_the_next(tmp_path, monkeypatch, broken, precision):
    class Wrong(dense.Float32):
        def __call__(self, rows, *layers):
            return [self.graph("Neg", output) for output in super().__call__(rows, *layers)]

    for name in list(dense.PRECISIONS)[:broken]:
        monkeypatch.setitem(conversion.PRECISIONS, name, Wrong)
    folder = tiny_classifier(tmp_path, seed=100 + broken)
    assert Classifier(folder).load().precision == precision
    assert Classifier(folder).logits(TEXTS) == pytest.approx(logits_by_transformers(folder), abs=0.05)


def test_the_check_counts_changed_labels_as_well_as_moved_probability():
    close_calls = np.tile(np.float32([0.001, 0]), (100, 1))
    assert Task().holds(close_calls, close_calls * 2)
    assert not Task().holds(close_calls, -close_calls)
    assert not Task().holds(close_calls, close_calls * 1000)


def test_seven_bit_weights_serve_processors_without_vnni(tmp_path, monkeypatch):
    monkeypatch.setattr(dense, "weight_limit", lambda: 64)
    folder = tiny_classifier(tmp_path, seed=7)
    assert Classifier(folder).load().precision == "int8"
    assert Classifier(folder).logits(TEXTS) == pytest.approx(logits_by_transformers(folder), abs=0.05)


def test_an_embedding_is_the_unit_mean_of_the_tokens(tmp_path):
    folder = tiny_encoder(tmp_path)
    batch, outputs = by_transformers(folder, "AutoModel")
    sums = (outputs.last_hidden_state * batch["attention_mask"].unsqueeze(2)).sum(dim=1)
    expected = torch.nn.functional.normalize(sums).numpy()
    assert embed(folder, TEXTS, full_precision=True) == pytest.approx(expected, abs=1e-5)
    assert embed(folder, TEXTS) == pytest.approx(expected, abs=0.02)


def test_a_long_text_loses_its_middle_and_never_its_hypothesis(tmp_path):
    tokenizer = Tokenizer.of(Checkpoint.find(tiny_classifier(tmp_path)), limit=13)
    [tokens] = tokenizer.encode(["good great " + "the " * 99 + "bad awful"], ["it is"])
    decoded = tokenizer.backend.decode(tokens.ids, skip_special_tokens=False)
    assert decoded == "[CLS] good great the the the the bad awful [SEP] it is [SEP]"
    assert (tokens.types, tokens.cut) == ([0] * 10 + [1] * 3, True)
    with pytest.raises(InputError, match="Shorten"):
        tokenizer.encode(["good"], ["it is " * 9])


def test_half_precision_is_close_and_a_batch_that_overflows_is_run_in_full(folder):
    checkpoint = Checkpoint.find(folder)
    engine, inputs = TorchEngine(checkpoint, Task()), Tokenizer.of(checkpoint).encode(TEXTS)
    full = engine.run(inputs)
    engine.half = True
    assert 0 < np.abs(engine.run(inputs) - full).max() < 0.02
    for parameter in engine.model.classifier.parameters():
        parameter *= 1e6
    assert np.isfinite(engine.run(inputs)).all()
