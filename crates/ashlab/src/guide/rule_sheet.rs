//! One page on any rule. Its pictures have bounded heights, and its text gets the remaining space.

use ashlab_core::{Explanation, Pattern, ReadOptions, Rule, with_commas};
use ashlab_lab::Result;
use itertools::Itertools;

use super::block::Block;
use super::cell_drawing::{PrintPalette, mixed};
use super::diagram::{fills_space, gallery, generations, key, reach, share, transition};
use super::example_run::ExampleRun;
use super::line_breaking::plain;
use super::page_style::{
    ACCENT, BODY, CAPTION, CODE, GREY, GROUND, HEIGHT, INK, MAIN, NOTE, SIDE, banner, page, section,
};
use super::pdf;

const GAP: f32 = 14.0;
const CASES: usize = 4;
const NEIGHBOURHOOD_WIDTH: f32 = 51.0;
const MAX_REACH_DRAWN: i64 = 50;

/// The sheet on the rule of `options`, which is run on their grid if that is bounded.
pub(crate) fn rule_sheet(options: &ReadOptions) -> Result<Vec<u8>> {
    let title = format!("The rule {}", options.rule.clone().unwrap_or_default());
    pdf::write(&title, &[page(content(options)?, "Drawn by running the rule, with seed 1.", "ashlab")], &[])
}

fn content(options: &ReadOptions) -> Result<Block> {
    let example = ExampleRun::of(options)?;
    let start = example.frames.first().ok_or("the rule gave nothing to show")?;
    let rule = start.rule();
    let remark = |text: &str| plain(text, NOTE.coloured(GREY), SIDE, 7);
    let over_time = |frames: &[Pattern], across| -> Result<Block> {
        let filled =
            if fills_space(rule) { " This rule fills empty space; cells are shown as they truly are." } else { "" };
        let aside = remark(&format!("{}{filled}", example.about));
        Ok(section("Over time", aside, generations(frames, example.view, across)?))
    };

    let cases = example.cases(CASES)?.into_iter().map(|(frame, cell)| transition(frame, cell, None, share(CASES)));
    let cases = cases.collect::<Result<Vec<_>, _>>()?;
    let mut middle = section("Neighbours and states", Block::default(), neighbours_and_states(start));
    if !cases.is_empty() {
        let aside = remark("Cells from the run below, and what each became.");
        middle = middle.above(GAP, section("Single cells", aside, gallery(cases, CASES)));
    }

    let (head, mut run) = (heading(rule), over_time(&example.frames, 3)?);
    let frame = section("The rule", Block::default(), Block::default()).height - BODY.leading;
    let room = |run: &Block| HEIGHT - head.height - middle.height - run.height - 3.0 * GAP - frame;
    if words(rule, HEIGHT).height > room(&run) {
        let fewer =
            example.frames.iter().enumerate().filter(|(index, _)| ![1, 3].contains(index) || example.frames.len() < 5);
        run = over_time(&fewer.map(|(_, frame)| frame.clone()).collect::<Vec<_>>(), 4)?;
    }
    let statement = section("The rule", parameters(rule, room(&run) - 24.0), words(rule, room(&run)));
    Ok(Block::stack([head, statement, middle, run], GAP))
}

fn heading(rule: &Rule) -> Block {
    let notation = rule.to_string();
    let is_it = |name: &&str| name.parse::<Rule>().is_ok_and(|known| known == *rule);
    let name = Rule::known_names().into_iter().find(is_it).filter(|name| !name.eq_ignore_ascii_case(&notation));
    let chance = if rule.is_deterministic() { "with no randomness" } else { "with randomness" };
    let kind = format!("A rule of {} states, {chance}.", rule.all_state_names().len());
    let about = if rule.about().is_empty() { &kind } else { rule.about() };
    match name {
        Some(name) => banner("Rule sheet", name, &format!("{notation}. {about}")),
        None => banner("Rule sheet", &notation, about),
    }
}

/// As many of `items` as fit in `room`, and how many do not.
fn as_many_as_fit(mut items: impl ExactSizeIterator<Item = Block>, gap: f32, room: f32, width: f32) -> Block {
    let mut list = Block::default();
    while let Some(item) = items.next() {
        let ellipsis_height = if items.len() == 0 { 0.0 } else { gap + CAPTION.leading };
        if list.height + gap + item.height + ellipsis_height > room {
            let rest = format!("… and {} more, for which there is no room.", with_commas(items.len() + 1));
            let rest = if CAPTION.width(&rest) > width { format!("… and {} more", items.len() + 1) } else { rest };
            return list.above(gap, plain(&rest, CAPTION, width, 1));
        }
        list = list.above(gap, item);
    }
    list
}

fn words(rule: &Rule, room: f32) -> Block {
    let (style, gap) = if rule.model_text().is_some() { (CODE, 2.0) } else { (BODY, 4.0) };
    as_many_as_fit(rule.in_words().iter().map(|line| plain(line, style, MAIN, 5)), gap, room, MAIN)
}

fn parameters(rule: &Rule, room: f32) -> Block {
    let settings = rule.parameters().iter().map(|own| format!("{} = {}", own.name, own.values.iter().join(", ")));
    as_many_as_fit(settings.map(|setting| plain(&setting, CODE.coloured(GREY), SIDE, 3)), 0.0, room, SIDE)
}

/// The cells that a cell sees, and the states that it may be in.
fn neighbours_and_states(start: &Pattern) -> Block {
    let (rule, grid) = (start.rule(), start.grid());
    let explained = || Explanation::of(start, [0, 0], &Default::default(), &Default::default());
    let (offsets, reach) = (rule.neighbour_offsets(), reach(rule));
    let others = offsets.iter().filter(|at| **at != [0, 0]);
    let itself = if offsets.contains(&[0, 0]) { ", and counts itself too" } else { "" };
    let sentence = match grid.lengths().len() {
        _ if grid.graph_size().is_some() => "A node sees the nodes that it has an edge to.".into(),
        dimensions @ 3.. => {
            let count = explained().map_or(0, |cell| cell.neighbours.len());
            format!("A cell sees {count} others, in {dimensions} dimensions. Those in its own slice are shaded.")
        }
        _ if reach > MAX_REACH_DRAWN => {
            format!("A cell sees {}, which are too many to draw.", with_commas(offsets.len()))
        }
        _ => format!("The dark cell sees the {} shaded ones{itself}.", with_commas(others.clone().count())),
    };
    let fields = rule.field_names().join(", ");
    let fields = if fields.is_empty() { fields } else { format!(" Each also holds numbers: {fields}.") };
    let (mut drawing, mut indent) = (Block::default(), 0.0);
    if grid.graph_size().is_none() && reach <= MAX_REACH_DRAWN {
        let mut cells: Vec<_> = others.map(|[x, y]| ([x + reach, y + reach], 1)).collect();
        cells.push(([reach; 2], 2));
        let palette = PrintPalette { colours: vec![GROUND, mixed(ACCENT, GROUND, 0.55), INK], has_discs: false };
        (drawing, indent) = (palette.draw(&cells, [2 * reach + 1; 2], NEIGHBOURHOOD_WIDTH), NEIGHBOURHOOD_WIDTH + 14.0);
    }
    let states: Vec<_> = (0..=u8::MAX).take(rule.all_state_names().len()).collect();
    let words = plain(&(sentence + &fields), BODY, MAIN - indent, 3).above(6.0, key(rule, &states, MAIN - indent, 4));
    drawing.with([indent, 0.0], words)
}
