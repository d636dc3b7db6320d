//! A sheet of an Excel or OpenDocument workbook, as CSV text with decimal points and ISO dates.

use std::io::Cursor;

use ashlab_base::text::{self, MAX_BYTES};
use ashlab_base::{Error, Result, ensure, quoted};
use calamine::{Data, Range, Reader, SheetVisible};

use crate::{Choices, listed};

/// The first bytes of an `.xls` file. The newer formats are zip files.
pub(crate) const XLS_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";
pub(crate) const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// The number of bytes that a workbook unpacks to, if `bytes` are one.
pub(crate) fn unpacked_size(bytes: &[u8]) -> Option<u128> {
    if bytes.starts_with(XLS_SIGNATURE) {
        return Some(bytes.len() as u128);
    }
    let archive = zip::ZipArchive::new(Cursor::new(bytes.starts_with(b"PK").then_some(bytes)?)).ok()?;
    let parts = ["xl/workbook.xml", "xl/workbook.bin", "content.xml"];
    parts.iter().any(|part| archive.index_for_name(part).is_some()).then(|| archive.decompressed_size().unwrap_or(0))
}

/// The name and the text of the sheet that is chosen, or of the only one that has cells.
pub(super) fn sheet(bytes: &[u8], choices: &mut Choices) -> Result<(String, String)> {
    ensure!(unpacked_size(bytes).is_none_or(|size| size <= MAX_BYTES.into()), text::too_large());
    let damaged = |error: calamine::Error| Error::input(format!("the workbook cannot be read: {error}"));
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let names = book.sheet_names();
    let help = |names: &[String]| format!("FILE:sheet=NAME picks one of {}", listed(names));
    let candidates: Vec<String> = match choices.take("sheet") {
        Some(chosen) => {
            let found = names.iter().find(|name| name.trim().eq_ignore_ascii_case(&chosen));
            let missing = || Error::input(format!("there is no sheet called {}", quoted(&chosen))).help(help(&names));
            vec![found.ok_or_else(missing)?.clone()]
        }
        None => {
            let visible = book.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
            visible.map(|sheet| sheet.name.clone()).collect()
        }
    };
    let mut found = None;
    for name in &candidates {
        let cells = book.worksheet_range(name).map_err(damaged)?;
        if !cells.is_empty() && found.replace((name.clone(), cells)).is_some() {
            return Err(Error::input("the workbook has several sheets").help(help(&candidates)));
        }
    }
    let (name, cells) = found.ok_or_else(|| Error::input("the sheet is empty"))?;
    Ok((name, as_csv(&cells)?))
}

/// Each row is written on the line of the same number, so that errors give the right row.
fn as_csv(cells: &Range<Data>) -> Result<String> {
    let mut text = "\n".repeat(cells.start().map_or(0, |(row, _)| row as usize));
    for row in cells.rows() {
        text += &row.iter().map(cell_text).collect::<Vec<_>>().join(",");
        text.push('\n');
        ensure!(text.len() as u64 <= MAX_BYTES, text::too_large());
    }
    Ok(text)
}

fn cell_text(cell: &Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_datetime() => {
            // Whole seconds, since a day's fraction is rarely exact.
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = jiff::civil::Date::new(year as i16, month as i8, day as i8);
            let seconds = 3600 * i64::from(hour) + 60 * i64::from(minute) + i64::from(second) + i64::from(milli >= 500);
            let exact = date.and_then(|date| date.at(0, 0, 0, 0).checked_add(jiff::SignedDuration::from_secs(seconds)));
            exact.map_or_else(|_| time.to_string(), |exact| exact.to_string().replace("T00:00:00", ""))
        }
        Data::String(text) => format!("\"{}\"", text.replace('"', "\"\"")),
        Data::Bool(truth) => u8::from(*truth).to_string(),
        other => other.to_string(),
    }
}
