"""The baseline that one would write first: a PyTorch GRU of 128 units over words, padded to 100."""

import re
import time
from collections import Counter
from copy import deepcopy

import numpy as np
import torch
from torch import nn

from sentivote.trainers.loop import device, seeded

LENGTH, UNITS, WORDS = 100, 128, 20_000
MOST_EPOCHS, PATIENCE = 12, 2


def _words(text):
    return re.findall(r"\w+|[^\w\s]", text.lower())


class PlainGru(nn.Module):
    """Trains on every row, with its label alone. `seconds` is the time up to its best epoch."""

    def __init__(self, texts, labels, seed):
        super().__init__()
        started = time.perf_counter()
        commonest = Counter(word for text in texts for word in _words(text)).most_common(WORDS)
        self.ids = {word: number for number, (word, _) in enumerate(commonest, 2)}
        with seeded(seed):
            self.embedding = nn.Embedding(len(self.ids) + 2, UNITS, padding_idx=0)
            self.gru = nn.GRU(UNITS, UNITS, batch_first=True)
            self.output = nn.Linear(UNITS, 3)
            self.to(device())
            self._fit(self._padded(texts), torch.tensor(labels, dtype=torch.long, device=device()), started)

    def _fit(self, ids, labels, started):
        validation, training = torch.randperm(len(ids)).tensor_split([len(ids) // 10])
        optimizer = torch.optim.Adam(self.parameters())
        best_accuracy, best_epoch = -1, 0
        for epoch in range(MOST_EPOCHS):
            for batch in training[torch.randperm(len(training))].split(64):
                optimizer.zero_grad()
                nn.functional.cross_entropy(self(ids[batch]), labels[batch]).backward()
                optimizer.step()
            accuracy = (self._logits(ids[validation]).argmax(dim=1) == labels[validation]).float().mean()
            if accuracy > best_accuracy:
                best_accuracy, best_epoch, best = accuracy, epoch, deepcopy(self.state_dict())
                self.seconds = time.perf_counter() - started
            elif epoch - best_epoch >= PATIENCE:
                break
        self.load_state_dict(best)

    def _padded(self, texts):
        padded = np.zeros((len(texts), LENGTH), np.int64)
        for row, text in zip(padded, texts, strict=True):
            ids = [self.ids.get(word, 1) for word in _words(text)[:LENGTH]]
            row[LENGTH - len(ids) :] = ids
        return torch.from_numpy(padded).to(device())

    def forward(self, ids):
        return self.output(self.gru(self.embedding(ids))[1][0])

    @torch.no_grad()
    def _logits(self, ids):
        return torch.cat([self(batch) for batch in ids.split(256)])

    def predict_proba(self, texts):
        return self._logits(self._padded(texts)).softmax(dim=1).cpu().numpy()
