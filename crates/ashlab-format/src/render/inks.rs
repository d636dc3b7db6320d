//! The colours of curves.

use ashlab_rule::Colour;
use plotters::style::RGBColor;

/// Okabe and Ito's colours, which people who are colour-blind can tell apart.
pub(super) const INKS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// A different ink for each colour, as like it as can be. A state's own colour is made for a dark ground, and may not show.
pub(super) fn resembling(colours: &[Option<Colour>]) -> Vec<Option<RGBColor>> {
    // No ink is like white.
    let has_ink = |colour: &Colour| colour.iter().any(|&part| part < 224);
    let wishes = colours.iter().enumerate().filter_map(|(curve, colour)| Some((curve, tint(colour.filter(has_ink)?))));
    let pair = |(curve, wished): (usize, [i32; 3])| {
        INKS.into_iter().map(move |ink| {
            let gaps = tint([ink.0, ink.1, ink.2]).into_iter().zip(wished).map(|(a, b)| (a - b).pow(2));
            (gaps.sum::<i32>(), curve, ink)
        })
    };
    let (mut pairs, mut chosen) = (wishes.flat_map(pair).collect::<Vec<_>>(), vec![None; colours.len()]);
    pairs.sort_by_key(|&(gap, ..)| gap);
    for (_, curve, ink) in pairs {
        if chosen[curve].is_none() && !chosen.contains(&Some(ink)) {
            chosen[curve] = Some(ink);
        }
    }
    chosen
}

/// The hue at full strength, or black for a grey.
fn tint(colour: Colour) -> [i32; 3] {
    const MIN_RANGE: i32 = 32;
    let [red, green, blue] = colour.map(i32::from);
    let (least, most) = (red.min(green).min(blue), red.max(green).max(blue));
    [red, green, blue].map(|part| if most - least < MIN_RANGE { 0 } else { 255 * (part - least) / (most - least) })
}

#[test]
fn curves_take_after_their_states_and_still_differ() {
    let [red, blue, white, grey] = [[255, 96, 64], [64, 96, 255], [255; 3], [40; 3]].map(Some);
    let expected = [Some(INKS[1]), Some(INKS[0]), None, Some(INKS[6]), Some(INKS[4])];
    assert_eq!(resembling(&[red, blue, white, grey, red]), expected);
}
