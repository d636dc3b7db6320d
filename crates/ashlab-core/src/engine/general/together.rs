//! Passes in which every cell sees the grid as it was, so that strips can go to any thread.

use rayon::prelude::*;

use super::Columns;
use crate::engine::Context;
use crate::engine::workers::BANDS_PER_THREAD;
use crate::kernel::columns::{Inputs, Layer, Machine, Pass, Program, Strip};
use crate::number::float_sum;

/// Cells below which threads cost more than they give.
const THREADED_CELLS: usize = 1 << 17;

fn machine<'a>(program: &'a Program, inputs: Inputs<'a>, strips: &[Strip]) -> Machine<'a> {
    Machine::new(program, inputs, strips.iter().map(|strip| strip.len).max().unwrap_or(0))
}

/// The strips in as many bands as suits the threads.
fn bands<'a>(context: &Context, inputs: Inputs<'_>, strips: &'a [Strip]) -> Vec<&'a [Strip]> {
    let pool = context.workers.pool_for(inputs.space.cells(), THREADED_CELLS);
    strips.chunks(strips.len().div_ceil(pool.map_or(1, |pool| BANDS_PER_THREAD * pool.current_num_threads()))).collect()
}

fn each<T: Send, R: Send>(context: &Context, jobs: Vec<T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    match (jobs.len() > 1).then(|| context.workers.pool_for(1, 0)).flatten() {
        Some(pool) => pool.install(|| jobs.into_par_iter().map(work).collect()),
        None => jobs.into_iter().map(work).collect(),
    }
}

/// The strips' sums are added in order, so threads make no difference.
pub(super) fn total(context: &Context, program: &Program, inputs: Inputs<'_>, strips: &[Strip], now: &Columns) -> f32 {
    let sums = each(context, bands(context, inputs, strips), |band| {
        let mut machine = machine(program, inputs, band);
        let sum = |&strip: &Strip| {
            let values = machine.run(&now.states, &now.fields, strip).output_floats(0);
            strip.rows().map(|(_, cells)| float_sum(&values[cells])).sum()
        };
        band.iter().map(sum).collect::<Vec<f64>>()
    });
    sums.iter().flatten().sum::<f64>() as f32
}

pub(super) fn holds_anywhere(program: &Program, inputs: Inputs<'_>, strips: &[Strip], now: &Columns) -> bool {
    let mut machine = machine(program, inputs, &strips[..1]);
    strips.iter().any(|&strip| {
        let holds = machine.run(&now.states, &now.fields, strip).output_bytes(0);
        strip.rows().any(|(_, cells)| holds[cells].iter().fold(0, |any, holds| any | holds) != 0)
    })
}

/// Returns whether a coin was tossed for a rule that is no model.
pub(super) fn run(
    context: &Context,
    pass: &Pass,
    inputs: Inputs<'_>,
    strips: &[Strip],
    now: &mut Columns,
    next: &mut Columns,
) -> bool {
    let (mut states, mut fields) =
        (&mut next.states[..], next.fields.iter_mut().map(|field| &mut field[..]).collect::<Vec<_>>());
    let with_targets = |band: &&[Strip]| {
        let own = band[0].start..;
        let fields: Vec<_> = fields.iter_mut().filter_map(|field| field.split_off_mut(own.clone())).collect();
        (states.split_off_mut(own).unwrap_or_default(), fields)
    };
    let bands: Vec<_> = bands(context, inputs, strips).into_iter().rev().collect();
    let jobs = bands.iter().zip(bands.iter().map(with_targets)).collect();
    let tossed = each(context, jobs, |(band, (states, mut fields))| {
        let mut machine = machine(&pass.program, inputs, band);
        machine.rely_on(&now.states);
        for &strip in *band {
            let (view, at) = (machine.run(&now.states, &now.fields, strip), strip.start - band[0].start);
            for (output, layer) in pass.layers.iter().enumerate() {
                match *layer {
                    Layer::States => states[at..][..strip.len].copy_from_slice(view.output_bytes(output)),
                    Layer::Field(field) => fields[field][at..][..strip.len].copy_from_slice(view.output_floats(output)),
                }
            }
        }
        machine.tossed
    });
    for layer in &pass.layers {
        match *layer {
            Layer::States => {
                std::mem::swap(&mut now.states, &mut next.states);
                inputs.space.lattice.fill_state_halo(&mut now.states);
            }
            Layer::Field(field) => {
                std::mem::swap(&mut now.fields[field], &mut next.fields[field]);
                inputs.space.lattice.fill_halo(&mut now.fields[field]);
            }
        }
    }
    tossed.contains(&true)
}
