//! The instruction sets that kernels are compiled for, and which of them this CPU has.

use std::str::FromStr;

use ashlab_base::{Error, Result, quoted};
use fearless_simd::Level;
use strum::{Display, VariantArray};

/// An instruction set for the kernels. Results are the same with each; only the speed differs.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_engine::kernel::*}; }
/// use ashlab_core::SimdLevel;
///
/// assert!(SimdLevel::available().contains(&"scalar".parse()?));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SimdLevel {
    // Slowest first, after `Auto`.
    /// The best that this CPU has.
    #[default]
    Auto,
    /// Plain integer code.
    Scalar,
    /// SSE2, which every x86-64 CPU has.
    Sse2,
    /// SSE4.2.
    Sse4,
    /// AVX2.
    Avx2,
    /// AVX-512, as on Ice Lake, Zen 4 and later.
    Avx512,
    /// NEON, which every 64-bit Arm CPU has.
    Neon,
}

impl SimdLevel {
    /// The levels that this CPU can run, slowest first.
    pub fn available() -> Vec<Self> {
        Self::VARIANTS[1..].iter().copied().filter(|level| level.within(Level::new()).is_some()).collect()
    }

    #[doc(hidden)]
    pub fn of(level: Level) -> Self {
        Self::VARIANTS.iter().copied().rfind(|named| named.within(level).is_some()).unwrap_or(Self::Scalar)
    }

    #[doc(hidden)]
    pub fn detect(self) -> Result<Level> {
        self.within(Level::new()).ok_or_else(|| Error::unsupported(format!("this CPU has no {self}")).help(choices()))
    }

    fn within(self, best: Level) -> Option<Level> {
        match self {
            Self::Auto => Some(best),
            #[cfg(not(target_arch = "wasm32"))]
            Self::Scalar => Some(Level::fallback()),
            #[cfg(target_arch = "x86_64")]
            Self::Sse2 => best.as_sse2().map(Level::Sse2),
            #[cfg(target_arch = "x86_64")]
            Self::Sse4 => best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => best.as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => best.as_avx512().map(Level::Avx512),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => best.as_neon().map(Level::Neon),
            _ => None,
        }
    }
}

fn choices() -> String {
    let names: Vec<_> = SimdLevel::available().iter().map(SimdLevel::to_string).collect();
    format!("the choices here are auto, {}", names.join(", "))
}

impl FromStr for SimdLevel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::VARIANTS.iter().copied().find(|level| level.to_string().eq_ignore_ascii_case(text));
        found.ok_or_else(|| Error::input(format!("unknown SIMD level {}", quoted(text))).help(choices()))
    }
}
