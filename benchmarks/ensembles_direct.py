"""Time an ensemble student beside the same method written directly in scikit-learn or PyTorch.

python -m benchmarks.ensembles_direct DATA_FOLDER lasso-vote airline
python -m benchmarks.ensembles_direct DATA_FOLDER sbert-wgan arabic --rows 1000
python -m benchmarks.ensembles_direct DATA_FOLDER multi-view waimai --set epochs=1
"""

import time

import numpy as np
import torch
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from transformers import AutoModel, AutoTokenizer

from benchmarks.ensembles import argument_parser, five_folds
from sentivote.trainers import TrainedStudent, make_student
from sentivote.trainers.ensembles.balancing import Points, balanced
from sentivote.trainers.ensembles.meta_learner import MetaLearner
from sentivote.trainers.ensembles.multi_view import META_SCHEDULE
from sentivote.trainers.ensembles.views import GlobalView, LocalView, SequenceView, ViewClassifier
from sentivote.trainers.loop import device


def direct_lasso_vote(texts, labels, student):
    members = [
        ("svm", CalibratedClassifierCV(LinearSVC(), ensemble=False)),
        ("bayes", BernoulliNB()),
        ("forest", RandomForestClassifier(student.options.trees, n_jobs=-1, random_state=0)),
    ]
    pipeline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        SelectFromModel(LassoCV(alphas=np.geomspace(0.8, 0.1, 4) / len(texts), cv=3, n_jobs=-1)),
        VotingClassifier(members, voting="soft"),
    )
    return pipeline.fit(texts, labels).predict


def direct_sbert_wgan(texts, labels, student):
    from xgboost import XGBClassifier

    tokenizer = AutoTokenizer.from_pretrained(student.options.encoder)
    encoder = AutoModel.from_pretrained(student.options.encoder).to(device())

    @torch.no_grad()
    def encode(texts):
        order, means = np.argsort([len(text) for text in texts]), []
        for start in range(0, len(texts), 32):
            batch = [texts[row] for row in order[start : start + 32]]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt").to(device())
            mask = inputs["attention_mask"].unsqueeze(2)
            means.append((encoder(**inputs).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1))
        return torch.cat(means).cpu().numpy()[np.argsort(order)]

    points = balanced(
        Points(encode(texts), labels, np.ones(len(labels))), "wgan", student.options.epochs, seed=0
    )
    members = [
        ("logistic", LogisticRegression(max_iter=3000)),
        ("svm", make_pipeline(StandardScaler(), CalibratedClassifierCV(LinearSVC(), cv=3, ensemble=False))),
        ("trees", XGBClassifier(n_estimators=400, max_depth=6, learning_rate=0.05)),
    ]
    vote = VotingClassifier(members, voting="soft").fit(points.vectors, points.labels)
    return lambda texts: vote.predict(encode(texts))


def direct_multi_view(texts, labels, student):
    """Our networks, epochs and batch sizes; texts padded to the limit, and the views run in every epoch."""
    names = [
        student.options.global_encoder,
        student.options.sequence_encoder,
        student.options.sequence_encoder,
    ]
    tokenizers = [AutoTokenizer.from_pretrained(name) for name in names]
    views = [
        GlobalView(AutoModel.from_pretrained(names[0])).requires_grad_(),
        SequenceView(AutoModel.from_pretrained(names[1])).requires_grad_(),
        LocalView(len(tokenizers[2])),
    ]
    meta_learner = MetaLearner([view.width for view in views], 2).to(device())
    targets = torch.from_numpy(labels).to(device())
    half_precision = torch.autocast("cuda", torch.bfloat16, enabled=device().type == "cuda")

    def encode(texts):
        shape = {"padding": "max_length", "truncation": True, "max_length": student.options.max_tokens}
        encoded = [tokenizer(texts, return_tensors="pt", **shape).to(device()) for tokenizer in tokenizers]
        return [(one["input_ids"], one["attention_mask"]) for one in encoded]

    def fused(inputs, rows):
        with torch.no_grad():
            features = [view(x[rows], mask[rows]) for view, (x, mask) in zip(views, inputs, strict=True)]
        return meta_learner(*features)

    def train(network, forward, schedule):
        optimizer = torch.optim.AdamW(network.train().parameters(), lr=schedule.learning_rate)
        for _ in range(schedule.epochs):
            for rows in torch.randperm(len(texts)).split(schedule.batch_size):
                with half_precision:
                    loss = torch.nn.functional.cross_entropy(forward(rows), targets[rows])
                optimizer.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
        network.eval()

    inputs = encode(texts)
    for view, (ids, mask) in zip(views, inputs, strict=True):
        network, schedule = ViewClassifier(view, 2).to(device()), student.schedule(view)
        train(network, lambda rows, run=network, ids=ids, mask=mask: run(ids[rows], mask[rows]), schedule)
    train(meta_learner, lambda rows: fused(inputs, rows), META_SCHEDULE)

    @torch.no_grad()
    @half_precision
    def predict(texts):
        inputs = encode(texts)
        logits = torch.cat([fused(inputs, rows) for rows in torch.arange(len(texts)).split(64)])
        return logits.argmax(dim=1).cpu().numpy()

    return predict


DIRECT = {"lasso-vote": direct_lasso_vote, "sbert-wgan": direct_sbert_wgan, "multi-view": direct_multi_view}


def ours(student, training):
    model = TrainedStudent.fit(student, training)
    return lambda texts: model.predict_proba(texts)[:, list(model.classes)].argmax(axis=1)


def direct(student, training):
    return DIRECT[student.name](list(training.texts), training.labels, student)


def compare(student, training, test):
    print(f"{len(training):,} training texts, {len(test):,} test texts")
    few = training.take(np.arange(0, len(training), 10))
    for train in (ours, direct):
        train(student, few)  # imports, and the conversion of an encoder, happen once
        started = time.perf_counter()
        predict = train(student, training)
        trained = time.perf_counter()
        accuracy = (predict(list(test.texts)) == test.labels).mean()
        rate = len(test) / (time.perf_counter() - trained)
        print(
            f"{train.__name__}: {trained - started:.1f} s, {rate:,.0f} texts a second, {accuracy:.2%} right"
        )


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, help="a seeded sample of this size")
    arguments = parser.parse_args()
    for name in arguments.sets:
        training, test = five_folds(arguments.folder, name, arguments.rows)[0]
        options = {arguments.student: dict(arguments.set)}
        compare(make_student(arguments.student, options, training.classes), training, test)


if __name__ == "__main__":
    main()
