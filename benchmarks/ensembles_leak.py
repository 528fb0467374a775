"""How much LASSO selection flatters an SVM when it has seen the test texts.

python -m benchmarks.ensembles_leak DATA_FOLDER sentiment140
"""

import sys
from itertools import islice

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.ensembles import five_folds
from sentivote.trainers.ensembles.selection import by_lasso


def main(folder, name):
    training, test = five_folds(folder, name)[0]
    labels = np.r_[training.labels, test.labels]
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, dtype=np.float32)
    matrix = words.fit_transform([*training.texts, *test.texts])
    split = len(training)
    for seen, rows in (("training texts", split), ("all texts", len(labels))):
        for columns in islice(by_lasso(matrix[:rows], labels[:rows]), 1, 4):
            selected = matrix[:, columns]
            accuracy = LinearSVC().fit(selected[:split], training.labels).score(selected[split:], test.labels)
            print(f"{len(columns):,} features selected on {seen}: {accuracy:.2%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
