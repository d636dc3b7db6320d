//! Von Neumann's automaton of 29 states, and the extensions by Renato Nobili and Tim Hutton, with Golly's numbering.
//!
//! *Arrows* carry pulses. An ordinary and a special arrow destroy each other. A *confluent* cell is an AND gate, a
//! fan-out and a delay. A pulse into empty space starts a *sensitised* cell, and the next few choose what is built.

use ashlab_base::Result;

use crate::{Colour, Look, Lookup, Rule};

/// The places of the neighbours in a block. Their order numbers the directions: east, north, west, south.
const PLACES: [usize; 4] = [5, 1, 3, 7];

const EMPTY: u8 = 0;
const FIRST_ARROW: u8 = 9;

/// The next three states add 1 for a pulse that has come in, and 2 for one that goes out.
const CONFLUENT: u8 = 25;

/// A confluent cell that two lines cross is this state, plus 1 for a pulse across and 2 for one up or down.
const BEFORE_CROSSINGS: u8 = 28;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Arrow {
    is_special: bool,
    is_excited: bool,
    direction: u8,
}

impl Arrow {
    fn of(state: u8) -> Option<Self> {
        let bits = state.checked_sub(FIRST_ARROW).filter(|_| state < CONFLUENT)?;
        Some(Self { is_special: bits & 8 != 0, is_excited: bits & 4 != 0, direction: bits & 3 })
    }

    fn with(self, is_special: bool, is_excited: bool) -> u8 {
        arrow_state(is_special, is_excited, self.direction)
    }
}

fn arrow_state(is_special: bool, is_excited: bool, direction: u8) -> u8 {
    FIRST_ARROW + 8 * u8::from(is_special) + 4 * u8::from(is_excited) + direction % 4
}

/// What a cell can tell of a neighbour.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    /// An arrow that points at the cell.
    Input {
        is_special: bool,
        is_excited: bool,
    },
    /// Any other arrow. Only one that points at it can tell whether it is a quiet special one.
    Output {
        is_quiet_special: bool,
    },
    /// A confluent cell that sends a pulse to this arrow.
    Pulse,
    /// The empty or sensitised cell that this arrow points at.
    Site(u8),
    Other,
}

fn view(own: u8, side: usize, state: u8) -> Seen {
    let (arrow, side) = (Arrow::of(own), side as u8);
    let is_target = arrow.is_some_and(|arrow| arrow.direction == side);
    let sends = match state.checked_sub(BEFORE_CROSSINGS) {
        Some(axes @ 1..) => axes >> (side % 2) & 1 == 1,
        _ => state >= CONFLUENT + 2,
    };
    match Arrow::of(state) {
        Some(Arrow { is_special, is_excited, direction }) if direction == side ^ 2 => {
            Seen::Input { is_special, is_excited }
        }
        Some(other) => Seen::Output { is_quiet_special: is_target && other.is_special && !other.is_excited },
        None if is_target && state < FIRST_ARROW => Seen::Site(state),
        None if sends && arrow.is_some() && !is_target => Seen::Pulse,
        None => Seen::Other,
    }
}

const fn pulse(is_special: bool) -> Seen {
    Seen::Input { is_special, is_excited: true }
}

const QUIET_INPUT: Seen = Seen::Input { is_special: false, is_excited: false };

/// Whether an excited arrow of its own kind points at `arrow`, other than head to head.
fn is_fed(arrow: Arrow, seen: [Seen; 4]) -> bool {
    (0..).zip(seen).any(|(side, seen)| seen == pulse(arrow.is_special) && side != arrow.direction)
}

fn is_excited_next(arrow: Arrow, seen: [Seen; 4]) -> bool {
    is_fed(arrow, seen) || seen.contains(&Seen::Pulse)
}

/// What an empty or sensitised cell becomes. Its state is the binary number of the pulses so far. An arrow that is
/// built is turned by `direction` quarter turns.
fn built(own: u8, has_pulse: bool, direction: u8) -> u8 {
    match 2 * own + u8::from(has_pulse) {
        pulses @ ..=8 => pulses,
        pulses @ 9..=10 => arrow_state(false, false, direction + pulses - 7),
        pulses @ 11..=14 => arrow_state(true, false, direction + pulses - 11),
        15 => CONFLUENT,
        pulses => arrow_state(false, false, direction + pulses - 16),
    }
}

/// A confluent cell as a gate and a delay.
fn gate(own: u8, seen: [Seen; 4]) -> u8 {
    let is_on = seen.contains(&pulse(false)) && !seen.contains(&QUIET_INPUT);
    CONFLUENT + u8::from(is_on) + 2 * ((own - CONFLUENT) % 2)
}

/// A confluent cell as a crossing.
fn crossing(seen: [Seen; 4]) -> u8 {
    match [0, 1].map(|axis| u8::from([seen[axis], seen[axis + 2]].contains(&pulse(false)))) {
        [0, 0] => CONFLUENT,
        [across, down] => BEFORE_CROSSINGS + across + 2 * down,
    }
}

fn is_output(seen: &Seen) -> bool {
    matches!(seen, Seen::Output { .. })
}

fn is_ordinary_input(seen: &Seen) -> bool {
    matches!(seen, Seen::Input { is_special: false, .. })
}

fn original(own: u8, seen: [Seen; 4]) -> u8 {
    match Arrow::of(own) {
        Some(arrow) if seen.contains(&pulse(!arrow.is_special)) => EMPTY,
        Some(arrow) => arrow.with(arrow.is_special, is_excited_next(arrow, seen)),
        None if own < FIRST_ARROW => built(own, seen.contains(&pulse(false)) || seen.contains(&pulse(true)), 0),
        None if seen.contains(&pulse(true)) => EMPTY,
        None => gate(own, seen),
    }
}

/// Lines may cross in a confluent cell, and one with no output keeps its pulse.
fn nobili(own: u8, seen: [Seen; 4]) -> u8 {
    if own < CONFLUENT || seen.contains(&pulse(true)) {
        return original(own, seen);
    }
    let passes = |axis: usize| {
        let ends = [seen[axis], seen[axis + 2]];
        ends.iter().any(is_ordinary_input) && ends.iter().any(is_output)
    };
    let own = if own > BEFORE_CROSSINGS { CONFLUENT } else { own };
    match gate(own, seen) {
        _ if passes(0) && passes(1) => crossing(seen),
        next if (next - CONFLUENT) % 2 == 1 || seen.iter().any(is_output) => next,
        _ => own,
    }
}

/// What is built is relative to the arrow that builds it, and that arrow can withdraw as it finishes.
fn hutton(own: u8, seen: [Seen; 4]) -> u8 {
    let inputs = seen.iter().filter(|seen| matches!(seen, Seen::Input { .. })).count();
    match Arrow::of(own) {
        Some(arrow) if arrow.is_special => hutton_special(arrow, seen),
        Some(arrow) => hutton_ordinary(arrow, seen),
        None if own < FIRST_ARROW => hutton_site(own, seen),
        None if seen.contains(&pulse(true)) => EMPTY,
        None if own > BEFORE_CROSSINGS => crossing(seen),
        None if own == CONFLUENT && inputs == 2 && seen.into_iter().filter(is_output).count() == 2 => crossing(seen),
        None => gate(own, seen),
    }
}

fn hutton_ordinary(arrow: Arrow, seen: [Seen; 4]) -> u8 {
    const QUIET_SPECIAL: Seen = Seen::Input { is_special: true, is_excited: false };
    match (is_excited_next(arrow, seen), arrow.is_excited, seen[usize::from(arrow.direction)]) {
        _ if seen.contains(&pulse(true)) => EMPTY,
        (true, _, Seen::Site(8) | Seen::Output { is_quiet_special: true } | QUIET_SPECIAL)
        | (true, true, Seen::Site(4))
        | (true, false, Seen::Site(5))
        | (false, true, Seen::Site(7)) => EMPTY,
        (true, true, Seen::Site(7)) => 1,
        // An excited special arrow stands for a quiet one here, so that the site can tell which arrow builds it.
        (false, true, Seen::Site(..=3)) => arrow.with(true, true),
        (is_excited, ..) => arrow.with(false, is_excited),
    }
}

fn hutton_special(arrow: Arrow, seen: [Seen; 4]) -> u8 {
    let (has_pulse, stands_in) = (seen.contains(&pulse(false)), seen.iter().any(is_ordinary_input));
    match (arrow.is_excited, seen[usize::from(arrow.direction)]) {
        (true, Seen::Site(1..=4)) if stands_in => arrow.with(!has_pulse, true),
        (true, Seen::Site(5..)) if stands_in && !has_pulse => arrow.with(false, false),
        (true, Seen::Site(EMPTY)) => arrow.with(true, is_fed(arrow, seen)),
        _ if has_pulse => EMPTY,
        _ => arrow.with(true, is_excited_next(arrow, seen)),
    }
}

fn hutton_site(own: u8, seen: [Seen; 4]) -> u8 {
    let has_pulse = seen.contains(&pulse(false));
    let from = |direction: u8| match seen[usize::from(direction ^ 2)] {
        Seen::Input { is_special, is_excited: true } => Some(Arrow { is_special, is_excited: true, direction }),
        _ => None,
    };
    match (own, (0..4).find_map(from)) {
        (EMPTY, Some(builder)) if !has_pulse => builder.with(false, false),
        // No machine relies on these cases, in which there is no builder or there are two. They are as in Golly.
        (5..=8, None) => [7, 17, 15, 8][usize::from(own - 5)],
        (5, Some(builder)) if has_pulse && builder.is_special => CONFLUENT + builder.direction,
        (_, builder) => built(own, has_pulse, builder.map_or(0, |builder| builder.direction)),
    }
}

fn name_and_colour(state: u8) -> (String, Colour) {
    const DIRECTIONS: [&str; 4] = ["east", "north", "west", "south"];
    const CONFLUENTS: [&str; 7] =
        ["00", "01", "10", "11", "crossed horizontally", "crossed vertically", "crossed both ways"];
    let Some(Arrow { is_special, is_excited, direction }) = Arrow::of(state) else {
        return match state.checked_sub(CONFLUENT) {
            Some(number) => (format!("confluent {}", CONFLUENTS[usize::from(number)]), [40 + 30 * number, 210, 190]),
            None => (format!("sensitised {state:b}"), [255, 110 + 16 * state, 40]),
        };
    };
    let [red, green, blue] = match (is_special, is_excited) {
        (false, false) => [60, 80, 190],
        (false, true) => [90, 200, 90],
        (true, false) => [190, 50, 50],
        (true, true) => [200, 110, 210],
    };
    let (kind, excited) = (if is_special { "special" } else { "ordinary" }, if is_excited { "excited " } else { "" });
    let colour = [red, green, blue].map(|part| part + 14 * direction);
    (format!("{excited}{kind} {}", DIRECTIONS[usize::from(direction)]), colour)
}

fn rule(name: String, states: u8, next: fn(u8, [Seen; 4]) -> u8) -> Result<Rule> {
    let (names, colours): (Vec<_>, Vec<_>) = (1..states).map(name_and_colour).unzip();
    let live: Vec<_> = names.iter().map(String::as_str).zip(colours).collect();
    let lookup = Lookup::from_function(states.into(), PLACES, view, next);
    Ok(Rule::from_lookup(name, lookup, Look::listed(Look::plain(2).colours[0], &live)))
}

pub(crate) fn jvn29(name: String) -> Result<Rule> {
    rule(name, 29, original)
}

pub(crate) fn nobili32(name: String) -> Result<Rule> {
    rule(name, 32, nobili)
}

pub(crate) fn hutton32(name: String) -> Result<Rule> {
    rule(name, 32, hutton)
}
