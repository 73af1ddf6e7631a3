"""The progress of long work, and then its result, fixed at the foot of the window."""

import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import streamlit as st

from cefrlp.plurals import counted
from cefrlp.project import Project

from ..jobs import Job, forget_job, latest_job
from ..plain_text import note
from .widgets import refresh


def show_job(project: Project) -> None:
    if not (job := latest_job(project)):
        return
    with st.container(key="job", gap="small"):
        if job.running:
            _progress(job)
            if st.button("Stop"):
                job.stop()
                st.rerun()
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            _result(project, job)


def _result(project: Project, job: Job) -> None:
    if report := job.report():
        note(" ".join([_summary(job, report), *job.notices()]))
    elif job.stopped:
        note(f"You stopped {job.command}.")
    else:
        note(" ".join(job.notices()) or f"{job.command} ended early.", bad=True)
    if report and job.command == "export":
        path, kind = Path(report["path"]), "application/zip"
        st.download_button(
            "Download", path.read_bytes, path.name, kind, on_click="ignore", type="primary"
        )
    if st.button("Close"):
        forget_job(project)
        st.rerun()


@st.fragment(run_every=0.5)
def _progress(job: Job) -> None:
    if not job.running:
        refresh()
        st.rerun()
    text, done, total = job.progress()
    count = f": {done:,} of {total:,}" if total else ""
    st.text(f"{text}{count} ({time.time() - job.began:,.0f} s). You may leave this page.")
    st.progress(min(1.0, done / total) if total else 0)


def _summary(job: Job, report: dict[str, Any]) -> str:
    def count(noun: str) -> str:
        return counted(report[f"{noun}s"], noun)

    if job.command == "extract":
        return f"Added {count('sentence')}. Next, select targets from them."
    if job.command == "recut":
        return f"Cut {count('target')} again. They now have {count('candidate')}."
    if job.command == "export":
        return (
            f"The release has {count('target')} in {count('set')}. Licence: {report['licence']}. "
            f"It is the work as of {datetime.fromtimestamp(job.began, UTC):%Y-%m-%d %H:%M} UTC."
        )
    return (
        f"Added {count('target')} with {count('candidate')}. "
        f"The drafts now fill {count('set')}. Next, vet them."
    )
