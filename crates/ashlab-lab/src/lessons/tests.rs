//! The lessons' claims are true, and their logic gates and Turing machine work.

use ashlab_analysis::{Identity, Inquiry, Kind};
use ashlab_base::Control;
use ashlab_format::Pattern;

use super::board::{after, frames};
use super::placeholders::Placeholders;
use super::reading_list::escaped;
use super::{Course, Goal, Step};

/// Both numbers are from 1, as in the book.
pub(super) fn step(lesson: usize, step: usize) -> &'static Step {
    &Course::shared().unwrap().lessons[lesson - 1].steps[step - 1]
}

fn steps() -> impl Iterator<Item = &'static Step> {
    Course::shared().unwrap().lessons.iter().flat_map(|lesson| &lesson.steps)
}

#[test]
fn the_course_is_complete_and_has_no_placeholder_left() {
    let course = Course::shared().unwrap();
    let ids: Vec<_> = course.lessons.iter().map(|lesson| &*lesson.id).collect();
    let expected = "history rules still-lifes oscillators spaceships guns collisions computation \
        self-replication variations applications p2life";
    assert_eq!(ids.join(" "), expected);
    for step in course.lessons.iter().flat_map(|lesson| &lesson.steps) {
        assert!(!step.boards.is_empty() && (1..=2).contains(&step.paragraphs.len()), "{}", step.heading);
        for text in
            step.paragraphs.iter().chain(step.task.iter().flat_map(|task| [&task.prompt, &task.hint, &task.praise]))
        {
            assert!(!text.contains(['{', '}']) && text.matches("**").count() % 2 == 0, "{text}");
        }
        assert!(step.paragraphs.iter().all(|text| !text.contains("click") && !text.contains("press ")));
    }

    let page = serde_json::to_value(course).unwrap();
    let step = &page["lessons"][0]["steps"][0];
    assert!(step["task"]["kind"] == "reach" && step["task"]["generation"] == 9);
    let keys = |value: &serde_json::Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(keys(&step["boards"][0]), "label start view rate");
    assert_eq!(keys(&page["reading"][0]), "key topic authors title year where link note bibtex");
}

#[test]
fn an_exercise_names_only_buttons_that_its_page_has() {
    for step in steps() {
        let task = step.task.as_ref().unwrap();
        let mut buttons = vec!["Run", "Step", "Reset", "Why?", "Draw"];
        buttons.extend(matches!(task.goal, Goal::Find { .. } | Goal::StillLife { .. } | Goal::Copy).then_some("Check"));
        buttons.extend(step.boards.iter().map(|board| &*board.label));
        for text in [&task.prompt, &task.hint, &task.praise] {
            assert!(text.split("**").skip(1).step_by(2).all(|name| buttons.contains(&name)), "{text}");
            assert!(text.to_lowercase().split("press ").skip(1).all(|rest| rest.starts_with("**")), "{text}");
        }
    }
}

#[test]
fn a_term_is_introduced_in_bold_before_it_is_used() {
    let texts = steps().flat_map(|step| step.paragraphs.iter().chain(step.task.iter().map(|task| &task.prompt)));
    let text = texts.map(|text| text.to_lowercase()).collect::<Vec<_>>().join(" ");
    let terms = "generation population glider oscillator period phase spaceship c/4 puffer synthesis gates input \
        output halt replicator soup ash states threshold susceptible immune token foes";
    for term in terms.split(' ') {
        let first = text.match_indices(term).find(|(at, _)| !text[..*at].ends_with(char::is_alphabetic)).unwrap().0;
        assert!(text[..first].ends_with("**"), "{term}");
    }
    assert!(!["orthogonal", "torus", "symmetr"].iter().any(|word| text.contains(word)));
}

fn identity(pattern: &Pattern) -> Identity {
    Inquiry::default().identify(pattern, &Control::default()).unwrap()
}

/// Each board of a step, at the generation at which its exercise is praised.
fn praised(lesson: usize, number: usize) -> Vec<Pattern> {
    let step = step(lesson, number);
    let (Goal::Reach { generation } | Goal::Find { generation }) = step.task.as_ref().unwrap().goal else { panic!() };
    step.boards.iter().map(|board| after(&board.pattern, generation).unwrap()).collect()
}

#[test]
fn praise_is_true_of_the_board_that_earns_it() {
    let cells = |pattern: &Pattern| pattern.cells().unwrap();
    let start = |lesson, number| cells(&step(lesson, number).boards[0].pattern);
    let light = identity(&praised(1, 1)[0]);
    assert_eq!((light.kind, light.period, light.population), (Kind::Oscillator, Some(2), 12));
    assert_eq!(cells(&praised(2, 2)[0]), start(2, 2));
    assert_eq!(identity(&praised(3, 2)[0]).kind, Kind::StillLife);
    assert_eq!(cells(&praised(4, 3)[0]), start(4, 3));
    let moved: Vec<_> = start(5, 1).iter().map(|&([x, y], state)| ([x + 1, y + 1], state)).collect();
    assert_eq!(cells(&praised(5, 1)[0]), moved);
    let eater = |cells: Vec<([i64; 2], u8)>| Vec::from_iter(cells.into_iter().filter(|([_, y], _)| *y >= 17));
    assert_eq!(eater(cells(&praised(6, 2)[0])), eater(start(6, 2)));
    assert!(cells(&praised(7, 1)[0]).is_empty());
    assert!(praised(7, 2).iter().all(|made| identity(made).kind == Kind::StillLife));
    let have_left: Vec<_> = praised(8, 1).iter().map(|gate| cells(gate).iter().any(|([_, y], _)| *y > 40)).collect();
    assert_eq!(have_left, [true, false]);
    let [sparse, dense] = [0, 1].map(|forest| cells(&praised(11, 1)[forest]));
    let has_crossed = |cells: &[([i64; 2], u8)]| cells.iter().any(|&([x, _], state)| x == 44 && state > 1);
    assert!(!has_crossed(&sparse) && sparse.iter().all(|(_, state)| *state != 2) && has_crossed(&dense));
}

#[test]
fn figures_agree_with_the_published_ones() {
    let text = "{acorn lifespan}; {r-pentomino remains}; {glider speed}; \
        {glider collisions glider}; {glider vanishings glider}";
    assert_eq!(Placeholders::default().fill(text).unwrap(), "5,206; 116; c/4; 71; 28");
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
    assert_eq!(table(step(8, 1)), ["Input off: true", "Input on: false"]);
    assert_eq!(
        table(step(8, 2)),
        ["A off, B off: false", "A off, B on: false", "A on, B off: false", "A on, B on: true"]
    );
}

#[test]
fn the_busy_beaver_halts_with_six_marks_after_fourteen_steps() {
    let start = &step(8, 3).boards[0].frames[0];
    let tapes: Vec<_> = frames(start, &[13, 14, 100]).unwrap().iter().map(|tape| tape.cells().unwrap()).collect();
    assert!(tapes[0] != tapes[1] && tapes[1] == tapes[2]);
    let names = start.rule().all_state_names();
    let tape: Vec<_> = tapes[2].iter().map(|(_, state)| &*names[usize::from(*state)]).collect();
    assert_eq!(tape, ["mark", "mark", "halted", "mark", "mark", "mark"]);
}

#[test]
fn bibtex_is_escaped_and_balanced() {
    assert_eq!(escaped("Tomé & \"life\" 5%"), "Tom{\\'e} \\& ``life'' 5\\%");
    let preamble = Course::shared().unwrap().preamble;
    assert!(
        preamble.contains(r"{\url}[1]{\texttt{\detokenize{#1}}}")
            && preamble.contains(r"{\doi}[1]{doi: \texttt{\detokenize{#1}}}")
    );
    assert_eq!(preamble.matches('{').count(), preamble.matches('}').count());
    for source in super::reading_list::load().unwrap() {
        let entry = &source.bibtex;
        assert!(entry.is_ascii() && entry.matches('{').count() == entry.matches('}').count(), "{entry}");
        // The preamble makes an underscore safe in these two fields. No other special character may be bare.
        for line in entry.lines() {
            let is_address = line.starts_with("  doi =") || line.starts_with("  url =");
            let special: &[char] = if is_address { &['%', '#', '\\'] } else { &['_', '%', '#', '&', '$'] };
            assert!(line.match_indices(special).all(|(at, _)| !is_address && line[..at].ends_with('\\')), "{line}");
        }
        assert!(source.link.is_none_or(|link| link.starts_with("https://")));
    }
}
