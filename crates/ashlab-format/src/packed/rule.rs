//! Packing a rule with its source text and settings, so that unpacking it needs no file.

use std::io;

use ashlab_base::{Decoder, Encoder, Result, damaged};
use ashlab_grid::Grid;
use ashlab_rule::rule_file::RuleText;
use ashlab_rule::{Rule, notation};

const NAMED: u64 = 0;
const MODEL: u64 = 1;
const RULE_FILE: u64 = 2;

pub fn save(rule: &Rule, grid: &Grid, out: &mut Encoder<'_>) -> io::Result<()> {
    let name = rule.to_string();
    // A built-in model is stored as text, because a later release may change it.
    let is_notation = || {
        let parsed = notation::parse(&name).ok().flatten().and_then(|parsed| parsed.fitted_to(grid).ok());
        parsed.is_some_and(|parsed| parsed.model_text() == rule.model_text())
    };
    let (kind, text) = match (rule.model_text(), rule.file()) {
        (Some(text), _) if !is_notation() => (MODEL, text.as_bytes()),
        (_, Some(text)) => (RULE_FILE, text),
        _ => (NAMED, &[][..]),
    };
    out.number(kind)?;
    [name.as_bytes(), text, rule.order().to_string().as_bytes()].iter().try_for_each(|part| out.bytes(part))?;
    let (settings, outputs, inputs) = rule.extras();
    out.texts(rule.embedded_file())?;
    out.texts(settings)?;
    out.texts(outputs)?;
    out.texts(inputs.iter().map(|(name, _)| name))?;
    inputs.iter().try_for_each(|(_, values)| out.doubles(values))
}

pub fn restore(input: &mut Decoder<'_>, grid: &Grid, version: u8) -> io::Result<Rule> {
    let (kind, name, text, order) = (input.number()?, input.text()?, input.bytes()?, input.text()?);
    let (embedded, settings, outputs) = (input.texts()?, input.texts()?, input.texts()?);
    let input_names = input.texts()?;
    let with_values = |name| Ok((name, super::restore_series(input, version)?));
    let inputs = input_names.into_iter().map(with_values).collect::<io::Result<Vec<_>>>()?;
    let mut texts = RuleText::all_in(&text);
    let plain = match kind {
        NAMED => name.parse(),
        MODEL => Rule::from_model(&name, &String::from_utf8_lossy(&text)),
        RULE_FILE => texts.next().ok_or_else(damaged)?.read(name, texts.next()),
        _ => return Err(damaged()),
    };
    let configure = |plain: Rule| -> Result<Rule> {
        let rule =
            embedded.into_iter().fold(plain, Rule::with_embedded_file).with_order(order.parse()?)?.fitted_to(grid)?;
        let rule = settings.iter().try_fold(rule, |rule, setting| rule.with_setting(setting))?;
        let rule = inputs.iter().try_fold(rule, |rule, (name, values)| rule.with_input(name, values))?;
        outputs.iter().try_fold(rule, |rule, output| rule.with_output(output))
    };
    plain.and_then(configure).map_err(io::Error::other)
}
