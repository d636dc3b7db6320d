//! What a run depends on that the pattern formats have no place for. It is written as comments, which Golly passes over.
//!
//! One sentence holds the update order and a model's parameters. Lines of data hold the rest, as a packed pattern with
//! no cells: the text of a model or a rule file, and a model's inputs, fields and variables.

use std::io::{self, Read};

use ashlab_base::{Error, Result, STORED_OPTION_PREFIX, printable, stored_option};
use ashlab_grid::{Grid, World};
use ashlab_rule::{Rule, UpdateOrder};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use memchr::memmem;

use crate::{Notes, Pattern, ReadOptions, text};

const SENTENCE: &str = "Run with";
pub(crate) const DATA: &str = "ashlab-data-1 ";

/// They make a line of 1,000 digits, which is well within what Golly reads.
const BYTES_PER_LINE: usize = 750;

/// What a comment says that starts with `Run with` and lists the rule's options. `docs/formats.md` has an example.
#[derive(Default)]
struct Sentence {
    /// The model that has the parameters.
    rule: Option<String>,
    order: Option<UpdateOrder>,
    settings: Vec<String>,
}

impl Sentence {
    fn parse(comment: &str) -> Option<Self> {
        let separator = format!(" {STORED_OPTION_PREFIX}");
        let options = comment.strip_prefix(SENTENCE)?.strip_suffix('.')?.strip_prefix(&separator)?;
        let mut sentence = Self::default();
        for option in options.split(&separator) {
            match option.split_once(' ')? {
                ("rule", name) => sentence.rule = Some(name.into()),
                ("update", order) => sentence.order = Some(order.parse().ok()?),
                ("set", setting) => sentence.settings.push(setting.into()),
                _ => return None,
            }
        }
        (sentence.order.is_some() || !sentence.settings.is_empty()).then_some(sentence)
    }

    fn of(rule: &Rule) -> Option<String> {
        let model = rule.options().iter().any(|(name, _)| *name == "set").then(|| stored_option("rule", rule));
        let options: Vec<_> = model.into_iter().chain(rule.stored_options()).collect();
        (!options.is_empty()).then(|| printable(&format!("{SENTENCE} {}.", options.join(" "))))
    }
}

/// The notes to write for a pattern. `holds_rule_file` says whether the format has a place of its own for one.
pub(crate) fn notes(pattern: &Pattern, holds_rule_file: bool) -> io::Result<Notes> {
    let mut notes = pattern.notes.clone();
    notes.comments.retain(|comment| Sentence::parse(comment).is_none());
    notes.comments.extend(Sentence::of(&pattern.rule));
    if let Some(rest) = rest(pattern, holds_rule_file).map_err(io::Error::other)? {
        let mut bytes = Vec::new();
        ZlibEncoder::new(&rest.to_bytes()[..], Compression::fast()).read_to_end(&mut bytes)?;
        notes.comments.extend(bytes.chunks(BYTES_PER_LINE).map(|line| DATA.to_owned() + &BASE64_STANDARD.encode(line)));
    }
    Ok(notes)
}

/// An empty pattern with what neither the rule's name nor the sentence gives, if there is any such thing.
fn rest(pattern: &Pattern, holds_rule_file: bool) -> Result<Option<Pattern>> {
    let (own, name) = (&pattern.rule, pattern.rule.to_string());
    let rule = match own.model_text() {
        Some(text) => {
            let named = name.parse::<Rule>().and_then(|named| named.fitted_to(&pattern.world.grid));
            let has_values = pattern.world.fields.iter().any(Option::is_some)
                || !pattern.world.variables.is_empty()
                || !own.extras().2.is_empty()
                || pattern.georeference.is_some();
            match named.ok().filter(|named| named.model_text() == Some(text)) {
                Some(_) if !has_values => return Ok(None),
                named => with_inputs(named.map_or_else(|| Rule::from_model(&name, text), Ok)?, own)?,
            }
        }
        None if own.carried().is_some() && !holds_rule_file => own.clone().with_order(UpdateOrder::Sync)?,
        None => return Ok(None),
    };
    let empty = World::empty(Grid::PLANE, rule.planes()).states;
    let world = World { needs_start: false, ..pattern.world.with_states(empty) };
    Ok(Some(Pattern { rule, notes: Notes::default(), ..pattern.with_world(world) }))
}

/// `rule` with the series that `other` has for inputs of the same names.
fn with_inputs(rule: Rule, other: &Rule) -> Result<Rule> {
    other.extras().2.iter().try_fold(rule, |rule, (name, values)| {
        if rule.input_names().iter().any(|own| own == name) { rule.with_input(name, values) } else { Ok(rule) }
    })
}

/// What the lines of data in `text` hold, if it has any.
pub(crate) fn find(text: &[u8], options: &ReadOptions) -> Result<Option<Pattern>> {
    let is_comment = |&at: &usize| text[..at].ends_with(b"#C ") || text[..at].ends_with(b"!");
    let mut starts = memmem::find_iter(text, DATA).filter(is_comment).peekable();
    let Some(&first) = starts.peek() else { return Ok(None) };
    let damaged = || {
        let error = Error::input("the comments that hold the rule's file and fields are damaged");
        error.at(text, first..first + DATA.len()).help("without these lines, the cells alone are read")
    };
    let mut deflated = Vec::new();
    for line in starts.filter_map(|at| text::lines(text, at + DATA.len()).next()) {
        BASE64_STANDARD.decode_vec(line.bytes, &mut deflated).map_err(|_| damaged())?;
    }
    let (mut bytes, most) = (Vec::new(), options.budget().bytes().min(text::MAX_BYTES));
    ZlibDecoder::new(&deflated[..]).take(most + 1).read_to_end(&mut bytes).map_err(|_| damaged())?;
    options.budget().check(bytes.len() as u128, || "the file's fields".into())?;
    if bytes.len() as u64 > most {
        return Err(text::too_large());
    }
    Pattern::from_bytes(&bytes).map(Some)
}

/// Gives a pattern that was just read what its comments hold. With another rule, only the order stays.
pub(crate) fn restore(pattern: &mut Pattern, rest: Option<Pattern>, options: &ReadOptions) -> Result<()> {
    let name = pattern.rule.to_string();
    if let Some(rest) = rest.filter(|rest| rest.rule().to_string() == name && pattern.rule.model().is_some()) {
        pattern.rule = with_inputs(pattern.rule.clone(), rest.rule())?;
        let Pattern { world: World { grid, fields, variables, .. }, georeference, .. } = rest.in_rule(&pattern.rule)?;
        pattern.world.variables = variables;
        if grid == pattern.world.grid {
            (pattern.world.fields, pattern.georeference) = (fields, georeference);
        }
    }
    let Some(sentence) = pattern.notes.comments.iter().rev().find_map(|comment| Sentence::parse(comment)) else {
        return Ok(());
    };
    pattern.notes.comments.retain(|comment| Sentence::parse(comment).is_none());
    let target = |setting: &str| setting.split('=').next().map(|name| name.trim().to_owned());
    let given = [&options.parameters, pattern.rule.extras().0].concat();
    let is_replaced = |setting: &str| given.iter().any(|given| target(given) == target(setting));
    // If it names no rule, the sentence may have been carried over from a file in another rule.
    let is_known =
        |setting: &str| pattern.rule.parameters().iter().any(|own| setting.split(['=', '[']).next() == Some(&own.name));
    let applies = |setting: &str| sentence.rule.as_ref().map_or_else(|| is_known(setting), |model| *model == name);
    let mut settings = sentence.settings.iter().filter(|setting| applies(setting) && !is_replaced(setting));
    let rule = settings.try_fold(pattern.rule.clone(), |rule, setting| rule.with_setting(setting));
    let rule = rule.map_err(|error| error.help(format!("the file sets it, in the comment `{SENTENCE} ...`")))?;
    // Likewise a file that has lost its grid cannot have an order that needs one.
    let is_lost = pattern.world.grid == Grid::PLANE && options.grid.is_none() && rule.model().is_none();
    let fits = |order: &UpdateOrder| !is_lost || matches!(order, UpdateOrder::Sync | UpdateOrder::Alpha(_));
    pattern.rule = sentence.order.filter(fits).into_iter().try_fold(rule, Rule::with_order)?;
    Ok(())
}
