//! The lessons' claims are true, and their logic gates and Turing machine work.

use ashlab_analysis::Inquiry;
use ashlab_base::Control;
use ashlab_format::Pattern;

use super::board::{after, frames};
use super::placeholders::Placeholders;
use super::reading_list::escaped;
use super::{Course, Goal, LESSONS, Lesson, Step};

fn computation() -> Vec<Step> {
    Lesson::read(LESSONS[7]).unwrap().steps
}

#[test]
fn the_course_is_complete_and_has_no_placeholder_left() {
    let course = Course::load().unwrap();
    let ids: Vec<_> = course.lessons.iter().map(|lesson| &*lesson.id).collect();
    let expected = "history rules still-lifes oscillators spaceships guns collisions computation \
        self-replication variations applications p2life";
    assert_eq!(ids.join(" "), expected);
    for step in course.lessons.iter().flat_map(|lesson| &lesson.steps) {
        assert!(!step.boards.is_empty() && (1..=2).contains(&step.paragraphs.len()), "{}", step.heading);
        for text in step.paragraphs.iter().chain(step.task.iter().flat_map(|task| [&task.prompt, &task.praise])) {
            assert!(!text.contains(['{', '}']) && text.matches("**").count() % 2 == 0, "{text}");
        }
        assert!(step.paragraphs.iter().all(|text| !text.contains("click") && !text.contains("press ")));
        match step.task.as_ref().map(|task| &task.goal) {
            Some(Goal::Choose { options, answer }) => assert!(*answer < options.len()),
            Some(Goal::Make { wanted, min_population, example }) => {
                let identity = Inquiry::default().identify(example, &Control::default()).unwrap();
                assert!(identity.kind.to_string() == *wanted && identity.population >= *min_population);
            }
            _ => {}
        }
    }

    let page = serde_json::to_value(&course).unwrap();
    let step = &page["lessons"][1]["steps"][1];
    assert!(step["task"]["kind"] == "reach" && step["task"]["generation"] == 2);
    let keys = |value: &serde_json::Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(keys(&step["boards"][0]), "label start view rate");
    assert_eq!(keys(&page["reading"][0]), "key topic authors title year where link note bibtex");
}

#[test]
fn figures_agree_with_the_published_ones() {
    let text = "{acorn lifespan}; {r-pentomino remains}; {glider speed}; \
        {glider collisions glider}; {glider vanishings glider}";
    assert_eq!(Placeholders::default().fill(text).unwrap(), "5,206; 116; c/4 diagonal; 71; 28");
    for wrong in ["{glider", "{}", "{glider colour}", "{nothing period}", "{block speed}", "{glider population x}"] {
        assert!(Placeholders::default().fill(wrong).is_err(), "{wrong}");
    }
}

/// Whether gliders leave below the gate. Nothing else may, and the gate must run for ever.
fn output(gate: &Pattern, [_, top, _, height]: [i64; 4]) -> bool {
    let below = |pattern: &Pattern| pattern.cells().unwrap().iter().filter(|([_, y], _)| *y >= top + height).count();
    let [early, late] = [0, 1].map(|more| after(gate, 900 + 300 * more).unwrap());
    let (gained, escaped) = (late.cells().unwrap().len() - early.cells().unwrap().len(), below(&late) - below(&early));
    assert!(gained == escaped && [0, 50].contains(&gained), "{gained} new cells, of which {escaped} got out");
    assert_eq!(gained > 0, below(&late) > 0, "a stray glider got out");
    gained > 0
}

#[test]
fn the_gates_have_their_truth_tables() {
    let table = |step: &Step| {
        let rows = step
            .boards
            .iter()
            .map(|board| format!("{}: {}", board.label, output(&board.frames[0], board.printed_view)));
        rows.collect::<Vec<_>>()
    };
    let steps = computation();
    assert_eq!(table(&steps[0]), ["Input off: true", "Input on: false"]);
    assert_eq!(
        table(&steps[1]),
        ["A off, B off: false", "A off, B on: false", "A on, B off: false", "A on, B on: true"]
    );
}

#[test]
fn the_busy_beaver_halts_with_six_marks_after_fourteen_steps() {
    let start = &computation()[2].boards[0].frames[0];
    let tapes: Vec<_> = frames(start, &[13, 14, 100]).unwrap().iter().map(|tape| tape.cells().unwrap()).collect();
    assert!(tapes[0] != tapes[1] && tapes[1] == tapes[2]);
    let names = start.rule().all_state_names();
    let tape: Vec<_> = tapes[2].iter().map(|(_, state)| &*names[usize::from(*state)]).collect();
    assert_eq!(tape, ["mark", "mark", "halted", "mark", "mark", "mark"]);
}

#[test]
fn bibtex_is_escaped_and_balanced() {
    assert_eq!(escaped("Tomé & \"life\" 5%"), "Tom{\\'e} \\& ``life'' 5\\%");
    for source in super::reading_list::load().unwrap() {
        let entry = &source.bibtex;
        assert!(entry.is_ascii() && entry.matches('{').count() == entry.matches('}').count(), "{entry}");
        assert!(source.link.is_none_or(|link| link.starts_with("https://")));
    }
}
