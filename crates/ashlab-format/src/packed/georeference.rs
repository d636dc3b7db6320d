//! Packing a pattern's georeference.

use std::io;

use ashlab_base::{Decoder, Encoder, damaged};
use ashlab_grid::Size;

use crate::{Gap, GeoKeys, Georeference};

const GAPS: [Gap; 3] = [Gap::Unmarked, Gap::None, Gap::Outside];

/// The first number says what follows. Version 1 had only the lower left corner and the size of a cell.
const ABSENT: usize = 0;
const CORNER: usize = 1;
const TRANSFORM: usize = 2;

pub(super) fn save(georeference: Option<&Georeference>, out: &mut Encoder<'_>) -> io::Result<()> {
    let Some(Georeference { transform, lines, gaps, projection, keys }) = georeference else {
        return out.number(ABSENT as u64);
    };
    out.number(TRANSFORM as u64)?;
    out.texts(lines)?;
    out.numbers(transform.map(f64::to_bits))?;
    out.bytes(&gaps.iter().map(|&gap| gap as u8).collect::<Vec<_>>())?;
    out.bytes(projection.as_deref().unwrap_or_default())?;
    out.number(keys.is_some().into())?;
    let Some(GeoKeys { directory, reals, text }) = keys else { return Ok(()) };
    out.bytes(&directory.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>())?;
    out.doubles(reals)?;
    out.bytes(text)
}

fn reals<const N: usize>(input: &mut Decoder<'_>) -> io::Result<[f64; N]> {
    let mut reals = [0.0; N];
    reals.iter_mut().try_for_each(|real| input.number().map(|bits| *real = f64::from_bits(bits))).map(|()| reals)
}

pub(super) fn restore(input: &mut Decoder<'_>, size: Option<Size>) -> io::Result<Option<Georeference>> {
    let form = input.index(TRANSFORM + 1)?;
    if form == ABSENT {
        return Ok(None);
    }
    let (size, lines) = (size.ok_or_else(damaged)?, input.texts()?);
    let transform = match form {
        CORNER => reals(input).map(|[x, y, dx, dy]| [x, dx, 0.0, y + dy * size.height() as f64, 0.0, -dy])?,
        _ => reals(input)?,
    };
    let gaps: Option<Vec<_>> = input.bytes()?.iter().map(|&gap| GAPS.get(usize::from(gap)).copied()).collect();
    let gaps = gaps.filter(|gaps| gaps.len() as u64 == size.width() * size.height()).ok_or_else(damaged)?;
    let (projection, mut keys) = (Some(input.bytes()?).filter(|bytes| !bytes.is_empty()), None);
    if form == TRANSFORM && input.index(2)? == 1 {
        let directory = input.bytes()?.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        keys = Some(GeoKeys { directory, reals: input.doubles()?, text: input.bytes()? });
    }
    Ok(Some(Georeference { transform, lines, gaps, projection, keys }))
}
