"""A short practice set. Each answer comes with its reason, and none is stored."""

from typing import Any

from cefrlp.annotation.form.payload import build_payload
from cefrlp.records import Candidate, Label, Pos, Target

PRACTICE = "practice"

_SURE, _NOT = [Label.SURE], [Label.NOT_POSSIBLE]
# The lemma, its part of speech, the sentence with the target starred, and the candidates.
_LESSONS = (
    (
        "depend",
        Pos.VERB,
        "Small farms *depended on the spring rains .",
        {
            "rely": (_SURE, "'Relied on' is correct and means the same. The ending is put right."),
            "need": (_NOT, "'Needed' is close in meaning, but 'needed on' is not grammatical."),
            "trust": (_NOT, "'Trusted on' does not fit the preposition, or the meaning."),
        },
    ),
    (
        "big",
        Pos.ADJECTIVE,
        "The new law made a *big difference to working families .",
        {
            "significant": (_SURE, "'A significant difference' says the same thing here."),
            "tall": (_NOT, "A big person may be tall, but 'tall' is not what 'big' means here."),
            "enormous": (
                list(Label),
                "Does 'enormous' say more than 'big'? People differ. If you cannot tell, choose "
                "maybe.",
            ),
        },
    ),
    (
        "smell",
        Pos.NOUN,
        "Visitors love the *smell of the roses .",
        {
            "scent": (_SURE, "'Scent' has the same meaning, and suits roses."),
            "stench": (_NOT, "A stench is a smell, but a foul one: the nuance is wrong here."),
        },
    ),
)


def practice_payload() -> dict[str, Any]:
    targets = []
    for lemma, pos, sentence, answers in _LESSONS:
        index = sentence.partition("*")[0].count(" ")
        offered = tuple(Candidate(word=word) for word in answers)
        tokens = sentence.replace("*", "").split()
        targets.append(
            Target.from_tokens(tokens, index, id=lemma, lemma=lemma, pos=pos, candidates=offered)
        )
    lessons = {word: lesson for *_, answers in _LESSONS for word, lesson in answers.items()}
    payload = build_payload(PRACTICE, targets)
    for target in payload["targets"]:
        target["practice"] = [
            {"labels": lessons[word][0], "reason": lessons[word][1]}
            for word, *_ in target["candidates"]
        ]
    return payload
