import numpy as np

from sentivote.inference import softmax
from sentivote.trainers.ensembles.soft_vote import SoftVote


def true_logits_and_labels(rows=3000):
    chance = np.random.default_rng(0)
    logits = 2 * chance.normal(size=(rows, 3))
    return logits, (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)


def test_with_equal_weights_it_is_the_mean_of_the_probabilities():
    members = list(np.random.default_rng(0).normal(size=(3, 20, 3)))
    voted = np.exp(SoftVote(np.zeros(3), np.zeros(3)).log_probabilities(members))
    np.testing.assert_allclose(voted, np.mean([softmax(logits) for logits in members], axis=0))


def test_it_cools_an_overconfident_member_and_ignores_one_that_guesses():
    logits, labels = true_logits_and_labels()
    members = [4 * logits, 4 * logits[::-1]]
    vote = SoftVote.fit(members, labels)
    assert 3.3 < np.exp(vote.log_temperatures[0]) < 4.7
    assert np.abs(np.exp(vote.log_probabilities(members)) - softmax(logits)).mean() < 0.02


def test_a_few_examples_leave_every_member_a_say():
    logits, labels = true_logits_and_labels(3)
    vote = SoftVote.fit([1000 * logits, logits, -logits], labels)
    assert softmax(vote.log_weights[None]).min() > 0.1
