//! Encodes batches of soups for [`remote`] workers, and runs such a batch.

use std::io;
use std::ops::Range;

use ashlab_base::{Control, Decoder, Result, encoded};
use ashlab_format::packed;
use ashlab_grid::{Grid, Size};
use ashlab_rule::Rule;
use ashlab_run::Settings;
use ashlab_run::remote::{self, Executor, JobKind, Worker, unreadable};

use super::Census;
use super::counts::Counts;
use crate::identify::Inquiry;
use crate::object_runner::Analyzer;

pub(super) fn distribute(
    inquiry: &Inquiry,
    (census, rule): (&Census, &Rule),
    soups: Range<u64>,
    executor: &mut dyn Executor,
    control: &Control,
    mut take: impl FnMut(Counts) -> Result<()>,
) -> Result<()> {
    let content = encoded(|out| {
        out.numbers([inquiry.settings.seed, inquiry.settings.memory.unwrap_or(0), inquiry.budget])?;
        out.numbers([census.size.width(), census.size.height(), census.density.to_bits()])?;
        out.bytes(census.catagolue.as_deref().unwrap_or_default().as_bytes())?;
        out.bytes(census.symmetry.to_string().as_bytes()).and(packed::rule::save(rule, &Grid::PLANE, out))
    });
    let pack = |soups: Range<u64>| Ok((content.clone(), soups.end));
    remote::distribute((JobKind::Census, soups), executor, control, pack, |_, answer| {
        take(Counts::parse(&String::from_utf8_lossy(answer))?.0)
    })
}

pub fn answer_census(soups: Range<u64>, input: &mut Decoder<'_>, worker: Worker, control: &Control) -> Result<Vec<u8>> {
    let mut read = || {
        let mut numbers = [0; 6];
        numbers.iter_mut().try_for_each(|number| input.number().map(|read| *number = read))?;
        io::Result::Ok((
            numbers,
            input.text()?,
            input.text()?,
            packed::rule::restore(input, &Grid::PLANE, packed::VERSION)?,
        ))
    };
    let ([seed, memory, budget, width, height, density], root, symmetry, rule) = read().map_err(unreadable)?;
    let memory = Some(worker.memory_for_job(memory));
    let inquiry = Inquiry { budget, settings: Settings::default().for_job(seed, memory), ..Inquiry::default() };
    let (size, density, symmetry) = (Size::new(width, height)?, f64::from_bits(density), symmetry.parse()?);
    let census = Census { size, density, symmetry, catagolue: (!root.is_empty()).then_some(root), ..Census::default() };
    inquiry.check().and(census.check())?;
    let counts = inquiry.count(&census, &Analyzer::new(&rule, &inquiry.settings, control)?, soups, control)?;
    Ok(counts.text(seed, "").into_bytes())
}
