//! Reading and writing the names, authors and comments of pattern files, and finding a rule that a comment names.

use std::io::{self, Write};

use ashlab_base::text::{self, Line, MAX_COMMENT_BYTES};
use ashlab_base::{Error, Result, byte_size, with_commas};
use ashlab_rule::{Rule, split_suffix};

use super::saved_settings;
use crate::Notes;

const MAX_COMMENTS: usize = 1_000_000;

const MAX_TOTAL_BYTES: usize = 64 << 20;

impl Notes {
    /// Stores the first `name` and the first `author`. Any other line becomes a comment.
    pub(crate) fn add(&mut self, name: Option<Line<'_>>, author: Option<Line<'_>>, comment: Line<'_>) -> Result<()> {
        if comment.bytes.starts_with(saved_settings::DATA.as_bytes()) {
            return Ok(());
        }
        self.bytes += comment.bytes.len();
        if comment.bytes.len() > MAX_COMMENT_BYTES || self.bytes > MAX_TOTAL_BYTES {
            let [line, all] = [MAX_COMMENT_BYTES, MAX_TOTAL_BYTES].map(|bytes| byte_size(bytes as u128));
            return Err(Error::limit(format!("a line of comment may have {line} at most, and all of them {all}")));
        }
        match (name, author) {
            (Some(name), _) if self.name.is_none() => self.name = Some(text::words(name.bytes)),
            (_, Some(author)) if self.author.is_none() => self.author = Some(text::words(author.bytes)),
            _ if self.comments.len() < MAX_COMMENTS => self.comments.push(text::words(comment.bytes)),
            _ => {
                let limit = with_commas(MAX_COMMENTS);
                return Err(Error::limit(format!("a file may have {limit} lines of comment at most")));
            }
        }
        Ok(())
    }

    /// Adds a line that starts with `#N`, `#O`, `#C`, `#D` or `#`, or has no marker.
    pub(crate) fn add_hash_line(&mut self, line: Line<'_>) -> Result<()> {
        self.add(line.after("#N "), line.after("#O "), without_marker(line))
    }

    /// Writes each note on a line, after the marker for a name, an author or a comment.
    pub(crate) fn write(&self, [name, author, comment]: [&str; 3], out: &mut dyn Write) -> io::Result<()> {
        let named = [(name, &self.name), (author, &self.author)];
        let named = named.into_iter().filter_map(|(key, content)| Some((key, content.as_ref()?)));
        for (marker, content) in named.chain(self.comments.iter().map(|content| (comment, content))) {
            writeln!(out, "{}", format!("{marker}{content}").trim_end())?;
        }
        Ok(())
    }

    pub(crate) fn write_hash_lines(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write(["#N ", "#O ", "#C "], out)
    }
}

fn without_marker(line: Line<'_>) -> Line<'_> {
    line.after_marker("#C").or(line.after_marker("#D")).or(line.after("#")).unwrap_or(line)
}

/// The rule of the first comment that is like `Rule: B36/S23`, for a file that gives its rule in no other way.
pub(crate) fn stated_rule(text: &[u8]) -> Option<Line<'_>> {
    let comments = text::lines(text, 0).filter(|line| matches!(line.bytes.first(), Some(b'!' | b'#')));
    comments.map(|line| line.after("!").unwrap_or(without_marker(line))).find_map(rule_in)
}

fn rule_in(comment: Line<'_>) -> Option<Line<'_>> {
    let Some(rest) = ["Rulestring", "Rule string", "Rules", "Rule"].iter().find_map(|key| comment.after(key)) else {
        return mentions(comment).next().map(|(word, _)| word).filter(|word| word.bytes == comment.bytes);
    };
    let stated = rest.after(":").or(rest.after("="));
    let value = stated.unwrap_or(rest);
    let name = value.bytes.split(|&byte| byte == b'(').next().unwrap_or_default().trim_ascii_end();
    let name = Line { bytes: name.strip_suffix(b".").unwrap_or(name), ..value };
    // `Rule 110` is more likely what a pattern computes.
    let is_rule = parse_rule(name).is_some() && (stated.is_some() || !name.bytes.iter().all(u8::is_ascii_digit));
    let rule_string =
        || mentions(value).next().map(|(word, _)| word).filter(|word| stated.is_some() || word.start == name.start);
    // Any wording of "Conway's Game of Life" names the default rule, so it can be ignored.
    let life_words = ["conway", "conways", "s", "the", "game", "of", "life", "standard", "normal", "classic", ""];
    let lower = String::from_utf8_lossy(name.bytes).to_lowercase();
    let is_life = lower.split(|c: char| !c.is_alphanumeric()).all(|word| life_words.contains(&word));
    Some(name).filter(|_| is_rule).or_else(rule_string).or(stated.and(Some(name)).filter(|_| !is_life))
}

fn parse_rule(word: Line<'_>) -> Option<Rule> {
    split_suffix(str::from_utf8(word.bytes).ok()?).0.parse().ok()
}

/// The words of a comment that are rule strings, such as `B36/S23`.
fn mentions(comment: Line<'_>) -> impl Iterator<Item = (Line<'_>, Rule)> {
    const MAX_BYTES: usize = 1000;
    let mut start = comment.start;
    let content = comment.bytes[..comment.bytes.len().min(MAX_BYTES)].split(|byte| b" \t()[]\"';=".contains(byte));
    content.filter_map(move |bytes| {
        let length = bytes.iter().rposition(|byte| !b".,:!?".contains(byte)).map_or(0, |last| last + 1);
        let word = Line { bytes: &bytes[..length], start, indent: 0 };
        start += bytes.len() + 1;
        let has_shape = matches!(bytes, [b'B' | b'b', b'0'..=b'9', ..]) && memchr::memchr2(b'S', b's', bytes).is_some();
        Some((word, has_shape.then(|| parse_rule(word))??))
    })
}

/// A rule other than Life that a comment mentions, unless it says that the pattern works there too.
pub(crate) fn other_rule(comment: Line<'_>) -> Option<Rule> {
    let rules: Vec<_> = mentions(comment).map(|(_, rule)| rule).collect();
    let says_too = || {
        let mut content = comment.bytes.split(|byte| !byte.is_ascii_alphabetic());
        content.any(|word| word.eq_ignore_ascii_case(b"also") || word.eq_ignore_ascii_case(b"too"))
    };
    rules.first().filter(|_| !rules.contains(&Rule::default()) && !says_too()).cloned()
}

/// Whether a reader would take the comment as the rule, or reject the file as ambiguous because of it.
pub(crate) fn affects_rule(comment: &str) -> bool {
    text::lines(comment.as_bytes(), 0).any(|line| rule_in(line).is_some() || other_rule(line).is_some())
}
