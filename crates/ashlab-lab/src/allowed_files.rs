//! Limits a start from a page or a lab file to its attachments, and to the rule and model files in the rule folders.

use std::io::{self, Read};
use std::mem::take;
use std::path::{Component, Path, PathBuf};

use ashlab_base::{FileSystem, Files, Result, Role};
use ashlab_format::ReadOptions;
use ashlab_rule::rule_file::EXTENSIONS;
use ashlab_run::StartSpec;

/// Reads the graph, maps and series of `spec` from its attachments, and removes those options from it. Returns the
/// options with which the rest can be resolved safely. The two steps keep a rule file from being read as data.
pub(crate) fn confine(spec: &mut StartSpec, mut base: ReadOptions) -> Result<ReadOptions> {
    let host = std::mem::replace(&mut base.files, Files::none());
    let data = StartSpec {
        grid: spec.grid.take(),
        field: take(&mut spec.field),
        input: take(&mut spec.input),
        directed: spec.directed,
        invert: spec.invert,
        attachments: spec.attachments.clone(),
        ..StartSpec::default()
    };
    let mut options = data.read_options(&base)?;
    options.files = Files::new(RuleFolders { user: base.rule_folders, golly: host.golly_rule_folders(None), host });
    Ok(options)
}

/// A read-only view of the host's files.
struct RuleFolders {
    host: Files,
    /// These may hold models too.
    user: Vec<PathBuf>,
    golly: Vec<PathBuf>,
}

/// `..` is not resolved, so a path that has it matches only a folder that was given in the same way.
fn contains(folders: &[PathBuf], folder: &Path) -> bool {
    let is_named = |part: &Component<'_>| *part != Component::CurDir;
    folders.iter().any(|own| own.components().filter(is_named).eq(folder.components().filter(is_named)))
}

impl RuleFolders {
    fn allows(&self, path: &Path) -> bool {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return false };
        let name = name.to_string_lossy();
        let is_rule = EXTENSIONS.iter().any(|extension| name.ends_with(extension));
        (is_rule && contains(&self.golly, folder))
            || ((is_rule || name.ends_with(".toml")) && contains(&self.user, folder))
    }
}

fn not_found() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "the lab reads only the files that are opened in it")
}

impl FileSystem for RuleFolders {
    fn open(&self, path: &Path, role: Role) -> io::Result<(Box<dyn Read + '_>, u64)> {
        if role == Role::Data && self.allows(path) { self.host.open(path, role) } else { Err(not_found()) }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.allows(path) && self.host.is_file(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        if !contains(&self.user, folder) && !contains(&self.golly, folder) {
            return Err(not_found());
        }
        Ok(self.host.list(folder)?.into_iter().filter(|name| self.allows(&folder.join(name))).collect())
    }

    fn golly_rule_folders(&self, _: Option<&Path>) -> Vec<PathBuf> {
        self.golly.clone()
    }
}
