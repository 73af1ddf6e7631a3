"""Each annotator's work and quality; excluding one, and undoing that."""

from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from cefrlp.curation.annotators import AnnotatorReport, annotator_reports, exclude
from cefrlp.curation.consolidating import consolidate
from cefrlp.curation.status import status
from cefrlp.files.table_writer import write_table
from cefrlp.project import Project

from ..plain_text import note, table
from .widgets import changing, held


def show(project: Project) -> None:
    reports = held("reports", lambda: annotator_reports(project))
    if not reports:
        return note("There are no annotators yet. Run: cefrlp invite NAME")
    rows = [_row(report) for report in reports]
    st.dataframe(rows, hide_index=True, placeholder="–")
    st.caption(
        "Agreement is the mean Cohen's kappa with the others in a set. A warning is a reason to "
        "look at someone's labels. Neither it nor being dropped is a ground for withholding pay."
    )
    st.download_button("Download this table", lambda: _csv(rows), "annotators.csv", "text/csv")

    st.subheader("Exclude or restore")
    st.caption(
        "Exclusion reopens someone's places. Their judgments stay stored, so it can be undone."
    )
    with st.form("exclude", border=False, enter_to_submit=False):
        left, right = st.columns(2)
        name = left.selectbox("Annotator", [report.name for report in reports], None)
        reason = right.text_input("Reason, for the log")
        with st.container(horizontal=True):
            out, back = st.form_submit_button("Exclude"), st.form_submit_button("Restore")
    if (out or back) and name:
        with changing(f"{name} is {'restored' if back else 'excluded'}."):
            before = _standing(project)
            exclude(project, name, reason=reason, undo=back)
            st.session_state.effect = before, _standing(project)
    if effect := st.session_state.pop("effect", None):
        before, after = effect
        names = {**before, **after}
        table(("", "Before", "After"), ((it, before.get(it, 0), after.get(it, 0)) for it in names))


def _row(report: AnnotatorReport) -> dict[str, object]:
    total = max(1, sum(report.labels.values()))
    return {
        "name": report.name,
        "warnings": ", ".join(["excluded"] * report.excluded + report.warnings),
        "agreement": report.agreement and round(report.agreement, 3),
        **{f"{label} %": round(100 * count / total) for label, count in report.labels.items()},
        "s/judgment": report.seconds_per_judgment and round(report.seconds_per_judgment, 1),
        "checks passed": f"{report.checks_passed} of {report.checks}" if report.checks else None,
        "dropped": report.dropped,
        "sets": report.sets,
        "judgments": report.judgments,
        "minutes": report.minutes and round(report.minutes, 1),
        "kind": report.kind.value,
        "platform id": report.platform_id,
    }


def _csv(rows: list[dict[str, object]]) -> bytes:
    with TemporaryDirectory() as folder:
        write_table(path := Path(folder, "annotators.csv"), list(rows[0]), rows)
        return path.read_bytes()


def _standing(project: Project) -> dict[str, object]:
    result = consolidate(project)
    return {
        "Complete sets": result.sets,
        "Free places": status(project).places_free,
        "Kappa before the drop": result.kappa_before,
        "Kappa after the drop": result.kappa_after,
        **{f"Candidates of weight {weight}": count for weight, count in result.weights.items()},
    }
