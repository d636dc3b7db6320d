//! The encoding of checkpoints and packed patterns. A number is 8 little-endian bytes; longer data follow their length.

use std::io::{self, Read, Write};

use num_bigint::{BigInt, BigUint};

pub struct Encoder<'a>(pub &'a mut dyn Write);

impl Encoder<'_> {
    #[inline]
    pub fn number(&mut self, number: u64) -> io::Result<()> {
        self.0.write_all(&number.to_le_bytes())
    }

    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = u64>) -> io::Result<()> {
        numbers.into_iter().try_for_each(|number| self.number(number))
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.number(bytes.len() as u64)?;
        self.0.write_all(bytes)
    }

    pub fn texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        let texts: Vec<_> = texts.into_iter().collect();
        self.number(texts.len() as u64)?;
        texts.iter().try_for_each(|text| self.bytes(text.as_ref().as_bytes()))
    }

    pub fn reals(&mut self, values: &[f32]) -> io::Result<()> {
        self.bytes(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
    }

    pub fn doubles(&mut self, values: &[f64]) -> io::Result<()> {
        self.number(8 * values.len() as u64)?;
        self.numbers(values.iter().map(|value| value.to_bits()))
    }

    /// Of any size, in two's complement.
    pub fn integer(&mut self, integer: impl Into<BigInt>) -> io::Result<()> {
        self.bytes(&integer.into().to_signed_bytes_le())
    }
}

pub struct Decoder<'a>(pub &'a mut dyn Read);

/// The bytes that `write` encodes.
pub fn encoded(write: impl FnOnce(&mut Encoder<'_>) -> io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut Encoder(&mut bytes)).expect("writing to a Vec cannot fail");
    bytes
}

/// The error for data that no encoder would have written.
pub fn damaged() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

impl Decoder<'_> {
    #[inline]
    pub fn number(&mut self) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.0.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
    }

    /// A number that must be below `limit`.
    #[inline]
    pub fn index(&mut self, limit: usize) -> io::Result<usize> {
        usize::try_from(self.number()?).ok().filter(|&index| index < limit).ok_or_else(damaged)
    }

    /// Copies bytes as they arrive, so that a corrupt length allocates no memory.
    pub fn bytes_into(&mut self, out: &mut dyn Write) -> io::Result<u64> {
        let length = self.number()?;
        Some(io::copy(&mut self.0.take(length), out)?).filter(|&copied| copied == length).ok_or_else(damaged)
    }

    pub fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.bytes_into(&mut bytes).map(|_| bytes)
    }

    pub fn text(&mut self) -> io::Result<String> {
        String::from_utf8(self.bytes()?).map_err(|_| damaged())
    }

    pub fn texts(&mut self) -> io::Result<Vec<String>> {
        (0..self.number()?).map(|_| self.text()).collect()
    }

    pub fn reals(&mut self) -> io::Result<Vec<f32>> {
        Ok(self.bytes()?.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect())
    }

    pub fn doubles(&mut self) -> io::Result<Vec<f64>> {
        Ok(self.bytes()?.as_chunks().0.iter().map(|&value| f64::from_le_bytes(value)).collect())
    }

    pub fn integer(&mut self) -> io::Result<BigInt> {
        Ok(BigInt::from_signed_bytes_le(&self.bytes()?))
    }

    pub fn count(&mut self) -> io::Result<BigUint> {
        self.integer()?.to_biguint().ok_or_else(damaged)
    }
}
