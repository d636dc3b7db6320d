//! The game that follows another: the same settings and kind of start, for players who have swapped colours.

use ashlab_game::{Game, Layout, Side, Start};

use crate::Result;

pub(super) fn rematch_of(game: &Game, seed: u64) -> Result<Game> {
    let mut terms = *game.position().terms();
    // A handicap belongs to a player, not to a colour.
    if let Some((side, turns)) = setting(game, "handicap").as_deref().and_then(|handicap| handicap.split_once(':')) {
        terms.set("handicap", &format!("{}:{turns}", side.parse::<Side>()?.other()))?;
    }
    Ok(Game::new(terms, &start_of(game)?, seed)?)
}

fn setting(game: &Game, wanted: &str) -> Option<String> {
    game.position().terms().settings().into_iter().find_map(|(name, value)| (name == wanted).then_some(value))
}

fn start(layout: Layout, tokens: Option<usize>) -> Start {
    let mut start = Start::default();
    (start.layout, start.tokens) = (Some(layout), tokens);
    start
}

/// A record does not name its layout, so this finds the one that gives its first position from its seed. If there is
/// none, the position came from a file, and is used again.
fn start_of(game: &Game) -> Result<Start> {
    let first = &game.positions()[0];
    let (terms, count) = (*first.terms(), first.populations()[0] as usize);
    let placed = setting(game, "placed").and_then(|tokens| tokens.parse().ok());
    let usual = [
        start(Layout::Placed, placed),
        start(Layout::Mirrored, Some(count)),
        start(Layout::Mixed, Some(count)),
        start(Layout::Scattered, None),
    ];
    // Scattered tokens that coincide are removed, so there may have been more than are left.
    let scattered = (count..terms.size().iter().product()).map(|count| start(Layout::Scattered, Some(count)));
    let gives_first = |start: &Start| Game::new(terms, start, game.seed()).is_ok_and(|again| again.position() == first);
    match usual.into_iter().chain(scattered).find(gives_first) {
        Some(found) => Ok(found),
        None => Ok(start(Layout::Pattern(Box::new(first.pattern()?)), None)),
    }
}

#[cfg(test)]
mod tests {
    use ashlab_game::{Mode, Terms};

    use super::*;

    #[test]
    fn a_rematch_has_the_start_and_the_handicap_of_a_record() {
        let terms = |mode, handicap| {
            let mut terms = Terms::new(mode);
            terms.set("handicap", handicap).map(|()| terms).unwrap()
        };
        let pattern = Game::new(Terms::new(Mode::Duel), &Start::default(), 9).unwrap().position().pattern().unwrap();
        let mut starts = vec![start(Layout::Pattern(Box::new(pattern)), None)];
        for layout in [Layout::Placed, Layout::Mirrored, Layout::Mixed, Layout::Scattered] {
            starts.extend([None, Some(33)].map(|tokens| start(layout.clone(), tokens)));
        }
        for (mode, start) in starts.iter().flat_map(|start| [(Mode::Duel, start), (Mode::Coexist, start)]) {
            let opened = Game::parse(Game::new(terms(mode, "white:3"), start, 1).unwrap().record()).unwrap();
            let expected = Game::new(terms(mode, "black:3"), start, 2).unwrap();
            assert_eq!(rematch_of(&opened, 2).unwrap().position(), expected.position(), "{start:?}");
        }
    }
}
