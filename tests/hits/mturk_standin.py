"""MTurk's requester API, with its documented limits and errors."""

import json
import re
import time
from decimal import Decimal
from itertools import count
from xml.sax.saxutils import escape

from lxml import etree

from cefrlp.hits.page import worker_mark
from tests.hits.standin import StandIn

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
DAY = 86_400


class RequestError(Exception):
    pass


def require(condition, message, code="AWS.MechanicalTurk.InvalidParameterValue"):
    if not condition:
        raise RequestError(message, code)


def answers_xml(fields):
    answers = "".join(
        f"<Answer><QuestionIdentifier>{name}</QuestionIdentifier>"
        f"<FreeText>{escape(value)}</FreeText></Answer>"
        for name, value in fields.items()
    )
    return (
        '<?xml version="1.0" encoding="ASCII"?><QuestionFormAnswers '
        f'xmlns="{SCHEMAS}/2005-10-01/QuestionFormAnswers.xsd">{answers}</QuestionFormAnswers>'
    )


def page_of(hit):
    root = etree.fromstring(hit["Question"].encode())
    require(root.tag == f"{{{SCHEMAS}/2011-11-11/HTMLQuestion.xsd}}HTMLQuestion", "Bad root.")
    names = [etree.QName(child).localname for child in root]
    require(names == ["HTMLContent", "FrameHeight"], "Bad children.")
    return root[0].text


def task_in(page):
    return json.loads(re.search(r'id="cefrlp-task">(.*?)</script>', page)[1])


def lets_in(page, worker):
    reference = re.search(r'data-reference="(.*?)"', page)[1]
    return worker_mark(reference, worker) not in task_in(page)["done"]


class MTurkStandIn(StandIn):
    CONTENT_TYPE = "application/x-amz-json-1.1"
    THROTTLED = 400, {"__type": "ThrottlingException", "message": "Rate exceeded"}

    def __init__(self):
        super().__init__()
        self.hits, self.assignments, self.bonuses, self.blocked = {}, {}, [], {}
        self.tokens = {}  # clear it to let 24 hours pass
        self.balance = "10000.00"
        self._numbers = count(1)

    def work(self, hit_id, worker, answer=None, *, xml=None, status="Submitted"):
        """A worker hands in a HIT."""
        done = self._of(hit_id)
        assert len(done) < self.hits[hit_id]["MaxAssignments"]
        assert worker not in [assignment["WorkerId"] for assignment in done]
        id = f"3S{next(self._numbers):028}"
        self.assignments[id] = {
            "AssignmentId": id,
            "HITId": hit_id,
            "WorkerId": worker,
            "AssignmentStatus": status,
            "AcceptTime": time.time() - 40,
            "SubmitTime": time.time(),
            "Answer": answers_xml({"judgments": json.dumps(answer)}) if xml is None else xml,
        }
        return id

    def admits(self, hit_id, worker):
        """Whether a HIT has room for a worker, and its page does not turn them away."""
        hit, done = self.hits[hit_id], [a["WorkerId"] for a in self._of(hit_id)]
        shown = lets_in(page_of(hit), worker)
        return shown and len(done) < hit["MaxAssignments"] and worker not in done

    def state(self):
        return {name: vars(self)[name] for name in ("hits", "assignments", "bonuses", "tokens")}

    def facts(self):
        """What costs money, without the ids."""
        offers = [(h["MaxAssignments"], h["Expiration"] > time.time()) for h in self.hits.values()]
        return offers, [a["AssignmentStatus"] for a in self.assignments.values()], len(self.bonuses)

    def payload(self, hit_id):
        return task_in(page_of(self.hits[hit_id]))["payload"]

    def name(self, request):
        return request.headers["X-Amz-Target"].removeprefix("MTurkRequesterServiceV20170117.")

    def answer(self, request):
        assert "/us-east-1/mturk-requester/" in request.headers["Authorization"]
        try:
            return 200, getattr(self, self.name(request))(**request.body) or {}
        except RequestError as error:
            message, code = error.args
            return 400, {"__type": "RequestError", "Message": message, "TurkErrorCode": code}

    def GetAccountBalance(self):
        return {"AvailableBalance": self.balance}

    def CreateHIT(self, UniqueRequestToken=None, **hit):
        if earlier := self.tokens.get(UniqueRequestToken):
            message = f'The HIT with ID "{earlier}" already exists. (1700000000000 s)'
            raise RequestError(message, "AWS.MechanicalTurk.HitAlreadyExists")
        sizes = {"Title": 128, "Description": 2000, "Keywords": 1000, "RequesterAnnotation": 255}
        for field, most in sizes.items():
            require(len(hit.get(field, "")) <= most, f"{field} is too long.")
        require(len(hit["Question"].encode()) <= 65_535, "The question is too long.")
        require(max(hit["Question"]) <= "\uffff", "QuestionXML has an unsupported character.")
        require(page_of(hit).startswith("<!DOCTYPE html>"), "The HTML is not valid.")
        require(re.fullmatch(r"\d+(\.\d\d?)?", hit["Reward"]), "The reward is not valid.")
        for field in ("LifetimeInSeconds", "AssignmentDurationInSeconds"):
            require(30 <= hit[field] <= 365 * DAY, f"{field} is out of range.")
        require(0 <= hit["AutoApprovalDelayInSeconds"] <= 30 * DAY, "The delay is out of range.")
        require(1 <= hit["MaxAssignments"] <= 10**9, "MaxAssignments is out of range.")
        require(len(hit["QualificationRequirements"]) <= 10, "Too many requirements.")
        id = f"3H{next(self._numbers):028}"
        self._use(UniqueRequestToken, id)
        expiry = time.time() + hit.pop("LifetimeInSeconds")
        self.hits[id] = hit | {"HITId": id, "Expiration": expiry, "NumberOfAssignmentsPending": 0}
        return self.GetHIT(id)

    def GetHIT(self, HITId):
        require(HITId in self.hits, f"Hit {HITId} does not exist. (1700000000000)")
        return {"HIT": self.hits[HITId]}

    def ListHITs(self, **paging):
        return self._page("HITs", list(self.hits.values()), **paging)

    def ListAssignmentsForHIT(self, HITId, **paging):
        self.GetHIT(HITId)
        return self._page("Assignments", self._of(HITId), **paging)

    def GetAssignment(self, AssignmentId):
        require(AssignmentId in self.assignments, f"Assignment {AssignmentId} does not exist.")
        return {"Assignment": self.assignments[AssignmentId]}

    def ApproveAssignment(self, AssignmentId, OverrideRejection=False):
        self._decide(AssignmentId, "Approved", ["Submitted"] + ["Rejected"] * OverrideRejection)

    def RejectAssignment(self, AssignmentId, RequesterFeedback):
        require(0 < len(RequesterFeedback) <= 1024, "The feedback is out of range.")
        self._decide(AssignmentId, "Rejected", ["Submitted"])

    def SendBonus(self, UniqueRequestToken=None, **bonus):
        worker = self.GetAssignment(bonus["AssignmentId"])["Assignment"]["WorkerId"]
        require(worker == bonus["WorkerId"], "That is another worker's assignment.")
        require(re.fullmatch(r"\d+(\.\d\d?)?", bonus["BonusAmount"]), "The amount is not valid.")
        require(Decimal(bonus["BonusAmount"]) <= Decimal(self.balance), "Insufficient funds.")
        self._use(UniqueRequestToken)
        self.bonuses.append(bonus)

    def ListBonusPayments(self, AssignmentId, **paging):
        paid = [bonus for bonus in self.bonuses if bonus["AssignmentId"] == AssignmentId]
        return self._page("BonusPayments", paid, **paging)

    def CreateAdditionalAssignmentsForHIT(
        self, HITId, NumberOfAdditionalAssignments, UniqueRequestToken=None
    ):
        hit = self.GetHIT(HITId)["HIT"]
        total = hit["MaxAssignments"] + NumberOfAdditionalAssignments
        code = "AWS.MechanicalTurk.InvalidMaximumAssignmentsIncrease"
        require(not hit["MaxAssignments"] < 10 <= total, "A HIT cannot grow to 10.", code)
        self._use(UniqueRequestToken)
        hit["MaxAssignments"] = total

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        hit = self.GetHIT(HITId)["HIT"]
        self._use(f"{HITId}{ExpireAt}")
        hit["Expiration"] = max(ExpireAt, time.time() - 1)

    def CreateWorkerBlock(self, WorkerId, Reason):
        self.blocked[WorkerId] = Reason

    def DeleteWorkerBlock(self, WorkerId, Reason=""):
        self.blocked.pop(WorkerId, None)

    def _of(self, hit_id):
        return [a for a in self.assignments.values() if a["HITId"] == hit_id]

    def _use(self, token, made=True):
        if token is not None:
            require(1 <= len(token) <= 64, "The token is out of range.")
            repeated = f'The idempotency token "{token}" has already been processed.'
            require(token not in self.tokens, repeated)
            self.tokens[token] = made

    def _decide(self, id, status, allowed):
        assignment = self.GetAssignment(id)["Assignment"]
        require(assignment["AssignmentStatus"] in allowed, f"It must have a status of: {allowed}")
        assignment["AssignmentStatus"] = status

    def _page(self, key, items, MaxResults=10, NextToken="0"):
        """As on MTurk, a page with anything in it has a token, even the last."""
        require(1 <= MaxResults <= 100, "MaxResults is out of range.")
        page = items[int(NextToken) : int(NextToken) + MaxResults]
        token = {"NextToken": str(int(NextToken) + len(page))} if page else {}
        return {key: page, "NumResults": len(page), **token}
