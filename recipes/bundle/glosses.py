"""A word that says what each common emoji is used to express. The list is model-labelled.

The training sets have few emoji, and a name such as "face with symbols on mouth" says how one
looks, not what it means. An emoji that is not listed is read by its name.
"""

_EMOJI_BY_WORD = {
    "love": "❤♥❣💕💖💗💓💞💘💝💟💙💚💛💜🧡🤍🤎🩷🩵🫶😍🥰😻😘😚😙😽",
    "happy": "😀😃😄😁😊☺😇🤗😸😺",
    "nice": "🙂😉😌😋😎👍👌🤙",
    "hooray": "🎉🎊🥳🙌🥂🍾",
    "awesome": "🤩💯🌟",
    "bravo": "👏💪🏆",
    "haha": "😂🤣😆😹😜😝😛🤪",
    "furious": "😡🤬👿",
    "angry": "😠😾💢🖕",
    "annoyed": "😒🙄😤😑🤦",
    "sad": "😢😞😔☹🙁😟😥😿💔",
    "ugh": "😩😫😣😖😓😕😭",
    "scared": "😨😰😧😦",
    "disgusting": "🤮🤢",
    "bad": "👎💩",
}
GLOSSES = {symbol: word for word, symbols in _EMOJI_BY_WORD.items() for symbol in symbols}
