//! Proves each puzzle again, from the rule's definition and the words of its task, with none of the library's search.

use std::collections::BTreeSet;

use ashlab_game::{Mode, Move, Progress, Puzzle};

/// Rows of `O`, `X` and `.`.
type Board = Vec<Vec<u8>>;
type Cells = Vec<[usize; 2]>;

fn cells(board: &Board) -> impl Iterator<Item = [usize; 2]> + use<> {
    let width = board[0].len();
    (0..board.len()).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

fn count(board: &Board, colour: u8) -> usize {
    board.iter().flatten().filter(|&&cell| cell == colour).count()
}

/// The next generation of p2life, for every fall of the coins.
fn successors(board: &Board) -> Vec<Board> {
    let mut all = vec![board.clone()];
    for [x, y] in cells(board) {
        let (mut white, mut black) = (0, 0);
        for row in &board[y.saturating_sub(1)..board.len().min(y + 2)] {
            for &cell in &row[x.saturating_sub(1)..row.len().min(x + 2)] {
                (white, black) = (white + i32::from(cell == b'O'), black + i32::from(cell == b'X'));
            }
        }
        let survives = |friends: i32, foes: i32| matches!((friends - foes, friends), (2 | 3, _) | (1, 2..));
        let next = match board[y][x] {
            b'O' if survives(white - 1, black) => b'O',
            b'X' if survives(black - 1, white) => b'X',
            b'.' if white == 3 => b'O',
            b'.' if black == 3 => b'X',
            _ => b'.',
        };
        all.iter_mut().for_each(|each| each[y][x] = next);
        if board[y][x] == b'.' && white == 3 && black == 3 {
            let mut others = all.clone();
            others.iter_mut().for_each(|each| each[y][x] = b'X');
            all.extend(others);
        }
    }
    all
}

/// How far each lone white glider moves in four generations. It is found by running each group of five in the open.
fn glider_steps(board: &Board) -> Vec<[i32; 2]> {
    let live: Cells = cells(board).filter(|&[x, y]| board[y][x] != b'.').collect();
    let within = |range: usize, group: &Cells| -> Cells {
        let is_near =
            |cell: &&[usize; 2]| group.iter().any(|own| (0..2).all(|axis| own[axis].abs_diff(cell[axis]) <= range));
        live.iter().filter(is_near).copied().collect()
    };
    let grow = |group: Cells, _| Some(within(1, &group)).filter(|group| group.len() <= 5);
    let white = live.iter().filter(|&&[x, y]| board[y][x] == b'O');
    let groups: BTreeSet<_> = white.filter_map(|&cell| (0..4).try_fold(vec![cell], grow)).collect();
    let is_lone = |group: &&Cells| {
        within(2, group).len() == 5 && group.len() == 5 && group.iter().all(|&[x, y]| board[y][x] == b'O')
    };
    let step = |group: &Cells| {
        let mut open = vec![vec![b'.'; 20]; 20];
        group.iter().for_each(|&[x, y]| open[y + 4][x + 4] = b'O');
        let later = (0..4).fold(open, |open, _| successors(&open).remove(0));
        let is_shifted = |&[dx, dy]: &[i32; 2]| {
            group.iter().all(|&[x, y]| later[(y as i32 + 4 + dy) as usize][(x as i32 + 4 + dx) as usize] == b'O')
        };
        [[1, 1], [1, -1], [-1, 1], [-1, -1]].into_iter().find(is_shifted).filter(|_| count(&later, b'O') == 5)
    };
    groups.iter().filter(is_lone).filter_map(step).collect()
}

struct Task {
    words: String,
    budget: usize,
    moves: usize,
    generations: usize,
    tokens: usize,
}

impl Task {
    fn read(puzzle: &Puzzle) -> Self {
        let words = puzzle.task();
        let number_after = |start: &str| words.split_once(start)?.1.split(' ').next()?.parse().ok();
        Self {
            budget: number_after("Change up to ").unwrap_or(1),
            moves: 1 + usize::from(words.contains("black does the same")) + usize::from(words.contains("once more")),
            generations: number_after("Within ").or(number_after("After ")).unwrap(),
            tokens: number_after("at least ").unwrap_or(0),
            words,
        }
    }

    fn is_met(&self, board: &Board, generation: usize) -> bool {
        let [white, black] = [b'O', b'X'].map(|colour| count(board, colour));
        let sign = |word| if self.words.split("must fly").last().unwrap().contains(word) { 1 } else { -1 };
        if self.words.contains("black must die out") {
            white > 0 && black == 0
        } else if self.words.contains("glider") {
            glider_steps(board) == [[sign("right"), sign("down")]]
        } else if self.words.contains("for good") {
            white.min(black) >= self.tokens
                && matches!(&successors(board)[..], [next] if successors(next) == [board.clone()])
        } else {
            generation == self.generations && white >= self.tokens
        }
    }

    fn all_moves(&self, board: &Board, generation: usize) -> Vec<Cells> {
        let foe = [b'X', b'O'][generation % 2];
        let open: Cells = cells(board).filter(|&[x, y]| generation < self.moves && board[y][x] != foe).collect();
        let mut moves = vec![Vec::new()];
        for (place, &first) in open.iter().enumerate() {
            moves.push(vec![first]);
            moves.extend(open[place + 1..].iter().filter(|_| self.budget == 2).map(|&second| vec![first, second]));
        }
        moves
    }

    fn succeeds_after(&self, board: &Board, generation: usize, played: &Cells) -> bool {
        let mut board = board.clone();
        played
            .iter()
            .for_each(|&[x, y]| board[y][x] = if board[y][x] == b'.' { [b'O', b'X'][generation % 2] } else { b'.' });
        successors(&board).iter().all(|next| self.succeeds(next, generation + 1))
    }

    fn succeeds(&self, board: &Board, generation: usize) -> bool {
        let is_met = self.is_met(board, generation);
        if is_met || generation == self.generations || count(board, b'O') == 0 {
            return is_met;
        }
        let mut results =
            self.all_moves(board, generation).into_iter().map(|played| self.succeeds_after(board, generation, &played));
        if generation.is_multiple_of(2) { results.any(|succeeds| succeeds) } else { results.all(|succeeds| succeeds) }
    }
}

/// Compares the library's verdict on every move with the proof's, and goes on after each move that succeeds.
fn check_all_moves(puzzle: &Puzzle, task: &Task, earlier: &[Move]) {
    let attempt = puzzle.attempt(earlier).unwrap();
    let (position, generation) = (attempt.position(), attempt.moves.len());
    let board: Board = position.to_string().lines().map(Vec::from).collect();
    let mut answers = Vec::new();
    for cells in task.all_moves(&board, generation) {
        let played = cells.iter().fold(Move::default(), |partial, &cell| position.toggled(&partial, cell).unwrap());
        let moves = [earlier, &[played]].concat();
        let (progress, succeeds) =
            (puzzle.attempt(&moves).unwrap().progress, task.succeeds_after(&board, generation, &cells));
        assert_eq!(progress != Progress::Failed, succeeds, "puzzle {}: {}", puzzle.number(), played.text(Mode::Duel));
        answers.extend(succeeds.then_some(played));
        if progress == Progress::Open {
            check_all_moves(puzzle, task, &moves);
        }
    }
    assert!(
        !answers.is_empty() && (generation > 0 || !answers.contains(&Move::default())),
        "puzzle {}",
        puzzle.number()
    );
    let listed = puzzle.answers(earlier).unwrap();
    assert!(listed.len() == answers.len() && answers.iter().all(|answer| listed.contains(answer)));
}

#[test]
fn every_puzzle_is_proved_and_accepts_exactly_the_moves_that_succeed() {
    Puzzle::all().iter().for_each(|puzzle| check_all_moves(puzzle, &Task::read(puzzle), &[]));
}

#[test]
fn the_collection_has_every_kind_and_grade_and_the_course_shows_its_ideas() {
    let (course, others) = Puzzle::all().split_at(10);
    assert!(others.len() >= 60 && others.is_sorted_by_key(Puzzle::grade));
    assert!(course.iter().all(|puzzle| puzzle.lesson().is_some()) && others[0].lesson().is_none());
    assert_eq!(others.iter().map(Puzzle::kind).collect::<BTreeSet<_>>().len(), 4);
    assert_eq!(others.iter().map(Puzzle::grade).collect::<BTreeSet<_>>().len(), 5);
    let titled = |title| course.iter().find(|puzzle| puzzle.title() == title).unwrap();
    assert!(
        titled("Less can be more")
            .answers(&[])
            .unwrap()
            .iter()
            .all(|answer| answer.text(Mode::Duel).starts_with("remove"))
    );
    let coin = titled("Do not trust a coin");
    let moves = (0..100).filter_map(|cell| coin.start().toggled(&Move::default(), [cell % 10, cell / 10]).ok());
    assert!(moves.into_iter().any(|played| coin.attempt(&[played]).unwrap().message.contains("coin")));
}
