"""Prolific's API, with its documented limits and errors."""

import re
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.hits.standin import StandIn

TOKEN = "prolific-secret-token"
PAGE = 100
# The codes are not Prolific's usual ones, so a client has to look them up.
FILTERS = {
    "approval_rate": None,
    "approval_numbers": None,
    "current-country-of-residence": {"10": "United Kingdom", "11": "United States"},
    "highest-education-level-completed": {
        "21": "High school diploma/A-levels",
        "22": "Technical/community college",
        "23": "Undergraduate degree (BA/BSc/other)",
        "24": "Graduate degree (MA/MSc/MPhil/other)",
        "25": "Doctorate degree (PhD/other)",
    },
}
_OCCUPYING = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED")


class Refusal(Exception):
    pass


def require(condition, detail, status=400):
    if not condition:
        raise Refusal(status, detail)


class ProlificStandIn(StandIn):
    CONTENT_TYPE = "application/json"
    THROTTLED = 429, {"detail": "Request was throttled."}

    def __init__(self):
        super().__init__()
        self.studies, self.submissions, self.payments, self.paid = {}, {}, {}, []
        self.funds = True
        self._numbers = count(1)

    @property
    def study(self):
        return list(self.studies.values())[-1]

    def arrive(self, participant=None):
        """A participant takes a place in the last study. Returns their link's query."""
        taken = [s for s in self._of(self.study["id"]) if s["status"] in _OCCUPYING]
        assert self.study["status"] == "ACTIVE"
        assert len(taken) < self.study["total_available_places"]
        id, participant = self._new_id(), participant or self._new_id()
        self.submissions[id] = {
            "id": id,
            "participant": participant,
            "study_id": self.study["id"],
            "status": "ACTIVE",
            "study_code": None,
        }
        link = self.study["external_study_url"]
        values = {"PROLIFIC_PID": participant, "STUDY_ID": self.study["id"], "SESSION_ID": id}
        for name, value in values.items():
            link = link.replace("{{%" + name + "%}}", value)
        return dict(parse_qsl(urlsplit(link).query))

    def leave(self, query, status="AWAITING REVIEW"):
        """The participant gives the right code, or returns the submission, or times out."""
        code = self.study["completion_codes"][0]["code"] if status == "AWAITING REVIEW" else None
        self.submissions[query["SESSION_ID"]].update(status=status, study_code=code)

    def state(self):
        return {"studies": self.studies, "submissions": self.submissions}

    def facts(self):
        """What costs money, without the ids."""
        offers = [(s["total_available_places"], s["status"]) for s in self.studies.values()]
        return offers, [submission["status"] for submission in self.submissions.values()]

    def name(self, request):
        path = urlsplit(request.path).path.removeprefix("/api/v1/")
        return f"{request.command} {re.sub('[0-9a-f]{24}', 'ID', path)}"

    def answer(self, request):
        ids = re.findall("[0-9a-f]{24}", request.path)
        query = {name: int(value) for name, value in parse_qsl(urlsplit(request.path).query)}
        route = {
            "GET filters/": self._filters,
            "GET studies/": self._list_studies,
            "POST studies/": self._create,
            "GET studies/ID/": self._study,
            "PATCH studies/ID/": self._raise_places,
            "DELETE studies/ID/": self._delete,
            "POST studies/ID/transition/": self._move_study,
            "GET studies/ID/submissions/": self._list_submissions,
            "GET submissions/ID/": self._submission,
            "POST submissions/ID/transition/": self._move_submission,
            "POST submissions/bonus-payments/": self._set_up_bonus,
            "POST bulk-bonus-payments/ID/pay/": self._pay_bonus,
        }.get(self.name(request))
        try:
            require(request.headers["Authorization"] == f"Token {TOKEN}", "Invalid token.", 401)
            require(route, "Not found.", 404)
            return 200, route(*ids, **query, **request.body) or {}
        except Refusal as refusal:
            status, detail = refusal.args
            return status, {"error": {"status": status, "detail": detail}}

    def _new_id(self):
        return f"5f{next(self._numbers):022x}"

    def _of(self, study):
        return [s for s in self.submissions.values() if s["study_id"] == study]

    def _filters(self):
        return {"results": [{"filter_id": id, "choices": c or {}} for id, c in FILTERS.items()]}

    def _list_studies(self, page=1):
        found = list(self.studies.values())[(page - 1) * PAGE : page * PAGE]
        require(found or page == 1, "Invalid page.", 404)
        return {"results": found}

    def _create(self, **study):
        for field in ("name", "description", "external_study_url", "completion_codes"):
            require(study.get(field), f"{field} is required.")
        for field in ("total_available_places", "estimated_completion_time", "reward"):
            require(type(study.get(field)) is int and study[field] > 0, f"{field} is not valid.")
        require(study["prolific_id_option"] == "url_parameters", "Unknown id option.")
        require(study["reward"] * 60 >= 800 * study["estimated_completion_time"], "Too little pay.")
        for chosen in study["filters"]:
            choices = FILTERS[chosen["filter_id"]]
            require(
                set(chosen["selected_values"]) <= set(choices)
                if choices
                else chosen["selected_range"],
                "Bad filter.",
            )
        id = self._new_id()
        self.studies[id] = study | {"id": id, "status": "UNPUBLISHED"}
        return self.studies[id]

    def _study(self, id):
        require(id in self.studies, "Not found.", 404)
        return self.studies[id]

    def _raise_places(self, id, total_available_places):
        study = self._study(id)
        require(total_available_places >= study["total_available_places"], "Places only go up.")
        study["total_available_places"] = total_available_places

    def _delete(self, id):
        require(self._study(id)["status"] == "UNPUBLISHED", "Only a draft can be deleted.")
        del self.studies[id]

    def _move_study(self, id, action):
        old, new = {"PUBLISH": ("UNPUBLISHED", "ACTIVE"), "STOP": ("ACTIVE", "AWAITING REVIEW")}[
            action
        ]
        require(self._study(id)["status"] == old, f"Cannot {action} this study.")
        require(self.funds or action == "STOP", "Insufficient funds.")
        self.studies[id]["status"] = new

    def _list_submissions(self, id, limit, offset):
        listed = self._of(self._study(id)["id"])[offset : offset + min(limit, PAGE)]
        shown = ("id", "status", "study_code")
        return {
            "results": [
                {k: s[k] for k in shown} | {"participant_id": s["participant"]} for s in listed
            ]
        }

    def _submission(self, id):
        require(id in self.submissions, "Not found.", 404)
        return self.submissions[id]

    def _move_submission(self, id, action, message="", rejection_category=None):
        allowed = ["AWAITING REVIEW"] + ["REJECTED", "TIMED-OUT"] * (action == "APPROVE")
        require(self._submission(id)["status"] in allowed, f"Cannot {action} this submission.")
        if action == "REJECT":
            require(len(message) >= 100 and rejection_category, "The message is too short.")
        self.submissions[id]["status"] = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[action]

    def _set_up_bonus(self, study_id, csv_bonuses):
        participant, amount = csv_bonuses.split(",")
        require(participant in [s["participant"] for s in self._of(study_id)], "No such person.")
        self.payments[id := self._new_id()] = participant, amount
        return {"id": id}

    def _pay_bonus(self, id):
        """Nothing says that paying twice is harmless, so here it is not."""
        require(self.funds, "Insufficient funds.")
        self.paid.append(self.payments[id])
