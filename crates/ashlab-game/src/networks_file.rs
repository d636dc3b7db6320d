//! The networks of all modes, and the file that holds them.

use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use ashlab_base::{Decoder, Error, Files, Result, Role, damaged, encoded};

use crate::Mode;
use crate::network::{HIDDEN, INPUTS, Network, Output, stage_count};
use crate::policy::{ENTRIES, Policy};

const SIGNATURE: &str = "ashlab network ";
const VERSION: &str = "1\n";

/// Far more than a file of this version has.
const MAX_BYTES: u64 = 1 << 20;

/// The modes in which the players move, in the order of the file.
pub(crate) const MODES: [Mode; 3] = [Mode::Duel, Mode::Coexist, Mode::Golad];

static BUILT_IN: LazyLock<Networks> =
    LazyLock::new(|| Networks::parse(include_bytes!("expert.network")).expect("a test reads the built-in networks"));

/// All that `expert` has learned.
#[derive(Clone, derive_more::Debug, PartialEq)]
#[debug("Networks")]
pub struct Networks(pub(crate) [Arc<Network>; MODES.len()]);

impl Networks {
    /// The networks that `expert` uses unless it is given others.
    pub fn built_in() -> &'static Self {
        &BUILT_IN
    }

    pub(crate) fn of(&self, mode: Mode) -> Arc<Network> {
        Arc::clone(&self.0[MODES.iter().position(|&known| known == mode).unwrap_or(0)])
    }

    /// Reads a file that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes =
            Files::default().read(path, Role::Data, MAX_BYTES).map_err(|error| Error::io("read", path, &error))?;
        Self::parse(&bytes).map_err(|error| error.in_file(&path.to_string_lossy()))
    }

    #[doc(hidden)]
    pub fn check_path(path: &Path) -> Result<()> {
        Files::default().check_output(path, &[".network"]).map(drop)
    }

    /// Writes the file atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Files::default().write(path.as_ref(), |out| out.write_all(&self.to_bytes()))
    }

    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = encoded(|out| {
            self.0.iter().try_for_each(|network| {
                out.reals(network.hidden.as_flattened())?;
                for output in &network.outputs {
                    out.reals(&output.direct)?;
                    out.reals(&output.of_hidden)?;
                }
                out.bytes(&network.policy.0.map(i8::cast_unsigned))
            })
        });
        [SIGNATURE.as_bytes(), VERSION.as_bytes(), &body].concat()
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let rest =
            bytes.strip_prefix(SIGNATURE.as_bytes()).ok_or_else(|| Error::input("this is not a network file"))?;
        let mut rest = rest
            .strip_prefix(VERSION.as_bytes())
            .ok_or_else(|| Error::input("this network file is from a later version of ashlab"))?;
        let mut input = Decoder(&mut rest);
        match MODES.map(|mode| read_network(&mut input, mode).map(Arc::new)) {
            [Ok(duel), Ok(coexist), Ok(golad)] if rest.is_empty() => Ok(Self([duel, coexist, golad])),
            _ => Err(Error::input("this network file is damaged or cut short")),
        }
    }
}

fn read_network(input: &mut Decoder<'_>, mode: Mode) -> io::Result<Network> {
    let weights: [f32; INPUTS * HIDDEN] = read_weights(input)?;
    let hidden = std::array::from_fn(|place| weights.as_chunks().0[place]);
    let output = |_| Ok(Output { direct: read_weights(input)?, of_hidden: read_weights(input)? });
    let outputs = (0..stage_count(mode)).map(output).collect::<io::Result<_>>()?;
    let entries: [u8; ENTRIES] = input.bytes()?.try_into().map_err(|_| damaged())?;
    Ok(Network { hidden, outputs, policy: Policy(entries.map(u8::cast_signed)) })
}

fn read_weights<const N: usize>(input: &mut Decoder<'_>) -> io::Result<[f32; N]> {
    /// Far beyond any trained weight. It keeps every sum finite.
    const MAX_WEIGHT: f32 = 1e6;
    let weights = <[f32; N]>::try_from(input.reals()?).ok();
    weights.filter(|weights| weights.iter().all(|weight| weight.abs() < MAX_WEIGHT)).ok_or_else(damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_file_is_written_back_unchanged_and_any_cut_is_refused() {
        let bytes = include_bytes!("expert.network");
        assert_eq!(Networks::built_in().to_bytes(), bytes);
        assert!((0..bytes.len()).step_by(97).all(|length| Networks::parse(&bytes[..length]).is_err()));
        assert!(Networks::parse(b"ashlab network 2\n").unwrap_err().to_string().contains("later version"));
    }
}
