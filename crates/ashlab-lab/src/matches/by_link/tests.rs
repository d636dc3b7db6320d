//! Games by link between honest players, and with one who cheats.

use std::collections::BTreeSet;

use ashlab_game::{Mode, Terms};

use super::*;

fn sent(player: &GameByLink) -> Link {
    Link::parse(&player.text_to_send().unwrap()).unwrap()
}

/// White and black, with white to move.
fn players(host: usize, turns: &str, secrets: [u8; 2]) -> [GameByLink; 2] {
    let mut terms = Terms::new(Mode::Duel);
    terms.set("turns", turns).unwrap();
    terms.set("generations", "5").unwrap();
    let mut inviter =
        GameByLink::invite(Setup::new(&terms, Some("mixed".into()), 7), host, "a", [secrets[host]; 32]).unwrap();
    let guest = GameByLink::accept(sent(&inviter), "b", [secrets[1 - host]; 32]).unwrap();
    if host == 1 {
        return [guest, inviter];
    }
    assert!(inviter.clone().answer(Some(&[])).is_err());
    inviter.receive(sent(&guest)).unwrap();
    [inviter, guest]
}

/// A move of one cell, after which a coin is tossed.
fn risky_move(player: &GameByLink) -> [[usize; 2]; 1] {
    let position = *player.progress().unwrap().game.position();
    let mut cells = (0..16).flat_map(|y| (0..18).map(move |x| [[x, y]]));
    cells.find(|cells| move_of(&position, cells).is_ok_and(|played| position.leads_to_coin(&played))).unwrap()
}

fn play(players: &mut [GameByLink; 2], moves: usize) {
    for _ in 0..moves {
        let side = players[0].latest.moves.len() % 2;
        let cells = risky_move(&players[side]);
        players[side].answer(Some(&cells)).unwrap();
        let link = sent(&players[side]);
        players[1 - side].receive(link).unwrap();
    }
}

fn refusal(player: &GameByLink, text: &str) -> String {
    let mut player = player.clone();
    Link::parse(text).and_then(|link| player.receive(link)).err().unwrap().to_string()
}

#[test]
fn both_players_end_with_one_record_that_replays() {
    for host in 0..2 {
        let mut players = players(host, "1", [1, 2]);
        play(&mut players, 3);
        assert!(players[0].progress().unwrap().pending.is_some());
        let last = sent(&players[1]);
        players[0].receive(last).unwrap();
        let [white, black] = players.each_ref().map(|player| player.progress().unwrap().game);
        assert!(white.outcome().is_some() && white.record() == black.record() && players[0].text_to_send().is_none());
        assert_eq!(Game::parse(white.record()).unwrap().positions(), white.positions());
    }
}

#[test]
fn a_player_with_every_link_cannot_compute_the_coins_after_their_move() {
    let mut players = players(1, "9", [1, 2]);
    play(&mut players, 4);
    let [mut white, black] = players;
    let cells = risky_move(&white);
    white.answer(Some(&cells)).unwrap();
    assert!(white.progress().unwrap().pending.is_some());

    // Neither black's next value nor black's secret is in anything that white holds.
    let held = postcard::to_stdvec(&white).unwrap();
    let has = |bytes: &[u8]| held.windows(bytes.len()).any(|part| part == bytes);
    assert!(has(&black.reveal(4).unwrap().value) && !has(&black.secret));
    assert!((5..=19).all(|index| !has(&black.reveal(index).unwrap().value)));

    // With all of white's own secrets, the board still depends on that value, which only a preimage of SHA-256 gives.
    let guess = |number: u8| {
        let key = white.latest.seats[1].as_ref().unwrap().key;
        let reveal = Reveal { index: 5, value: [number; 16] };
        assert!(!reveal.continues(black.reveal(4).unwrap(), &key));
        let Progress { mut game, pending } = white.progress().unwrap();
        let seed = hash(&[b"ashlab coins", &white.reveal(5).unwrap().value, &reveal.value]);
        game.play_with_coins(pending.unwrap(), u64::from_le_bytes(seed)).unwrap();
        game.position().to_string()
    };
    assert!((0..32).map(guess).collect::<BTreeSet<_>>().len() > 1);
}

#[test]
fn the_first_coins_depend_on_each_players_secret() {
    for varied in 0..2 {
        let board = |secret: u8| {
            let mut players = players(1, "9", [0, 1].map(|side| if side == varied { secret } else { 99 }));
            play(&mut players, 1);
            players[1].progress().unwrap().game.position().to_string()
        };
        assert!((0..12).map(board).collect::<BTreeSet<_>>().len() > 1);
    }
}

#[test]
fn a_rewritten_link_is_refused_even_if_it_is_signed_again() {
    let mut players = players(1, "9", [1, 2]);
    play(&mut players, 4);
    let [mut white, black] = players;
    white.answer(Some(&[])).unwrap();
    let signed = |change: &dyn Fn(&mut Link)| {
        let mut link = sent(&white);
        change(&mut link);
        link.signed_text(&white.signing_key())
    };
    for number in 0..4 {
        assert!(refusal(&black, &signed(&|link| link.moves[number].clear())).contains("played already"));
    }
    let other_start = Setup::new(&Terms::new(Mode::Duel), None, 8);
    assert!(refusal(&black, &signed(&|link| link.setup = other_start.clone())).contains("played already"));
    assert!(refusal(&black, &signed(&|link| link.seats[0].as_mut().unwrap().reveal.value[0] ^= 1)).contains("coins"));
    let two_moves = |link: &mut Link| {
        link.moves.push(Vec::new());
        link.seats[0].as_mut().unwrap().reveal = white.reveal(6).unwrap();
    };
    assert!(refusal(&black, &signed(&two_moves)).contains("out of turn"));

    let (mut forged, stranger) = (sent(&white), SigningKey::from_bytes(&[3; 32]));
    forged.moves[4].push([0, 0]);
    assert!(refusal(&black, &forged.signed_text(&stranger)).contains("altered"));
    forged.seats[0].as_mut().unwrap().key = stranger.verifying_key().to_bytes();
    assert!(refusal(&black, &forged.signed_text(&stranger)).contains("someone other"));
}

#[test]
fn a_move_cannot_be_taken_back_once_its_coins_are_known() {
    let mut players = players(1, "9", [1, 2]);
    let mut before = players[0].clone();
    play(&mut players, 1);
    before.answer(Some(&[])).unwrap();
    assert!(refusal(&players[1], &before.text_to_send().unwrap()).contains("played already"));
}

#[test]
fn any_changed_letter_is_noticed_and_an_old_link_changes_nothing() {
    let mut players = players(1, "9", [1, 2]);
    play(&mut players, 1);
    let text = players[0].text_to_send().unwrap();
    for at in (0..text.len()).step_by(9) {
        let letter = if &text[at..=at] == "A" { "B" } else { "A" };
        assert!(
            Link::parse(&[&text[..at], letter, &text[at + 1..]].concat()).is_err() && Link::parse(&text[..at]).is_err()
        );
    }
    play(&mut players, 3);
    for player in &mut players {
        let before = player.latest.clone();
        player.receive(Link::parse(&text).unwrap()).unwrap();
        assert!(player.latest == before);
    }
}

#[test]
fn giving_up_tosses_the_last_coins_and_ends_the_game() {
    let mut players = players(0, "9", [1, 2]);
    play(&mut players, 1);
    let [mut white, mut black] = players;
    black.answer(None).unwrap();
    white.receive(sent(&black)).unwrap();
    let game = white.progress().unwrap().game;
    assert_eq!((game.moves().len(), game.forfeit()), (1, Some("black gave up")));
}

/// Both were made with version 1 of the link, and must work in every later release.
#[test]
fn a_stored_game_takes_a_stored_link() {
    let (stored, link) = include_str!("version-1.txt").split_once('\n').unwrap();
    let mut black: GameByLink = serde_json::from_str(stored).unwrap();
    black.receive(Link::parse(link.trim()).unwrap()).unwrap();
    let record = include_str!("coins-version-2.game");
    assert_eq!(black.progress().unwrap().game.record(), record);
    assert_eq!(Game::parse(record).unwrap().record(), record);
}
