"""Texts to labels and to the rounded figures that are published."""

from dataclasses import dataclass

import numpy as np

from stream_sentiment.columns import Bytes, Column, Floats, Ints, Mask
from stream_sentiment.compiled import kernel
from stream_sentiment.feeds.fates import EMPTY, LANGUAGE, MAX_TEXT_CHARACTERS, POST, TOO_LONG
from stream_sentiment.model.table import Model, Scores
from stream_sentiment.pipeline.distribution import BINS

DECIMALS = 6
ONE = 10**DECIMALS
BIN_WIDTH = 2 * ONE // BINS
SCORE = 3


@dataclass(slots=True)
class Verdicts:
    """A row for each text; only those whose fate is POST were scored.

    `millionths` has the three probabilities, which add up to ONE, and then the score.
    """

    fates: Bytes
    labels: Ints
    millionths: Ints
    scores: Scores

    @property
    def figures(self) -> Floats:
        return self.millionths / float(ONE)


def judge(model: Model, texts: Column, language_gate: bool) -> Verdicts:
    fates, ends = _screen(texts.data, texts.starts, texts.ends)
    scores = model.score(Column(texts.data, texts.starts, ends))
    labels, millionths = _round(scores.probabilities, scores.readable, language_gate, fates)
    return Verdicts(fates, labels, millionths, scores)


@kernel
def _screen(data: Bytes, starts: Ints, ends: Ints) -> tuple[Bytes, Ints]:
    """The fates of a column of UTF-8 texts, and ends that make the refused ones empty."""
    fates, kept_ends = np.empty(len(starts), np.uint8), np.empty(len(starts), np.int64)
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        at, characters = start, 0
        if end - start > MAX_TEXT_CHARACTERS:
            for place in range(start, min(end, start + 4 * MAX_TEXT_CHARACTERS + 1)):
                characters += data[place] & 0xC0 != 0x80
        while at < end and data[at] <= ord(" "):
            at += 1
        fates[row] = TOO_LONG if characters > MAX_TEXT_CHARACTERS else EMPTY if at == end else POST
        kept_ends[row] = end if fates[row] == POST else start
    return fates, kept_ends


@kernel
def _round(probabilities: Floats, readable: Mask, gate: bool, fates: Bytes) -> tuple[Ints, Ints]:
    """Labels and millionths from `probabilities[n, 3]`. Applies the language gate to `fates`."""
    labels, millionths = np.empty(len(fates), np.int64), np.empty((len(fates), 4), np.int64)
    for row in range(len(fates)):
        if gate and fates[row] == POST and not readable[row]:
            fates[row] = LANGUAGE
        low, middle, high = probabilities[row, 0], probabilities[row, 1], probabilities[row, 2]
        labels[row] = 2 if high > max(low, middle) else 1 if middle > low else 0
        negative, positive = int(low * ONE + 0.5), int(high * ONE + 0.5)
        if middle == 0 or negative + positive > ONE:
            negative = ONE - positive
        # Floating-point formulas disagree on the bin of a score like -0.9. Moving such a score
        # off the edge makes every recount of the results agree with the histograms.
        score = positive - negative
        if score % BIN_WIDTH == 0 and 0 < abs(score) < ONE:
            step = 1 if score > 0 else -1
            negative, positive = negative + step, positive - step
        millionths[row, 0], millionths[row, 1] = negative, ONE - negative - positive
        millionths[row, 2], millionths[row, SCORE] = positive, positive - negative
    return labels, millionths
