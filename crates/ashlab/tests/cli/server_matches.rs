//! The protocol of Play. Its pages are tested in `tests/browser`.

use serde_json::{Value, json};

use crate::Folder;
use crate::server_client::{Client, Server, pass, proposal};

/// The request that the link to the open seat makes.
fn invitation(host: &Client) -> Value {
    json!({ "join": host.seen["seatLink"].as_str().unwrap().split_once("#play/").unwrap().1 })
}

/// Returns the id of a new match, in which the guest has the other seat.
fn start(host: &mut Client, guest: &mut Client) -> Value {
    let id = host.ask(proposal()).unwrap();
    host.ask(json!({ "join": id })).unwrap();
    guest.ask(invitation(host)).unwrap();
    guest.ask(json!("sit")).unwrap();
    id
}

fn listed(player: &mut Client) -> Vec<Value> {
    player.ask(json!("list")).unwrap().as_array().unwrap().iter().map(|listed| listed["view"]["id"].clone()).collect()
}

#[test]
fn a_player_moves_only_for_their_own_seat_and_learns_the_seed_only_at_the_end() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let mut host = Client::player(&server.own, "a");
    let [mut guest, mut spectator] = ["b", "c"].map(|digit| Client::player(&server.guests, digit));
    let id = start(&mut host, &mut guest);
    spectator.ask(json!({ "join": id })).unwrap();
    assert_eq!([&guest.seen["own"], &spectator.seen["own"]], [&json!([false, true]), &json!([false, false])]);

    guest.refused(pass(0), "not your move");
    guest.refused(json!("hint"), "not your move");
    spectator.refused(pass(0), "no seat");
    host.refused(json!({ "move": { "cells": [[0, 0], [1, 0], [99, 0]], "number": 0 } }), "only 1 cell");
    host.ask(pass(0)).unwrap();
    host.refused(pass(1), "not your move");
    host.refused(json!("undo"), "no other player");
    guest.refused(pass(0), "has changed");
    guest.refused(json!({ "export": "game" }), "until the game is over");
    guest.refused(json!("review"), "until the game is over");
    guest.refused(json!({ "join": "../secret" }), "no such match");
    guest.refused(json!({ "create": { "mode": "duel", "opponent": "cmd:true", "side": "black" } }), "the opponent is");
    guest.ask(pass(1)).unwrap();
    let before_the_end = guest.received.clone();

    host.ask(pass(2)).unwrap();
    let seed = host.seen["seed"].as_str().unwrap();
    assert!(folder.read(&format!("{}.json", id.as_str().unwrap())).contains(&format!("seed {seed}")));
    assert!(!before_the_end.contains(seed) && !before_the_end.contains(&"a".repeat(32)));
}

#[test]
fn a_player_can_give_up_out_of_turn_and_a_spectator_cannot() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let [mut host, mut guest, mut spectator] = ["a", "b", "c"].map(|digit| Client::player(&server.own, digit));
    let join = json!({ "join": start(&mut host, &mut guest) });
    spectator.ask(join.clone()).unwrap();
    spectator.refused(json!("resign"), "no seat");
    guest.ask(json!("resign")).unwrap();
    host.refused(json!("resign"), "over");
    let restarted = Server::new(&folder);
    let mut host = Client::player(&restarted.own, "a");
    host.ask(join).unwrap();
    assert_eq!([&host.seen["outcome"], &host.seen["forfeit"]], ["white wins", "black gave up"]);
}

#[test]
fn a_match_of_version_1_can_be_continued() {
    let (folder, id) = (Folder::new(), "1".repeat(32));
    folder.write(&format!("{id}.json"), include_str!("../fixtures/match-v1.json"));
    folder.write(
        &format!("{}.json", "2".repeat(32)),
        include_str!("../fixtures/match-v1.json").replace("seed ", "seed 1"),
    );
    let server = Server::new(&folder);
    let mut guest = Client::player(&server.guests, "b");
    guest.refused(json!({ "join": "2".repeat(32) }), "damaged");
    guest.ask(json!({ "join": id })).unwrap();
    assert_eq!((&guest.seen["names"], guest.seen["positions"].as_array().unwrap().len()), (&json!(["a", "b"]), 2));
    guest.ask(pass(1)).unwrap();
    assert_eq!(listed(&mut guest), [json!(id)]);
    guest.refused(json!("freeSeat"), "only the host");
    let mut owner = Client::player(&server.own, "a");
    owner.ask(json!({ "join": id })).unwrap();
    owner.ask(json!("freeSeat")).unwrap();
}

#[test]
fn an_invitation_of_version_1_is_still_valid() {
    let (folder, id) = (Folder::new(), "1".repeat(32));
    let seat = format!(r#"{{"person":"{}"}}"#, "b".repeat(32));
    folder.write(&format!("{id}.json"), include_str!("../fixtures/match-v1.json").replace(&seat, r#""open""#));
    let server = Server::new(&folder);
    let mut guest = Client::player(&server.guests, "c");
    guest.ask(json!({ "join": id })).unwrap();
    guest.ask(json!("sit")).unwrap();
    guest.ask(pass(1)).unwrap();
}

#[test]
fn a_seat_needs_the_latest_invitation_and_only_the_host_frees_it() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let [mut host, mut first, mut second] = ["a", "b", "c"].map(|digit| Client::player(&server.guests, digit));
    let id = start(&mut host, &mut first);
    second.ask(json!({ "join": id })).unwrap();
    second.refused(json!("sit"), "no free seat");
    [&mut first, &mut second].into_iter().for_each(|other| other.refused(json!("freeSeat"), "only the host"));
    host.ask(json!("freeSeat")).unwrap();
    host.refused(json!("sit"), "a seat already");
    for other in [&mut first, &mut second] {
        other.refused(json!("sit"), "watch, but not play");
        assert!(other.seen["seatLink"].is_null() && listed(other).is_empty());
    }
    second.ask(invitation(&host)).unwrap();
    assert_eq!(second.seen["own"], json!([false, false]));
    second.ask(json!("sit")).unwrap();
    assert_eq!([&second.seen["names"], &second.seen["present"]], [&json!(["a", "c"]), &json!([true, true])]);
}

#[test]
fn a_match_is_kept_until_both_players_have_deleted_it() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let [mut host, mut guest, mut spectator] = ["a", "b", "c"].map(|digit| Client::player(&server.guests, digit));
    let id = start(&mut host, &mut guest);
    let delete = json!({ "delete": id });
    spectator.refused(delete.clone(), "no seat");
    guest.ask(delete.clone()).unwrap();
    assert_eq!([listed(&mut host), listed(&mut guest)], [vec![id], vec![]]);
    assert_eq!(host.seen["forfeit"], "black gave up");
    host.ask(delete).unwrap();
    guest.refused(json!("rematch"), "no such match");
    assert_eq!(folder.names(), ["access-token"]);
}
