"""Fits, sensitivity analyses, thresholds and designs, here and on an executor."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas
import pytest

import ashlab

EXAMPLES = Path(__file__).parents[2] / "examples"
OUTBREAK = {"rule": "outbreak", "grid": "graph:complete:60"}


def test_a_fit_gives_tables_and_a_report_whose_call_repeats_it():
    cases = pandas.Series([5, 11, 19, 22, 18, np.nan, 9], pandas.date_range("2024-03-01", periods=7))
    scenarios = {"shots": {"vaccination": 0.9, "vaccination_day": 1}}
    asked = {"vary": {"beta": "log-normal(1,1)"}, "noise": "poisson", "scenarios": scenarios, "samples": 50}
    found = ashlab.fit(**OUTBREAK, observed={"infected": cases}, forecast=2, **asked, seed=1)
    draws, forecast = pandas.DataFrame(found.draws), pandas.DataFrame(found.forecast)
    assert found.limits["R0"][0] < 2 * found.params["beta"] < found.limits["R0"][1]
    assert np.allclose(draws.R0, 2 * draws.beta) and forecast.date.max() == "2024-03-09"
    assert found.scenarios["shots"]["cases"]["difference_limits"][1] < 0 and "95% interval" in str(found)
    assert pandas.DataFrame(found.table()).set_index("name").high["R0"] == found.limits["R0"][1]
    assert len(found.figure().axes) >= 3

    found = ashlab.fit(**OUTBREAK, observed={"infected": cases.to_numpy()}, **asked, output="fit.html")
    call = Path("fit.html").read_text().split('<pre class="code">')[1].split("</pre>")[0]
    assert eval(call.replace("&#39;", "'").replace("&quot;", '"')).limits == found.limits


def test_a_data_frame_is_a_table_of_points():
    points = pandas.DataFrame({"x1": [0.5, 1.5, 1.0], "x2": [1, 2, 0]}, index=[7, 8, 9])
    options = {"rule": EXAMPLES / "ishigami.toml", "track": {"z": "x1 + 10 * x2"}, "runs": 1}
    assert ashlab.sweep(vary=points, **options).rows["z"].tolist() == [10.5, 21.5, 1]
    assert ashlab.sweep(points=dict(points), vary={"x3": [0, 1]}, **options).runs == 6
    filled = ashlab.sweep(vary={"x1": (0, 1), "x2": (0, 1)}, samples=8, **options).rows
    assert sorted((8 * filled["x1"]).astype(int)) == list(range(8))
    with pytest.raises(ashlab.InputError, match="equally long"):
        ashlab.sweep(points={"x1": [1, 2], "x2": [1]}, **options)


def test_indices_come_as_a_table():
    found = ashlab.sensitivity(
        rule=EXAMPLES / "ishigami.toml", vary={"x1": None, "x2": None}, samples=256, runs=1, seed=1
    )
    table = pandas.DataFrame(found.table()).set_index("name")
    assert table.total["x2"] == pytest.approx(6.125 / 6.625, abs=0.03) and (table.total_low < table.total_high).all()
    assert len(found.rows["y"]) == 1024 and found.noise is None


@pytest.mark.filterwarnings("ignore")
def test_an_executor_gives_the_very_same_results():
    fire = {"rule": "forest-fire", "vary": {"density": (0.3, 0.9)}, "measure": "crossed", "until_settled": True}
    calls = [
        lambda **more: ashlab.fit(
            **OUTBREAK, vary={"beta": None}, observed={"infected": [5, 9, 14]}, samples=50, **more
        ),
        lambda **more: ashlab.sensitivity(**OUTBREAK, vary={"beta": None}, morris=True, samples=8, **more),
        lambda **more: ashlab.threshold(**fire, sizes=[4, 8, 16], runs=40, **more),
        lambda **more: ashlab.collide("gosper-gun", goal="absorb", **more).summary,
        lambda **more: ashlab.collide("r-pentomino", makes="nothing", gliders=1, window=8, **more).summary,
        lambda **more: json.dumps(ashlab.tune(games=16, nodes=50, **more)),
    ]

    class Counting(ThreadPoolExecutor):
        batches = 0

        def submit(self, *arguments):
            self.batches += 1
            return super().submit(*arguments)

    for call in calls:
        with Counting(2) as executor:
            assert call(seed=1, executor=executor) == call(seed=1) and executor.batches > 0


def test_a_study_runs_on_an_executor():
    with ThreadPoolExecutor(2) as executor:
        study = ashlab.reproduce("life", "report", quick=True, executor=executor, seed=1)
    assert study.results[0]["value"] == pytest.approx(0.0287, abs=0.001)
    assert "ashlab sweep --rule Life" in Path(study.files[0]).read_text()


def test_the_games_of_a_study_run_on_an_executor():
    with ThreadPoolExecutor(2) as executor:
        study = ashlab.reproduce("strategies", "report", quick=True, executor=executor, seed=1)
    assert study.results[-1]["quantity"].endswith("one more pi-heptomino")
    assert study.results[5]["quantity"].endswith("mirror") and study.results[5]["value"] < 30


def test_a_varied_parameter_replaces_its_value_in_params():
    common = {"rule": "sir", "grid": "box:9x9", "vary": {"infection": [0.1, 0.9]}, "generations": 5, "seed": 1}
    both = ashlab.sweep(params={"infection": 0.5, "recovery": 0.3}, runs=2, **common)
    assert (
        both.rows["population"].tolist()
        == ashlab.sweep(params={"recovery": 0.3}, runs=2, **common).rows["population"].tolist()
    )
