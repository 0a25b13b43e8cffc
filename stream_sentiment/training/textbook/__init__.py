"""The models of the sentiment tutorials, on the classic NLTK preprocessing."""
