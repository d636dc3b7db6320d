//! `ashlab serve`: resolves the start that new tabs open, and runs the server.

use std::fs::File;
use std::io::BufReader;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ashlab_core::{NoStart, parse_bytes, random_seed};
use ashlab_lab::{BoxError, SavedDocument, explore};

use super::parse_values::{expecting, has_extension, read};
use super::run_options::{SoupOptions, settings};
use super::start_flags::StartFlags;
use crate::server::{self, Config};
use crate::{Result, console, wording};

const DEFAULT_MEMORY: u64 = 1 << 30;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab serve
  ashlab serve my-pattern.rle
  ashlab serve --share     # friends on your network can join your games")]
pub(crate) struct Args {
    /// A pattern file, a lab file (.ashlab), a name from `ashlab patterns` or an apgcode to open
    source: Option<PathBuf>,
    /// The port on loopback; 0 picks a free one [default: 3023, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<String>,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    /// Let other devices join your games. They reach nothing else, and use the port after --port
    /// [default: this machine's address on its local network]
    #[arg(long, value_name = "ADDRESS", require_equals = true)]
    share: Option<Option<String>>,
    /// The folder that keeps the matches and the access token [default: ashlab/matches in your data folder]
    #[arg(long, value_name = "DIR")]
    matches: Option<PathBuf>,
    /// Fix the random choices of what is opened here [default: drawn, and shown in the page]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// The most threads for one tab's run [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<String>,
    /// The most memory for one tab's cells, as in 512M or 2G [default: 1G]
    #[arg(long, value_name = "SIZE")]
    memory: Option<String>,
    #[command(flatten)]
    soup: SoupOptions,
    #[command(flatten)]
    start: StartFlags,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let mut settings = settings(&args.seed, None, &args.threads)?;
    settings.memory = read("--memory", &args.memory, parse_bytes)?.or(Some(DEFAULT_MEMORY));
    let lab_file = args.source.as_deref().filter(|path| has_extension(path, "ashlab"));
    if lab_file.is_some() && args.start.changes_the_start() {
        let help = "open it as it is, and change them in the page";
        return Err(format!("a lab file has its own rule, grid and data\nhelp: {help}").into());
    }
    let spec = args.start.spec(args.source.as_deref().filter(|_| lab_file.is_none()), &args.soup)?;
    let has_start = spec.source.is_some() || spec.soup.is_some() || spec.rule.is_some() || spec.grid.is_some();
    let (options, mut initial) = if has_start {
        let start = spec.resolve(&settings.read_options(), NoStart::Empty)?;
        args.soup.check_density(start.options.rule.as_ref())?;
        let name = args.source.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy());
        let options = start.options.clone();
        (options, Some(name.iter().fold(start.into_pattern(&settings)?, |pattern, name| pattern.or_named(name))))
    } else {
        (spec.read_options(&settings.read_options())?, None)
    };
    let lab_file = lab_file.map(|path| -> Result<_> {
        let failed = |error: BoxError| format!("{}: {}", path.display(), wording::message(&*error));
        let file = File::open(path).map_err(|error| failed(error.into()))?;
        let mut saved = SavedDocument::read(BufReader::new(file)).map_err(failed)?;
        initial = Some(saved.pattern(&options).map_err(failed)?);
        if args.seed.is_some() && saved.set_seed(settings.seed) {
            console::tell("warning: the file's run came from another seed, so only its present generation is opened");
        }
        Ok(saved)
    });
    let lab_file = lab_file.transpose()?;
    if let Some(pattern) = &initial {
        ashlab_core::Universe::new(pattern.clone(), &settings)?;
        console::warn(pattern.warnings());
    }
    let shared = args.share.as_ref().map(|address| {
        read("--share", address, expecting("an address such as 192.168.1.20"))?.map_or_else(network_address, Ok)
    });
    let matches = args.matches.clone().or_else(|| Some(dirs::data_local_dir()?.join("ashlab").join("matches")));
    let instance = format!("{:?}", SystemTime::now());
    server::serve(Config {
        port: read("--port", &args.port, expecting("a port from 0 to 65535"))?,
        shared: shared.transpose()?,
        opens_browser: !args.no_open,
        matches: matches.ok_or("there is no data folder\nhelp: name one with --matches")?,
        explore: explore::Config { settings, options, initial, lab_file, instance, fresh_seed: random_seed },
    })
}

/// A private address, so that sharing never faces the internet unless that is asked for. Home networks come first.
fn network_address() -> Result<IpAddr> {
    let interfaces = if_addrs::get_if_addrs()?.into_iter().filter(|interface| interface.is_oper_up());
    let private = interfaces.filter_map(|interface| match interface.ip() {
        IpAddr::V4(address) if address.is_private() => Some(address),
        _ => None,
    });
    let best = private.min_by_key(|address| [192, 10, 172].iter().position(|&first| first == address.octets()[0]));
    Ok(best.ok_or("this machine is on no private network\nhelp: name an address, as in --share=192.168.1.20")?.into())
}
