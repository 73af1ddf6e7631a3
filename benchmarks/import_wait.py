"""How long an annotator's save waits while 400,000 judgments are imported.

    python -m benchmarks.import_wait [POSTGRES_URL]

The URL must name an empty database.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cefrlp
from benchmarks.scale import build
from cefrlp.annotation.form.answers import parse_state
from cefrlp.annotation.work import next_work, save_state
from cefrlp.store.annotators import add_annotator

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for url in sys.argv[1:]:
            Path(name, "cefrlp.toml").write_text(f'database = "{url}"')
        build(Path(name), 5000)
        project = cefrlp.Project(name)
        with project.writing() as db:
            who = add_annotator(db, "at work").id
        payload = next_work(project, who).payload
        labels = {t["key"]: "2".ljust(len(t["candidates"]), "-") for t in payload["targets"]}
        state = parse_state({"format": 1, "set": payload["set"], "labels": labels})
        command = [sys.executable, "-m", "cefrlp", "import", "judgments.csv"]
        waits, began = [], time.perf_counter()
        with subprocess.Popen(command, cwd=name) as importing:
            while importing.poll() is None:
                start = time.perf_counter()
                save_state(project, who, state)
                waits.append(time.perf_counter() - start)
                time.sleep(0.05)
        whole = time.perf_counter() - began
        print(
            f"The import took {whole:.1f} s. The longest of {len(waits)} saves: {max(waits):.2f} s"
        )
        project.close()
