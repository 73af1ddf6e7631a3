"""What screening saves and loses, on CEFR-LP's real labels replayed through a project.

    python -m benchmarks.screening [RANKER...]

The rankers are scored on the release of each design.
"""

import sys
import tempfile
from pathlib import Path

import cefrlp
from cefrlp.analysis import bench
from tests.replay import good_substitutes_kept, replay

RUNS = {"paper": ("paper", False), "screened": ("screened", False), "planted": ("screened", True)}

if __name__ == "__main__":
    original = cefrlp.load("cefr-lp")
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in RUNS.items():
            project = replay(original, Path(scratch, name), *options)
            result, judgments = cefrlp.consolidate(project), cefrlp.status(project).judgments
            print(
                f"{name}: {judgments / 5 / result.candidates:.1%} of the judgments, "
                f"{good_substitutes_kept(original, project):.1%} of the good substitutes kept, "
                f"kappa {result.kappa_before:.3f} before the drop, {result.kappa_after:.3f} after",
                f"  weights of 0: {result.weights[0]}; {result.screening}",
                sep="\n",
            )
            if sys.argv[1:] and name != "planted":
                release = cefrlp.export(project, Path(scratch, f"{name}.zip")).path
                for found in bench(release, sys.argv[1:]).results:
                    print(f"  {found.ranker}: GAP {found.gap:.1f}")
