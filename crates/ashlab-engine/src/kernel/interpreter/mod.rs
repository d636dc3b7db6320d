//! The kernels for every rule that has no circuit of its own in [`circuits`](super::circuits).
//!
//! They work on a [`Workspace`]: some rows of cells laid end to end in 32-bit lanes, with room for intermediate planes.
//! There, the cell above is a fixed distance back and the cell to the left is one bit back, so each operation is one
//! flat loop, long enough to hide the cost of interpreting it. Where rows meet, cells get false neighbours, but those
//! cells are halo and are discarded. A workspace holds a patch of a strip, or a stack of tile or HashLife windows.

mod lookup;
mod program;
mod stencil;
mod strip_workspace;
mod tile_workspace;
mod weighted_sums;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use ashlab_base::{Budget, Result};
use ashlab_grid::MAX_PLANES;
use ashlab_rule::{Lookup, ODD_X, ODD_Y, Phase, Rule, STAYS};
use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use self::lookup::LookupKernel;
use self::program::Program;
use self::weighted_sums::Counter;

/// The registers of a workspace, each a plane. A circuit's inputs come first; then the next planes, the values that are
/// summed, and those for gates.
const NEXT: usize = STAYS as usize + 1;
const VALUES: usize = NEXT + MAX_PLANES;
const TEMPORARY: usize = VALUES + 4;

/// Lanes in the widest vector, and in one iteration of a loop over a register.
const VECTOR: usize = 16;
const LOOP_LANES: usize = 2 * VECTOR;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
struct Aligned([u32; VECTOR]);

/// The first `count` integers of `memory`, with whatever they held.
fn reserved<T: Pod>(memory: &mut Vec<Aligned>, count: usize) -> &mut [T] {
    let needed = (count * size_of::<T>()).div_ceil(size_of::<Aligned>());
    if memory.len() < needed {
        memory.resize(needed, Aligned::default());
    }
    &mut bytemuck::cast_slice_mut(memory)[..count]
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

#[derive(Default)]
struct Workspace {
    shape: Shape,
    registers: Vec<Aligned>,
    /// For cells as integers.
    scratch: Vec<Aligned>,
}

#[derive(Clone, Copy, Default)]
struct Shape {
    /// Lanes from one row to the next.
    pitch: usize,
    /// The rows to advance, and the rows of halo above and below them.
    rows: usize,
    halo: usize,
    /// In a register, where the first row to advance starts, and where the next register does.
    start: usize,
    stride: usize,
}

impl Shape {
    /// The lanes of the rows to advance, rounded up to whole iterations.
    fn inner(self) -> Range<usize> {
        self.start..self.start + (self.rows * self.pitch).next_multiple_of(LOOP_LANES)
    }

    /// The same with the halo rows. A few iterations more may be read on either side.
    fn outer(self) -> Range<usize> {
        let margin = (self.halo * self.pitch).next_multiple_of(VECTOR);
        self.start - margin..self.inner().end + margin
    }

    /// The lanes of the rows and their halo, exactly.
    fn filled(self) -> Range<usize> {
        self.start - self.halo * self.pitch..self.start + (self.rows + self.halo) * self.pitch
    }
}

impl Workspace {
    /// Gives the workspace a new shape. What it holds is left over from earlier use.
    fn lay_out(&mut self, pitch: usize, rows: usize, halo: usize, registers: usize) {
        let start = (halo * pitch).next_multiple_of(VECTOR) + 2 * LOOP_LANES;
        // An odd number of cache lines keeps the registers out of each other's cache sets.
        let stride = (2 * start + (rows * pitch).next_multiple_of(LOOP_LANES)) | VECTOR;
        self.shape = Shape { pitch, rows, halo, start, stride };
        reserved::<u32>(&mut self.registers, registers * stride);
    }

    /// Sets the inputs that say which cells are in odd columns and rows, given that of the first cell to advance.
    fn fill_parities(&mut self, [is_x_odd, is_y_odd]: [bool; 2]) {
        let (inner, pitch) = (self.shape.inner(), self.shape.pitch);
        self.register(ODD_X.into())[inner.clone()].fill(if is_x_odd { 0x5555_5555 } else { 0xAAAA_AAAA });
        for (row, lanes) in self.register(ODD_Y.into())[inner].chunks_mut(pitch).enumerate() {
            lanes.fill(if is_y_odd != (row % 2 == 1) { !0 } else { 0 });
        }
    }

    #[inline(always)]
    fn register(&mut self, register: usize) -> &mut [u32] {
        &mut bytemuck::cast_slice_mut(&mut self.registers)[register * self.shape.stride..][..self.shape.stride]
    }
}

/// Some generations of a workspace.
#[derive(Clone, Copy)]
struct Job {
    generation: u64,
    /// Over 1 only for windows.
    generations: usize,
    /// Whether the workspace is a stack of windows.
    is_stack: bool,
    /// Whether x and y are odd for the first cell of the first row to advance.
    parity: [bool; 2],
}

pub(super) struct Interpreter {
    method: Method,
    planes: usize,
    reach: usize,
    registers: usize,
    keeps_space_empty: bool,
    has_blocks: bool,
    level: Level,
}

enum Method {
    Phases(Vec<(Option<Counter>, Program)>),
    Lookup(LookupKernel),
}

impl Interpreter {
    pub(super) fn of_phases(phases: &[Phase], rule: &Rule, level: Level) -> Result<Self> {
        let prepared = |phase: &Phase| {
            Ok((phase.sums.as_ref().map(Counter::new).transpose()?, Program::new(&phase.circuit, NEXT, false)))
        };
        let phases = phases.iter().map(prepared).collect::<Result<Vec<_>>>()?;
        let programs =
            phases.iter().flat_map(|(counter, program)| counter.iter().map(|counter| &counter.values).chain([program]));
        let registers = programs.map(|program| program.registers).fold(TEMPORARY, usize::max);
        Ok(Self { registers, ..Self::new(Method::Phases(phases), rule, level) })
    }

    pub(super) fn of_lookup(lookup: &Arc<Lookup>, budget: Budget, rule: &Rule, level: Level) -> Self {
        Self::new(Method::Lookup(LookupKernel::new(lookup, budget)), rule, level)
    }

    fn new(method: Method, rule: &Rule, level: Level) -> Self {
        let (planes, reach, keeps_space_empty) = (rule.planes(), rule.reach(), rule.keeps_space_empty());
        Self { method, planes, reach, registers: TEMPORARY, keeps_space_empty, has_blocks: rule.has_blocks(), level }
    }

    pub(super) fn period(&self) -> u64 {
        if let Method::Phases(phases) = &self.method { phases.len() as u64 } else { 1 }
    }

    #[inline]
    pub(super) fn lookup(&self) -> Option<&LookupKernel> {
        if let Method::Lookup(lookup) = &self.method { Some(lookup) } else { None }
    }

    /// About how many times as long as Life a cell takes.
    pub(super) fn effort(&self) -> usize {
        match &self.method {
            Method::Phases(phases) => 2 + phases[0].0.as_ref().map_or(0, Counter::effort) + phases[0].1.len() / 4,
            Method::Lookup(_) => 30,
        }
    }

    /// Puts the planes, some generations on, in the registers from `NEXT`.
    fn advance(&self, workspace: &mut Workspace, job: Job) {
        let phases = match &self.method {
            Method::Phases(phases) => phases,
            Method::Lookup(lookup) => return lookup.advance(self.level, workspace, self.planes, job),
        };
        for done in 0..job.generations {
            let (stride, inner) = (workspace.shape.stride, workspace.shape.inner());
            for plane in (0..self.planes).filter(|_| done > 0) {
                let from = (NEXT + plane) * stride;
                let lanes = bytemuck::cast_slice_mut::<_, u32>(&mut workspace.registers);
                lanes.copy_within(from + inner.start..from + inner.end, plane * stride + inner.start);
            }
            let (counter, program) = &phases[(job.generation.wrapping_add(done as u64) % self.period()) as usize];
            if let Some(counter) = counter {
                counter.count(self.level, workspace, job.parity[0] != job.parity[1]);
            } else if self.has_blocks {
                workspace.fill_parities(job.parity);
            }
            program.run(self.level, workspace);
        }
    }
}
