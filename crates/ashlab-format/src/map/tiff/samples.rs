//! Reading the samples of a TIFF image, band by band, exactly as they are stored.
//!
//! The `tiff` crate interprets samples as colours: it rejects a palette, inverts some greys and drops bands. It also
//! needs a C compiler for Zstandard, and runs out of LZW data in tiles that overhang the image. So it is given a
//! patched view of the file, whose tags say plain greys, and no compression for a strip or tile that has been
//! decompressed here.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use ashlab_base::{Budget, Error, Result, byte_size, printable};
use ashlab_grid::Size;
use ruzstd::decoding::StreamingDecoder;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};
use tiff::{TiffError, TiffResult};
use weezl::decode::Configuration;
use weezl::{BitOrder, LzwStatus};

use super::BLACK_IS_ZERO;
use crate::map::raster::{checked_size, packed_sample};

/// The most bytes in all strips or tiles that are unpacked for one map.
const MAX_UNPACKED: u128 = 2 << 30;

const UNCOMPRESSED: u16 = 1;

const LZW: u16 = 5;
const ZSTANDARD: u16 = 50000;
const SEPARATE_PLANES: u16 = 2;

pub(super) struct Patched<'a> {
    file: Cursor<&'a [u8]>,
    patches: Vec<(u64, u8)>,
    /// While this is set, every read comes from it.
    chunk: Option<Cursor<Vec<u8>>>,
}

impl Read for Patched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(chunk) = &mut self.chunk {
            return chunk.read(buffer);
        }
        let (start, length) = (self.file.position(), self.file.read(buffer)?);
        for &(at, byte) in self.patches.iter().filter(|(at, _)| (start..self.file.position()).contains(at)) {
            buffer[(at - start) as usize] = byte;
        }
        Ok(length)
    }
}

impl Seek for Patched<'_> {
    fn seek(&mut self, at: SeekFrom) -> io::Result<u64> {
        self.file.seek(at)
    }
}

pub(super) fn tiff_error(error: TiffError) -> Error {
    match error {
        TiffError::IoError(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            Error::input("the TIFF data ends early: the file is cut short")
        }
        TiffError::UnsupportedError(cause) => unsupported(&cause.to_string()),
        TiffError::LimitsExceeded => Error::limit("a tag, strip or tile of this TIFF is too large"),
        other => Error::input(format!("the TIFF data is damaged: {}", printable(&other.to_string()))),
    }
}

pub(super) fn unsupported(what: &str) -> Error {
    Error::unsupported(format!("this kind of TIFF cannot be read: {}", printable(what)))
        .help("save it again with Deflate or LZW compression, and samples of 8, 16, 32 or 64 bits")
}

pub(super) struct Tiff<'a> {
    pub(super) decoder: Decoder<Patched<'a>>,
    bytes: &'a [u8],
}

impl<'a> Tiff<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self> {
        let file = Patched { file: Cursor::new(bytes), patches: Vec::new(), chunk: None };
        // Strips and tiles are checked against the budget in `bands`.
        let mut limits = Limits::default();
        limits.decoding_buffer_size = 1 << 30;
        limits.intermediate_buffer_size = bytes.len();
        Ok(Self { decoder: Decoder::new(file).map_err(tiff_error)?.with_limits(limits), bytes })
    }

    /// The first number of a tag of the current image.
    pub(super) fn number(&mut self, tag: Tag) -> Result<Option<u16>> {
        Ok(self.numbers(tag)?.first().copied())
    }

    pub(super) fn numbers<T: TryFrom<u64>>(&mut self, tag: Tag) -> Result<Vec<T>> {
        self.decoder.find_tag_unsigned_vec(tag).map(Option::unwrap_or_default).map_err(tiff_error)
    }

    pub(super) fn reals(&mut self, tag: Tag) -> Result<Vec<f64>> {
        let found = self.decoder.find_tag(tag).and_then(|value| value.map(|value| value.into_f64_vec()).transpose());
        found.map(Option::unwrap_or_default).map_err(tiff_error)
    }

    /// The bytes of a text, which need not be ASCII.
    pub(super) fn text(&mut self, tag: Tag) -> Result<Vec<u8>> {
        let mut tags = self.decoder.image_ifd();
        let length = tags.find_entry(tag).map_or(0, |entry| entry.count());
        let mut text = vec![0; length.min(self.bytes.len() as u64) as usize];
        tags.find_tag_bytes(tag, &mut text, 0).map_err(tiff_error)?;
        while text.pop_if(|byte| *byte == 0).is_some() {}
        Ok(text)
    }

    /// Overrides a tag of the current image, from the next time that it is read.
    fn patch(&mut self, tag: Tag, value: u16) -> TiffResult<()> {
        let is_big = self.bytes[2..4].contains(&43);
        let (count_bytes, entry_bytes, value_at) = if is_big { (8, 20, 12) } else { (2, 12, 8) };
        let first = self.decoder.ifd_pointer().map_or(0, |pointer| pointer.0) + count_bytes;
        let bytes = match self.decoder.byte_order() {
            ByteOrder::LittleEndian => value.to_le_bytes(),
            ByteOrder::BigEndian => value.to_be_bytes(),
        };
        for entry in (first..self.bytes.len() as u64).step_by(entry_bytes) {
            self.decoder.goto_offset_u64(entry)?;
            if self.decoder.read_short()? == tag.to_u16() {
                self.decoder.inner().patches.extend((entry + value_at..).zip(bytes));
                break;
            }
        }
        Ok(())
    }

    /// Reads some bands of the current image, whose number is `image`. `value` converts each sample, given the index of
    /// its band in `bands`. The sample is `None` in a strip or tile that a sparse file omits.
    pub(super) fn bands(
        &mut self,
        image: usize,
        bands: &[usize],
        value: impl Fn(usize, Option<f64>) -> f32,
        budget: Budget,
    ) -> Result<(Size, Vec<Vec<f32>>)> {
        let (width, height) = self.decoder.dimensions().map_err(tiff_error)?;
        let size = checked_size(width.into(), height.into(), budget)?;
        let compression = self.number(Tag::Compression)?.filter(|method| [LZW, ZSTANDARD].contains(method));
        self.patch(Tag::PhotometricInterpretation, BLACK_IS_ZERO).map_err(tiff_error)?;
        if compression.is_some() {
            self.patch(Tag::Compression, UNCOMPRESSED).map_err(tiff_error)?;
        }
        self.decoder.seek_to_image(image).map_err(tiff_error)?;

        let bits = usize::from(self.number(Tag::BitsPerSample)?.unwrap_or(1));
        let is_planar = self.number(Tag::PlanarConfiguration)? == Some(SEPARATE_PLANES);
        let interleaved = if is_planar { 1 } else { usize::from(self.number(Tag::SamplesPerPixel)?.unwrap_or(1)) };
        let is_tiled = self.decoder.get_chunk_type() == ChunkType::Tile;
        let offsets = self.numbers::<usize>(if is_tiled { Tag::TileOffsets } else { Tag::StripOffsets })?;
        let lengths = self.numbers::<usize>(if is_tiled { Tag::TileByteCounts } else { Tag::StripByteCounts })?;
        let (chunk_width, chunk_height) = self.decoder.chunk_dimensions();
        let chunk_height = if is_tiled { chunk_height } else { chunk_height.min(height) };
        let [width, height, chunk_width, chunk_height] = [width, height, chunk_width, chunk_height].map(|n| n as usize);
        let across = width.div_ceil(chunk_width);
        let chunks = across * height.div_ceil(chunk_height);
        let chunk_bytes = (chunk_width as u128 * (interleaved * bits) as u128).div_ceil(8) * chunk_height as u128;
        if chunk_bytes * chunks as u128 > MAX_UNPACKED {
            let limit = byte_size(MAX_UNPACKED);
            return Err(Error::limit(format!("the TIFF is too large: the limit is {limit} unpacked")));
        }
        budget.check(2 * chunk_bytes + (4 * (bands.len() + 1) * width * height) as u128, || "the map".into())?;

        let mut planes: Vec<_> = (0..bands.len()).map(|at| vec![value(at, None); width * height]).collect();
        for chunk in 0..chunks {
            let (left, top) = (chunk % across * chunk_width, chunk / across * chunk_height);
            let (columns, rows) = (chunk_width.min(width - left), chunk_height.min(height - top));
            let mut latest = None;
            for (at, (&band, plane)) in bands.iter().zip(&mut planes).enumerate() {
                let (index, first) = if is_planar { (band * chunks + chunk, 0) } else { (chunk, band) };
                if lengths[index] == 0 {
                    continue;
                }
                let samples = match latest.take().filter(|_| !is_planar) {
                    Some(samples) => samples,
                    None => {
                        let rest = self.bytes.get(offsets[index]..).unwrap_or_default();
                        let packed = &rest[..lengths[index].min(rest.len())];
                        let unpacked = compression.map(|method| unpack(method, packed, chunk_bytes as usize));
                        self.chunk(index, unpacked.transpose().map_err(|error| tiff_error(error.into()))?)?
                    }
                };
                for y in 0..rows {
                    for (x, cell) in plane[(top + y) * width + left..][..columns].iter_mut().enumerate() {
                        let stored = sample(&samples, [x * interleaved + first, y], columns * interleaved, bits);
                        *cell = value(at, Some(stored));
                    }
                }
                latest = Some(samples);
            }
        }
        Ok((size, planes))
    }

    fn chunk(&mut self, index: usize, unpacked: Option<Vec<u8>>) -> Result<DecodingResult> {
        self.decoder.inner().chunk = unpacked.map(Cursor::new);
        let samples = self.decoder.read_chunk(index as u32).map_err(tiff_error);
        self.decoder.inner().chunk = None;
        samples
    }
}

/// Decompresses LZW or Zstandard data, up to `max_bytes`.
fn unpack(method: u16, mut packed: &[u8], max_bytes: usize) -> io::Result<Vec<u8>> {
    if method == ZSTANDARD {
        let (decoder, mut bytes) = (StreamingDecoder::new(packed).map_err(io::Error::other)?, Vec::new());
        return decoder.take(max_bytes as u64).read_to_end(&mut bytes).map(|_| bytes);
    }
    let mut decoder = Configuration::with_tiff_size_switch(BitOrder::Msb, 8).with_yield_on_full_buffer(true).build();
    let (mut bytes, mut length) = (vec![0; max_bytes], 0);
    while length < max_bytes {
        let step = decoder.decode_bytes(packed, &mut bytes[length..]);
        (packed, length) = (&packed[step.consumed_in..], length + step.consumed_out);
        if !matches!(step.status.map_err(io::Error::other)?, LzwStatus::Ok) || step.consumed_in + step.consumed_out == 0
        {
            break;
        }
    }
    bytes.truncate(length);
    Ok(bytes)
}

/// Rows of samples that are smaller than a byte start on a whole byte.
fn sample(samples: &DecodingResult, [x, y]: [usize; 2], row_length: usize, bits: usize) -> f64 {
    let at = y * row_length + x;
    match samples {
        DecodingResult::U8(all) if bits < 8 => {
            packed_sample(&all[y * (row_length * bits).div_ceil(8)..], x, bits).into()
        }
        DecodingResult::U8(all) => all[at].into(),
        DecodingResult::U16(all) => all[at].into(),
        DecodingResult::U32(all) => all[at].into(),
        DecodingResult::U64(all) => all[at] as f64,
        DecodingResult::I8(all) => all[at].into(),
        DecodingResult::I16(all) => all[at].into(),
        DecodingResult::I32(all) => all[at].into(),
        DecodingResult::I64(all) => all[at] as f64,
        DecodingResult::F16(all) => all[at].into(),
        DecodingResult::F32(all) => all[at].into(),
        DecodingResult::F64(all) => all[at],
    }
}
