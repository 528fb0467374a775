"""Emoji as the words that they mean in a review. Their names mislead: 💔 has a "heart", 🔥 is "fire"."""

import re

from sentivote.text import clean

VERSION = 2  # rises with any change to the words that labelers are given

_EMOJI_MEANING = {
    "great": "❤♥❣💕💖💗💘💙💚💛💜💝💞💓🧡🤍🤎🖤🩷🩵🫶😍🥰😘🤩😻💯🔥🥳🏆🥇🔝",
    "good": "👍👌👏🙌💪✅✔✨🌟🎉😀😃😄😁😊☺🙂😇😋😎😌🤗😺😸🤤",
    "bad": "👎💔❌🚫⛔☹🙁😞😟😔😕😒🙄😣😖😩😫😢😭😥😓😿🥺🤦🥱",
    "terrible": "😡😠🤬😤👿😾🤮🤢💩🖕🗑",
}
_WORD_OF = {emoji: word for word, group in _EMOJI_MEANING.items() for emoji in group}
# The blocks of pictographs and dingbats, and the selector that asks for one in colour.
_PICTOGRAPH = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]\u200d?")
# Some sites put a heart for each letter of a swear word. People type such runs too, so one is shown as a
# censored word, and the words around it decide.
_MASKED_WORD = re.compile("♥{4,}(?![♥\ufe0f])")
_UNTICKED_LINE = re.compile(r"^\s*☐[^\n☑☒✓✔✅]*$", re.MULTILINE)


def words_and_feelings(text: str) -> tuple[str, list[str]]:
    """The clean `text` without emoji, and an English word for each different one that carries a feeling."""
    if "☐" in text:
        text = _UNTICKED_LINE.sub("", text)
    text = clean(text)
    if text.isascii():
        return text, []
    text = _MASKED_WORD.sub("f***", text)
    found = dict.fromkeys(match[0] for match in _PICTOGRAPH.findall(text))
    return _PICTOGRAPH.sub(" ", text).strip(), [_WORD_OF[emoji] for emoji in found if emoji in _WORD_OF]


def with_emoji_in_words(text: str) -> str:
    """BERT cannot read an emoji or the word that it touches; DeBERTa reads them all as neutral."""
    words, feelings = words_and_feelings(text)
    return " ".join([words, *(f"({feeling})" for feeling in dict.fromkeys(feelings))]).strip()
