//! Writing pages of elements as a PDF. It holds no date, so the same pages give the same bytes.

use ashlab_lab::Result;
use krilla::Document;
use krilla::action::{Action, LinkAction};
use krilla::annotation::{Annotation, LinkAnnotation, Target};
use krilla::color::rgb;
use krilla::destination::XyzDestination;
use krilla::geom::{Path, PathBuilder, Point, Rect, Transform};
use krilla::metadata::Metadata;
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;
use krilla::paint::{Fill, Paint, Stroke};
use krilla::surface::Surface;
use krilla::text::{Font, TextDirection};

use super::block::{Block, Colour, Destination, Element, Shape};
use super::fonts;
use super::page_style::PAPER;

/// How far along its tangents the control points of a quarter circle lie.
const KAPPA: f32 = 0.552_284_8;

/// Each of the `bookmarks` is a title and the index of its page.
pub(super) fn write(title: &str, pages: &[Block], bookmarks: &[(String, usize)]) -> Result<Vec<u8>> {
    let fonts: Option<Vec<_>> = fonts::files().into_iter().map(|file| Font::new(file.into(), 0)).collect();
    let (fonts, mut document) = (fonts.ok_or("a built-in font is damaged")?, Document::new());
    for Block { elements, .. } in pages {
        let mut page =
            document.start_page_with(PageSettings::from_wh(PAPER[0], PAPER[1]).ok_or("the paper has no size")?);
        let mut surface = page.surface();
        elements.iter().for_each(|(place, element)| draw(&mut surface, *place, element, &fonts));
        surface.finish();
        elements.iter().filter_map(|(place, element)| link(*place, element)).for_each(|link| page.add_annotation(link));
        page.finish();
    }
    if !bookmarks.is_empty() {
        let mut outline = Outline::new();
        bookmarks.iter().for_each(|(title, page)| outline.push_child(OutlineNode::new(title.clone(), top_of(*page))));
        document.set_outline(outline);
    }
    document.set_metadata(Metadata::new().title(title.into()).language("en-GB".into()).creator("ashlab".into()));
    Ok(document.finish().map_err(|error| format!("the PDF could not be made: {error:?}"))?)
}

fn top_of(page: usize) -> XyzDestination {
    XyzDestination::new(page, Point::from_xy(0.0, 0.0))
}

fn paint([red, green, blue]: Colour) -> Paint {
    rgb::Color::new(red, green, blue).into()
}

fn draw(surface: &mut Surface, [x, y]: [f32; 2], element: &Element, fonts: &[Font]) {
    let filled = |colour| Fill { paint: paint(colour), ..Fill::default() };
    match element {
        Element::Text(style, text) => {
            surface.set_fill(Some(filled(style.colour)));
            surface.set_stroke(None);
            let font = fonts[style.font as usize].clone();
            surface.draw_text(Point::from_xy(x, y), font, style.size, text, false, TextDirection::LeftToRight);
        }
        Element::Shapes { shapes, scale, fill, outline } => {
            let Some(path) = path(shapes) else { return };
            let stroked = |(colour, width)| Stroke { paint: paint(colour), width: width / scale, ..Stroke::default() };
            surface.set_fill(fill.map(filled));
            surface.set_stroke(outline.map(stroked));
            surface.push_transform(&Transform::from_row(*scale, 0.0, 0.0, *scale, x, y));
            surface.draw_path(&path);
            surface.pop();
        }
        Element::Link(..) => {}
    }
}

fn path(shapes: &[Shape]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for shape in shapes {
        match *shape {
            Shape::Rectangle([x, y, width, height]) => path.push_rect(Rect::from_xywh(x, y, width, height)?),
            Shape::Line(from, to) => {
                path.move_to(from[0], from[1]);
                path.line_to(to[0], to[1]);
            }
            Shape::Disc([x, y], radius) => {
                path.move_to(x + radius, y);
                for [dx, dy] in [[radius, 0.0], [0.0, radius], [-radius, 0.0], [0.0, -radius]] {
                    let (from, to) = ([x + dx, y + dy], [x - dy, y + dx]);
                    let (first, second) =
                        ([from[0] - KAPPA * dy, from[1] + KAPPA * dx], [to[0] + KAPPA * dx, to[1] + KAPPA * dy]);
                    path.cubic_to(first[0], first[1], second[0], second[1], to[0], to[1]);
                }
                path.close();
            }
        }
    }
    path.finish()
}

fn link([x, y]: [f32; 2], element: &Element) -> Option<Annotation> {
    let Element::Link([width, height], destination) = element else { return None };
    let target = match destination {
        Destination::Page(page) => Target::Destination(top_of(*page).into()),
        Destination::Address(address) => Target::Action(Action::Link(LinkAction::new(address.clone()))),
    };
    Some(Annotation::new_link(LinkAnnotation::new(Rect::from_xywh(x, y, *width, *height)?, target), None))
}
