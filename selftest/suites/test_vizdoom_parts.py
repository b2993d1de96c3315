"""The ViZDoom suites' parts that need no engine: bands, wording, loading, figures and batching."""

import asyncio
import subprocess
import sys
import time
import tomllib
from importlib import metadata

import pytest
from scipy import stats

from benchproof.backends import batching
from benchproof.core.downloads import MissingData
from benchproof.core.errors import BadInput
from benchproof.records import Metric
from benchproof.records.attempts import Attempt, running
from benchproof.suites.vizdoom import engines, protocol, suite
from benchproof.suites.vizdoom.protocol import DEFEND, HEALTH, Thing, View
from benchproof.suites.vizdoom.references import REFERENCES
from benchproof.suites.vizdoom.report import report
from benchproof.suites.vizdoom.suite import DoomSettings
from benchproof.suites.vizdoom.wording import SHIPPED, Wording
from selftest.suites.reports import row_with, texts


@pytest.fixture
def load(monkeypatch):
    monkeypatch.setattr(metadata, "version", lambda _: protocol.ENGINE_VERSION)
    return lambda **settings: suite.DEFEND.load(DoomSettings(**settings))


def view(*things):
    return View(things=things, depths=(0, 3, 1), health=76, ammo=19, kills=4)


def test_each_band_has_the_protocols_edges():
    across = (0.199, 0.2, 0.439, 0.44, 0.56, 0.561, 0.8, 0.801)
    assert [protocol.position_band(x) for x in across] == [0, 1, 1, 2, 2, 3, 3, 4]
    sizes = (0.12, 0.121, 0.25, 0.251, 0.45, 0.451)
    assert [protocol.range_band(size) for size in sizes] == [0, 1, 1, 2, 2, 3]
    assert [protocol.depth_band(d) for d in (11.5, 12, 23.5, 24, 44.5, 45)] == [0, 1, 1, 2, 2, 3]


def test_the_shipped_wording_renders():
    said = Wording.load().describe(HEALTH, view(Thing("Medikit", 4, 0)), "turn left")
    assert said == (
        "In view, nearest first: One health pack far to the right, distant. The way is blocked on "
        "your left, open ahead and tight on your right. You have 76 health. "
        "Your last action was: turn left."
    )
    assert not Wording.load().is_vons


def test_vons_wording_renders_exactly(public_data):
    path = public_data / "vizdoom/von-wording.toml"
    file, wording = tomllib.loads(path.read_text()), Wording.load(path)
    assert wording.is_vons
    words, names, at, far = map(file.get, ("defend_the_center", "names", "positions", "ranges"))
    seen = view(Thing("Demon", 2, 3), Thing("MarineChainsawVzd", 0, 0))
    assert wording.describe(DEFEND, seen, "attack") == " ".join(
        [
            words["opening"],
            words["thing"].format(name=names["Demon"], position=at[2], range=far[3]),
            words["thing"].format(name=names["MarineChainsawVzd"], position=at[0], range=far[0]),
            words["status"].format(health=76, ammo=19, kills=4),
            file["previous_action"].format(action="attack"),
        ]
    )
    words, depths = file["health_gathering"], file["depths"]
    status = words["status"].format(left=depths[0], ahead=depths[3], right=depths[1], health=76)
    assert (
        wording.describe(HEALTH, view(), None) == f"{words['opening']} {words['nothing']} {status}"
    )
    asked = wording.question(HEALTH, "rule").wire()
    assert asked["instructions"] == words["rule"]
    assert list(asked["criteria"].items()) == list(words["criteria"].items())
    # Von's criteria state the rule, so they must not reach the other rubric.
    assert wording.question(HEALTH, "none") == Wording.load().question(HEALTH, "none")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("{health} health, ", "{armour} ", r"defend_the_center.status` can only use \{health\}"),
        ("{action}", "{action.__class__}", "can only use"),
        ("{action}", "{action:>999999999}", "can only use"),
        ("{action}", "{action", "write a brace that is text twice"),
        ("\nnothing =", "\nnothin =", "unknown field `nothin`"),
        ('"distant", ', "", "length 4"),
        ('"attack" = "The', '"fire" = "The', "criteria` needs exactly these keys: attack"),
        ("Demon =", "Imp =", "`names` needs exactly"),
        ("[names]", "[names", "not valid TOML"),
    ],
)
def test_a_faulty_wording_is_refused_with_its_key(tmp_path, load, old, new, fault):
    (tmp_path / "w.toml").write_text(SHIPPED.read_text().replace(old, new, 1))
    with pytest.raises(BadInput, match=fault):
        load(doom_wording=str(tmp_path / "w.toml"))


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"doom_seeds": (1, 1)}, "a seed twice"),
        ({"doom_seeds": (2**32,)}, "up to 4294967295"),
        ({"episodes_per_seed": 10**9}, "at most 10,000"),
        ({"doom_arms": ("frames",)}, "Did you mean frame"),
        ({"doom_wording": "absent.toml"}, "absent.toml"),
        ({"dagger_out": f"{__file__}/steps"}, "needs a folder"),
    ],
)
def test_unusable_options_are_refused(load, settings, fault):
    with pytest.raises(BadInput, match=fault):
        load(**settings)


def test_every_episode_has_its_own_seed_whatever_the_runs_seed(load):
    chosen = {"doom_seeds": (0, 5), "episodes_per_seed": 3, "doom_arms": ("both",)}
    cases = load(**chosen).cases
    assert len({case.id for case in cases}) == 24
    assert [cases[0].id, cases[-1].id] == [
        "defend_the_center-rule-text-0",
        "defend_the_center-none-frame-5-episode2",
    ]
    seeds = [case.seed for case in cases]
    assert (seeds[0], seeds[3], len(set(seeds))) == (0, 5, 6)
    assert seeds == seeds[:6] * 4 == [case.seed for case in load(**chosen, seed=9).cases]
    assert [bool(case.first_request().images) for case in cases] == [False] * 12 + [True] * 12


def test_another_wording_is_another_item(tmp_path, load):
    (tmp_path / "w.toml").write_text(SHIPPED.read_text().replace("distant", "remote"))
    shipped, other = load(), load(doom_wording=str(tmp_path / "w.toml"))
    assert shipped.facts["wording_sha256"] != other.facts["wording_sha256"]
    assert shipped.cases[0].content() != other.cases[0].content()


def test_without_the_engine_the_suite_says_how_to_get_it(monkeypatch):
    def absent(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "version", absent)
    with pytest.raises(MissingData, match=r"not installed: run `pip install vizdoom==1\.3\.1`"):
        suite.HEALTH.load(DoomSettings())


def test_another_version_is_skipped(project):
    project.write("site/vizdoom-1.3.2.dist-info/METADATA", "Name: vizdoom\nVersion: 1.3.2\n")
    project.env["PYTHONPATH"] = str(project.folder / "site")
    result = project.run("--suite=vizdoom-defend,triage", "--limit=1", "--backend=mock")
    assert result.code == 0
    assert "skipped vizdoom-defend: vizdoom 1.3.2 is installed" in result.output


def test_loading_does_not_import_the_engine():
    pytest.importorskip("vizdoom")
    code = """import sys
from benchproof.suites.vizdoom.suite import DoomSettings
from benchproof.suites.vizdoom.suite import DEFEND
DEFEND.load(DoomSettings()).cases[0].first_request()
sys.exit("vizdoom" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def row(seed, score, task="rule_text", calls=({"choice": "attack"},), outcome="measured", **facts):
    steps = sum("rotation" not in call for call in calls)
    facts = {"seed": seed, "rule_actions": "0" * steps, "von_wording": False} | facts
    named = {"id": f"{task}-{seed}", "slices": {"task": task}, "outcome": outcome}
    return row_with(**named, score=score, facts=facts, calls=calls)


def line(made, start):
    [found] = [each for each in texts(made.findings) if each.startswith(start)]
    return " ".join(found.split())


def test_means_and_the_paired_gap_match_scipy():
    rule, none = [9, 4, 7, 12, 6], [5, 3, 7, 6]
    rows = [row(seed, score) for seed, score in enumerate(rule)]
    rows += [row(seed, score, "none_text") for seed, score in enumerate(none)]
    made = report(DEFEND, [*rows, row(4, None, "none_text", outcome="error")])
    random = REFERENCES[DEFEND.name].random
    for name, expected in [
        ("kills_rule_text", stats.ttest_1samp(rule, 0)),
        ("rubric_gap_text", stats.ttest_rel(rule[:4], none)),
    ]:
        metric = made.metrics[name]
        assert (metric["low"], metric["high"]) == pytest.approx(expected.confidence_interval())
    lead = made.metrics["lead_over_random_rule_text"]
    theirs = stats.norm.ppf([(i + 0.5) / random.n for i in range(random.n)])
    theirs = random.mean + random.sd * theirs / theirs.std(ddof=1)
    welch = stats.ttest_ind(rule, theirs, equal_var=False).confidence_interval()
    assert (lead["low"], lead["high"]) == pytest.approx(welch)
    assert made.metrics["measured_score"]["value"] is None
    assert line(made, "rubric none, text ").endswith("WITHOUT 1 that did not finish")


def test_samples_of_one_game_do_not_narrow_the_interval():
    rows = [row(1, 3), row(2, 8), row(3, 5)]
    once, thrice = (report(DEFEND, rows * n).metrics["kills_rule_text"] for n in (1, 3))
    assert once == thrice


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([0, 1, 2, 1], "DOES NOT BEAT RANDOM play: -0.43 kills"),
        ([2, 2, 2], "DOES NOT BEAT RANDOM play by more than noise: +0.57"),
        ([12], "one episode cannot show"),
        ([8, 9, 10, 9], "beats random play: +7.57"),
    ],
)
def test_it_says_whether_random_play_was_beaten(scores, verdict):
    made = report(DEFEND, [row(seed, score) for seed, score in enumerate(scores)])
    assert line(made, "rubric rule, text:").startswith(f"rubric rule, text: {verdict}")
    assert made.findings[-1].is_warning == verdict.startswith("DOES NOT")


def test_reference_figures_say_how_they_differ():
    def von(rows):
        return line(report(DEFEND, rows), "published: Von").removeprefix("published: Von 8 9.00 ")

    same = [row(seed, 1, von_wording=True) for seed in DEFEND.seeds]
    assert von(same) == "wording of rubric rule, text; engine unknown"
    assert von(same[:2]) == "wording of rubric rule, text; other seeds; engine unknown"
    assert von([row(s, 1) for s in DEFEND.seeds]) == "different prompt; engine unknown"
    assert von([row(1, 1, "rule_frame", von_wording=True)]).startswith("different prompt")
    assert line(report(DEFEND, same[:2]), "oracle") == "oracle 2 10.50 same seeds"
    assert line(report(DEFEND, [row(1, 1)]), "oracle") == "oracle 8 11.125 other seeds"


def test_agreement_and_calibration_by_hand():
    def given(*shares):
        return {"probabilities": dict(zip(DEFEND.actions, shares, strict=True))}

    calls = [
        given(0.8, 0.1, 0.1),
        given(0, 0, 1) | {"rotation": 1},
        given(0.6, 0.4, 0),
        {"choice": "jump"},
    ]
    metrics = report(DEFEND, [row(1, 2, calls=calls, rule_actions="011")]).metrics
    assert metrics["rule_agreement_rule_text"]["value"] == pytest.approx(1 / 3)
    assert metrics["rule_agreement_rule_text"]["constant"] == pytest.approx(2 / 3)
    assert metrics["rule_ece_rule_text"]["value"] == pytest.approx((0.2 + 0.6) / 2)
    assert metrics["rule_brier_rule_text"]["value"] == pytest.approx((0.06 + 0.72) / 2)
    assert metrics["invalid_actions_rule_text"] == Metric(value=1, unit="count", n=3)
    assert not [name for name in metrics if "accuracy" in name]


def test_batches_hold_one_wave_within_the_bound_however_slow_an_engine_is(monkeypatch):
    class Idle:
        async def act(self, attempt, action):
            await engines.off_the_loop(attempt, lambda: time.sleep(0.05 * (attempt.id == "a0")))

    monkeypatch.setattr(engines, "Engine", Idle)
    monkeypatch.setattr(batching, "_PATIENCE_S", 0.01)
    batches, pool, cohort = [], engines.Engines(most=2), set()
    batcher = batching.Batcher(
        lambda batch: batches.append(" ".join(batch)) or [dict(enumerate(batch))]
    )

    async def episode(attempt, steps):
        running.ahead.set(attempt)
        async with pool.lend(attempt, attempt.id[0]) as engine:
            for _ in range(steps):
                await engine.act(attempt, "attack")
                await batcher.submit(attempt.id)
        cohort.discard(attempt)

    async def run(**lengths):
        attempts = [
            Attempt(suite="", id=id, position=n, cohort=cohort) for n, id in enumerate(lengths)
        ]
        cohort.update(attempts)
        await asyncio.gather(*map(episode, attempts, lengths.values()))

    asyncio.run(run(a0=3, a1=1, a2=1, b0=1, b1=2))
    assert batches == ["a0 a1", "a0 a2", "a0", "b0 b1", "b1"]
    assert batcher._patience_s == 0.01
