//! The second halves of the circuits for Life and p2life, with as few gates as a search could find.
//!
//! The inputs of a colour are the sums of three rows, each as its ones and twos, and the cell. Rows `a` and `b` are the
//! pair that holds the cell, and `t` is the third. Gates named `s` read only the pair, so its two rows share them.
//!
//! The search was simulated annealing from plain adders. A move replaced one gate by another that agreed with it on
//! all inputs that can occur and on which the gate matters. A shared gate cost half. The gates have no meaning one by
//! one, so a test checks every neighbourhood.

use super::bit_vector::Bits;

#[inline(always)]
pub(super) fn life<V: Bits>(inputs: [V; 7]) -> [V; 1] {
    match life_ternary(inputs) {
        Some(next) => next,
        None => life_binary(inputs),
    }
}

#[inline(always)]
pub(super) fn two_player<V: Bits>(white: [V; 7], black: [V; 7]) -> [V; 2] {
    match two_player_ternary(white, black) {
        Some(next) => next,
        None => two_player_binary(white, black),
    }
}

/// 6 shared gates and 9 more.
#[inline(always)]
fn life_binary<V: Bits>([a0, a1, b0, b1, t0, t1, alive]: [V; 7]) -> [V; 1] {
    let s0 = a0 ^ b0;
    let s1 = a0 & b0;
    let s2 = a1 ^ s1;
    let s3 = b1 ^ s1;
    let s4 = s2 | s3;
    let s5 = b1 ^ s2;
    let g0 = t0 ^ s0;
    let g1 = alive | g0;
    let g2 = s0 | t0;
    let g3 = g2 ^ s5;
    let g4 = g3 & g2;
    let g5 = s4 ^ g4;
    let g6 = t1 ^ g3;
    let g7 = g5 & !g6;
    let g8 = g1 & g7;
    [g8]
}

/// 3 shared gates and 4 more.
#[inline(always)]
fn life_ternary<V: Bits>([a0, a1, b0, b1, t0, t1, alive]: [V; 7]) -> Option<[V; 1]> {
    let s0 = b1.ternary::<0xB2>(b0, a1)?;
    let s1 = s0.ternary::<0xE7>(b0, a0)?;
    let s2 = b0.ternary::<0xE8>(a1, b1)?;
    let g0 = s1.ternary::<0xCA>(s0, t0)?;
    let g1 = g0.ternary::<0xE9>(t1, s2)?;
    let g2 = t0.ternary::<0x69>(a0, b0)?;
    let g3 = g1.ternary::<0x0D>(alive, g2)?;
    Some([g3])
}

/// 10 shared gates and 35 more.
#[inline(always)]
fn two_player_binary<V: Bits>(
    [aw0, aw1, bw0, bw1, tw0, tw1, white]: [V; 7],
    [ab0, ab1, bb0, bb1, tb0, tb1, black]: [V; 7],
) -> [V; 2] {
    let s0 = bw0 ^ aw0;
    let s1 = aw0 & bw0;
    let s2 = aw1 ^ bw1;
    let s3 = s1 ^ s2;
    let s4 = aw1 | s2;
    let s5 = ab0 ^ bb0;
    let s6 = ab1 ^ bb1;
    let s7 = ab0 & bb0;
    let s8 = s6 ^ s7;
    let s9 = ab1 | s6;
    let g0 = tw0 ^ s0;
    let g1 = tw0 & !g0;
    let g2 = g1 ^ s3;
    let g3 = tw1 ^ g2;
    let g4 = g0 & g3;
    let g5 = tw1 ^ s2;
    let g6 = g2 & g5;
    let g7 = g6 ^ s4;
    let g8 = black | g7;
    let g9 = g4 | g8;
    let g10 = tb0 & s5;
    let g11 = g10 ^ s8;
    let g12 = tb1 ^ g11;
    let g13 = g3 ^ g12;
    let g14 = black ^ g12;
    let g15 = g13 & !g14;
    let g16 = g7 ^ g15;
    let g17 = s6 ^ g12;
    let g18 = g11 & !g17;
    let g19 = g18 ^ s9;
    let g20 = g16 ^ g19;
    let g21 = tb0 ^ s5;
    let g22 = white ^ g21;
    let g23 = g13 ^ g22;
    let g24 = g0 ^ g21;
    let g25 = g23 & g24;
    let g26 = g20 & !g25;
    let g27 = g8 ^ g26;
    let g28 = white | g27;
    let g29 = g26 ^ g28;
    let g30 = g9 & !g29;
    let g31 = g12 & g21;
    let g32 = g8 & g19;
    let g33 = g31 ^ g32;
    let g34 = g33 & !g28;
    [g30, g34]
}

/// 3 shared gates and 20 more.
#[inline(always)]
fn two_player_ternary<V: Bits>(
    [aw0, aw1, bw0, bw1, tw0, tw1, white]: [V; 7],
    [ab0, ab1, bb0, bb1, tb0, tb1, black]: [V; 7],
) -> Option<[V; 2]> {
    let s0 = ab1 ^ bb1;
    let s1 = aw1 ^ bw1;
    let s2 = s0.ternary::<0x84>(ab1, aw1)?;
    let g0 = tb0.ternary::<0x69>(ab0, bb0)?;
    let g1 = bb0.ternary::<0xE8>(ab0, g0)?;
    let g2 = s0.ternary::<0x96>(g1, tb1)?;
    let g3 = bw0.ternary::<0x69>(aw0, tw0)?;
    let g4 = tw0.ternary::<0x17>(aw0, g3)?;
    let g5 = s1.ternary::<0x96>(tw1, g4)?;
    let g6 = g2.ternary::<0x96>(black, g5)?;
    let g7 = g6.ternary::<0x42>(g0, g3)?;
    let g8 = g1.ternary::<0x2B>(tb1, g2)?;
    let g9 = g5.ternary::<0x81>(g2, black)?;
    let g10 = s2.ternary::<0xB6>(g8, g9)?;
    let g11 = g5.ternary::<0x7E>(aw1, tw1)?;
    let g12 = g11.ternary::<0xB4>(g4, bw1)?;
    let g13 = g7.ternary::<0xF6>(g10, g12)?;
    let g14 = g13.ternary::<0xB1>(g10, black)?;
    let g15 = g14.ternary::<0xFA>(g1, white)?;
    let g16 = g14.ternary::<0x1E>(g3, g5)?;
    let g17 = g15.ternary::<0x24>(g13, g16)?;
    let g18 = g2.ternary::<0x90>(g0, g9)?;
    let g19 = g15.ternary::<0x09>(g10, g18)?;
    Some([g17, g19])
}
