//! What a path is to the proof, judged by its name.

use std::sync::LazyLock;

use forq_shared::Recipe;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::harness::Harness;
use crate::Result;
use crate::base::Base;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Source,
    /// A build manifest or a lockfile.
    Manifest,
    /// A test, or its data.
    Test,
    /// Decides which tests run, or how their results are reported.
    TestConfig,
    /// Loaded into a runner, but a fix may have honest reasons to change it.
    Harness,
    Protected,
}

const PROTECTED: &str = "
    forq.yml forq.yaml .forq .forq/** .gitmodules .github/** .gitlab-ci.yml .gitlab/** .circleci/** .ci/** .buildkite/**
    .travis.yml azure-pipelines.yml .azure-pipelines/** bitbucket-pipelines.yml **/Jenkinsfile .drone.yml appveyor.yml
    .appveyor.yml .cirrus.yml .woodpecker.yml .woodpecker/** .gitea/** .forgejo/** .husky/** .pre-commit-config.yaml
    CODEOWNERS";

/// Includes files that would take the place of a runner, or be loaded ahead of it.
const TEST_CONFIG: &str = "
    **/conftest.py **/pytest.ini **/.pytest.ini **/pytest.toml **/.pytest.toml **/tox.ini **/tox.toml **/noxfile.py
    **/.coveragerc **/sitecustomize.py **/usercustomize.py **/sitecustomize/** **/*.pth **/*.dist-info/** **/*.egg-info/**
    pytest.py unittest.py pytest/** _pytest/** unittest/** src/pytest.py src/unittest.py .venv/** .python-version
    **/jest.config.* **/jest.setup.* **/vitest.config.* **/vitest.setup.* **/vitest.workspace.* **/setupTests.*
    **/.mocharc* **/mocha.opts **/karma.conf.* **/playwright.config.* **/ava.config.* **/.taprc **/.nycrc* **/.c8rc*
    **/.npmrc **/.yarnrc* **/node_modules/** **/.cargo/config **/.cargo/config.toml **/nextest.toml **/rust-toolchain
    **/rust-toolchain.toml **/.rspec **/phpunit.xml*";

const MANIFESTS: &str = "
    **/package.json **/package-lock.json **/npm-shrinkwrap.json **/yarn.lock **/pnpm-lock.yaml **/pnpm-workspace.yaml
    **/bun.lock* **/pyproject.toml **/setup.py **/setup.cfg **/*requirements*.txt requirements/*.txt **/Pipfile
    **/Pipfile.lock **/poetry.lock **/uv.lock **/Cargo.toml **/Cargo.lock **/build.rs **/go.mod **/go.sum **/go.work
    **/Makefile **/makefile **/GNUmakefile **/*.mk **/justfile **/Justfile **/Taskfile.yml **/CMakeLists.txt
    **/meson.build **/pom.xml **/build.gradle* **/Gemfile **/Gemfile.lock **/Rakefile **/composer.json **/composer.lock";

const TESTS: &str = "
    **/test/** **/tests/** **/Tests/** **/__tests__/** **/spec/** **/testdata/** **/__snapshots__/** **/__mocks__/**
    **/__fixtures__/** e2e/** testing/** t/** **/test.* **/tests.* **/test_*.* **/test-*.* **/*_test.* **/*_tests.*
    **/*-test.* **/*.test.* **/*.test-d.* **/*.spec.* **/*_spec.rb **/*.snap **/*.bats
    **/fixtures/** **/snapshots/** **/test_data/** **/test-data/** **/expected/** **/*.expected **/*.golden";

const HARNESS: &str = "**/vite.config.* **/babel.config.* **/.babelrc*";

static BY_NAME: LazyLock<[(Role, Patterns); 5]> = LazyLock::new(|| {
    let roles = [
        (Role::Protected, PROTECTED),
        (Role::TestConfig, TEST_CONFIG),
        (Role::Manifest, MANIFESTS),
        (Role::Test, TESTS),
        (Role::Harness, HARNESS),
    ];
    roles.map(|(role, patterns)| (role, Patterns::new(patterns)))
});

pub struct Roles {
    protected: GlobSet,
    harness: Harness,
    junit: Option<String>,
}

impl Roles {
    pub async fn new(base: &Base, recipe: &Recipe) -> Result<Self> {
        let mut protected = GlobSetBuilder::new();
        for pattern in recipe
            .protected
            .iter()
            .map(|pattern| pattern.trim_start_matches("./").trim_matches('/'))
        {
            // As in .gitignore, a folder's name covers what is in it.
            for glob in [pattern.to_owned(), format!("{pattern}/**")]
                .iter()
                .filter_map(|glob| GlobBuilder::new(glob).build().ok())
            {
                protected.add(glob);
            }
        }
        let harness = Harness::find(base, &recipe.test).await?;
        Ok(Self {
            protected: protected.build().unwrap_or_default(),
            harness,
            junit: recipe.junit.clone(),
        })
    }

    pub fn of(&self, path: &str) -> Role {
        if self.protected.is_match(path) {
            return Role::Protected;
        }
        if self.junit.as_deref() == Some(path) {
            return Role::TestConfig;
        }
        match role_by_name(path) {
            Role::Source if self.harness.hooks.contains(path) => Role::Harness,
            Role::Source if self.harness.scripts.contains(path) => Role::Test,
            role => role,
        }
    }
}

pub fn role_by_name(path: &str) -> Role {
    match BY_NAME.iter().find(|(_, patterns)| patterns.matches(path)) {
        // A package.json among the fixtures is test data.
        Some((Role::Manifest, _)) if is_test_data(path) => Role::Test,
        Some((role, _)) => *role,
        None => Role::Source,
    }
}

pub fn is_test_data(path: &str) -> bool {
    path.rsplit('/')
        .skip(1)
        .any(|folder| matches!(folder, "fixtures" | "__fixtures__" | "testdata"))
}

/// Built-in patterns, where `*` stays within a name and `**` spans folders. They are matched
/// directly because compiling a hundred globs would slow every short command down.
pub struct Patterns<'a>(Vec<Vec<&'a str>>);

impl<'a> Patterns<'a> {
    pub fn new(patterns: &'a str) -> Self {
        Self::of(patterns.split_whitespace())
    }

    pub fn of(patterns: impl Iterator<Item = &'a str>) -> Self {
        Self(patterns.map(|pattern| pattern.split('/').collect()).collect())
    }

    pub fn matches(&self, path: &str) -> bool {
        let names: Vec<&str> = path.split('/').collect();
        self.0.iter().any(|pattern| matches_path(pattern, &names))
    }
}

fn matches_path(pattern: &[&str], names: &[&str]) -> bool {
    match (pattern, names) {
        (["**"], _) => !names.is_empty(),
        (["**", rest @ ..], _) => {
            (0..names.len()).any(|skip| matches_path(rest, names.get(skip..).unwrap_or_default()))
        }
        ([first, rest @ ..], [name, others @ ..]) => {
            matches_name(first, name) && matches_path(rest, others)
        }
        _ => pattern.is_empty() && names.is_empty(),
    }
}

fn matches_name(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let Some(name) = name.strip_prefix(start) else { return false };
    (0..=name.len()).filter_map(|skip| name.get(skip..)).any(|name| matches_name(rest, name))
}
