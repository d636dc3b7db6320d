//! Reads and writes the text record of a game. Each line from the start on ends in a checksum of everything before it,
//! so damage is reported at the move where it occurs.

use std::path::Path;

use ashlab_base::text::transcoded;
use ashlab_base::{Error, Files, Result, Role, printable, quoted};
use ashlab_engine::kernel::game_boards::Tokens;
use ashlab_format::{GAME_SIGNATURE, read_file};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Game, Mode, Position, Side, Terms};

const VERSION: &str = "1";

/// In version 2, a move may end with the seed of its own coin tosses. It is written only if one does.
const VERSION_WITH_COINS: &str = "2";
const COINS_PREFIX: &str = " coins ";

const CHECKSUM_PREFIX: &str = " #";

/// A move that an external bot failed to make.
const VOID: &str = "void";

const UNFINISHED: &str = "unfinished";

struct Checksum(u64);

impl Checksum {
    fn append(&mut self, line: &str, hidden: &str) -> String {
        self.0 = xxh3_64_with_seed(format!("{line}\n{hidden}").as_bytes(), self.0);
        format!("{line}{CHECKSUM_PREFIX}{:08x}", self.0 as u32)
    }
}

impl Game {
    fn header(&self, version: &str) -> String {
        let terms = self.positions[0].terms;
        let settings: String = terms.settings().iter().map(|(name, value)| format!("{name} {value}\n")).collect();
        let [white, black] = &self.names;
        let (mode, seed) = (terms.mode, self.seed);
        format!("{GAME_SIGNATURE}{version}\ngame {mode}\n{settings}seed {seed}\nwhite {white}\nblack {black}\n")
    }

    /// The check is the same in both versions.
    fn start_line(&self, checksum: &mut Checksum) -> String {
        checksum.append("start", &format!("{}{}", self.header(VERSION), self.positions[0]))
    }

    /// Move `number`, from 1, with the populations after it.
    fn move_line(&self, number: usize, checksum: &mut Checksum) -> String {
        let (before, after) = (&self.positions[number - 1], &self.positions[number]);
        let text = self.moves[number - 1].map_or(VOID.into(), |played| played.text(before.terms.mode));
        let [white, black] = after.populations();
        let coins = self.coin_seeds.get(&number).map_or(String::new(), |seed| format!("{COINS_PREFIX}{seed}"));
        checksum.append(&format!("{number} {} {text}{coins} = {white}:{black}", before.mover()), &after.to_string())
    }

    fn end_line(&self, checksum: &mut Checksum) -> String {
        let outcome = self.outcome().map_or(UNFINISHED.into(), |outcome| outcome.to_string());
        let forfeit = self.forfeit().map_or(String::new(), |why| format!(" by forfeit: {why}"));
        checksum.append(&format!("end {outcome}{forfeit}"), "")
    }

    /// The game as text, which [`parse`](Self::parse) reads.
    pub fn record(&self) -> String {
        let mut checksum = Checksum(0);
        let start = self.start_line(&mut checksum);
        let (mut moves, mut comments) = (String::new(), self.comments.iter().peekable());
        for number in 0..=self.moves.len() {
            moves.extend((number > 0).then(|| self.move_line(number, &mut checksum) + "\n"));
            while let Some((_, comment)) = comments.next_if(|(before, _)| *before == number) {
                moves.extend([comment, "\n"]);
            }
        }
        let header = self.header(if self.coin_seeds.is_empty() { VERSION } else { VERSION_WITH_COINS });
        format!("{header}{}{start}\n{moves}{}\n", self.positions[0], self.end_line(&mut checksum))
    }

    #[doc(hidden)]
    pub fn check_path(path: &Path) -> Result<()> {
        Files::default().check_output(path, &[".game", ".txt"]).map(drop)
    }

    /// Stops other processes from saving to a record, which may be the one that this game was loaded from.
    #[doc(hidden)]
    pub fn lock(path: &Path) -> Result<Box<dyn Send + Sync>> {
        Files::default().allow_update(path, Role::Data, "");
        Files::default().lock(path)
    }

    /// Writes the record atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Files::default().allow_update(path.as_ref(), Role::Data, "");
        Files::default().write_progress(path.as_ref(), &self.record())
    }

    /// Reads a record from a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_until(path, usize::MAX)
    }

    /// Reads no more than the first `moves`, so that damage beyond them does not matter.
    #[doc(hidden)]
    pub fn load_until(path: impl AsRef<Path>, moves: usize) -> Result<Self> {
        read_file(&Files::default(), path.as_ref(), |bytes| Self::parse_until(bytes, moves))
    }

    /// Replays a record. One that was changed or cut short gets an error at the move.
    pub fn parse(record: impl AsRef<[u8]>) -> Result<Self> {
        Self::parse_until(record.as_ref(), usize::MAX)
    }

    fn parse_until(record: &[u8], moves: usize) -> Result<Self> {
        let text = transcoded(record);
        let mut reader = Reader { lines: text.split(['\n', '\r']), line: &text[..0], moves: 0, comments: Vec::new() };
        let game = reader.game(moves).map_err(|error| {
            let start = reader.line.as_ptr().addr() - text.as_ptr().addr();
            error.at(text.as_bytes(), start..start + reader.line.len())
        })?;
        Ok(Self { comments: reader.comments, ..game })
    }
}

struct Reader<'a> {
    lines: std::str::Split<'a, [char; 2]>,
    /// The line that was read last.
    line: &'a str,
    moves: usize,
    comments: Vec<(usize, String)>,
}

fn is_same_line(a: &str, b: &str) -> bool {
    a.split_whitespace().eq(b.split_whitespace())
}

impl<'a> Reader<'a> {
    /// The next line that is not blank or a comment.
    fn next(&mut self) -> Option<&'a str> {
        loop {
            match self.lines.next()?.trim() {
                "" => {}
                comment if comment.starts_with('#') => self.comments.push((self.moves, printable(comment))),
                line => {
                    self.line = line;
                    return Some(line);
                }
            }
        }
    }

    fn header_line(&mut self) -> Result<(&'a str, &'a str)> {
        let line = self.next().ok_or_else(|| Error::input("this record is cut short before its first move"))?;
        Ok(line.split_once(' ').map_or((line, ""), |(name, value)| (name, value.trim())))
    }

    fn value_of(&mut self, wanted: &str) -> Result<&'a str> {
        let (name, value) = self.header_line()?;
        if name == wanted { Ok(value) } else { Err(Error::input(format!("this line should start with `{wanted}`"))) }
    }

    fn start(&mut self) -> Result<Game> {
        match self.next().and_then(|line| line.strip_prefix(GAME_SIGNATURE)) {
            Some(VERSION | VERSION_WITH_COINS) => {}
            Some(version) => {
                let cause = format!("this record has version {}, from a later ashlab", quoted(version));
                return Err(Error::unsupported(cause));
            }
            None => return Err(Error::input("this is not a game record").suggest_function("play", "writes one")),
        }
        let mut terms = Terms::new(self.value_of("game")?.parse()?);
        let seed = loop {
            match self.header_line()? {
                ("seed", seed) => break seed.parse().map_err(|_| Error::input("the seed must be a whole number"))?,
                (name, value) => terms.set(name, value)?,
            }
        };
        let (names, mut tokens) = ([self.value_of("white")?, self.value_of("black")?], Tokens::default());
        let [width, height] = terms.size;
        for row in &mut tokens[..height] {
            self.header_line()?;
            if self.line.len() != width || !self.line.bytes().all(|letter| b".OX".contains(&letter)) {
                return Err(Error::input(format!("a row of the start is {width} of the letters `.`, `O` and `X`")));
            }
            *row = [b'O', b'X']
                .map(|own| self.line.bytes().rev().fold(0, |word, letter| word << 1 | u32::from(letter == own)));
        }
        let mut game = Game::starting(Position::new(terms, tokens), seed);
        Side::BOTH.into_iter().zip(names).for_each(|(side, name)| game.set_name(side, name));
        Ok(game)
    }

    fn game(&mut self, max_moves: usize) -> Result<Game> {
        let (mut game, mut checksum) = (self.start()?, Checksum(0));
        self.value_of("start")?;
        if !is_same_line(self.line, &game.start_line(&mut checksum)) {
            return Err(Error::input("the settings or the start above do not match this check, so they were changed"));
        }
        loop {
            self.moves = game.moves.len();
            let number = self.moves + 1;
            if number > max_moves {
                self.next();
                return Ok(self.end(game.clone(), checksum).unwrap_or(game));
            }
            let cut_short = Error::input(format!("this record is cut short after move {}", self.moves));
            let line = self.next().ok_or(cut_short)?;
            if line.starts_with("end ") {
                return self.end(game, checksum);
            }
            let at_move = |cause: &str| Error::input(format!("move {number} {cause}"));
            let (left, _) = line.split_once(" = ").ok_or_else(|| at_move("is cut short, or was changed"))?;
            let (left, coins) = left.split_once(COINS_PREFIX).unwrap_or((left, ""));
            game.coin_seeds.extend(coins.trim().parse().ok().map(|seed| (number, seed)));
            let words: Vec<_> = left.split_whitespace().collect();
            if words.first() != Some(&&*number.to_string()) {
                return Err(at_move("should be on this line"));
            }
            match &*words.get(2..).unwrap_or_default().join(" ") {
                VOID if game.position().terms.mode == Mode::Golad => game.fault(VOID),
                text => game.position().read_move(text).and_then(|played| game.play(played)),
            }
            .map_err(|error| at_move(&format!("is not legal: {}", error.cause())))?;
            if !is_same_line(line, &game.move_line(number, &mut checksum)) {
                return Err(at_move("does not match its check, so it was changed or cut short"));
            }
        }
    }

    fn end(&mut self, mut game: Game, mut checksum: Checksum) -> Result<Game> {
        let forfeit = self.line.rsplit_once(CHECKSUM_PREFIX).and_then(|(words, _)| words.split_once(" by forfeit: "));
        game.forfeit = forfeit
            .filter(|_| game.outcome().is_none())
            .map(|(end, why)| (if end.contains("white") { Side::Black } else { Side::White }, printable(why)));
        if !is_same_line(self.line, &game.end_line(&mut checksum)) {
            let cause = format!("this end does not follow move {}, so it was changed, or moves were cut", self.moves);
            return Err(Error::input(cause));
        }
        self.next().map_or(Ok(game), |_| Err(Error::input("there is more after the end of the game")))
    }
}
