//! Vectors of cells, one to a bit, and logic gates of three inputs on them.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::ExtractToken;

/// Any SIMD vector of integers, seen only as bits.
pub(super) trait Bits:
    Copy + ExtractToken + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// Whether any function of three inputs is a single instruction. This folds to a constant.
    #[inline(always)]
    fn has_ternary_logic(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return fearless_simd::Simd::level(self.token()).as_avx512().is_some();
        #[cfg(not(target_arch = "x86_64"))]
        false
    }

    /// The function whose truth table is `TABLE`, if one instruction computes it.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    fn ternary<const TABLE: i32>(self, b: Self, c: Self) -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if self.has_ternary_logic() {
            use std::arch::x86_64::{_mm_ternarylogic_epi64, _mm512_ternarylogic_epi64};
            use std::mem::transmute_copy as cast;
            // SAFETY: the token proves that the CPU has AVX-512 F and VL. A vector is its integer lanes and a token of
            // no size, so it has the layout of the register type of equal size, and every bit pattern is valid.
            unsafe {
                return match size_of::<Self>() {
                    16 => Some(cast(&_mm_ternarylogic_epi64::<TABLE>(cast(&self), cast(&b), cast(&c)))),
                    64 => Some(cast(&_mm512_ternarylogic_epi64::<TABLE>(cast(&self), cast(&b), cast(&c)))),
                    _ => None,
                };
            }
        }
        None
    }
}

impl<V> Bits for V where
    V: Copy + ExtractToken + BitAnd<Output = V> + BitOr<Output = V> + BitXor<Output = V> + Not<Output = V>
{
}

/// `gate!(a, b, c => closure)` is one instruction where the CPU has ternary logic, and the formula as written
/// elsewhere. The truth table is the formula applied to the three columns of an 8-row table.
macro_rules! gate {
    ($a:ident, $b:ident, $c:ident => $formula:expr) => {{
        const TABLE: i32 = {
            let ($a, $b, $c) = (0xF0, 0xCC, 0xAA);
            $formula & 0xFF
        };
        match $a.ternary::<TABLE>($b, $c) {
            Some(result) => result,
            None => $formula,
        }
    }};
}
pub(super) use gate;

/// The sum of three bits, as its ones and twos.
#[inline(always)]
pub(super) fn add<V: Bits>(a: V, b: V, c: V) -> [V; 2] {
    [gate!(a, b, c => a ^ b ^ c), gate!(a, b, c => (a & b) | ((a ^ b) & c))]
}

/// `then` where `condition` is set, and `otherwise` elsewhere.
#[inline(always)]
pub(super) fn select<V: Bits>(condition: V, then: V, otherwise: V) -> V {
    gate!(condition, then, otherwise => otherwise ^ (condition & (then ^ otherwise)))
}
