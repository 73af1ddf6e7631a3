import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pytest
import torch

from cefrlp.errors import CefrlpError
from cefrlp.model.context2vec.folder import PAIRS, WEIGHTS, load_model
from cefrlp.model.context2vec.networks.sizes import Architecture
from cefrlp.model.locations import sole_writer
from cefrlp.model.tensor_files import read_tensors, write_tensors
from cefrlp.model.training import trainer as trainer_module
from cefrlp.model.training.stages import post_train, pretrain
from cefrlp.model.training.trainer import Trainer
from tests.model import toy


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return toy.write_corpus(tmp_path_factory.mktemp("toy") / "corpus")


def train(corpus, folder, schedule=toy.QUICK, runtime=toy.CPU, **options):
    return pretrain(corpus, folder, sizes=toy.TINY, schedule=schedule, runtime=runtime, **options)


def tensors(folder):
    model = load_model(folder)
    return model.network.state_dict() | ({"pairs": model.pairs.differences} if model.pairs else {})


def assert_same(one, other, tolerance=0):
    torch.testing.assert_close(tensors(one), tensors(other), rtol=0, atol=tolerance)


@pytest.fixture(scope="module")
def unbroken(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    train(corpus, folder)
    return folder


def at_step(monkeypatch, number, action):
    step = Trainer.step

    def watched(self, batch):
        if self.progress.steps == number:
            action()
        return step(self, batch)

    monkeypatch.setattr(Trainer, "step", watched)


@pytest.mark.parametrize("architecture", Architecture)
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_held_out_loss_falls(corpus, tmp_path, architecture, precision):
    options = {"architecture": architecture, "runtime": replace(toy.CPU, precision=precision)}
    start = train(corpus, tmp_path / "start", replace(toy.QUICK, epochs=0.001), **options)
    end = train(corpus, tmp_path / "end", replace(toy.QUICK, epochs=6), **options)
    # Interchangeable words cannot be told apart, which leaves about half of the starting loss.
    assert end.held_out_loss < 0.55 * start.held_out_loss


def test_the_seed_decides_the_weights(corpus, unbroken, tmp_path):
    train(corpus, tmp_path / "same")
    assert_same(unbroken, tmp_path / "same")
    train(corpus, tmp_path / "other", replace(toy.QUICK, seed=1))
    with pytest.raises(AssertionError):
        assert_same(unbroken, tmp_path / "other", 0.01)


def test_a_time_budget_leaves_a_usable_model_and_a_rerun_matches(corpus, unbroken, tmp_path):
    progress = train(corpus, tmp_path, runtime=replace(toy.CPU, minutes=1e-9))
    assert (progress.steps, progress.finished) == (1, False)
    post_train(corpus, tmp_path, runtime=toy.CPU)
    assert train(corpus, tmp_path).finished
    assert not (tmp_path / PAIRS).exists()  # they were fitted to the earlier weights
    assert_same(unbroken, tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_step_in_hand(corpus, unbroken, tmp_path, monkeypatch, capsys, number):
    at_step(monkeypatch, 11, lambda: signal.raise_signal(number))
    with pytest.raises(KeyboardInterrupt):
        train(corpus, tmp_path)
    train(corpus, tmp_path)
    assert "Resuming at step 12" in capsys.readouterr().err
    assert_same(unbroken, tmp_path)


SHORTCUTS = replace(toy.QUICK, shared_noise=16, counted_start=True, target_pace=0.1)


def test_a_run_with_shortcuts_resumes_exactly_and_counts_once(corpus, tmp_path, monkeypatch):
    train(corpus, tmp_path / "whole", SHORTCUTS)
    train(corpus, tmp_path / "broken", SHORTCUTS, replace(toy.CPU, minutes=1e-9))
    monkeypatch.delattr("cefrlp.model.training.counts.counted_vectors")
    train(corpus, tmp_path / "broken", SHORTCUTS)
    assert_same(tmp_path / "whole", tmp_path / "broken")


def test_a_run_of_format_1_carries_on_as_it_began(corpus, unbroken, tmp_path):
    train(corpus, tmp_path, runtime=replace(toy.CPU, minutes=1e-9))
    (tmp_path / WEIGHTS).unlink()
    checkpoint = tmp_path / "train.checkpoint.safetensors"
    state, description = read_tensors(checkpoint, "checkpoint")
    for later in ("shared_noise", "counted_start", "target_pace"):
        del description["settings"][later]
    write_tensors(checkpoint, state, description | {"format": 1})
    train(corpus, tmp_path, SHORTCUTS)
    assert_same(unbroken, tmp_path)


def test_post_training_resumes_exactly(corpus, tmp_path):
    for name, minutes in [("whole", None), ("broken", 1e-9)]:
        train(corpus, tmp_path / name, replace(toy.QUICK, epochs=0.2))
        post_train(
            corpus, tmp_path / name, schedule=toy.QUICK, runtime=replace(toy.CPU, minutes=minutes)
        )
    assert post_train(corpus, tmp_path / "broken", schedule=toy.QUICK, runtime=toy.CPU).steps > 1
    assert_same(tmp_path / "whole", tmp_path / "broken")


@pytest.mark.parametrize("failing", ["train.checkpoint", "weights"])
def test_a_full_disk_leaves_no_half_file(corpus, unbroken, tmp_path, monkeypatch, failing):
    train(corpus, tmp_path, runtime=replace(toy.CPU, minutes=1e-9))
    write = Path.write_bytes

    def half(path, data):
        if failing not in path.name:
            return write(path, data)
        write(path, data[: len(data) // 2])
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", half)
        train(corpus, tmp_path)
    assert load_model(tmp_path).history[0]["progress"]["steps"] == 1
    assert not list(tmp_path.glob("*.partial"))
    train(corpus, tmp_path)
    assert_same(unbroken, tmp_path)


def command(*arguments):
    options = ["--batch-tokens", 200, "--epochs", 1, "--device", "cpu", "--precision", "float32"]
    return [str(part) for part in ("-m", "cefrlp.model", *arguments, *options)]


def test_a_rerun_after_kill_9_matches(corpus, unbroken, tmp_path):
    arguments = ["train", corpus.folder, "-o", tmp_path, "--preset", "tiny"]
    arguments += ["--checkpoint-minutes", 1e-9]
    with subprocess.Popen([sys.executable, *command(*arguments)], stderr=subprocess.PIPE) as run:
        assert any(b"Saved step 3" in line for line in run.stderr)
        time.sleep(0.005)
        run.kill()
    train(corpus, tmp_path)
    assert_same(unbroken, tmp_path)
    assert [file.name for file in tmp_path.glob("[!.]*")] == [WEIGHTS]


def test_two_torchrun_processes_match_one(corpus, tmp_path):
    """In both stages; the two take over pre-training from one process's checkpoint."""
    script = tmp_path / "both.py"
    script.write_text(
        "import sys, torch.distributed as d\n"
        "from cefrlp.model.context2vec.corpus import PreparedCorpus\n"
        "from cefrlp.model.training.stages import post_train, pretrain\n"
        "from tests.model import toy\n"
        "corpus, folder = PreparedCorpus(sys.argv[1]), sys.argv[2]\n"
        "d.init_process_group('gloo')\n"
        "pretrain(corpus, folder, sizes=toy.TINY, schedule=toy.QUICK, runtime=toy.CPU)\n"
        "post_train(corpus, folder, schedule=toy.QUICK, runtime=toy.CPU)\n"
        "d.destroy_process_group()\n"  # or gloo's threads can abort the process as it exits
    )
    train(corpus, tmp_path / "one")
    post_train(corpus, tmp_path / "one", schedule=toy.QUICK, runtime=toy.CPU)
    train(corpus, tmp_path / "two", runtime=replace(toy.CPU, minutes=1e-9))
    torchrun(script, corpus.folder, tmp_path / "two")
    assert_same(tmp_path / "one", tmp_path / "two", 1e-4)


def torchrun(*arguments):
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *meeting]
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    environment = {"GLOO_SOCKET_IFNAME": loopback, "PYTHONPATH": str(Path(__file__).parents[3])}
    subprocess.run([*launcher, *arguments], check=True, timeout=300, env=os.environ | environment)


def test_a_finished_run_is_not_repeated_or_written_over(corpus, unbroken):
    before = (unbroken / WEIGHTS).stat().st_mtime_ns
    assert train(corpus, unbroken).finished
    with pytest.raises(CefrlpError, match="seed was 0, not 5"):
        train(corpus, unbroken, replace(toy.QUICK, seed=5))
    assert (unbroken / WEIGHTS).stat().st_mtime_ns == before


def test_a_second_writer_is_refused(corpus, tmp_path):
    with sole_writer(tmp_path), pytest.raises(CefrlpError, match="another command"):
        train(corpus, tmp_path)


def test_running_out_of_memory_names_the_setting(corpus, tmp_path, monkeypatch):
    at_step(monkeypatch, 1, lambda: torch.empty(2**55))
    with pytest.raises(CefrlpError, match="Lower --batch-tokens"):
        train(corpus, tmp_path)


def test_divergence_saves_nothing(corpus, tmp_path):
    with pytest.raises(CefrlpError, match="diverged"):
        train(corpus, tmp_path, replace(toy.QUICK, learning_rate=1e30, table_rate=1e30))
    assert not list(tmp_path.glob("*.safetensors"))


def test_progress_gives_speed_and_time_left(corpus, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(trainer_module, "_REPORT_SECONDS", 0)
    train(corpus, tmp_path, replace(toy.QUICK, epochs=0.1))
    last = [line for line in capsys.readouterr().err.splitlines() if "tokens/s" in line][-1]
    assert last.startswith("100.0%") and last.endswith("0:00:00 left")


def test_training_needs_only_what_a_gpu_image_holds(corpus, tmp_path):
    """Of our own requirements, all are hidden but these and what they need themselves."""
    held = {"torch", "numpy", "scipy", "safetensors", "rich", "typer"}
    held |= {"filelock", "jinja2", "pydantic"}
    ours = {re.split(r"[^\w-]", line)[0] for line in metadata.requires("cefrlp")}
    hidden = ours - held - {"cefrlp"}
    found = metadata.packages_distributions().items()
    absent = [top for top, names in found if hidden & {n.lower().replace("_", "-") for n in names}]
    assert {"spacy", "sqlalchemy", "transformers"} < set(absent)
    code = f"import sys, runpy; sys.modules.update(dict.fromkeys({absent}));"
    code += "runpy.run_module('cefrlp.model', run_name='__main__')"
    arguments = command("train", corpus.folder, "-o", tmp_path, "--preset", "tiny")[2:]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert (tmp_path / WEIGHTS).exists(), done.stderr
