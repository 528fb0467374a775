"""Emoji as the words that they mean in a review. Their names mislead: 💔 has a "heart", 🔥 is "fire"."""

import re

_EMOJI_MEANING = {
    "great": "❤♥❣💕💖💗💘💙💚💛💜💝💞💓🧡🤍🤎🖤🩷🩵🫶😍🥰😘🤩😻💯🔥🥳🏆🥇🔝",
    "good": "👍👌👏🙌💪✅✔✨🌟🎉😀😃😄😁😊☺🙂😇😋😎😌🤗😺😸🤤",
    "bad": "👎💔❌🚫⛔☹🙁😞😟😔😕😒🙄😣😖😩😫😢😭😥😓😿🥺🤦🥱",
    "terrible": "😡😠🤬😤👿😾🤮🤢💩🖕🗑",
}
_WORD_OF = {emoji: word for word, group in _EMOJI_MEANING.items() for emoji in group}
# The blocks of pictographs and dingbats, and the selector that asks for one in colour.
_PICTOGRAPH = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]\u200d?")


def split_emoji(text: str) -> tuple[str, list[str]]:
    """`text` without emoji, and an English word for each different one in it that carries a feeling."""
    if text.isascii():
        return text, []
    found = dict.fromkeys(match[0] for match in _PICTOGRAPH.findall(text))
    return _PICTOGRAPH.sub(" ", text).strip(), [_WORD_OF[emoji] for emoji in found if emoji in _WORD_OF]
