//! The PDF of the lessons, and the page on a single rule. Text and pictures become blocks of known height, and blocks
//! are stacked into pages. Only `pdf` knows the file format.

mod block;
mod book;
mod cell_drawing;
mod cover;
mod diagram;
mod example_run;
mod fonts;
mod line_breaking;
mod page_style;
mod pdf;
mod rule_sheet;

pub(crate) use self::book::book;
pub(crate) use self::rule_sheet::rule_sheet;
