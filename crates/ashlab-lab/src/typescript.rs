//! The TypeScript declarations of all that a page sends and receives.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::{catalogue, explore, lessons, matches, protocol};

/// Collects the declaration of a type and of every type that it uses.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_declared = T::output_path().is_some();
        if is_declared && self.by_name.insert(T::ident(&self.config), T::decl(&self.config)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// The content of a `.d.ts` file, with one line for each type. The doc comments are left out.
pub fn declarations() -> String {
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    all.visit::<ashlab_run::StartSpec>();
    all.visit::<catalogue::Catalogue>();
    all.visit::<explore::Answer>();
    all.visit::<explore::FrameHeader>();
    all.visit::<explore::Notification>();
    all.visit::<explore::Request>();
    all.visit::<lessons::Course>();
    all.visit::<lessons::Feedback>();
    all.visit::<matches::Answer>();
    all.visit::<matches::Notification>();
    all.visit::<matches::Request>();
    all.visit::<protocol::ErrorReply>();
    let mut text = "// Generated from the Rust types in ashlab-lab by `scripts/generate-types`.\n\n".to_owned();
    for declaration in all.by_name.values() {
        let code = declaration.split("/**").map(|part| part.split_once("*/").map_or(part, |(_, code)| code));
        let words: Vec<_> = code.flat_map(str::split_whitespace).collect();
        text += &format!("export {}\n", words.join(" ").replace(", }", " }"));
    }
    text
}
