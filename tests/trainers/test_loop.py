from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from sentivote.errors import SentivoteError
from sentivote.inference import softmax
from sentivote.trainers import loop
from sentivote.trainers.calibration import calibrated, fit_calibration
from sentivote.trainers.loop import Lessons, Schedule, network_outputs, seeded, train_network
from tests.made_up import examples


class Network(nn.Module):
    def __init__(self, killed_at=None):
        super().__init__()
        with seeded(0):
            self.layers = nn.Sequential(nn.Linear(3, 8), nn.Dropout(0.3), nn.Linear(8, 3))
        self.steps, self.killed_at = 0, killed_at

    def forward(self, features):
        self.steps += self.training
        if self.steps == self.killed_at:
            raise KeyboardInterrupt
        return self.layers(features)


def lessons(shift=0):
    taught = examples(60)
    return Lessons.of_features(taught, np.roll(taught.targets, shift, axis=1).astype(np.float32))


SCHEDULE = Schedule(epochs=4, learning_rate=0.05, batch_size=10, patience=2)


def test_a_killed_training_goes_on_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    whole, resumed, checkpoint = Network(), Network(), tmp_path / "checkpoint"
    train_network(whole, lessons(), lessons(), SCHEDULE, 1)
    with pytest.raises(KeyboardInterrupt):
        train_network(Network(killed_at=10), lessons(), lessons(), SCHEDULE, 1, checkpoint)
    history = train_network(resumed, lessons(), lessons(), SCHEDULE, 1, checkpoint)
    assert resumed.steps == whole.steps - 9
    assert [epoch["epoch"] for epoch in history] == [1, 2, 3, 4]
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_a_batch_in_parts_gives_the_same_weights():
    whole, parted = (Network() for _ in range(2))
    for network, tokens in ((whole, 100), (parted, 3)):
        network.layers[1].p = 0
        train_network(network, lessons(), lessons(), replace(SCHEDULE, tokens_at_once=tokens), 0)
    assert parted.steps == 4 * whole.steps
    torch.testing.assert_close(parted.state_dict(), whole.state_dict(), atol=1e-3, rtol=0)


def test_a_network_with_more_outputs_learns_the_hints_that_there_are():
    with seeded(0):
        network, taught = nn.Linear(3, 4), lessons()
    train_network(network, taught, taught, replace(SCHEDULE, epochs=20), 0)
    hints = taught.examples.hints[:, 0]
    known = np.isfinite(hints)
    assert not known.all()
    np.testing.assert_allclose(network_outputs(network, taught, SCHEDULE)[known, 3], hints[known], atol=0.1)


def test_a_broken_checkpoint_only_costs_a_fresh_start(tmp_path):
    (tmp_path / "checkpoint").write_bytes(b"half a file")
    history = train_network(Network(), lessons(), lessons(), SCHEDULE, 0, tmp_path / "checkpoint")
    assert history[-1]["validation_accuracy"] == 1


def test_it_stops_early_and_keeps_the_best_epoch():
    network, contrary = Network(), lessons(shift=1)
    history = train_network(network, lessons(), contrary, SCHEDULE, 0)
    assert len(history) == 3
    logits = network_outputs(network, contrary, SCHEDULE)
    loss = nn.functional.cross_entropy(logits, torch.from_numpy(contrary.examples.labels))
    assert loss.item() == pytest.approx(history[0]["validation_loss"], rel=0.02)


def test_the_callers_random_state_is_left_alone():
    before = torch.get_rng_state()
    train_network(Network(), lessons(), lessons(), SCHEDULE, 5)
    assert torch.equal(torch.get_rng_state(), before)


def test_diverging_is_an_error_and_no_model():
    broken = Lessons.of_features(examples(60), np.full((60, 3), np.nan, np.float32))
    with pytest.raises(SentivoteError, match="learning_rate"):
        train_network(Network(), broken, broken, SCHEDULE, 0)


def test_calibration_recovers_a_planted_temperature_and_bias():
    chance = np.random.default_rng(0)
    true_logits = chance.normal(0, 2, (5000, 3))
    labels = (true_logits + chance.gumbel(size=true_logits.shape)).argmax(axis=1)
    overconfident = 3 * true_logits + [2, 0, 0]
    found = calibrated(overconfident, fit_calibration(overconfident, labels), (0, 1, 2))
    assert np.abs(found - softmax(true_logits)).mean() < 0.01
