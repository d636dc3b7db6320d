//! Describes an eater, a reflector, a conduit or a gun: what goes in, what comes out, and how soon it can repeat.
//!
//! A pattern is divided into a *device*, which is still or oscillates, and its input. A device that comes without an
//! input is tried with a glider on every lane.

mod port;
mod trial;

use std::fmt;

use ashlab_base::{Control, Result};
use ashlab_format::Pattern;
use ashlab_grid::Grid;
use ashlab_rule::Tiling;
use itertools::{Itertools, iproduct};
use serde::Serialize;

pub use self::port::Port;
use self::port::orientation_of;
use self::trial::{Input, Response, Trial};
use crate::cycle::{Cycle, MovingBox};
use crate::identify::{name_by_shape, unless_limited};
use crate::object_runner::Analyzer;
use crate::prove_settled::{DEFAULT_PERIOD, Piece};
use crate::shape::{Orientation, Shape, union};
use crate::{Identity, Inquiry, Kind, RuleRange};

/// The limits on a device with its input: its cells, its period, and the generations until it has recovered.
const MAX_CELLS: u64 = 5000;
const MAX_PERIOD: u64 = 256;
const MAX_GENERATIONS: u64 = 4000;

/// A device is tried with gliders only if its cells times its period are at most this, and for so many generations.
const MAX_PROBED_CELLS: u64 = 1000;
const PROBE_GENERATIONS: u64 = 700;

/// An active input has at most this many cells.
const MAX_INPUT_CELLS: usize = 30;

/// What dies alone within this many generations only marks a place, as the ghost Herschels in LifeWiki's files do.
const MARKER_LIFESPAN: u64 = 8;

/// The share of the work limit that circuits may take.
const WORK_SHARE: u64 = 2;

/// One way in which a pattern handles signals.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Circuit {
    /// `eater`, `reflector`, `conduit`, `converter` or `gun`.
    pub role: String,
    /// The period of the device.
    pub period: u64,
    /// What goes in.
    pub inputs: Vec<Port>,
    /// What comes out.
    pub outputs: Vec<Port>,
    /// Two inputs work if they are at least this many generations apart, and a multiple of the period.
    pub repeat_time: Option<u64>,
    /// The shorter delays that work too.
    pub shorter_delays: Vec<u64>,
    /// For a glider that is turned through a right angle: whether it changes colour.
    pub changes_colour: Option<bool>,
}

impl Inquiry {
    /// Like [`identify`](Self::identify), but also finds its circuits, and the rules of a pattern that is no cycle.
    pub fn describe(&self, pattern: &Pattern, control: &Control) -> Result<Identity> {
        let mut identity = self.identify(pattern, control)?;
        if *pattern.grid() != Grid::PLANE || identity.population > MAX_CELLS || !identity.rule.is_deterministic() {
            return Ok(identity);
        }
        let pattern = &*self.without_trails(pattern);
        let analyzer = self.analyzer_for(pattern, control)?;
        let Some((shape, start_gen)) = unless_limited(analyzer.shape_of(pattern).map(Some))? else {
            return Ok(identity);
        };
        let generations = match identity.kind {
            Kind::Gun | Kind::Puffer => Some(identity.looked),
            _ => identity.lifespan.zip(identity.period).and_then(|(lifespan, period)| lifespan.checked_add(period)),
        };
        if let Some(generations) = generations {
            identity.rules = unless_limited(RuleRange::of(&analyzer, &shape, start_gen, generations))?;
        }
        let is_in_place = pattern.bounds().is_some_and(|live| [live.x, live.y] == shape.bounds()[0].map(Into::into));
        if analyzer.tiling == Tiling::Square && analyzer.rule_period() == 1 && is_in_place {
            analyzer.set_work_limit(self.work() / WORK_SHARE);
            identity.circuits = unless_limited(circuits(&analyzer, &shape, &identity))?;
        }
        Ok(identity)
    }
}

fn circuits(analyzer: &Analyzer, shape: &Shape, identity: &Identity) -> Result<Vec<Circuit>> {
    match (identity.kind, identity.period) {
        (Kind::Gun, Some(period)) => {
            let (generation, ships) = streams(analyzer, shape, period, identity.looked)?;
            let port = |ship: &Piece| Port::of_ship(analyzer, ship, generation);
            let outputs =
                ships.iter().map(port).map(|port| Port { timing: port.timing.rem_euclid(period as i64), ..port });
            Ok(vec![Circuit::new(period, Vec::new(), outputs.collect())])
        }
        (Kind::StillLife | Kind::Oscillator, Some(period)) if period * identity.population <= MAX_PROBED_CELLS => {
            Cycle::find(analyzer, shape, 0, period)?.map_or(Ok(Vec::new()), |device| probe(analyzer, &device))
        }
        (Kind::Settles | Kind::Dies | Kind::Unknown, _) => {
            let Some((device, input)) = divide(analyzer, shape)? else { return Ok(Vec::new()) };
            Ok(Vec::from_iter(Circuit::of(&Trial { analyzer, device: &device, input }, MAX_GENERATIONS, true)?))
        }
        _ => Ok(Vec::new()),
    }
}

/// The ships that a gun emits in one period, as they are in some generation after `steady_by`, and that generation.
pub(crate) fn streams(analyzer: &Analyzer, gun: &Shape, period: u64, steady_by: u64) -> Result<(u64, Vec<Piece>)> {
    let mut stepper = analyzer.start(gun, 0)?;
    stepper.advance(steady_by + 3 * period)?;
    let (generation, mut ships, mut fixed) = (stepper.generation, Vec::new(), Vec::new());
    for cluster in stepper.shape()?.clusters(analyzer.gap()) {
        match Piece::of(analyzer, cluster.clone(), generation, DEFAULT_PERIOD)?.filter(Piece::moves) {
            Some(ship) => ships.push(ship),
            None => fixed.push(cluster),
        }
    }
    let body = MovingBox::around(&union(fixed), [0.0; 2]);
    ships.retain(|ship| !ship.extent.will_meet(&body, analyzer.gap()));
    let stream_of = |ship: &Piece| {
        let port = Port::of_ship(analyzer, ship, generation);
        (port.direction, port.lane, port.timing.rem_euclid(period as i64), port.object)
    };
    // A ship that is alone on its lane came from the start, and not from the gun.
    let groups = ships.into_iter().into_group_map_by(stream_of).into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    Ok((
        generation,
        groups.filter(|(_, ships)| ships.len() > 1).filter_map(|(_, ships)| ships.into_iter().next()).collect(),
    ))
}

/// The device and its input, if the shape consists of those.
fn divide(analyzer: &Analyzer, shape: &Shape) -> Result<Option<(Cycle, Input)>> {
    let (mut ships, mut rest, mut unstable) = (Vec::new(), Vec::new(), Vec::new());
    for cluster in shape.clusters(analyzer.gap()) {
        let mut alone = analyzer.start(&cluster, 0)?;
        alone.advance(MARKER_LIFESPAN)?;
        match Piece::of(analyzer, cluster.clone(), 0, DEFAULT_PERIOD)? {
            Some(piece) if piece.moves() => ships.push(piece),
            Some(_) => rest.push(cluster),
            None if alone.population == 0 => unstable.push((true, cluster)),
            None => unstable.push((false, cluster)),
        }
    }
    // An oscillator's spark also dies alone, so those are left out only if the device needs that.
    for keeps_markers in [true, false] {
        let kept = unstable.iter().filter(|(is_marker, _)| keeps_markers || !is_marker).map(|(_, cluster)| cluster);
        let whole = union(rest.iter().chain(kept));
        let parts = unstable.iter().filter(|(is_marker, _)| !is_marker || (keeps_markers && ships.is_empty()));
        let parts = parts.flat_map(|(_, cluster)| [vec![cluster.clone()], cluster.clusters(analyzer.reach())].concat());
        let actives =
            parts.filter(|part| part.len() <= MAX_INPUT_CELLS).unique().sorted_by_key(|part| part.len()).map(Some);
        for active in (!ships.is_empty()).then_some(None).into_iter().chain(actives) {
            let device =
                active.as_ref().map_or(Some(whole.clone()), |active| whole.without(active)).unwrap_or_default();
            let cycle =
                (!device.is_empty()).then(|| Cycle::find(analyzer, &device, 0, MAX_PERIOD)).transpose()?.flatten();
            if let Some(cycle) = cycle.filter(|cycle| !cycle.moves()) {
                let Some(active) = active else { return Ok(Some((cycle, Input::Ships(ships)))) };
                // A ship may start so near the device that they are one cluster.
                let ship = Piece::of(analyzer, active.clone(), 0, DEFAULT_PERIOD)?.filter(Piece::moves);
                return Ok(Some((
                    cycle,
                    ship.map_or(Input::Active(active), |ship| Input::Ships(ships.into_iter().chain([ship]).collect())),
                )));
            }
        }
    }
    Ok(None)
}

/// What a device does with a glider from each side, on each lane and in each of its phases.
fn probe(analyzer: &Analyzer, device: &Cycle) -> Result<Vec<Circuit>> {
    let (glider, [min, max], mut circuits) =
        (library_shape(analyzer, "glider")?, union(&device.phases).bounds(), Vec::new());
    let reach = (max[0] - min[0] + max[1] - min[1]) / 2 + 4;
    // A glider would not cross a larger device in the time that it has.
    if 4 * reach as u64 > PROBE_GENERATIONS {
        return Ok(circuits);
    }
    for &orientation in Orientation::SQUARE.iter().filter(|orientation| !orientation.is_flip()) {
        let Some(ship) = Piece::of(analyzer, glider.turned(orientation).cropped(), 0, 4)?.filter(Piece::moves) else {
            continue;
        };
        let [dx, dy] = ship.info.cycle.shift;
        for (lane, delay) in iproduct!(-reach - 3..=reach + 3, 0..device.period()) {
            let corner =
                [(min[0] + max[0]) / 2 - 1 + lane - dx * (reach + 4), (min[1] + max[1]) / 2 - 1 - dy * (reach + 4)];
            let ships = Piece::of(analyzer, ship.at(-(delay as i64)).moved(corner), 0, 4)?.into_iter().collect();
            circuits.extend(Circuit::of(
                &Trial { analyzer, device, input: Input::Ships(ships) },
                PROBE_GENERATIONS,
                false,
            )?);
        }
    }
    circuits.sort_by_key(|circuit| circuit.outputs.is_empty());
    Ok(circuits)
}

pub(crate) fn library_shape(analyzer: &Analyzer, name: &str) -> Result<Shape> {
    let entry = ashlab_format::library_entries().iter().find(|entry| entry.name == name);
    Ok(analyzer.shape_of(&Pattern::parse(entry.map_or("", |entry| entry.rle()))?)?.0)
}

impl Circuit {
    /// A line on the circuit, and then one on each input and output.
    #[doc(hidden)]
    pub fn lines(&self) -> Vec<String> {
        let ports = [("In", &self.inputs), ("Out", &self.outputs)].into_iter();
        let ports = ports.flat_map(|(label, ports)| ports.iter().map(move |port| format!("{label}: {port}")));
        [self.to_string()].into_iter().chain(ports).collect()
    }

    fn new(period: u64, inputs: Vec<Port>, outputs: Vec<Port>) -> Self {
        let is_active = |port: &Port| port.position.is_some();
        let role = match (&inputs[..], &outputs[..]) {
            ([], _) => "gun",
            (_, []) => "eater",
            ([input, ..], _)
                if outputs.len() <= inputs.len()
                    && !is_active(input)
                    && outputs.iter().all(|port| port.object == input.object) =>
            {
                "reflector"
            }
            ([input], _) if is_active(input) && outputs.iter().any(is_active) => "conduit",
            _ => "converter",
        };
        let changes_colour = match (&inputs[..], &outputs[..]) {
            ([input], [output]) if role == "reflector" && input.object == "glider" => {
                let is_falling = |port: &Port| matches!(port.direction.as_deref(), Some("SE" | "NW"));
                let lanes = input.lane.zip(output.lane).filter(|_| is_falling(input) != is_falling(output));
                lanes.map(|(first, second)| (first - second) % 2 != 0)
            }
            _ => None,
        };
        Self {
            role: role.into(),
            period,
            inputs,
            outputs,
            repeat_time: None,
            shorter_delays: Vec::new(),
            changes_colour,
        }
    }

    fn of(trial: &Trial<'_>, generations: u64, seeks_signals: bool) -> Result<Option<Self>> {
        let (analyzer, period, mut signals) = (trial.analyzer, trial.device.period(), Vec::new());
        if seeks_signals {
            signals.push(("herschel".to_owned(), library_shape(analyzer, "herschel")?));
        }
        if let Input::Active(shape) = &trial.input {
            let name = name_by_shape(analyzer, shape);
            let upright = name.as_deref().map_or_else(|| Ok(shape.clone()), |name| library_shape(analyzer, name))?;
            signals.push((name.unwrap_or_else(|| "input".into()), upright));
        }
        let Some(response) = trial.response(generations, &signals.iter().map(|(_, shape)| shape).collect_vec())? else {
            return Ok(None);
        };
        let active_port = |shape: &Shape, generation: u64| {
            let signal = signals.iter().find(|(_, upright)| orientation_of(upright, shape).is_some());
            signal.map(|signal| Port::of_active(signal, shape, generation))
        };
        let inputs = match &trial.input {
            Input::Ships(ships) => ships.iter().map(|ship| Port::of_ship(analyzer, ship, 0)).collect(),
            Input::Active(shape) => Vec::from_iter(active_port(shape, 0)),
        };
        let active = response.active.iter().filter_map(|(generation, shape)| active_port(shape, *generation));
        let outputs = active.chain(response.ships.iter().map(|ship| Port::of_ship(analyzer, ship, response.end)));
        Self::new(period, inputs, outputs.collect()).with_repeat_time(trial, &response).map(Some)
    }

    /// Every delay is tried, up to one at which the first response is over before the second input comes.
    fn with_repeat_time(mut self, trial: &Trial<'_>, response: &Response) -> Result<Self> {
        let mut has_failed = false;
        for delay in (1..=response.end.div_ceil(self.period) + 1).rev().map(|periods| periods * self.period) {
            match (trial.takes_two(response, delay)?, has_failed) {
                (true, false) => self.repeat_time = Some(delay),
                (true, true) if self.repeat_time.is_none() => break,
                (true, true) => self.shorter_delays.insert(0, delay),
                (false, _) => has_failed = true,
            }
        }
        Ok(self)
    }
}

impl fmt::Display for Circuit {
    /// The role, the period and the repeat time.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colour =
            self.changes_colour.map_or("", |changes| if changes { "colour-changing " } else { "colour-preserving " });
        match self.period {
            1 => write!(f, "stable {colour}{}", self.role)?,
            period => write!(f, "p{period} {colour}{}", self.role)?,
        }
        self.repeat_time.iter().try_for_each(|time| write!(f, ", repeat time {time}"))?;
        let runs = self.shorter_delays.chunk_by(|a, b| a + self.period == *b);
        let mut runs = runs.map(|run| {
            if run.len() > 2 { format!("{} to {}", run[0], run[run.len() - 1]) } else { run.iter().join(", ") }
        });
        if self.shorter_delays.is_empty() { Ok(()) } else { write!(f, " (also {})", runs.join(", ")) }
    }
}
