//! Finds how a repository is installed, built and tested.

mod compiled;
mod node;
mod python;

use std::borrow::Cow;
use std::cmp::Reverse;

use forq_shared::{ForqConfig, Recipe};

use crate::language::source_files;
use crate::{ConfigError, RepoFiles};

/// In the order in which make looks for them.
const MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];

#[derive(Default)]
struct Steps {
    install: Option<String>,
    build: Option<String>,
    test: Option<String>,
    /// The files that these were worked out from.
    clues: Vec<String>,
}

/// `None` when the repository is not of this kind.
type Detected = Result<Option<Steps>, ConfigError>;

struct Ecosystem {
    languages: &'static [&'static str],
    /// A test command that names one of these needs this ecosystem installed.
    programs: &'static [&'static str],
    /// Also told the words of the configured test command, if there is one.
    detect: fn(&RepoFiles, &[&str]) -> Detected,
}

const ECOSYSTEMS: &[Ecosystem] = &[
    Ecosystem {
        languages: &["Rust"],
        programs: &["cargo"],
        detect: |files, _| Ok(compiled::rust(files)),
    },
    Ecosystem {
        languages: &["Go"],
        programs: &["go", "gotestsum"],
        detect: |files, _| Ok(compiled::go(files)),
    },
    Ecosystem {
        languages: &["Python"],
        programs: &["python", "python3", "pytest", "coverage"],
        detect: python::detect,
    },
    Ecosystem {
        languages: &["JavaScript", "TypeScript"],
        programs: &["node", "npm", "npx", "pnpm", "yarn", "jest", "vitest", "mocha"],
        detect: |files, _| node::detect(files),
    },
];

/// The files whose text [`recipe`] needs: a few dozen at most.
pub fn wanted_files(paths: &[String]) -> Vec<String> {
    let names = [MAKEFILES, node::WANTED, python::WANTED].concat();
    let manifests = paths.iter().map(String::as_str).filter(|path| names.contains(path));
    manifests.chain(python::sample_of_tests(paths)).map(str::to_owned).collect()
}

/// The configuration's own steps, with detected ones where it has none.
pub fn recipe(config: &ForqConfig, files: &RepoFiles) -> Result<Recipe, ConfigError> {
    Ok(recipe_with_clues(config, files)?.0)
}

/// What starts the application, if anything does.
pub fn start_command(config: &ForqConfig, files: &RepoFiles) -> Option<String> {
    config.golden.start.clone().or_else(|| node::start(files)).filter(|it| !it.is_empty())
}

/// Whether the install reads only manifests, lockfiles and the files that it names, so that it
/// need not run again while those stay the same. A script of the repository's could read anything.
pub fn installs_from_manifests(config: &ForqConfig, files: &RepoFiles) -> bool {
    const MANAGERS: [&str; 10] =
        ["npm", "pnpm", "yarn", "pip", "pip3", "uv", "poetry", "cargo", "go", "bundle"];
    const RUNS_CODE: [&str; 6] = ["run", "exec", "generate", "build", "dlx", "."];
    let is_plain = |command: &str| {
        let mut words = command.split_whitespace();
        let is_manager = |word: &str| MANAGERS.contains(&word.rsplit('/').next().unwrap_or(word));
        let is_editable = command.contains(" -e ");
        words.next().is_none_or(is_manager)
            && words.all(|word| !RUNS_CODE.contains(&word) || (word == "." && is_editable))
    };
    let mut unset = config.clone();
    let Some(install) = unset.golden.install.take() else { return true };
    // A set-up writes down the detected one.
    install.split(['&', '|', ';', '\n']).all(is_plain)
        || recipe(&unset, files).is_ok_and(|it| it.install == Some(install))
}

/// The files that detection went by.
pub(crate) struct Clues {
    pub set_up: Vec<String>,
    pub test: Vec<String>,
}

pub(crate) fn recipe_with_clues(
    config: &ForqConfig,
    files: &RepoFiles,
) -> Result<(Recipe, Clues), ConfigError> {
    let ForqConfig { golden, test, .. } = config;
    let detected = match detect(files, test.command.as_deref()) {
        Err(_) if test.command.is_some() && golden.install.is_some() => Steps::default(),
        detected => detected?,
    };
    let step = |own: &Option<String>, detected| {
        own.clone().or(detected).filter(|command| !command.is_empty())
    };
    let (command, test_clues) = match step(&test.command, detected.test) {
        Some(command) => (command, detected.clues.clone()),
        None => {
            let makefile = makefile_with_tests(files).ok_or(ConfigError::NoTestCommand)?;
            ("make test".to_owned(), vec![makefile.to_owned()])
        }
    };
    let recipe = Recipe {
        install: step(&golden.install, detected.install),
        build: step(&golden.build, detected.build),
        test: command,
        junit: test.junit.clone(),
        timeout_seconds: test.timeout_seconds,
        env: golden.env.clone(),
        protected: test.protected.clone(),
    };
    Ok((recipe, Clues { set_up: detected.clues, test: test_clues }))
}

/// The ecosystems that the test command names. Failing that, the largest one, preferring one with tests.
fn detect(files: &RepoFiles, command: Option<&str>) -> Result<Steps, ConfigError> {
    let words: Vec<_> =
        command.unwrap_or("").split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).collect();
    let mut named = Vec::new();
    for ecosystem in
        ECOSYSTEMS.iter().filter(|it| it.programs.iter().any(|program| words.contains(program)))
    {
        named.push((ecosystem.detect)(files, &words)?.unwrap_or_default());
    }
    if !named.is_empty() {
        let install = all_of(named.iter().filter_map(|steps| steps.install.clone()));
        return Ok(Steps {
            install,
            clues: named.iter().flat_map(|steps| steps.clues.clone()).collect(),
            build: all_of(named.into_iter().filter_map(|steps| steps.build)),
            test: None,
        });
    }

    let mut by_size: Vec<_> = ECOSYSTEMS.iter().collect();
    by_size
        .sort_by_cached_key(|ecosystem| Reverse(source_files(&files.paths, ecosystem.languages)));
    let mut without_tests = None;
    for ecosystem in by_size {
        match (ecosystem.detect)(files, &words)? {
            Some(steps) if steps.test.is_some() => return Ok(steps),
            steps => without_tests = without_tests.or(steps),
        }
    }
    Ok(without_tests.unwrap_or_default())
}

fn makefile_with_tests(files: &RepoFiles) -> Option<&'static str> {
    let is_test_rule = |line: &str| {
        line.split_once(':').is_some_and(|(targets, rest)| {
            let assigns = targets.contains('=') || rest.trim_start_matches(':').starts_with('=');
            !line.starts_with(['\t', '#'])
                && !assigns
                && targets.split_whitespace().any(|target| target == "test")
        })
    };
    let makefile = MAKEFILES.iter().find(|name| files.has(name))?;
    files.text(makefile).lines().any(is_test_rule).then_some(makefile)
}

/// One command that runs these in turn and stops at the first failure.
fn all_of(commands: impl IntoIterator<Item = String>) -> Option<String> {
    let commands: Vec<_> = commands.into_iter().collect();
    let several = commands.len() > 1;
    let grouped = |command: String| {
        if several && command.contains("||") { format!("({command})") } else { command }
    };
    commands.into_iter().map(grouped).reduce(|all, next| format!("{all} && {next}"))
}

/// One word for `sh`. Only a NUL cannot be quoted, and such a word is dropped.
fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or_default()
}
