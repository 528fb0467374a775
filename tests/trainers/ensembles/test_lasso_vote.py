import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import BernoulliNB

from sentivote.errors import InputError
from sentivote.inference import softmax
from sentivote.sentiment import LABELS, label_codes
from sentivote.trainers import TrainedStudent, make_student
from sentivote.trainers.ensembles.forest import Forest
from sentivote.trainers.ensembles.selection import SELECTIONS
from sentivote.trainers.examples import Examples
from tests.made_up import examples, reviews


def planted(classes, rows=600):
    """Column c says that the label is c; the other columns are noise."""
    chance = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    present = chance.random((rows, 200)) < 0.05
    present[:, :classes] = (labels[:, None] == np.arange(classes)) & (chance.random((rows, 1)) < 0.8)
    return csr_array(present.astype(np.float32)), labels


def lasso_vote(classes=(0, 1, 2), **settings):
    return make_student("lasso-vote", {"lasso-vote": {"trees": 10, **settings}}, classes)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("selection", SELECTIONS)
def test_a_grid_starts_with_the_telling_columns_and_grows(selection, classes):
    matrix, labels = planted(classes)
    grid = list(SELECTIONS[selection](matrix / 3, labels))
    assert set(range(classes)) <= set(grid[0])
    assert len(grid[0]) < 20 < len(grid[-1])


@pytest.mark.parametrize("classes", [2, 3])
def test_the_saved_forest_answers_as_scikit_learns_does(classes, tmp_path):
    matrix, labels = planted(classes)
    original = RandomForestClassifier(7, min_samples_leaf=3, random_state=0).fit(matrix, labels)
    Forest.of(original).save(tmp_path / "forest")
    probabilities = softmax(Forest.load(tmp_path / "forest").logits(matrix))
    np.testing.assert_allclose(probabilities, original.predict_proba(matrix), atol=0.003)


def test_naive_bayes_answers_as_scikit_learns_does_on_the_selected_columns():
    student, taught = lasso_vote(), examples(200)
    student.fit(taught, examples(60, seed=1), None)
    selected = student.features.transform(list(taught.texts))[:, student.columns]
    expected = BernoulliNB().fit(selected, taught.labels, taught.weights).predict_proba(selected)
    np.testing.assert_allclose(softmax(student.member_logits(list(taught.texts))[1]), expected, atol=1e-4)


def test_words_of_the_validation_texts_are_never_features():
    table = reviews(90, seed=1)
    give_away = table["gold"].map(dict(zip(LABELS, "жщю", strict=True)))
    student = lasso_vote()
    student.fit(examples(200), Examples.of(table["text"] + " " + give_away, label_codes(table["gold"])), None)
    logits = student.logits(list("жщю"))
    np.testing.assert_array_equal(logits, logits[[0, 0, 0]])


@pytest.mark.parametrize(("selection", "language"), [("lasso", "zh"), ("chi2", "ar"), ("ridge", "en")])
def test_each_selection_learns_in_any_script(selection, language):
    model = TrainedStudent.fit(lasso_vote(selection=selection), examples(300, language=language))
    unseen = reviews(60, seed=1, language=language)
    labels = model.predict_proba(unseen["text"].tolist()).argmax(axis=1)
    assert (labels == label_codes(unseen["gold"])).mean() > 0.9


@pytest.mark.parametrize("selection", SELECTIONS)
def test_two_reviews_are_enough_though_nothing_is_selected(selection):
    taught = Examples.of(["good", "bad"], label_codes(["positive", "negative"]))
    model = TrainedStudent.fit(lasso_vote(taught.classes, selection=selection), taught)
    assert model.predict_proba(["good", "bad"]).argmax(axis=1).tolist() == [2, 0]


def test_an_unknown_selection_is_refused_with_the_choices():
    with pytest.raises(InputError, match="'lasso', 'chi2' or 'ridge'"):
        lasso_vote(selection="pca")
