//! `compose`, the reactions of `collide`, and the circuits of `identify`.

use serde_json::{Value, json};

use crate::Folder;

fn cells(folder: &Folder, file: &str) -> String {
    folder.read(file).lines().filter(|line| !line.starts_with('#')).collect()
}

#[test]
fn patterns_are_placed_turned_and_timed() {
    let folder = Folder::new();
    folder.stdout("compose block@0,0 glider@5,-1,flip-x blinker@-4,0,gen=1 -o all.rle");
    assert!(folder.read("all.rle").starts_with("#CXRLE Pos=-3,-1"));
    assert_eq!(cells(&folder, "all.rle"), "x = 11, y = 3, rule = B3/S23o8bo$o2b2o3bo$o2b2o3b3o!");
    folder.stdout("compose glider@stream=3x40 -o stream.rle");
    let stream = folder.json("identify stream.rle");
    assert_eq!((&stream["objects"], &stream["width"]), (&json!({"xq4_153": 3}), &json!(23)));
    for (options, cause) in [
        ("block block@1,1", "overlap near (1, 1)"),
        ("block@--5,3", "-5"),
        ("blinker@gen=2 --grid box:8x8", "on the plane"),
        ("glider@stream=1000x1e7", "generations long"),
        ("block@3", "two coordinates"),
        ("block@0,0,sideways", "no part of a place"),
        ("block highlife-bomber@30,0", "pattern 2 is in B36/S23"),
        ("block@stream=2x30", "needs a spaceship"),
        ("r-pentomino --rewind 1", "can be run backward"),
        ("block@1,0 --rule BBM", "an even number"),
    ] {
        assert!(folder.failure(&format!("compose {options}")).contains(cause), "{options}");
    }
}

#[test]
fn a_synthesis_runs_backward_and_then_gives_itself() {
    let folder = Folder::new();
    for name in ["pentadecathlon-synthesis", "lwss", "caterer-synthesis", "snark"] {
        folder.stdout(&format!("compose {name} --rewind 101 -o earlier.rle"));
        folder.stdout("run earlier.rle -g 101 -o again.rle");
        folder.stdout(&format!("convert {name} same.rle"));
        assert_eq!(cells(&folder, "again.rle"), cells(&folder, "same.rle"), "{name}");
    }
    let parting = "compose glider@4,4 glider@-1,-1,half --rewind 40";
    assert!(folder.failure(parting).contains("would have met"));
}

#[test]
fn a_view_crops_a_saved_pattern_also_out_of_a_giant() {
    let folder = Folder::new();
    folder.stdout("run gosper-gun -g 30e20 -o giant.mc");
    folder.stdout("convert giant.mc gun.rle --view 0,0,36,9");
    folder.stdout("compose giant.mc --crop 0,0,36,9 -o same.rle");
    folder.stdout("run gosper-gun -g 300 --view 0,0,36,9 -o run.rle");
    folder.stdout("convert gosper-gun start.rle");
    for file in ["gun.rle", "same.rle", "run.rle"] {
        assert_eq!(cells(&folder, file), cells(&folder, "start.rle"), "{file}");
    }
}

#[test]
fn what_is_made_must_have_the_arrangement() {
    let folder = Folder::new();
    assert_eq!(folder.json("collide glider glider --makes block --makes block --only")["matching"], 2);
    assert_eq!(folder.json("collide glider glider --makes bi-block")["matching"], 1);
}

/// Each reaction that is listed, as a file.
pub(crate) fn reactions(folder: &Folder, options: &str) -> Vec<(String, Value)> {
    let found = folder.json(&format!("collide {options}"))["collisions"].as_array().unwrap().clone();
    assert!(!found.is_empty(), "{options}");
    let saved = |(number, reaction): (usize, Value)| {
        folder.write(&format!("{number}.rle"), reaction["rle"].as_str().unwrap());
        (format!("{number}.rle"), reaction)
    };
    found.into_iter().enumerate().map(saved).collect()
}

#[test]
fn catalysts_absorb_a_gun_a_stream_and_a_ship() {
    let folder = Folder::new();
    for (source, period) in [("gosper-gun", 30), ("glider@stream=6x20", 1), ("lwss", 1), ("simkin-gun", 120)] {
        let found = reactions(&folder, &format!("{source} --goal absorb --using eater"));
        assert!(found[0].1["added"].as_array().unwrap().iter().all(|name| name == "eater"));
        let identity = folder.json(&format!("identify {}", found[0].0));
        assert_eq!((&identity["kind"], &identity["period"]), (&json!("settles"), &json!(period)), "{source}");
    }
}

#[test]
fn a_herschel_gets_catalysts_or_a_glider() {
    let folder = Folder::new();
    for (file, reaction) in reactions(&folder, "herschel --goal emit") {
        let circuit = &folder.json(&format!("identify {file}"))["circuits"][0];
        assert_eq!(
            (&circuit["inputs"][0]["object"], &circuit["outputs"][0]["object"]),
            (&json!("herschel"), &json!("glider"))
        );
        assert_eq!(reaction["added"].as_array().unwrap().len(), 1);
    }
    for (_, reaction) in reactions(&folder, "herschel glider --makes nothing --window 12") {
        assert_eq!(reaction["kind"], "dies");
    }
}

#[test]
fn three_gliders_make_a_pentadecathlon_on_any_number_of_threads() {
    let folder = Folder::new();
    let [one, two] = [1, 2]
        .map(|threads| reactions(&folder, &format!("--makes pentadecathlon --only --window 4 --threads {threads}")));
    assert_eq!(one, two);
    assert_eq!((one[0].1["added"].as_array().unwrap().len(), &one[0].1["objects"]), (3, &json!({"xp15_4r4z4r4": 1})));
    folder.stdout(&format!("compose {} --rewind 500", one[0].0));
    assert_eq!(reactions(&folder, "--makes beehive --only")[0].1["added"], json!(["glider", "glider"]));
}

#[test]
fn a_reaction_that_cannot_be_looked_for_says_why() {
    let folder = Folder::new();
    for (options, cause) in [
        ("glider", "two patterns, or a goal"),
        ("glider acorn", "only the first pattern"),
        ("block --goal absorb", "no reaction"),
        ("glider --goal absorb --using blinker", "must be a still life"),
        ("glider --goal absorb --gliders 1 --catalysts 1", "cannot both"),
        ("gosper-gun --goal emit", "only absorb"),
        ("glider glider glider --rule p2life", "two states"),
        ("glider --goal eat", "not a goal"),
        ("glider --makes gosper-gun", "must settle"),
    ] {
        assert!(folder.failure(&format!("collide {options}")).contains(cause), "{options}");
    }
}

#[test]
fn circuits_have_their_published_repeat_times() {
    let folder = Folder::new();
    for (name, role, repeat_time) in [
        ("snark", "reflector", 43),
        ("rectifier", "reflector", 106),
        ("p5-bumper", "reflector", 35),
        ("f117", "conduit", 63),
        ("l156", "conduit", 62),
        ("rx202", "conduit", 201),
        ("syringe", "converter", 78),
    ] {
        let circuit = &folder.json(&format!("identify {name}"))["circuits"][0];
        assert_eq!((&circuit["role"], &circuit["repeat_time"]), (&json!(role), &json!(repeat_time)), "{name}");
    }
    assert_eq!(folder.json("identify l156")["circuits"][0]["outputs"][0]["timing"], 156);
    assert_eq!(folder.json("identify syringe")["circuits"][0]["shorter_delays"], json!([74, 75]));
    let colours = ["snark", "p5-bumper", "p8-bouncer"]
        .map(|name| folder.json(&format!("identify {name}"))["circuits"][0]["changes_colour"].clone());
    assert_eq!(colours, [false, false, true]);
}

#[test]
fn a_device_alone_is_tried_with_gliders() {
    let folder = Folder::new();
    let with_glider = folder.json("identify snark")["circuits"][0].clone();
    folder.stdout("run snark -g 400 -o after.rle");
    folder.stdout("compose after.rle --crop -2,-2,34,34 -o bare.rle");
    let bare = folder.json("identify bare.rle")["circuits"][0].clone();
    assert_eq!(bare["repeat_time"], 43);
    for side in ["inputs", "outputs"] {
        assert_eq!(
            (&bare[side][0]["lane"], &bare[side][0]["direction"]),
            (&with_glider[side][0]["lane"], &with_glider[side][0]["direction"])
        );
    }
    assert_eq!(folder.json("identify eater")["circuits"][0]["role"], "eater");
    assert!(folder.json("identify beehive")["circuits"].is_null());
}

#[test]
fn a_guns_lane_and_timing_follow_it_when_it_is_moved() {
    let folder = Folder::new();
    let output = |place: &str| {
        folder.stdout(&format!("compose gosper-gun@{place} -o gun.rle"));
        folder.write("gun.rle", folder.read("gun.rle").replace("Gen=7", ""));
        let port = folder.json("identify gun.rle")["circuits"][0]["outputs"][0].clone();
        (
            port["direction"].as_str().unwrap().to_owned(),
            port["lane"].as_i64().unwrap(),
            port["timing"].as_i64().unwrap(),
        )
    };
    let (direction, lane, timing) = output("0,0");
    assert_eq!(direction, "SE");
    assert_eq!(output("0,5"), (direction.clone(), lane - 5, timing));
    assert_eq!(output("1,1"), (direction.clone(), lane, (timing - 4).rem_euclid(30)));
    assert_eq!(output("0,0,gen=7"), (direction, lane, (timing - 7).rem_euclid(30)));
}

#[test]
fn a_part_that_runs_backward_keeps_its_rule() {
    let folder = Folder::new();
    folder.write("wall.rle", "x = 2, y = 1, rule = LifeHistory\nFD!");
    folder.stdout("compose glider@gen=-4 wall.rle@20,0 --rule LifeHistory -o both.rle");
    assert!(["LifeHistory", "FD"].iter().all(|part| folder.read("both.rle").contains(part)));
}

#[test]
fn blocks_keep_their_places_on_a_bounded_grid() {
    let folder = Folder::new();
    for side in [10, 12] {
        folder.write(&format!("{side}.rle"), format!("#CXRLE Pos=-1,-1\nx = 1, y = 1, rule = BBM:T{side},{side}\no!"));
    }
    assert!(folder.failure("compose 10.rle 12.rle@3,3").contains("would act differently"));
    folder.stdout("compose 10.rle 10.rle@3,3 -o both.rle");
    assert_eq!(folder.run("both.rle -g 0")["population"], 2);
}

#[test]
fn many_objects_collide_within_the_budget() {
    assert_eq!(Folder::new().json("collide glider glider glider glider glider --budget 10")["complete"], false);
}

#[test]
fn gliders_that_destroy_each_other_are_not_eaten() {
    let circuit = &Folder::new().json("identify eater")["circuits"][0];
    assert_eq!((&circuit["repeat_time"], &circuit["shorter_delays"]), (&json!(14), &json!([])));
}

#[test]
fn a_ghost_herschel_is_no_input() {
    let folder = Folder::new();
    folder.write("ghost.rle", "x = 3, y = 4\no$o$3o$2bo!");
    folder.stdout("compose syringe ghost.rle@29,10 -o marked.rle");
    assert_eq!(folder.json("identify marked.rle")["circuits"][0]["repeat_time"], 78);
}

#[test]
#[ignore = "slow"]
fn slow_no_reaction_is_listed_twice() {
    let found = reactions(&Folder::new(), "herschel --goal emit --using eater --using block --catalysts 2");
    let different: std::collections::BTreeSet<_> = found.iter().map(|(_, one)| one["rle"].as_str()).collect();
    assert_eq!(different.len(), found.len());
}
