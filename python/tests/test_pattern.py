import copy
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ashlab
from ashlab import Pattern, Soup

RULE_FILE = "@RULE Grow\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n"


def test_running_a_pattern_leaves_it_unchanged():
    start = Pattern("r-pentomino")
    assert (start[1103].population, start.population, start[1103].generation) == (116, 5, 1103)
    assert Pattern("gosper-gun")[1e30].generation == 10**30
    assert Pattern("gosper-gun")["1e12"].population == 166_666_666_713
    with pytest.raises(AttributeError):
        start.population = 3
    with pytest.raises(TypeError):
        list(start)


def test_every_kind_of_source_gives_the_same_glider():
    glider = Pattern("bo$2bo$3o!")
    for name in ["g.rle", "g.mc", "g.rle.gz", "g.cells", "g.png"]:
        glider.save(name)
        assert Pattern(name) == Pattern(Path(name)) == Pattern(Path(name).read_bytes()) == glider
    for source in [glider.to_rle(), glider.to_macrocell(), ".O.\n..O\nOOO", glider.to_numpy().tolist(), glider]:
        assert Pattern(source) == glider
    assert Pattern("glider").apgcode == Pattern("xq4_153").apgcode == glider.apgcode == "xq4_153"


def test_moves_and_turns_agree_with_numpy():
    soup = Pattern(Soup(0.5, (7, 4)), rule="p2life", seed=2)
    cells = soup.to_numpy()
    for quarters in range(-1, 5):
        assert np.array_equal(soup.rotate(quarters), np.rot90(cells, -quarters))
    assert np.array_equal(soup.flip_x(), cells[:, ::-1]) and np.array_equal(soup.flip_y(), cells[::-1])
    assert soup.rotate().rotate().rotate().rotate() == soup == soup.shift(10**30, 5).shift(-(10**30), -5)
    assert np.array_equal(soup.shift(10**30, 0), cells)
    assert soup.shift(3, -2).cells() == {(x + 3, y - 2): state for (x, y), state in soup.cells().items()}


def test_operators_are_those_of_sets():
    a, b = (Pattern(Soup(0.5, (70, 9)), seed=seed).shift(seed, 0) for seed in (1, 2))
    own, other = a.cells().keys(), b.cells().keys()
    assert (a | b).cells().keys() == own | other
    assert (a & b).cells().keys() == own & other
    assert (a - b).cells().keys() == own - other
    assert not a - a
    with pytest.raises(ashlab.InputError, match="outside box:8x8"):
        Pattern(grid="box:8x8") | a
    with pytest.raises(ashlab.InputError, match="in states that B3/S23 lacks"):
        a | Pattern("x = 1, y = 1, rule = p2life\nB!")


def test_equality_and_hashing_look_at_cells_and_rule():
    glider = Pattern("glider")
    assert glider[4 * 10**12] == glider.shift(10**12, 10**12) != glider
    assert len({Pattern("pulsar")[generation] for generation in [0, 1, 2, 3, 3 * 10**15]}) == 3
    assert glider != Pattern("glider", rule="HighLife") and glider != "glider"


def test_a_pickle_needs_no_file():
    Path("Grow.rule").write_text(RULE_FILE)
    models = [Pattern(rule="resources")[3], Pattern(rule="graph-life")]
    patterns = [Pattern([[1]], rule="Grow"), *models, Pattern("gosper-gun")[2**70]]
    packed = pickle.dumps(patterns)
    Path("Grow.rule").unlink()
    for pattern, again in zip(patterns, pickle.loads(packed), strict=True):
        assert (again[5], again.name, again.generation) == (pattern[5], pattern.name, pattern.generation)
        assert copy.deepcopy(pattern) == pattern


def test_a_pickle_of_version_1_opens(root):
    pattern, universe, game = pickle.loads((root / "python/tests/fixtures/version-1.pickle").read_bytes())
    assert (pattern.name, pattern.generation, pattern.population) == ("Gosper glider gun", 30, 41)
    assert (universe.generation, universe.pattern.nodes, universe.pattern.params["infection"]) == (1, list("abc"), 1)
    assert universe.to_numpy().tolist() == [1, 1, 0] and universe.fields["people"].tolist() == [1, 2, 3]
    assert game.moves == ["pass"]


def test_identify_has_the_keys_of_the_command_line(command):
    for name in ["copperhead", "r-pentomino", "gosper-gun"]:
        identity = Pattern(name).identify()
        expected = command(f"identify {name}")
        del expected["interrupted"]
        assert {key: getattr(identity, key) for key in expected} == expected
    assert Pattern("acorn").identify(budget=50).kind == "unknown"


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        (ValueError, "did you mean glider", lambda: Pattern("glidr")),
        (ValueError, "line 2: unexpected `\\?`", lambda: Pattern("x = 3, y = 1\n3o?!")),
        (OSError, "cannot read no/such.rle", lambda: Pattern("no/such.rle")),
        (ValueError, "unknown rule", lambda: Pattern("glider", rule="nonsense")),
        (ValueError, "0 or more, not -1", lambda: Pattern("glider")[-1]),
        (ValueError, "not 1.5", lambda: Pattern("glider")[1.5]),
        (ValueError, "outside the grid", lambda: Pattern("glider", grid="box:5x5").shift(9, 0)),
        (ValueError, "state 2 is out of range", lambda: Pattern(Pattern([[2]], rule="p2life"), rule="Life")),
        (ashlab.LimitError, "a view takes a part", lambda: Pattern("gosper-gun")[1e12].to_numpy()),
        (ashlab.LimitError, "seed must be below", lambda: Pattern(seed=2**64)),
    ],
)
def test_errors_are_ordinary_exceptions(kind, words, call):
    with pytest.raises(kind, match=words) as caught:
        call()
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), ashlab.Error)


def test_a_warning_points_at_the_caller():
    with pytest.warns(UserWarning, match="only in a comment") as caught:
        Pattern("glider", rule="HighLife").save("glider.cells")
    assert caught[0].filename == __file__


def test_only_the_live_cells_of_a_history_pattern_go_into_life():
    traced, glider = Pattern("glider", rule="LifeHistory")[12], Pattern("glider")[12]
    assert traced.population > 5
    assert Pattern(traced, rule="Life") == Pattern(traced.to_rle(), rule="Life") == Pattern() | traced == glider


def test_a_zip_file_gives_the_pattern_that_is_picked():
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("blinker.rle", "#C [[ PASTE 2o$2o! 9 9 ]]\n3o!")
        archive.writestr("block.rle", "2o$2o!")
    assert Pattern("two.zip", pick="block").population == 4
    assert Pattern("two.zip", pick="blinker", ignore_script=True).population == 3


def test_the_text_of_a_table_file_is_a_rule():
    table = "n_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n"
    assert Pattern({(0, 0)}, rule=table)[1].population == 5


def test_every_built_in_model_has_a_picture():
    patterns = [Pattern(), Pattern("gosper-gun")[1e9], *(Pattern(rule=name) for name in ashlab.models())]
    assert all(pattern._repr_png_().startswith(b"\x89PNG") for pattern in patterns)
    assert all(Pattern(name) for name in ashlab.patterns())


def test_an_option_added_to_the_library_s_table_is_a_keyword(monkeypatch):
    kinds = {"mirror": "switch", "margin": "value", "layer": "list"}
    monkeypatch.setattr(ashlab._options, "_KINDS", ashlab._options._KINDS | kinds)
    spec = ashlab._options.Setup("glider", {"mirror": True, "margin": 0, "layer": {"a": 0.5}}).spec
    assert spec["options"] == [("mirror", ""), ("margin", "0"), ("layer", "a=0.5")]


def test_pictures_to_publish(tmp_path):
    from PIL import Image

    ashlab.Pattern("glider").save(tmp_path / "loop.gif", theme="light", fps=10)
    with Image.open(tmp_path / "loop.gif") as loop:
        assert (loop.n_frames, loop.info["duration"], loop.convert("RGB").getpixel((1, 1))) == (4, 100, (255, 255, 255))
    ash = ashlab.Pattern("r-pentomino")[1103]
    for picture, width in [({}, 113), ({"view": "all"}, 517)]:
        ash.save(tmp_path / "ash.png", cell_size=1, **picture)
        with Image.open(tmp_path / "ash.png") as still:
            assert still.width == width
        assert ashlab.Pattern(tmp_path / "ash.png") == ash


def test_a_viewer_for_a_notebook_is_one_frame_that_holds_the_pattern():
    html = ashlab.Pattern('#N "><b>\nx = 3, y = 1\n3o!').viewer(theme="light")._repr_html_()
    assert html.startswith("<iframe ") and html.count('"') == 6 and "3o!" in html and "<b>" not in html
