import pytest

import ashlab


def test_parts_are_placed_and_run_backward():
    glider = ashlab.Pattern("glider")
    both = ashlab.compose("block@20,0", (glider, "0,0,gen=-8"))
    assert both.population == 9
    assert both[8].crop(-5, -5, 15, 15) == glider
    assert glider.rewind(40)[40] == glider
    with pytest.raises(ashlab.InputError, match="overlap"):
        ashlab.compose("block", "block@1,0")


def test_a_gun_gets_an_eater(tmp_path):
    found = ashlab.collide("gosper-gun", goal="absorb", using="eater")
    assert found[0].added == ["eater"]
    assert found[0].pattern[300] == found[0].pattern[330]
    found.save(tmp_path / "eaten.rle")
    assert ashlab.Pattern(tmp_path / "eaten.rle") == found[0].pattern


def test_collisions_are_listed_and_filtered():
    assert len(ashlab.collide("glider", "glider")) == 71
    assert len(ashlab.collide("glider", "glider", makes="nothing")) == 28
    assert ashlab.collide(makes="pond", only=True)[0].objects == {"xs8_6996": 1}


def test_an_identity_has_circuits_rules_and_an_infobox():
    snark = ashlab.Pattern("snark").identify()
    assert (snark.repeat_time, snark.circuits[0]["role"]) == (43, "reflector")
    glider = ashlab.Pattern("glider").identify()
    assert glider.min_rule == "B3aijn/S2ae3jnr"
    assert glider.infobox.startswith("{{Spaceship")


def test_a_census_takes_catagolues_soups_and_many_rules():
    census = ashlab.census(20, catagolue="k_ashlabSample01")
    assert census.samples["xp2_7e"][0] == 8
    assert ashlab.Pattern(census.longest[0].id) == census.longest[0].pattern
    ranking = ashlab.census_of_rules(["B3/S2..B3/S23"], 50, seed=1)
    assert [rule["rule"] for rule in ranking.rules] == ["B3/S23", "B3/S2"]
