"""What annotators are asked to do, for the form and for spreadsheets alike."""

from html import escape

# Each paragraph is a heading and its text. The three criteria are the paper's.
_PARAGRAPHS = (
    (
        "The task.",
        "One word of a passage is marked, and candidates are offered for it. For each candidate, "
        "decide whether it could replace the marked word in this sentence. Check three things.",
    ),
    (
        "1. Grammar.",
        "The sentence stays correct. The candidate is the same part of speech and fits the "
        "prepositions around it: you can 'rely on' a friend, but not 'need on' one. Ignore "
        "inflection: endings such as -s, -ed and -ing, and 'a' or 'an', count as put right.",
    ),
    ("2. Definition.", "The candidate means what the marked word means here."),
    (
        "3. Context.",
        "The candidate keeps the marked word's nuance in this passage, and the sentence still "
        "says the same thing.",
    ),
    (
        "Sure:",
        "all three hold. In 'The storm caused serious damage', 'severe' can replace 'serious'.",
    ),
    (
        "Not possible:",
        "at least one fails. 'Solemn' can mean 'serious', but damage cannot be solemn.",
    ),
    (
        "Maybe:",
        "it is hard to judge. You may be unable to tell whether 'substantial damage' says the "
        "same as 'serious damage'. Keep this label for real doubt: if you can see that a "
        "candidate fails, even slightly, it is not possible.",
    ),
    (
        "Judge each candidate by itself.",
        "Any number of them may fit, or none. If a sentence is broken, judge as well as you can, "
        "and flag it or say so in a comment.",
    ),
)


def paragraphs() -> list[str]:
    """The instructions as plain text."""
    return [f"{heading} {text}" for heading, text in _PARAGRAPHS]


def html() -> str:
    return "\n".join(
        f"<p><b>{heading}</b> {escape(text, quote=False)}</p>" for heading, text in _PARAGRAPHS
    )
