//! `FILE:CHOICES`: a file of data, and what to take from it. The choices are part of the text that names the file, so
//! they reach every reader from every front end.

use std::path::{Path, PathBuf};

use ashlab_base::{Error, Files, Result, quoted};

/// What follows the file's name: `NAME` or `KEY=VALUE`, with commas between. A reader takes those that it knows.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub names: Vec<String>,
    pub(crate) pairs: Vec<(String, String)>,
}

/// The file that `place` names, and its choices. A file of the whole name comes first, so a path may hold colons.
pub(crate) fn split(files: &Files, place: &str) -> (PathBuf, Choices) {
    let is_file = |name: &str| files.is_file(Path::new(name));
    let colon = place.rmatch_indices(':').map(|(at, _)| at).find(|&at| !is_file(place) && is_file(&place[..at]));
    colon
        .map_or_else(|| (place.into(), Choices::default()), |at| (place[..at].into(), Choices::parse(&place[at + 1..])))
}

impl Choices {
    /// A comma before a space belongs to a name, as in `Korea, South`. So does a comma or a `=` between double quotes.
    pub fn parse(text: &str) -> Self {
        let (mut choices, mut key, mut word, mut is_quoted) = (Self::default(), None, String::new(), false);
        let mut characters = text.chars().peekable();
        loop {
            let next = characters.next();
            match next {
                Some('"') => is_quoted = !is_quoted,
                Some('=') if !is_quoted && key.is_none() => key = Some(std::mem::take(&mut word)),
                Some(other) if other != ',' || is_quoted || characters.peek() == Some(&' ') => word.push(other),
                _ => match (key.take(), std::mem::take(&mut word).trim()) {
                    (Some(key), value) => choices.pairs.push((key.trim().into(), value.into())),
                    (None, "") => {}
                    (None, name) => choices.names.push(name.into()),
                },
            }
            if next.is_none() {
                return choices;
            }
        }
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        let place = self.pairs.iter().position(|(own, _)| own == key)?;
        Some(self.pairs.remove(place).1)
    }

    /// The meaning of the word that is given for `key`.
    pub(crate) fn take_one_of<T: Copy>(&mut self, key: &str, words: &[(&str, T)]) -> Result<Option<T>> {
        let Some(given) = self.take(key) else { return Ok(None) };
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given));
        found.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| {
            let words: Vec<_> = words.iter().map(|(word, _)| *word).collect();
            Error::input(format!("{key} cannot be {}", quoted(&given))).help(format!("it takes {}", words.join(", ")))
        })
    }

    pub(crate) fn take_yes_or_no(&mut self, key: &str) -> Result<Option<bool>> {
        self.take_one_of(key, &[("yes", true), ("no", false)])
    }

    /// Refuses a choice that no reader took. `known` says which there are.
    pub fn finish(&self, known: &str) -> Result<()> {
        let pair = self.pairs.first().map(|(key, value)| format!("{key}={value}"));
        pair.or(self.names.first().cloned()).map_or(Ok(()), |left| {
            Err(Error::input(format!("the choice {} means nothing for this file", quoted(&left))).help(known))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_and_signs_inside_names_are_kept() {
        let choices = Choices::parse(r#"cases,Korea, South,Province/State=,"a=b,c",age="0,1""#);
        assert_eq!(choices.names, ["cases", "Korea, South", "a=b,c"]);
        assert_eq!(choices.pairs, [("Province/State".into(), String::new()), ("age".into(), "0,1".into())]);
    }
}
