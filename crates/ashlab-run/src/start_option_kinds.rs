//! The description of one start option, from which each front end builds its flag, keyword or control.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StartOption {
    pub name: &'static str,
    pub kind: OptionKind,
    /// What stands for its value in help.
    pub placeholder: &'static str,
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum OptionKind {
    Switch,
    Value,
    List,
}

/// The types that an option may have.
pub(crate) trait OptionValue {
    const KIND: OptionKind;

    fn assign(&mut self, value: &str);
}

impl OptionValue for bool {
    const KIND: OptionKind = OptionKind::Switch;

    fn assign(&mut self, _: &str) {
        *self = true;
    }
}

impl OptionValue for Option<String> {
    const KIND: OptionKind = OptionKind::Value;

    fn assign(&mut self, value: &str) {
        *self = Some(value.into());
    }
}

impl OptionValue for Vec<String> {
    const KIND: OptionKind = OptionKind::List;

    fn assign(&mut self, value: &str) {
        self.push(value.into());
    }
}
