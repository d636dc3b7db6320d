//! The game's boards against the naive evaluator, and the properties of its rules and records.

use std::collections::BTreeSet;

use ashlab_core::{Control, SimdLevel};
use ashlab_engine::kernel::game_boards::{Change, GameBoards, LANES, Tokens, Trials};
use ashlab_engine::kernel::game_shapes::GENERATIONS;
use ashlab_game::{Bot, Game, Level, Mode, Move, Outcome, Side, Start, Terms};
use proptest::prelude::*;

use crate::{live_cells, naive, seeded};

/// Any terms and start, played for a while by a weak bot.
fn games() -> impl Strategy<Value = Game> {
    let grid = (any::<bool>(), 4..=32usize, 4..=32usize);
    let rules = (0..4usize, 1..=8usize, 1..=3usize, 1..12usize, 0..4usize);
    (grid, rules, any::<u64>(), 0..30usize).prop_map(|((wraps, width, height), rules, seed, moves)| {
        let (mode, budget, generations, turns, layout) = rules;
        let mut terms = Terms::new([Mode::Duel, Mode::Coexist, Mode::Golad, Mode::Watch][mode]);
        terms.set("grid", &format!("{}:{width}x{height}", if wraps { "torus" } else { "box" })).unwrap();
        terms.set("generations", &generations.to_string()).unwrap();
        terms.set("turns", &turns.to_string()).unwrap();
        assert_eq!(terms.set("budget", &budget.to_string()).is_ok(), mode < 2);
        assert_eq!(terms.set("handicap", &format!("black:{}", seed % 3)).is_ok(), mode < 2);
        let layout = ["scattered", "mirrored", "mixed", if mode == 3 { "mixed" } else { "placed" }][layout];
        let mut game =
            Game::new(terms, &with!(Start::default(), layout: layout.parse().ok(), tokens: None), seed).unwrap();
        while game.outcome().is_none() && game.moves().len() < moves {
            let level = [Level::Random, Level::Easy, Level::Blocks, Level::Medium][game.moves().len() % 4];
            game.play(Bot::new(level).choose(game.position(), seed, &Control::default())).unwrap();
        }
        game
    })
}

fn counts(tokens: &Tokens) -> [u32; 2] {
    [0, 1].map(|plane| tokens.iter().map(|row| row[plane].count_ones()).sum())
}

/// The counts of one colour's shapes, by sets of cells.
fn naive_shapes(boards: &[Tokens; GENERATIONS], colour: usize, [width, height]: [usize; 2], wraps: bool) -> Vec<usize> {
    type Cells = BTreeSet<[usize; 2]>;
    let all = || (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
    let cells =
        |board: &Tokens, colour: usize| -> Cells { all().filter(|&[x, y]| board[y][colour] >> x & 1 == 1).collect() };
    let around = |cells: &Cells| -> Cells {
        let near = |along: usize, side: usize| {
            (side + along - 1..=side + along + 1)
                .filter(move |near| wraps || near / side == 1)
                .map(move |near| near % side)
        };
        cells
            .iter()
            .flat_map(|&[x, y]| near(x, width).flat_map(move |x| near(y, height).map(move |y| [x, y])))
            .collect()
    };
    let [[a, b, c, d], [e, f, g, h]] =
        [colour, 1 - colour].map(|colour| boards.each_ref().map(|board| cells(board, colour)));
    let (footprint, other, still) = (&(&a | &b) | &(&c | &d), &(&e | &f) | &(&g | &h), &b & &(&c & &d));
    let edge: Cells =
        all().filter(|&[x, y]| !wraps && (x == 0 || y == 0 || x == width - 1 || y == height - 1)).collect();
    let mut sets = vec![footprint.clone(), &a & &b, &b & &d, &c & &d, still.clone(), &footprint & &edge];
    sets.extend([&a, &d, &footprint].map(around));
    sets.extend([&a & &around(&e), &d & &around(&h), &footprint & &around(&other), &still - &around(&other)]);
    let (mut own, mut others) = (&footprint - &other, &other - &footprint);
    for _ in 0..3 {
        (own, others) = (&own | &(&around(&own) - &around(&others)), &others | &(&around(&others) - &around(&own)));
        sets.push(own.clone());
    }
    sets.iter().map(Cells::len).collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn generations_are_those_of_the_naive_evaluator(game in games()) {
        let mut game = game;
        prop_assume!(game.outcome().is_none() && !game.position().is_placing());
        let before = *game.position();
        game.play(Move::default()).unwrap();
        let generations = (game.position().generation() - before.generation()) as u64;
        let expected = naive::evolve(&before.pattern().unwrap(), generations, game.seed());
        prop_assert_eq!(live_cells(&game.position().pattern().unwrap()), expected);
    }

    #[test]
    fn each_lane_agrees_with_a_single_board(
        size in [4..=32usize, 4..=32usize],
        [wraps, is_immigration, is_black] in any::<[bool; 3]>(),
        words in any::<[[u32; 2]; 32]>(),
        cells in prop::collection::vec(any::<[u8; 2]>(), 1..40),
    ) {
        let (inside, colour) = (!0 >> (32 - size[0]), usize::from(is_black));
        let tokens: Tokens = std::array::from_fn(|y| {
            let [live, black] = if y < size[1] { words[y] } else { [0; 2] };
            [live & inside & !black, live & inside & black]
        });
        let change = |cell: &[u8; 2]| {
            let [x, y] = [0, 1].map(|axis| usize::from(cell[axis]) % size[axis]);
            [Change::new([x, y], (tokens[y][0] | tokens[y][1]) >> x & 1 == 0)]
        };
        let moves: Vec<_> = cells.iter().map(change).collect();
        let plain = GameBoards { size, wraps, is_immigration, level: SimdLevel::Scalar.detect().unwrap() };
        let alone = |[change]: &[Change; 1]| {
            let mut board = tokens;
            board[change.cell()[1]] = change.applied(board[change.cell()[1]], colour);
            [(); 3].map(|()| {
                board = plain.next(&board);
                board.iter_mut().for_each(|row| row[colour] &= !row[1 - colour]);
                counts(&board)
            })
        };
        let expected: Vec<_> = moves.iter().map(alone).collect();
        for simd in SimdLevel::available() {
            let game_boards = GameBoards { level: simd.detect().unwrap(), ..plain };
            let trials = Trials { tokens: &tokens, colour, generations: 3, has_shapes: false };
            let mut found = Vec::new();
            game_boards.try_moves(trials, &moves, &mut Vec::new(), |counts| {
                found.extend((0..LANES).map(|lane| [0, 1, 2].map(|later| counts[later].map(|lanes| lanes[lane]))));
            });
            prop_assert_eq!(&found[..moves.len()], &expected[..]);
            prop_assert_eq!(game_boards.next(&tokens), plain.next(&tokens));
        }
    }

    #[test]
    fn a_record_replays_to_the_same_positions(game in games(), name in ".{0,12}") {
        let mut game = game;
        game.set_name(Side::Black, &name);
        let replayed = Game::parse(game.record()).unwrap();
        prop_assert_eq!(replayed.positions(), game.positions());
        prop_assert_eq!(replayed.record(), game.record());
        let untidy = format!("\u{feff}{}", game.record().replace('\n', " \r\n"));
        prop_assert_eq!(Game::parse(untidy).unwrap().record(), game.record());
    }

    #[test]
    fn any_change_to_a_record_is_rejected(game in games(), place: prop::sample::Index, letter in b'0'..b'{') {
        let mut bytes = game.record().into_bytes();
        let place = place.index(bytes.len() - 1);
        prop_assert!(Game::parse(&bytes[..place]).is_err());
        bytes[place] = letter;
        // A change of notation alone gives the same game.
        prop_assert!(Game::parse(&bytes).map_or(true, |read| read.record() == game.record()));
    }

    #[test]
    fn the_search_makes_legal_moves_and_repeats_them(game in games()) {
        for bot in [Bot::new(Level::Hard).or_positions(20_000), Bot::new(Level::Expert).or_positions(4000)] {
            let choose = |seed| bot.choose(game.position(), seed, &Control::default());
            prop_assert!(game.position().check(&choose(1)).is_ok());
            prop_assert!(game.position().is_placing() || choose(1) == choose(2));
        }
    }

    #[test]
    fn levels_strategies_and_threads_make_legal_moves(game in games(), level in 1..=16usize) {
        let level = format!("level:{level}");
        for name in [&*level, "attack", "defend", "build", "mirror", "cooperate", "retaliate", "expert:2ms"] {
            let chosen = name.parse::<Bot>().unwrap().reply(&game, 1, &Control::default());
            prop_assert!(game.position().check(&chosen).is_ok(), "{name}");
        }
    }

    #[test]
    fn shapes_are_those_of_their_definitions(
        size in [4..=32usize, 4..=32usize],
        [wraps, is_immigration] in any::<[bool; 2]>(),
        words in any::<[[u32; 3]; 32]>(),
        generations in GENERATIONS..7,
    ) {
        let inside = !0 >> (32 - size[0]);
        let tokens: Tokens = std::array::from_fn(|y| {
            let [live, sparse, black] = if y < size[1] { words[y] } else { [0; 3] };
            [live & sparse & inside & !black, live & sparse & inside & black]
        });
        let plain = GameBoards { size, wraps, is_immigration, level: SimdLevel::Scalar.detect().unwrap() };
        let next = |board: &Tokens| Some(plain.next(board).map(|[white, black]| [white & !black, black]));
        let boards: Vec<_> = std::iter::successors(Some(tokens), next).take(generations + 1).collect();
        let expected = [0, 1].map(|colour| naive_shapes(boards.last_chunk().unwrap(), colour, size, wraps));
        for simd in SimdLevel::available() {
            let game_boards = GameBoards { level: simd.detect().unwrap(), ..plain };
            let trials = Trials { tokens: &tokens, colour: 0, generations, has_shapes: true };
            let mut found = [Vec::new(), Vec::new()];
            game_boards.try_moves(trials, &[Move::default()], &mut Vec::new(), |counts| {
                found = [0, 1].map(|colour| counts[generations..].iter().map(|pair| pair[colour][0] as usize).collect());
            });
            prop_assert_eq!(&found, &expected);
        }
    }
}

#[test]
fn when_both_pass_in_golad_the_counts_stay_equal() {
    let finish = |seed| {
        let mut game = Game::new(Terms::new(Mode::Golad), &Start::default(), seed).unwrap();
        assert_eq!(game.position().populations(), [40, 40]);
        while game.play(Move::default()).is_ok() {}
        assert!(game.positions().iter().map(|position| position.populations()).all(|[white, black]| white == black));
        assert_eq!(game.outcome(), Some(Outcome::Drawn));
        assert!(game.moves().len() == 200 || game.position().populations() == [0, 0]);
        game.position().populations() == [0, 0]
    };
    let emptied = (0..2000).filter(|&seed| finish(seed)).count();
    assert!((360..=520).contains(&emptied), "{emptied}");
}
