from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sentivote.consensus import make_consensus
from sentivote.consensus.learned import method as learned_method
from sentivote.consensus.majority import majority_labels
from sentivote.errors import InputError
from sentivote.sentiment import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE, Status, star_labels
from sentivote.votes import ABSTAINED, Ballots, Evidence, Voter
from tests.consensus.planted import World, plain, written

pytestmark = pytest.mark.filterwarnings("error")


def fit(evidence, gold=None, max_error=None):
    return make_consensus("learned", max_error=max_error).fit(evidence, gold)


def decide(evidence, gold=None, max_error=None):
    return fit(evidence, gold, max_error).decide(evidence)


def renamed(ballots, name):
    return replace(ballots, voter=replace(ballots.voter, name=name))


def labelers(world, *accuracies):
    return [world.labeler(f"v{place}", accuracy) for place, accuracy in enumerate(accuracies)]


def scored_panel(world, noise=0.3):
    return world.scorer("a", noise), world.classifier("b", noise), world.classifier("c", noise)


@pytest.mark.parametrize("shares", [(0.35, 0.2, 0.45), (0.1, 0.1, 0.8), (0.5, 0, 0.5), (0.15, 0, 0.85)])
def test_learns_each_reliability_and_beats_the_majority(shares):
    world, accuracies = World(shares=shares), [0.92, 0.8, 0.7, 0.6, 0.55]
    evidence = world.evidence(*labelers(world, *accuracies))
    method = fit(evidence)
    assert_allclose(list(method.reliabilities().values()), accuracies, atol=0.06)
    assert world.error(method.decide(evidence).labels) < 0.7 * world.error(majority_labels(evidence))


def test_confidences_help_on_any_scale():
    world = World()
    panel = [world.confident(name, 0.75) for name in "abc"]
    rescaled = [replace(one, scores=np.exp(one.scores) * 100) for one in panel]
    verdict = decide(world.evidence(*panel))
    labels_only = decide(world.evidence(*(plain(one.voter.name, one.labels) for one in panel)))
    assert world.error(verdict.labels) < world.error(labels_only.labels) - 0.01
    assert_allclose(decide(world.evidence(*rescaled)).probabilities, verdict.probabilities, atol=1e-9)


def test_a_name_in_a_votes_file_brings_no_prior():
    world = World(300)
    panel = [world.confident(name, 0.8) for name in ("encoder", "b", "c")]
    anonymous = replace(panel[0], voter=replace(panel[0].voter, kind="other"))
    assert_array_equal(
        decide(world.evidence(*panel)).probabilities,
        decide(world.evidence(anonymous, *panel[1:])).probabilities,
    )


def test_two_class_voters_do_not_outvote_neutral():
    world = World()
    panel = [world.two_class_labeler(name, 0.92) for name in "abc"] + labelers(world, 0.85, 0.85)
    assert world.error(decide(world.evidence(*panel)).labels, world.truth == NEUTRAL) < 0.3


@pytest.mark.parametrize("likeness", [1.0, 0.95])
def test_copies_of_a_poor_voter_count_once(likeness):
    world = World()
    poor, *good = labelers(world, 0.65, 0.85, 0.8)
    copies = [plain(name, world.garbled(poor.labels, likeness)) for name in "xy"]
    without = world.error(decide(world.evidence(poor, *good)).labels)
    assert world.error(decide(world.evidence(poor, *copies, *good)).labels) < without + 0.02


def test_copies_of_scores_add_little_confidence():
    world = World()
    panel = scored_panel(world, 0.4)
    copied = decide(world.evidence(*panel, renamed(panel[1], "x"), renamed(panel[1], "y")))
    assert np.abs(copied.probabilities - decide(world.evidence(*panel)).probabilities).mean() < 0.02


def test_three_copies_among_five_in_a_small_and_happy_shop():
    evidence = written(
        *["pos pos pos pos pos"] * 94, *["neg neg neg neg neg"] * 3, *["neg neg neg pos pos"] * 3
    )
    verdict, once = decide(evidence), decide(replace(evidence, ballots=evidence.ballots[2:4]))
    assert verdict.labels[:97].tolist() == [POSITIVE] * 94 + [NEGATIVE] * 3
    assert_allclose(verdict.probabilities, once.probabilities, atol=0.05)


@pytest.mark.parametrize("kind", ["labels", "scores"])
def test_a_voter_at_chance_is_ignored(kind):
    world, elsewhere = World(), World(seed=1)
    panel = labelers(world, 0.85, 0.8, 0.75) if kind == "labels" else scored_panel(world)
    chance = elsewhere.labeler("z", 0.9) if kind == "labels" else elsewhere.scorer("z", 0.1)
    without = world.error(decide(world.evidence(*panel)).labels)
    assert world.error(decide(world.evidence(*panel, chance)).labels) < without + 0.015


def test_stays_calibrated_when_votes_are_missing():
    world = World(6000)
    evidence = world.evidence(*labelers(world, *[0.75] * 4))
    partial = world.evidence(*(one.only(world.noise(1) < 0) for one in evidence.ballots))
    verdict = fit(evidence).decide(partial)
    rows = verdict.labels != NO_LABEL
    assert verdict.probabilities[rows].max(axis=1).mean() == pytest.approx(
        1 - world.error(verdict.labels, rows), abs=0.04
    )


def test_good_stars_help_and_meaningless_ones_do_no_harm():
    world = World()
    panel = scored_panel(world, 0.5)
    none, good, meaningless = (
        world.error(decide(world.evidence(*panel, stars=stars)).labels)
        for stars in (None, world.stars(0.2), World(seed=1).stars())
    )
    assert good < none - 0.04
    assert meaningless < none + 0.02


def test_learns_what_a_star_means_in_this_shop():
    world = World()
    chances = []
    for stars_of_label in ([1.0, 3, 5], [3.0, 4, 5]):
        evidence = world.evidence(*scored_panel(world), stars=np.array(stars_of_label)[world.truth])
        unasked = [one.take(slice(1)).only(np.array([False])) for one in evidence.ballots]
        chances.append(
            fit(evidence).predict_proba(world.evidence(*unasked, stars=np.array([3.0])))[0, NEGATIVE]
        )
    assert chances[1] > chances[0] + 0.1


def test_a_clear_text_against_its_stars_is_a_conflict():
    world = World()
    stars = world.stars()
    swapped = np.flatnonzero(world.polarity < -0.85)[:20]
    stars[swapped] = 5
    verdict = decide(world.evidence(*scored_panel(world, 0.15), stars=stars))
    assert (verdict.labels[swapped] == NEGATIVE).all()
    assert (verdict.status[swapped] == Status.RATING_CONFLICT).all()


def test_where_all_abstain_the_stars_give_the_label():
    stars = [1, 2, 3, 4, 5, np.nan]
    verdict = decide(written(*["- -"] * 6, stars=stars))
    assert_array_equal(verdict.labels, star_labels(np.array(stars)))
    assert (verdict.status == Status.NO_VOTES).all()


def test_a_lone_voter_that_cannot_read_the_language_leaves_the_stars_alone():
    world = World(shares=(0.4, 0, 0.6))
    stars = np.where(world.truth == POSITIVE, 4.0, 1.0) + (world.noise(1) > 0)
    lost = World(seed=1).classifier("a", 0.3)
    silent = plain("b", np.full(len(stars), ABSTAINED))
    assert (
        world.error(decide(replace(world.evidence(lost, silent, stars=stars), classes=(0, 1, 2))).labels)
        < 0.01
    )


@pytest.mark.parametrize("rows", [5, 500])
@pytest.mark.parametrize("kind", ["labels", "scores"])
def test_a_file_of_praise_is_positive_and_a_later_complaint_is_not(rows, kind):
    def evidence_of(world, stars):
        panel = labelers(world, 1, 1, 1) if kind == "labels" else scored_panel(world, 0.1)
        return replace(world.evidence(*panel, stars=np.full(len(world.truth), stars)), classes=(0, 1, 2))

    praise = evidence_of(World(rows, (0, 1e-9, 1 - 1e-9)), 5.0)
    method = fit(praise)
    verdict = method.decide(praise)
    assert (verdict.labels == POSITIVE).all()
    assert (verdict.status == Status.KEPT).all()
    assert (method.decide(evidence_of(World(5, (1 - 1e-9, 1e-9, 0)), 1.0)).labels == NEGATIVE).all()


def test_doubtful_rows_are_unsure_but_neutral_survives():
    world = World(shares=(0.15, 0.1, 0.75))
    verdict = decide(world.evidence(*scored_panel(world, 0.4), stars=world.stars()))
    kept, unsure = verdict.status == Status.KEPT, verdict.status == Status.UNSURE
    assert kept.mean() > 0.87
    assert world.error(verdict.labels, unsure) > 3 * world.error(verdict.labels, kept)
    assert kept[verdict.labels == NEUTRAL].mean() > 0.5


def biased(world):
    """All voters lean the same way, which only gold can show."""
    world.polarity += 0.3
    return world.evidence(*scored_panel(world))


def test_fifty_gold_rows_mend_a_bias_that_all_voters_share():
    world = World()
    evidence = biased(world)
    taught = decide(evidence, world.gold(evidence, slice(50)))
    assert world.error(taught.labels, slice(50, None)) < world.error(decide(evidence).labels) - 0.03


@pytest.mark.parametrize("gold_rows", [0, 300])
def test_max_error_is_met_and_used_up(gold_rows):
    world = World(6000)
    evidence = biased(world) if gold_rows else world.evidence(*labelers(world, 0.8, 0.75, 0.75, 0.7))
    verdict = decide(evidence, world.gold(evidence, slice(gold_rows)), max_error=0.05)
    kept = verdict.status == Status.KEPT
    assert 0.02 < world.error(verdict.labels, kept) < 0.065
    assert (verdict.labels[kept] == NEUTRAL).any()


def test_an_error_out_of_reach_keeps_nothing():
    world = World(500)
    assert Status.KEPT not in decide(world.evidence(*labelers(world, 0.6, 0.6)), max_error=0.001).status


def test_row_order_changes_nothing_even_when_rows_are_thinned(monkeypatch):
    monkeypatch.setattr(learned_method, "_MOST_ROWS", 700)
    world = World()
    evidence = world.evidence(*scored_panel(world), world.confident("d", 0.8), stars=world.stars())
    gold, order = world.gold(evidence, slice(60)), world.random.permutation(len(evidence))
    assert fit(evidence.take(order), gold.take(slice(None, None, -1))).state() == fit(evidence, gold).state()


def test_new_rows_may_have_the_voters_in_another_order_or_lack_one():
    world = World(300)
    a, b, c = scored_panel(world)
    method = fit(world.evidence(a, b, c))
    unasked = world.evidence(a, b.only(np.zeros(300, bool)), c)
    assert_allclose(method.predict_proba(world.evidence(c, a)), method.predict_proba(unasked))


def test_a_later_format_is_refused():
    with pytest.raises(InputError, match="another release"):
        make_consensus("learned").restore({"version": 99})


@given(
    st.lists(
        st.lists(st.sampled_from(["neg", "neutral", "pos", "-", "?", "!"]), min_size=4, max_size=4),
        min_size=1,
    ),
    st.sampled_from([1, 2.5, 5, np.nan]),
    st.sampled_from([None, 0.1]),
)
def test_any_votes_give_sound_probabilities(rows, stars, max_error):
    evidence = written(*map(" ".join, rows), stars=[stars] * len(rows))
    gold = replace(evidence, gold=np.full(len(rows), NEUTRAL, np.int8))
    verdict = decide(evidence, gold, max_error)
    known = (evidence.labels >= 0).any(axis=1) | ~np.isnan(evidence.stars)
    assert_allclose(verdict.probabilities[known].sum(axis=1), 1)
    assert_array_equal(verdict.labels != NO_LABEL, known)


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("counts", [(30, 0, 70), (180, 60, 360), (10, 10, 80)])
def test_votes_that_nothing_contradicts_stand_and_are_kept(copies, counts):
    votes = np.repeat([NEGATIVE, NEUTRAL, POSITIVE], counts).astype(np.int8)
    panel = [Ballots(Voter(str(copy), "unknown"), votes, np.empty((len(votes), 0))) for copy in range(copies)]
    verdict = decide(Evidence.of(panel))
    assert_array_equal(verdict.labels, votes)
    assert set(verdict.status) == {Status.KEPT}


def test_with_lexicons_alone_three_stars_are_not_taken_for_praise():
    world = World()
    stars, mixed = world.stars(0.15), world.truth == NEUTRAL
    world.polarity[mixed] += 0.4  # a sum of words reads mixed feelings as praise
    panel = [world.scorer(name, 0.3) for name in ("vader", "textblob", "afinn")]
    assert (decide(world.evidence(*panel, stars=stars)).labels == NEUTRAL)[mixed].mean() > 0.5


@pytest.mark.parametrize("shares", [(0.5, 0, 0.5), (0.1, 0, 0.9), (0.15, 0.1, 0.75)])
def test_an_even_split_of_equal_labelers_is_not_kept(shares):
    world = World(1000, shares)
    evidence = world.evidence(*labelers(world, *[0.85] * 4))
    split = ((evidence.labels == POSITIVE).sum(axis=1) == 2) & (
        (evidence.labels == NEGATIVE).sum(axis=1) == 2
    )
    assert set(decide(evidence).status[split]) == {Status.UNSURE}


def test_a_labeler_that_is_mostly_wrong_is_named():
    world = World(300)
    evidence = world.evidence(*labelers(world, 0.85, 0.8, 0.8, 0.1))
    (note,) = fit(evidence).notes(evidence)
    assert note.startswith("v3 seems right on only")


def test_stars_that_run_against_the_texts_are_refused():
    world = World(120)
    with pytest.raises(InputError, match="--scale 6-1"):
        fit(world.evidence(*scored_panel(world), stars=6 - world.stars()))


def spoken(evidence, *languages):
    return replace(evidence, languages=pd.Categorical(np.resize(languages, len(evidence))))


def test_a_voter_is_trusted_only_in_the_language_that_it_reads():
    world, elsewhere = World(), World(seed=1)
    panel, foreign = scored_panel(world, 0.5), np.arange(3000) % 2 == 1
    sharp, lost = world.classifier("d", 0.1), elsewhere.classifier("d", 0.1)
    sharp.labels[foreign], sharp.scores[foreign] = lost.labels[foreign], lost.scores[foreign]
    labels = decide(spoken(world.evidence(*panel, sharp), "en", "th")).labels
    without = decide(world.evidence(*panel)).labels
    assert world.error(labels, ~foreign) < world.error(without, ~foreign) - 0.05
    assert world.error(labels, foreign) < world.error(without, foreign) + 0.01


def test_a_language_gets_the_same_labels_alone_and_among_others():
    world = World(900)
    evidence = spoken(world.evidence(*scored_panel(world, 0.5)), "tr", "en", "de")
    turkish = evidence.languages == "tr"
    assert_allclose(decide(evidence).probabilities[turkish], decide(evidence.take(turkish)).probabilities)


def test_outside_the_panels_languages_confidence_falls_and_a_note_says_so():
    world = World(600)
    panel = [replace(one, voter=replace(one.voter, languages=("en",))) for one in scored_panel(world)]
    evidence = spoken(world.evidence(*panel), "en", "am")
    method = fit(evidence)
    confidence = method.decide(evidence).probabilities.max(axis=1)
    assert confidence[1::2].mean() < confidence[::2].mean() - 0.05
    assert (
        "300 of the reviews are in languages that the panel is not known to read (am)"
        in method.notes(evidence)[0]
    )


def test_gold_teaches_from_the_texts_vectors():
    world = World()
    sarcastic = (world.truth == NEGATIVE) & (world.noise(1) > 0.5)
    world.polarity[sarcastic] = 0.3
    vectors = np.column_stack([100 * sarcastic, *(world.noise(20) for _ in range(15))]).astype(np.int8)
    blind = world.evidence(*scored_panel(world))
    errors = [
        world.error(decide(evidence, world.gold(evidence, slice(200))).labels, sarcastic)
        for evidence in (blind, replace(blind, vectors=vectors))
    ]
    assert errors[1] < errors[0] - 0.3


@pytest.mark.parametrize("rows", [1, 5, 20, 50])
@pytest.mark.parametrize("seed", range(4))
def test_an_even_split_in_a_small_file_is_not_kept(rows, seed):
    world = World(rows, (0.3, 0, 0.7), seed)
    panel = labelers(world, *[0.9] * 4)
    for one, label in zip(panel, (POSITIVE, POSITIVE, NEGATIVE, NEGATIVE), strict=True):
        one.labels[0] = label
    assert decide(world.evidence(*panel)).status[0] == Status.UNSURE


@pytest.mark.parametrize(
    ("classes", "scores", "label"),
    [
        ((0, 1, 2, 1), (0.02, 0.001, 0.08, 0.899), NEUTRAL),  # a score for mixed beside that for neutral
        ((0, 1, 2), (0.45, 0.05, 0.5), NEUTRAL),  # mixed as a label only
        ((0, 2), (0.2, 0.8), POSITIVE),
        ((0, 2), (0.8, 0.2), NEGATIVE),
    ],
)
def test_a_lone_service_or_model_is_read_as_it_means(classes, scores, label):
    voter = Voter("a", "a", "probability", tuple(map(str, scores)), classes, tuple(set(classes)))
    assert (
        decide(Evidence.of([Ballots(voter, np.array([label], np.int8), np.array([scores]))])).labels == label
    )


def test_beside_a_lexicon_alone_a_good_llms_neutral_votes_stand():
    world = World(2000, (0.25, 0.05, 0.7))
    labels = decide(world.evidence(world.scorer("vader", 0.5), world.labeler("llm", 1))).labels
    assert world.error(labels, world.truth == NEUTRAL) < 0.1
