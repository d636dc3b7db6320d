//! Choosing the colours of a plot's curves.

use ashlab_rule::Colour;
use plotters::style::RGBColor;

/// Okabe and Ito's colours, which people who are colour-blind can tell apart.
pub(super) const CURVE_COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// For each colour, a different curve colour that is as similar as possible. A state's own colour is meant for a dark
/// background, and may not show on white.
pub(super) fn similar_colours(colours: &[Option<Colour>]) -> Vec<Option<RGBColor>> {
    // No curve colour is close to white.
    let is_visible = |colour: &Colour| colour.iter().any(|&part| part < 224);
    let wanted = colours.iter().enumerate().filter_map(|(curve, own)| Some((curve, hue(own.filter(is_visible)?))));
    let pair = |(curve, target): (usize, [i32; 3])| {
        CURVE_COLOURS.into_iter().map(move |candidate @ RGBColor(red, green, blue)| {
            let squares = hue([red, green, blue]).into_iter().zip(target).map(|(a, b)| (a - b).pow(2));
            (squares.sum::<i32>(), curve, candidate)
        })
    };
    let (mut pairs, mut chosen) = (wanted.flat_map(pair).collect::<Vec<_>>(), vec![None; colours.len()]);
    pairs.sort_by_key(|&(distance, ..)| distance);
    for (_, curve, candidate) in pairs {
        if chosen[curve].is_none() && !chosen.contains(&Some(candidate)) {
            chosen[curve] = Some(candidate);
        }
    }
    chosen
}

/// The hue at full strength, or black for a grey.
fn hue(colour: Colour) -> [i32; 3] {
    const MIN_RANGE: i32 = 32;
    let [red, green, blue] = colour.map(i32::from);
    let (min, max) = (red.min(green).min(blue), red.max(green).max(blue));
    [red, green, blue].map(|part| if max - min < MIN_RANGE { 0 } else { 255 * (part - min) / (max - min) })
}

#[test]
fn curves_get_distinct_colours_close_to_those_of_their_states() {
    let [red, blue, white, grey] = [[255, 96, 64], [64, 96, 255], [255; 3], [40; 3]].map(Some);
    let expected = [Some(1), Some(0), None, Some(6), Some(4)].map(|index| Some(CURVE_COLOURS[index?]));
    assert_eq!(similar_colours(&[red, blue, white, grey, red]), expected);
}
