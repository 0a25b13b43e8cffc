"""Points NLTK at one folder of data for the length of a test."""

import nltk.corpus
import nltk.data


def use_nltk_data(monkeypatch, folder):
    monkeypatch.setattr(nltk.data, "path", [str(folder)])
    # A loader keeps the first folder in which it found its corpus.
    fresh = nltk.corpus.LazyCorpusLoader("stopwords", nltk.corpus.WordListCorpusReader, r"[a-z]+")
    monkeypatch.setattr(nltk.corpus, "stopwords", fresh)
