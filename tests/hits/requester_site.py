"""Results files as MTurk's Requester site wrote them."""

import csv
import io
import json

from tests.annotation.form.filling import filled

COLUMNS = (
    "HITId,HITTypeId,Title,Description,Keywords,Reward,CreationTime,MaxAssignments,"
    "RequesterAnnotation,AssignmentDurationInSeconds,AutoApprovalDelayInSeconds,Expiration,"
    "NumberOfSimilarHITs,LifetimeInSeconds,AssignmentId,WorkerId,AssignmentStatus,AcceptTime,"
    "SubmitTime,AutoApprovalTime,ApprovalTime,RejectionTime,RequesterFeedback,WorkTimeInSeconds,"
    "LifetimeApprovalRate,Last30DaysApprovalRate,Last7DaysApprovalRate,"
    "Input.reference,Input.task,Answer.judgments"
)


def read_input(folder):
    with (folder / "input.csv").open(encoding="ascii", newline="") as file:
        return list(csv.DictReader(file))


def result(task, number, status="Submitted", label=2, **cells):
    answer = filled(json.loads(task["task"])["payload"], lambda *_: label)
    return {
        "HITId": "3HIT" + task["reference"][-8:].upper(),
        "Title": "Words, judged",
        "Reward": "$0.30",
        "CreationTime": "Mon Mar 20 00:23:56 PDT 2023",
        "MaxAssignments": "5",
        "RequesterAnnotation": "BatchId:12;OriginalHitTemplateId:34;",
        "AssignmentId": f"3DONE{number}",
        "WorkerId": f"AWORKER{number}",
        "AssignmentStatus": status,
        "AcceptTime": "Sun Nov 05 01:59:30 PDT 2023",
        "SubmitTime": "Sun Nov 05 01:00:10 PST 2023",
        "WorkTimeInSeconds": "40",
        "LifetimeApprovalRate": "100% (8/8)",
        "Input.reference": task["reference"],
        "Input.task": task["task"],
        "Answer.judgments": json.dumps(answer),
    } | cells


def results_text(rows, **dialect):
    """Every cell is quoted, and rows lack the header's last two."""
    text = io.StringIO()
    writer = csv.writer(text, **({"quoting": csv.QUOTE_ALL, "lineterminator": "\n"} | dialect))
    writer.writerow([*COLUMNS.split(","), "Approve", "Reject"])
    writer.writerows([row.get(column, "") for column in COLUMNS.split(",")] for row in rows)
    return text.getvalue()
