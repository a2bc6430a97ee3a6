//! `forq.yml` as the user has it now, committed or not. Nothing here needs a server or its data.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use forq_config::{ConfigError, FILE_NAMES, RepoFiles, Resolution};
use forq_forge::LocalForge;
use forq_runtimes::Registry;
use forq_shared::limits::MAX_CONFIG_BYTES;
use forq_shared::{ConfigProblem, ConfigSource, ConfigValue, ForqConfig};
use serde::Serialize;

use crate::{Error, Result, Settings};

/// What would be in force with a file, as in [`forq_shared::ResolvedForqConfig`].
#[derive(Debug, Serialize)]
pub struct CheckedConfig {
    pub source: ConfigSource,
    pub path: Option<String>,
    pub config: ForqConfig,
    pub values: Vec<ConfigValue>,
    pub problem: Option<ConfigProblem>,
}

#[derive(Debug, Serialize)]
pub struct WrittenConfig {
    pub path: String,
    pub raw: String,
}

/// Checks `file`, or else the repository's own. Fails if it does not parse.
/// The repository is by default the one around `file`; with none there, nothing is detected.
pub async fn check_config(
    settings: &Settings,
    repo: Option<&Path>,
    file: Option<&Path>,
) -> Result<CheckedConfig> {
    let beside_file = file.and_then(Path::parent).filter(|folder| folder.is_dir());
    let forge = match LocalForge::discover(repo.or(beside_file).unwrap_or(".".as_ref())).await {
        Err(forq_forge::Error::NotARepository(_)) if repo.is_none() && file.is_some() => None,
        found => Some(found?),
    };
    let (path, mut resolution) = match (file, &forge) {
        (None, Some(forge)) => (meant_file(forge.root())?, config_in(forge.root())?),
        _ => (file.map(Path::to_owned), file.map(read).transpose()?.unwrap_or_default()),
    };

    resolution.cap(settings.caps());
    let mut detected = Ok(());
    if let Some(forge) = &forge {
        detected = resolution.detect(&files_for_detection(forge).await?);
        let branch = &mut resolution.config.golden.branch;
        // A repository with no commits has no branch yet.
        *branch = branch.take().or(forge.default_branch().await.ok());
    }
    let agents = Registry::load(settings.coven_home.as_deref());
    let problem = resolution.check_agents(|id| agents.get(id)).and(detected).err();
    Ok(CheckedConfig {
        source: if path.is_some() { ConfigSource::File } else { ConfigSource::Default },
        path: path.map(|path| path.display().to_string()),
        values: resolution.values(),
        config: resolution.config,
        problem: problem.map(|it| ConfigProblem { message: it.to_string(), line: it.line() }),
    })
}

/// Writes a first `forq.yml` into the root of the repository that `repo` is in.
pub async fn init_config(repo: &Path, test: Option<&str>, replace: bool) -> Result<WrittenConfig> {
    let forge = LocalForge::discover(repo).await?;
    let existing = meant_file(forge.root())?;
    if let Some(path) = &existing {
        check_plain(path)?;
        if !replace {
            return Err(Error::BadRequest(format!(
                "{} exists already. See it with `forq config check`, or replace it with --force.",
                path.display()
            )));
        }
    }
    let raw = forq_config::starter(&files_for_detection(&forge).await?, test)?;
    let [usual_name, _] = FILE_NAMES;
    let path = existing.unwrap_or_else(|| forge.root().join(usual_name));
    let opened = if replace { File::create(&path) } else { File::create_new(&path) };
    opened.and_then(|mut file| file.write_all(raw.as_bytes())).map_err(cannot("write", &path))?;
    Ok(WrittenConfig { path: path.display().to_string(), raw })
}

/// The defaults only if `root` has no file that is meant as `forq.yml`.
pub(crate) fn config_in(root: &Path) -> Result<Resolution> {
    let Some(path) = meant_file(root)? else { return Ok(Resolution::default()) };
    check_plain(&path)?;
    read(&path)
}

fn meant_file(root: &Path) -> Result<Option<PathBuf>> {
    let entries = fs::read_dir(root).map_err(cannot("read", root))?;
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    Ok(forq_config::meant_file(names).map(|name| root.join(name)))
}

/// Refuses what a server would refuse once it is committed.
fn check_plain(path: &Path) -> std::result::Result<(), ConfigError> {
    forq_config::check_name(&path.file_name().unwrap_or_default().to_string_lossy())?;
    if is_plain_file(path) { Ok(()) } else { Err(ConfigError::NotAFile) }
}

fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file())
}

fn read(path: &Path) -> Result<Resolution> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_CONFIG_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(cannot("read", path))?;
    Ok(Resolution::of_file(&bytes)?)
}

async fn files_for_detection(forge: &LocalForge) -> Result<RepoFiles> {
    let mut paths = forge.working_files().await?;
    paths.retain(|path| forge.root().join(path).symlink_metadata().is_ok());
    let mut files = RepoFiles { paths, ..RepoFiles::default() };
    for name in forq_config::wanted_files(&files.paths) {
        let path = forge.root().join(&name);
        if is_plain_file(&path) {
            let bytes = fs::read(&path).map_err(cannot("read", &path))?;
            files.contents.insert(name, String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    Ok(files)
}

fn cannot(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::BadRequest(format!("cannot {verb} {}: {error}", path.display()))
}
