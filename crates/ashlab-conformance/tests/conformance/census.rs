//! Censuses against Catagolue's frequencies, and against identifying their soups one by one.

use std::num::NonZeroUsize;

use ashlab_core::{Census, CensusReport, Control, Result};

use crate::identify::identify;
use crate::{inquiry, live_cells, with_seed};

fn run_census(rule: &str, census: &Census, threads: usize) -> Result<CensusReport> {
    let settings = with!(with_seed(1), threads: NonZeroUsize::new(threads));
    with!(inquiry(), settings).census(census, &rule.parse()?, &Control::default())
}

fn with_soups(soups: u64) -> Census {
    with!(Census::default(), soups)
}

#[test]
fn life_has_catagolues_frequencies() {
    let report = run_census("Life", &with_soups(10_000), 2).unwrap();
    // One soup's count has a standard deviation of 31.
    assert!((report.total() as f64 / 1e4 - 21.7).abs() < 4.0 * 0.31 && report.unsettled == 0);
    let shares = [
        ("block", 0.309),
        ("blinker", 0.287),
        ("beehive", 0.164),
        ("glider", 0.0878),
        ("loaf", 0.0483),
        ("boat", 0.0446),
        ("ship", 0.0308),
    ];
    for (tally, (name, share)) in report.objects.iter().zip(shares) {
        // Objects come in fours so often that their counts vary about twice as much as independent ones would.
        let expected = share * report.total() as f64;
        assert!(tally.label() == name && (tally.count as f64 - expected).abs() < 8.0 * expected.sqrt(), "{tally}");
    }
}

#[test]
fn notable_soups_agree_with_identify() {
    for rule in ["Life", "B36/S23", "B2n3/S23-q", "p2life"] {
        let report = run_census(rule, &with_soups(150), 2).unwrap();
        let identify = |soup| with!(inquiry(), settings: with_seed(1)).identify(soup, &Control::default()).unwrap();
        assert!(report.longest.len() == 10 && report.longest.is_sorted_by_key(|find| std::cmp::Reverse(find.lifespan)));
        for find in &report.longest[..3] {
            assert_eq!(identify(&find.soup).lifespan, find.lifespan, "{rule}");
        }
        for find in &report.rarest[..5] {
            let wanted = &find.object.as_ref().unwrap().apgcode;
            assert!(
                identify(&find.soup).objects.unwrap().iter().any(|tally| tally.apgcode == *wanted),
                "{rule}: {wanted}"
            );
        }
    }
}

/// The figures are those of ashlab 0.1.0, which ran soups on other tiles and listed every cell of their ash.
#[test]
fn a_seed_gives_the_same_census_as_it_always_has() {
    for (rule, symmetry, soups, expected) in [
        ("Life", "C1", 2000, (41_550, 34, 8837)),
        ("B36/S23", "C1", 300, (2153, 14, 2335)),
        ("Life", "D8_1", 2000, (34_279, 47, 1976)),
    ] {
        let report = run_census(rule, &with!(with_soups(soups), symmetry: symmetry.parse().unwrap()), 2).unwrap();
        assert_eq!((report.total(), report.objects.len(), report.longest[0].lifespan.unwrap()), expected, "{rule}");
    }
}

/// Hundreds of these soups make an oscillator of long period, which takes 1,536 generations to prove.
#[test]
fn soups_that_are_proved_late_do_not_hide_the_longest_lived() {
    let lifespans = |soups| {
        let report = run_census("B368/S245", &with_soups(soups), 2).unwrap();
        report.longest.iter().map(|find| find.lifespan.unwrap()).collect::<Vec<_>>()
    };
    let (fewer, more) = (lifespans(5000), lifespans(30_000));
    assert!(fewer[0] == 323 && more.iter().zip(&fewer).all(|(more, fewer)| more >= fewer), "{fewer:?} {more:?}");
}

#[test]
fn a_small_budget_leaves_no_more_unsettled_than_it_must() {
    let settings = with_seed(1);
    let inquiry = with!(inquiry(), settings, budget: 2000);
    let report = inquiry.census(&with_soups(1000), &"Life".parse().unwrap(), &Control::default()).unwrap();
    assert_eq!((report.total(), report.unsettled), (15_559, 50));
}

#[test]
fn threads_and_interruptions_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let saved = |soups: u64| with!(with_soups(soups), checkpoint: Some(folder.path().join("saved")));
    let whole = run_census("p2life", &with_soups(700), 1).unwrap();
    let parts = [5, 300, 700].map(|soups| run_census("p2life", &saved(soups), 3).unwrap());
    let numbers =
        |report: &CensusReport| report.longest.iter().chain(&report.rarest).map(|find| find.number).collect::<Vec<_>>();
    assert!(parts[2].objects == whole.objects && numbers(&parts[2]) == numbers(&whole) && parts[2].resumed == 300);
    assert!(whole.objects.iter().any(|tally| tally.label() == "black block"));
    assert!(run_census("Life", &saved(900), 1).is_err() && run_census("p2life", &saved(600), 1).is_err());
}

#[test]
fn soups_have_the_symmetry_that_is_named() {
    let names = "C1 C2_1 C2_2 C2_4 C4_1 C4_4 D2_+1 D2_+2 D2_x D4_+1 D4_+2 D4_+4 D4_x1 D4_x4 D8_1 D8_4";
    for name in names.split(' ') {
        // In this rule every soup is a still life.
        let census = with!(with_soups(1), symmetry: name.parse().unwrap(), size: "6x6".parse().unwrap());
        let soup = run_census("B/S012345678", &census, 1).unwrap().longest.remove(0).soup;
        assert_eq!(identify(&soup).features.unwrap().symmetry, name);
        assert!(live_cells(&soup).len() > 8);
    }
}

#[test]
fn an_explosive_rule_is_rejected() {
    assert!(run_census("B2/S", &with_soups(1_000_000), 2).unwrap_err().to_string().contains("explosive"));
}
