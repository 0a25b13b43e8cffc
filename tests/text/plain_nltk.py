"""The tutorials' preprocessing written the plain way: the reference for the classic tokens."""

import re
import string

from nltk.stem import PorterStemmer
from nltk.tokenize import TweetTokenizer

TOKENIZER = TweetTokenizer(preserve_case=False, strip_handles=True, reduce_len=True)
STEMMER = PorterStemmer()


def plain_tokens(text, stop_words):
    text = re.sub(r"^RT ", "", text)
    text = re.sub(r"https?://.*[\r\n]*", "", text)
    text = text.replace("#", "")
    return [
        STEMMER.stem(word)
        for word in TOKENIZER.tokenize(text)
        if word not in stop_words and word not in string.punctuation
    ]
