"""MTurk's question and answer XML."""

from lxml import etree

from cefrlp.annotation.intake import AnswerError

from ..page import ANSWER_FIELD, HitInput, document

QUESTION_BYTES = 65_535
_SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"


def question(task: HitInput) -> str:
    """The task as an `HTMLQuestion`. It is ASCII, so its length is its size in bytes."""
    root = etree.Element("HTMLQuestion", xmlns=f"{_SCHEMAS}/2011-11-11/HTMLQuestion.xsd")
    etree.SubElement(root, "HTMLContent").text = etree.CDATA(document(task))
    etree.SubElement(root, "FrameHeight").text = "0"
    return etree.tostring(root, encoding="ascii", xml_declaration=False).decode()


def answer_text(answers: str) -> str:
    """Our one field from a `QuestionFormAnswers`; empty if it is not there."""
    if not answers.strip():
        return ""
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(answers.strip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise AnswerError(f"The answer is not well-formed XML: {error.msg}.") from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise AnswerError("The answer declares a document type, which MTurk's never do.")
    for answer in root.iterfind("{*}Answer"):
        if answer.findtext("{*}QuestionIdentifier") == ANSWER_FIELD:
            return answer.findtext("{*}FreeText") or ""
    return ""
