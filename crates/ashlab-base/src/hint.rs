//! Advice that comes with an error. It is data, so that each front end can word it in its own terms.

/// What the user can do about an error. Options have the names of `StartSpec`'s fields, or of a run's other settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Text that names no option.
    Text(String),
    /// Set an option. `effect` follows its name, as in "gives it edges".
    Set { option: &'static str, value: Option<String>, effect: String },
    /// Leave an option out.
    Unset { option: &'static str },
    /// Set an option to one of some values.
    Choose { option: &'static str, candidates: Vec<String> },
    /// Use another of ashlab's functions, such as `replay`. `effect` follows its name.
    Use { function: &'static str, effect: String },
}

/// How a front end names options and functions. A hint about one that it lacks is left out.
pub trait Wording {
    /// An option, or how to give it a value.
    fn option(&self, name: &str, value: Option<&str>) -> Option<String>;

    fn function(&self, name: &str) -> Option<String>;

    /// A whole call of a function, for a report that says how to repeat it. An empty value stands for a switch.
    fn call(&self, function: &str, options: &[(&str, String)]) -> String {
        let options = options.iter().map(|(name, value)| format!("{name} {value}").trim_end().to_owned());
        format!("{function}: {}", options.collect::<Vec<_>>().join(", "))
    }
}

/// The wording of an error's `Display`, for programs that call the library.
pub struct PlainWording;

impl Wording for PlainWording {
    fn option(&self, name: &str, value: Option<&str>) -> Option<String> {
        Some(value.map_or_else(|| format!("the option `{name}`"), |value| format!("setting `{name}` to {value}")))
    }

    fn function(&self, name: &str) -> Option<String> {
        let item = match name {
            "patterns" => "library",
            "models" => "models",
            "identify" => "Inquiry::identify",
            "replay" => "Game::load",
            "read" => "Pattern::parse",
            "run" => "Run",
            _ => return None,
        };
        Some(format!("`{item}`"))
    }
}

impl Hint {
    pub fn worded(&self, wording: &dyn Wording) -> Option<String> {
        Some(match self {
            Self::Text(text) => text.clone(),
            Self::Set { option, value, effect } => format!("{} {effect}", wording.option(option, value.as_deref())?),
            Self::Unset { option } => format!("leave out {}", wording.option(option, None)?),
            Self::Choose { option, candidates } => {
                format!("{} takes one of: {}", wording.option(option, None)?, candidates.join(", "))
            }
            Self::Use { function, effect } => format!("{} {effect}", wording.function(function)?),
        })
    }
}

/// What precedes each option in the text that checkpoints, sweeps and saved patterns store.
pub const STORED_OPTION_PREFIX: &str = "--";

/// An option as those files store it. Their formats fix this notation, whichever front end writes them.
pub fn stored_option(name: &str, value: impl std::fmt::Display) -> String {
    format!("{STORED_OPTION_PREFIX}{name} {value}")
}
