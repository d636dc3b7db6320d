//! Sends an input through a device, once to see what comes out, and then twice to see how soon it can take another.

use ashlab_base::Result;

use super::port::orientation_of;
use crate::cycle::Cycle;
use crate::object_runner::{Analyzer, Stepper};
use crate::prove_settled::{DEFAULT_PERIOD, Piece};
use crate::shape::{Shape, union};

/// A reaction has failed once it has this many cells beside those of the device.
const MAX_ACTIVE_CELLS: usize = 400;

/// Only this many of the first active patterns that appear are tried as the output.
const MAX_CANDIDATES: usize = 12;

/// Once the output is taken away, the device must recover within this many generations.
const MAX_RECOVERY: u64 = 400;

/// Recovery is tested for at multiples of this.
const STRIDE: u64 = 4;

pub(super) enum Input {
    Ships(Vec<Piece>),
    Active(Shape),
}

pub(super) struct Trial<'a> {
    pub(super) analyzer: &'a Analyzer,
    pub(super) device: &'a Cycle,
    pub(super) input: Input,
}

/// A reaction that leaves the device as it was.
pub(super) struct Response {
    /// A generation by which it has recovered, and the spaceships that are leaving then.
    pub(super) end: u64,
    pub(super) ships: Vec<Piece>,
    /// An active pattern that comes out, and when. It is taken away then, as the next conduit would take it.
    pub(super) active: Option<(u64, Shape)>,
}

impl Trial<'_> {
    fn first_generation(&self) -> Shape {
        match &self.input {
            Input::Ships(ships) => union(ships.iter().map(|ship| ship.at(0)).chain([self.device.at(0)])),
            Input::Active(shape) => union([shape, &self.device.at(0)]),
        }
    }

    /// `signals` are the active patterns that count as an output.
    pub(super) fn response(&self, generations: u64, signals: &[&Shape]) -> Result<Option<Response>> {
        let mut candidates = Vec::new();
        let mut look = |generation: u64, shape: &Shape| {
            let is_signal = |island: &Shape| signals.iter().any(|signal| orientation_of(signal, island).is_some());
            if generation > 0 && candidates.len() < MAX_CANDIDATES && !signals.is_empty() {
                candidates.extend(
                    shape.clusters(1).into_iter().filter(is_signal).map(|signal| (generation, signal, shape.clone())),
                );
            }
        };
        let stride = if signals.is_empty() { 4 * STRIDE } else { 1 };
        if let Some((end, ships)) = self.recovery(&self.first_generation(), 0..generations, stride, &mut look)? {
            let has_passed = |inputs: &[Piece]| {
                union(inputs.iter().map(|ship| ship.at(end as i64))) == union(ships.iter().map(|ship| ship.at(0)))
            };
            let has_missed = matches!(&self.input, Input::Ships(inputs) if has_passed(inputs));
            return Ok((!has_missed).then_some(Response { end, ships, active: None }));
        }
        // An earlier one may be on its way between two parts of the device.
        for (generation, signal, shape) in candidates.into_iter().rev() {
            let rest = shape.without(&signal).unwrap_or_default();
            if let Some((end, ships)) =
                self.recovery(&rest, generation..generation + MAX_RECOVERY, STRIDE, &mut |_, _| ())?
            {
                return Ok(Some(Response { end, ships, active: Some((generation, signal)) }));
            }
        }
        Ok(None)
    }

    /// A generation in which only the device and ships that leave it are there, with those ships.
    fn recovery(
        &self,
        start: &Shape,
        generations: std::ops::Range<u64>,
        stride: u64,
        look: &mut dyn FnMut(u64, &Shape),
    ) -> Result<Option<(u64, Vec<Piece>)>> {
        let (mut stepper, mut earlier) = (self.analyzer.start(start, generations.start)?, Shape::default());
        while generations.contains(&stepper.generation) && stepper.population as usize <= start.len() + MAX_ACTIVE_CELLS
        {
            let (generation, shape) = (stepper.generation, stepper.shape()?);
            look(generation, &shape);
            if generation.is_multiple_of(STRIDE) {
                if let Some(ships) = self.leaving_ships(&shape, generation)? {
                    return Ok(Some((generation, ships)));
                } else if std::mem::replace(&mut earlier, shape) == earlier {
                    break;
                }
            }
            stepper.advance(stride - generation % stride)?;
        }
        Ok(None)
    }

    fn leaving_ships(&self, shape: &Shape, generation: u64) -> Result<Option<Vec<Piece>>> {
        let Some(rest) = shape.without(&self.device.at(generation as i64)) else { return Ok(None) };
        let (mut ships, device, gap) = (Vec::<Piece>::new(), self.device.extent(), self.analyzer.gap());
        for cluster in rest.clusters(gap) {
            let is_free = |ship: &Piece| {
                ship.moves()
                    && ships
                        .iter()
                        .map(|other| &other.extent)
                        .chain([&device])
                        .all(|other| other.velocity == ship.extent.velocity || !ship.extent.will_meet(other, gap))
            };
            let Some(ship) = Piece::of(self.analyzer, cluster, generation, DEFAULT_PERIOD)?.filter(is_free) else {
                return Ok(None);
            };
            ships.push(ship);
        }
        Ok(Some(ships))
    }

    /// Whether a second input, `delay` generations after the first, gives a second response.
    pub(super) fn takes_two(&self, response: &Response, delay: u64) -> Result<bool> {
        if let Input::Ships(ships) = &self.input {
            // Two that destroy each other would seem to have been eaten.
            for ship in ships {
                let (period, pair) =
                    (ship.info.cycle.period(), |time| union([ship.at(time), ship.at(time - delay as i64)]));
                let mut alone = self.analyzer.start(&pair(0), 0)?;
                alone.advance(period)?;
                if alone.shape()? != pair(period as i64) {
                    return Ok(false);
                }
            }
        }
        let (mut changes, first) = (Vec::new(), self.first_generation());
        match &self.input {
            Input::Ships(ships) => changes.push((0, true, union(ships.iter().map(|ship| ship.at(-(delay as i64)))))),
            Input::Active(shape) => changes.push((delay, true, shape.clone())),
        }
        if let Some((generation, output)) = &response.active {
            changes.extend([0, delay].map(|later| (generation + later, false, output.clone())));
        }
        changes.sort_by_key(|&(generation, is_added, _)| (generation, is_added));
        let mut stepper = self.analyzer.start(&first, 0)?;
        let shape_at = |stepper: &mut Stepper<'_>, generation: u64| {
            stepper.advance(generation - stepper.generation).and_then(|()| stepper.shape())
        };
        for (generation, is_added, cells) in changes {
            let shape = shape_at(&mut stepper, generation)?;
            let changed = if is_added { shape.beside(&cells) } else { shape.without(&cells) };
            let Some(changed) = changed else { return Ok(false) };
            stepper = self.analyzer.start(&changed, generation)?;
        }
        let end = response.end + delay;
        let ships = response.ships.iter().flat_map(|ship| [ship.at(0), ship.at(delay as i64)]);
        Ok(shape_at(&mut stepper, end)? == union(ships.chain([self.device.at(end as i64)])))
    }
}
