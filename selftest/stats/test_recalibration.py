import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from benchproof.core.json_types import digest
from benchproof.records import as_row
from benchproof.stats import recalibration
from benchproof.stats.recalibration import fit_temperature
from selftest.bundles import command, store
from selftest.stats.builders import decided


def read_decided(rows):
    return recalibration.read_decided(map(as_row, rows))


def simulated(n, temperature, sizes=(2, 3, 6), seed=0):
    """A model whose logits are the true ones times `temperature`."""
    rng = np.random.default_rng(seed)
    for index in range(n):
        logits = rng.normal(0, 2, sizes[index % len(sizes)])
        gold = rng.choice(len(logits), p=softmax(logits))
        given = {str(k): p for k, p in enumerate(softmax(logits * temperature).tolist())}
        yield decided(index, given, str(gold), item_sha256=digest(index), calls=[])


@pytest.mark.parametrize("temperature", [0.5, 1, 3])
def test_a_known_temperature_is_found(temperature):
    fit = fit_temperature(read_decided(simulated(4000, temperature)))
    calibrated = fit_temperature(read_decided(simulated(4000, 1)))
    assert fit.value == pytest.approx(temperature, rel=0.06)
    assert fit.nll_after == pytest.approx(calibrated.nll_before, abs=0.002)
    assert fit.ece_after < 0.025
    assert temperature == 1 or fit.ece_before > 0.1


def test_two_options_agree_with_logistic_regression():
    rows = list(simulated(500, 2.5, sizes=(2,)))
    given = np.array([list(row["grades"][0]["probabilities"].values()) for row in rows])
    gold = [int(row["grades"][0]["gold"]) for row in rows]
    odds = np.log(given[:, 1:] / given[:, :1])
    peer = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10).fit(odds, gold)
    fit = fit_temperature(read_decided(rows))
    assert fit.value == pytest.approx(1 / peer.coef_[0, 0], rel=1e-4)
    assert fit.nll_before == pytest.approx(log_loss(gold, given))
    # Held out, it can do no better than the fit does on its own rows.
    assert 0 < fit.nll_after - log_loss(gold, peer.predict_proba(odds)) < 0.01
    assert fit_temperature(read_decided(rows[::-1])) == fit


def test_an_option_ruled_out_does_not_move_the_temperature():
    rows = list(simulated(300, 2))
    fit = fit_temperature(read_decided([*rows, decided("x", {"a": 1.0, "b": 0.0}, "b")]))
    assert (fit.value, fit.ruled_out) == (
        pytest.approx(fit_temperature(read_decided(rows)).value),
        1,
    )
    one_hot = [decided(n, {"a": 1.0, "b": 0.0}, "a") for n in range(60)]
    assert fit_temperature(read_decided(one_hot)).value == 1


def test_show_gives_both_or_says_why_not(tmp_path, capsys):
    def shown(rows, *options):
        return command(capsys, "show", store(tmp_path, "a", rows).manifest_path, *options)[1]

    output = shown(simulated(1000, 3), "--target-accuracy=0.8")
    assert all(text in output for text in ("temperature 3.", "at least 80.0% of", "here it keeps"))
    output = shown(simulated(49, 3), "--calibration")
    assert all(text in output for text in ("too few rows: 49 answers", "at least 182"))
    output = shown(simulated(200, 0.1, (30,)), "--target-accuracy=0.9")
    assert "the data cannot support one for 90.0%: at no confidence" in output
