import json
import shutil

import pytest

from benchproof.backends.base import context_remark
from benchproof.cli import main
from benchproof.records import Git, Remark
from benchproof.records.bundle import Bundle
from selftest.project import SCHEMAS, Project, read_raw, ticket

CASES = [ticket(f"t{n}", label="tech" if n % 4 == 0 else "billing") for n in range(40)]
RUN = ("--cases=t.jsonl", "--backend=mock", "--samples=2", "--thresholds=bars.toml")


def prepared(folder):
    project = Project(folder)
    project.write_rows("t.jsonl", CASES)
    project.write("bars.toml", '[[threshold]]\nmetric = "accuracy"\nmin = 0.8\n')
    return project


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = prepared(tmp_path_factory.mktemp("shards"))
    return project.run(*RUN), [project.run(*RUN, f"--shard={n}/3") for n in (1, 2, 3)]


@pytest.fixture
def shards(runs, tmp_path, monkeypatch):
    """Copies, a folder each, as a CI job's artifacts arrive."""
    monkeypatch.chdir(prepared(tmp_path).folder)
    copies = []
    for n, result in enumerate(runs[1]):
        (folder := tmp_path / "artifacts" / str(n)).mkdir(parents=True)
        for path in (result.bundle.manifest_path, result.bundle.raw_path):
            shutil.copy(path, folder)
        copies.append(Bundle(folder, result.bundle.run_id))
    return copies


def merged(folder):
    [bundle] = Bundle.all_in(folder / "results")
    SCHEMAS["manifest"].validate(bundle.read_manifest())
    return bundle


def test_a_shard_has_its_part_and_no_verdict(runs):
    whole, parts = runs
    assert whole.code == 1
    assert [len(part.rows) for part in parts] == [28, 26, 26]
    assert len({row["id"] for part in parts for row in part.rows}) == 40
    for part in parts:
        assert (part.code, part.manifest["gates"], part.suite["partial"]) == (0, [], True)
        assert "NOT GATED" in part.output


def test_merged_shards_equal_one_run_and_are_gated(runs, shards, tmp_path, capsys):
    assert main(["merge", "artifacts"]) == 1
    assert "gate threshold[t:accuracy]: FAIL: 0.75" in capsys.readouterr().out
    bundle, whole = merged(tmp_path), runs[0]
    manifest = bundle.read_manifest()
    for key in ("suites", "gates", "gating", "settings", "invocation", "backend", "status"):
        assert manifest[key] == whole.manifest[key]
    assert sorted(map(json.dumps, read_raw(bundle.raw_path))) == sorted(map(json.dumps, whole.rows))
    assert [each["run_id"] for each in manifest["merged_from"]] == [s.run_id for s in shards]
    assert main(["verify", bundle.run_id]) == 0
    assert main(["verify", str(shards[0].manifest_path)]) == 0


def edited(bundle, change, rows=None):
    manifest = bundle.read_manifest()
    if rows is not None:
        bundle.raw_path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        manifest["raw_sha256"] = bundle.raw_sha256()
    change(manifest)
    bundle.write_manifest(manifest)


def refusal(capsys, tmp_path, *named):
    assert main(["merge", *(named or ["artifacts"])]) == 4
    assert not (tmp_path / "results").exists()
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda m: m["settings"].update(seed=1), "seed was 0 and is now 1"),
        (lambda m: m["backend"].update(heuristic="other"), "the model's heuristic"),
        (lambda m: m["suites"]["t"].update(data_sha256="0" * 64), "suite t data_sha256"),
        (lambda m: m["gating"]["thresholds"].update(sha256="0" * 64), "the gate thresholds"),
        (lambda m: m.update(git={"commit": "abc", "dirty": False}), "the commit"),
        (lambda m: m["shard"].update(count=4), "the number of shards"),
        (lambda m: m["shard"].update(index=1), "overlap"),
        (lambda m: m.update(status="incomplete"), "--resume"),
        (lambda m: m.update(raw_sha256="0" * 64), "has changed"),
    ],
)
def test_mixed_or_unfinished_shards_are_refused(shards, tmp_path, capsys, change, said):
    edited(shards[1], change)
    assert said in refusal(capsys, tmp_path)


def test_overlaps_and_gaps_are_refused(runs, shards, tmp_path, capsys):
    paths = [str(shard.manifest_path) for shard in shards]
    assert "gap: 2/3 not given" in refusal(capsys, tmp_path, paths[0], paths[2])
    assert "overlap" in refusal(capsys, tmp_path, *paths, paths[0])
    assert "not a shard" in refusal(capsys, tmp_path, str(runs[0].bundle.manifest_path))
    first, second = (list(read_raw(shard.raw_path)) for shard in shards[:2])
    edited(shards[1], lambda _: None, [*second, first[0]])
    assert "twice" in refusal(capsys, tmp_path)
    edited(shards[1], lambda _: None, second[1:])
    assert "gap" in refusal(capsys, tmp_path)


def test_a_baseline_judges_each_shard_and_the_whole(project):
    prepared(project.folder)
    baseline = "--baseline=results/main.baseline.jsonl"
    assert project.benchproof("accept", project.run(*RUN[:3]).bundle.run_id, "--reason=x").code == 0
    project.write_rows("t.jsonl", CASES[:-1])
    parts = [project.run(*RUN[:3], baseline, f"--shard={n}/2") for n in (1, 2)]
    assert [(part.code, "DROPPED 1 of" in part.output) for part in parts] == [(0, True)] * 2
    whole = project.benchproof("merge", "results")
    assert whole.code == 0
    assert whole.manifest["gates"][0]["counts"] == {"vanished": 1}
    assert whole.manifest["gates"][0]["n"] == 39


@pytest.mark.parametrize(
    ("shard", "said"), [("0/2", "I from 1 to N"), ("1/41", "40 shards at most")]
)
def test_a_shard_that_cannot_be_is_a_usage_error(project, shard, said):
    result = prepared(project.folder).run(*RUN, f"--shard={shard}")
    assert (result.code, result.bundles) == (4, [])
    assert said in result.output


def test_what_shards_count_is_added_up(shards, tmp_path):
    for shard, replies, dirty in zip(shards, (1, 4, 4), (False, True, False), strict=True):
        manifest = shard.manifest()
        manifest.backend.remarks = [Remark("thinking in 2 steps"), context_remark(replies)]
        shard.write_manifest(manifest.replace(git=Git(commit="abc", dirty=dirty)))
    main(["merge", "artifacts"])
    manifest = merged(tmp_path).read_manifest()
    assert manifest["backend"]["remarks"] == ["thinking in 2 steps", "context ran out in 9 replies"]
    assert manifest["git"]["dirty"]


def test_each_model_is_merged_with_its_pictures(project):
    project.write(
        "benchproof.toml", '[profiles.a]\nbackend="oracle"\n[profiles.b]\nbackend="decoy"'
    )
    for n in (1, 2):
        words = ("--suite=handwriting", "--limit=4", "--model=a", "--model=b")
        project.run(*words, f"--shard={n}/2", f"--results-dir=artifacts/{n}")
    result = project.benchproof("merge", "artifacts")
    manifests = [bundle.read_manifest() for bundle in result.bundles]
    assert {m["backend"]["name"]: m["bars"][0]["value"] for m in manifests} == {
        "oracle": 1,
        "decoy": 0,
    }
    assert len(list((project.folder / "results" / "images").glob("[!.]*"))) == 4


def test_shards_set_a_model_up_alike_and_one_may_be_all_skips(project):
    model = """
        from benchproof.backends.mock import Mock
        class Model(Mock):
            async def open(self, needs):
                self.seen = len(needs.cases)
            def identity(self):
                return {"cases": self.seen}
    """
    project.write("own.py", model)
    project.write_rows("t.jsonl", CASES[:3])
    tests = """
        @pytest.mark.scored
        @pytest.mark.parametrize("case", load_cases("t.jsonl"))
        async def test_it(bench_model, case):
            if case.id == "t1":
                pytest.skip("not today")
            assert_choice(await bench_model.decide(case.state, case.question), case.label)
    """
    for n in (1, 2):
        result = project.guest(tests, "--bench-backend=own:Model", f"--bench-shard={n}/2")
        assert result.code == 0, result.output
    result = project.benchproof("merge", "results")
    assert (result.code, len(result.rows)) == (0, 2), result.output
    assert result.manifest["skipped"] == {"t": "1 cases: not today"}
