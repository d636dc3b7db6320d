//! Names, authors and comments, as the formats spell them.

use std::io::{self, Write};

use super::text::{self, Line};
use crate::error::{Error, Result};
use crate::number::{byte_size, with_commas};
use crate::pattern::Notes;

const MAX_COMMENTS: usize = 1_000_000;
const MAX_COMMENT_BYTES: usize = 4 << 20;
const MAX_BYTES_IN_ALL: usize = 64 << 20;

impl Notes {
    /// Takes the first `name` and the first `author` as such, and any other line as a comment.
    pub(super) fn add(&mut self, name: Option<Line<'_>>, author: Option<Line<'_>>, comment: Line<'_>) -> Result<()> {
        self.bytes += comment.bytes.len();
        if comment.bytes.len() > MAX_COMMENT_BYTES || self.bytes > MAX_BYTES_IN_ALL {
            let [line, all] = [MAX_COMMENT_BYTES, MAX_BYTES_IN_ALL].map(|bytes| byte_size(bytes as u128));
            return Err(Error::limit(format!("a line of comment may have {line} at most, and all of them {all}")));
        }
        match (name, author) {
            (Some(name), _) if self.name.is_none() => self.name = Some(text::words(name.bytes)),
            (_, Some(author)) if self.author.is_none() => self.author = Some(text::words(author.bytes)),
            _ if self.comments.len() < MAX_COMMENTS => self.comments.push(text::words(comment.bytes)),
            _ => {
                return Err(Error::limit(format!(
                    "a file may have {} lines of comment at most",
                    with_commas(MAX_COMMENTS)
                )));
            }
        }
        Ok(())
    }

    /// Takes a line marked `#N`, `#O`, `#C`, `#D` or `#`, or not marked at all.
    pub(super) fn add_hash_line(&mut self, line: Line<'_>) -> Result<()> {
        let comment = line.after_marker("#C").or(line.after_marker("#D")).or(line.after("#")).unwrap_or(line);
        self.add(line.after("#N "), line.after("#O "), comment)
    }

    /// Writes each note on a line, after the marker for a name, an author or a comment.
    pub(super) fn write(&self, [name, author, comment]: [&str; 3], out: &mut dyn Write) -> io::Result<()> {
        let named = [(name, &self.name), (author, &self.author)]
            .into_iter()
            .filter_map(|(key, words)| Some((key, words.as_ref()?)));
        for (marker, words) in named.chain(self.comments.iter().map(|words| (comment, words))) {
            writeln!(out, "{}", format!("{marker}{words}").trim_end())?;
        }
        Ok(())
    }

    pub(super) fn write_hash_lines(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write(["#N ", "#O ", "#C "], out)
    }
}
