//! One page's time at the games: what it asks for, and what it is told.

use std::sync::Arc;
use std::time::Duration;

use ashlab_core::game::{Bot, Level, Move, Position, Side};
use ashlab_core::{Control, random_seed};
use axum::extract::ws::{Message, WebSocket};
use futures_util::future::{OptionFuture, pending};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::bout::{Bout, Holder, Proposal, board, changes};
use super::hall::{Hall, Ticket};
use super::table::{State, Table};
use super::thought::Thought;
use crate::server::allowance::Allowance;
use crate::server::wire::{self, Answer, Fault};

const MAX_MESSAGES_A_SECOND: u32 = 40;
const THINKING_TIME: Duration = Duration::from_millis(400);

/// A page sends a sign of life more often than this, even from a tab that is hidden.
const SILENCE: Duration = Duration::from_secs(150);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    /// Says who this is. The secret is made by the browser, so a seat is never lost with a reply.
    Hello {
        token: String,
        name: String,
    },
    Ping,
    Create(Proposal),
    /// Makes a match of a game's record.
    Load(String),
    /// Looks at a match, and takes its open seat if it has one.
    Join(String),
    Leave,
    /// The match's link for guests, as a QR code.
    Code,
    /// What would follow from a move that is being put together.
    Preview(Vec<[usize; 2]>),
    /// `number` is how many moves the page has seen, so that a move sent twice is made once.
    Move {
        cells: Vec<[usize; 2]>,
        number: usize,
    },
    Undo,
    Resign,
    Rematch,
    Hint,
    Review,
    /// `game` or `gif`.
    Export(String),
}

/// A place at a table, which is given up when this is dropped.
struct Place {
    table: Arc<Table>,
    news: watch::Receiver<State>,
    own: [bool; 2],
    /// How many boards the page has, and since which undo.
    told: (usize, u32),
}

impl Place {
    fn new(table: Arc<Table>, token: &str) -> Self {
        let place = Self { news: table.state.subscribe(), own: table.bout().held_by(token), told: (0, 0), table };
        place.count(1);
        place
    }

    fn count(&self, change: isize) {
        self.table.state.send_modify(|state| {
            (0..2)
                .filter(|&side| self.own[side])
                .for_each(|side| state.present[side] = state.present[side].saturating_add_signed(change));
        });
    }

    fn news(&mut self, token: &str) -> Value {
        let State { bout, undos, present } = self.news.borrow_and_update().clone();
        let (known, since) = std::mem::replace(&mut self.told, (bout.game.positions().len(), undos));
        let mut seen = bout.seen_by(token, if since == undos { known } else { 0 });
        (seen["id"], seen["present"]) = (self.table.id.clone().into(), json!(present.map(|sockets| sockets > 0)));
        json!({ "match": seen })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.count(-1);
    }
}

struct Visit {
    hall: Arc<Hall>,
    ticket: Ticket,
    token: Option<String>,
    name: String,
    place: Option<Place>,
    /// A bot's choice, with the position that it is for.
    bot: Option<(Position, Thought<Move>)>,
    /// A hint, a review or a file, with the number of the request for it.
    kind: Option<(Option<u32>, Thought<Value>)>,
}

pub(super) async fn attend(hall: Arc<Hall>, ticket: Ticket, mut socket: WebSocket) {
    let mut visit = Visit { hall, ticket, token: None, name: String::new(), place: None, bot: None, kind: None };
    let mut allowance = Allowance::new(MAX_MESSAGES_A_SECOND, Duration::from_secs(1));
    loop {
        let changed = async |place: &mut Option<Place>| match place {
            Some(place) => place.news.changed().await.map(|()| place.news.mark_changed()).unwrap_or_default(),
            None => pending().await,
        };
        let reply = tokio::select! {
            heard = tokio::time::timeout(SILENCE, socket.recv()) => {
                allowance.wait().await;
                match heard {
                    Ok(Some(Ok(Message::Text(text)))) => visit.hear(&text).await,
                    Ok(Some(Ok(_))) => None,
                    _ => return,
                }
            }
            () = changed(&mut visit.place) => None,
            Some(chosen) = OptionFuture::from(visit.bot.as_mut().map(|(_, thought)| thought.done())) => {
                wire::reply(None, visit.move_for_bot(chosen).await)
            }
            Some(answer) = OptionFuture::from(visit.kind.as_mut().map(|(_, thought)| thought.done())) => {
                wire::reply(visit.kind.take().and_then(|(id, _)| id), answer)
            }
        };
        // The news goes first, so that a reply finds the page up to date.
        for message in visit.news().into_iter().chain(reply) {
            if !matches!(tokio::time::timeout(SILENCE, socket.send(message)).await, Ok(Ok(()))) {
                return;
            }
        }
    }
}

fn choose(bot: Bot, position: &Position, control: &Control) -> Move {
    bot.or_time(THINKING_TIME).choose(position, random_seed(), control)
}

fn assembled(position: &Position, cells: &[[usize; 2]]) -> ashlab_core::Result<Move> {
    cells.iter().try_fold(Move::default(), |partial, &cell| position.toggled(&partial, cell))
}

fn check_turn(bout: &Bout, token: &str) -> Result<(), Fault> {
    match bout.held_by(token) {
        [false, false] => Err("you have no seat in this match".into()),
        _ if bout.game.outcome().is_some() => Err("the game is over".into()),
        own if !own[bout.game.position().mover() as usize] => Err("it is not your move".into()),
        _ => Ok(()),
    }
}

impl Visit {
    fn news(&mut self) -> Option<Message> {
        let place = self.place.as_mut().filter(|place| place.news.has_changed().unwrap_or(false))?;
        let (news, bout) = (place.news(self.token.as_deref()?), place.table.bout());
        let position = *bout.game.position();
        self.bot.take_if(|(asked, _)| *asked != position || bout.game.outcome().is_some());
        if let Some(bot) = bout.bot_to_move().filter(|_| self.bot.is_none()) {
            self.bot = Some((position, self.think(move |control| Ok(choose(bot, &position, control)))));
        }
        Some(wire::text(&news))
    }

    fn think<T: Send + 'static>(&self, work: impl FnOnce(&Control) -> Result<T, Fault> + Send + 'static) -> Thought<T> {
        Thought::start(Arc::clone(&self.hall), Arc::clone(&self.ticket), work)
    }

    /// Another page at the same table may have been quicker, or have given up.
    async fn move_for_bot(&mut self, chosen: Result<Move, Fault>) -> Answer {
        let (Some((position, _)), Some(place)) = (self.bot.take(), &self.place) else { return Ok(Value::Null) };
        let play = async move |bout: &mut Bout| match *bout.game.position() == position && bout.game.outcome().is_none()
        {
            true => Ok(bout.game.play(chosen?)?),
            false => Ok(()),
        };
        place.table.change(&self.hall, play).await.map(|()| Value::Null)
    }

    async fn hear(&mut self, text: &str) -> Option<Message> {
        let (id, request) = wire::request(text);
        let kind = match request {
            Ok(request @ (Request::Hint | Request::Review | Request::Export(_))) => self.kind(request),
            Ok(request) => return wire::reply(id, self.obey(request).await),
            Err(fault) => Err(fault),
        };
        match kind {
            Ok(kind) => wire::reply(self.kind.replace((id, kind))?.0, Ok(Value::Null)),
            Err(fault) => wire::reply(id, Err(fault)),
        }
    }

    fn seated(&self) -> Result<(&Table, &str), Fault> {
        Ok(self.place.as_ref().map(|place| &*place.table).zip(self.token.as_deref()).ok_or("join a match first")?)
    }

    fn kind(&self, request: Request) -> Result<Thought<Value>, Fault> {
        let (table, token) = self.seated()?;
        let bout = table.bout();
        Ok(match request {
            Request::Hint => {
                check_turn(&bout, token)?;
                self.think(move |control| Ok(json!(changes(&choose(Bot::new(Level::Hard), bout.game.position(), control)))))
            }
            _ if bout.game.outcome().is_none() => return Err("that has to wait until the game is over".into()),
            Request::Export(format) => self.think(move |control| match &*format {
                "gif" => wire::download("match.gif", |path| bout.game.save_gif(path, control).map(|()| Vec::new())),
                _ => wire::download("match.game", |path| bout.game.save(path).map(|()| Vec::new())),
            }),
            _ => self.think(move |control| {
                let review = bout.game.review(control);
                let remarks = review.remarks.iter().map(|remark| json!({ "number": remark.number, "side": remark.side as usize, "outlook": remark.outlook, "loss": remark.loss, "best": changes(&remark.best) }));
                Ok(json!({ "remarks": remarks.collect::<Vec<_>>(), "turnedAt": review.turned_at }))
            }),
        })
    }

    async fn obey(&mut self, request: Request) -> Answer {
        if let Request::Leave = request {
            (self.place, self.bot, self.kind) = (None, None, None);
            return Ok(Value::Null);
        } else if let Request::Hello { token, name } = request {
            let token = Some(token).filter(|token| wire::is_token(token)).ok_or("a token is 32 hexadecimal digits")?;
            self.place.take_if(|_| self.token.as_ref() != Some(&token));
            (self.token, self.name) = (Some(token), name);
            return Ok(json!({ "guestUrl": self.hall.guest_url }));
        }
        let token = self.token.clone().ok_or("say hello first")?;
        match request {
            Request::Create(proposal) => {
                Ok(self.hall.create(&Bout::proposed(&proposal, &token, &self.name)?, &self.ticket).await?.into())
            }
            Request::Load(record) => {
                Ok(self.hall.create(&Bout::recorded(&record, &token)?, &self.ticket).await?.into())
            }
            Request::Join(id) => self.join(id, token).await,
            Request::Code => {
                let url = self.hall.guest_url.as_ref().ok_or("the server is not shared")?;
                let code = qrcode::QrCode::new(format!("{url}#play/{}", self.seated()?.0.id))?;
                Ok(code.render().quiet_zone(false).dark_color('#').light_color('.').build().lines().collect())
            }
            Request::Preview(cells) => {
                let position = *self.seated()?.0.bout().game.position();
                let partial = assembled(&position, &cells)?;
                let lacks = position.check(&partial).err().map(|error| error.to_string());
                Ok(json!({ "preview": board(&position.preview(&partial).0), "lacks": lacks }))
            }
            Request::Move { cells, number } => {
                self.change(move |bout| {
                    check_turn(bout, &token)?;
                    if number != bout.game.moves().len() {
                        return Err("the board has changed since that move was chosen".into());
                    }
                    Ok(bout.game.play(assembled(bout.game.position(), &cells)?)?)
                })
                .await
            }
            Request::Undo => {
                self.change(move |bout| {
                    // The end of a game tells its seed.
                    if !bout.is_private_to(&token) || bout.game.outcome().is_some() {
                        return Err("a move can be taken back only during a game with no other player in it".into());
                    }
                    let (own, before) = (bout.held_by(&token), &bout.game.positions()[..bout.game.moves().len()]);
                    let moves = before.iter().rposition(|position| own[position.mover() as usize]);
                    bout.game.undo_to(moves.ok_or("there is no move to take back")?);
                    Ok(())
                })
                .await
            }
            Request::Resign => {
                self.change(move |bout| match bout.held_by(&token) {
                    [false, false] => Err("you have no seat in this match".into()),
                    [true, true] => Ok(bout.game.resign(bout.game.position().mover())?),
                    [is_white, _] => Ok(bout.game.resign(if is_white { Side::White } else { Side::Black })?),
                })
                .await
            }
            Request::Rematch => self.rematch(token).await,
            _ => Ok(Value::Null),
        }
    }

    async fn change(&self, change: impl FnOnce(&mut Bout) -> Result<(), Fault> + Send) -> Answer {
        self.seated()?.0.change(&self.hall, async move |bout: &mut Bout| change(bout)).await.map(|()| Value::Null)
    }

    async fn join(&mut self, id: String, token: String) -> Answer {
        let hall = Arc::clone(&self.hall);
        let table = tokio::task::spawn_blocking(move || hall.find(&id)).await??;
        // A seat is taken if it is open, and named if it has gone by its colour.
        let open_seat = |bout: &Bout| {
            Side::BOTH.into_iter().find(|&side| match bout.held_by(&token) {
                [false, false] => bout.seats[side as usize] == Holder::Open,
                [true, true] => false,
                own => {
                    let is_nameless = |name: &str| name.trim().is_empty() || name.parse::<Side>().is_ok();
                    own[side as usize] && is_nameless(&bout.game.names()[side as usize]) && !is_nameless(&self.name)
                }
            })
        };
        if open_seat(&table.bout()).is_some() {
            let sit = async |bout: &mut Bout| {
                if let Some(side) = open_seat(bout) {
                    bout.seats[side as usize] = Holder::Person(token.clone());
                    bout.name(side, &self.name);
                }
                Ok(())
            };
            table.change(&self.hall, sit).await?;
        }
        (self.place, self.bot) = (Some(Place::new(table, &token)), None);
        Ok(Value::Null)
    }

    /// It starts once every person at the table has asked.
    async fn rematch(&self, token: String) -> Answer {
        let (hall, ticket) = (&self.hall, &self.ticket);
        let ask = async move |bout: &mut Bout| {
            let own = bout.held_by(&token);
            if own == [false; 2] || bout.game.outcome().is_none() {
                return Err("only a player can ask for a rematch, once the game is over".into());
            }
            bout.wants_rematch =
                [0, 1].map(|side| bout.wants_rematch[side] || own[side] || matches!(bout.seats[side], Holder::Bot(_)));
            if bout.wants_rematch == [true; 2] && bout.rematch.is_none() {
                bout.rematch = Some(hall.create(&bout.swapped()?, ticket).await?);
            }
            Ok(())
        };
        self.seated()?.0.change(hall, ask).await.map(|()| Value::Null)
    }
}
