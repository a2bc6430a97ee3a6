//! The operator's settings, from the environment.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Duration;

use forq_gateway::{ModelProvider, Prices, ProviderError};
use forq_sandbox::Limits;
use forq_shared::{BoxdKey, Check, Price};
use forq_store::Money;

use crate::github::GitHubSettings;
use crate::model::{KeyFile, PersonalAddresses};
use crate::preview::PreviewSettings;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Settings {
    pub data_dir: PathBuf,
    pub database_url: Option<String>,
    /// What the program knows of itself, to go with the machine's checks.
    pub own_checks: Vec<Check>,
    /// The environment's, or the demo's.
    pub(crate) given_models: std::result::Result<Vec<ModelProvider>, ProviderError>,
    /// The environment's own for triage. Without one, the runs' model judges.
    pub(crate) triage_model: std::result::Result<ModelProvider, ProviderError>,
    /// The demo's scripted model has none.
    pub(crate) key_file: Option<KeyFile>,
    pub(crate) personal_addresses: PersonalAddresses,
    pub(crate) owner_token: Option<String>,
    pub(crate) coven_home: Option<PathBuf>,
    pub(crate) workers: usize,
    /// Beside those: a triage needs no fork, and only waits for the model.
    pub(crate) triage_workers: usize,
    pub(crate) triage_time: Duration,
    /// The live runs of one person without write access.
    pub(crate) max_reader_runs: usize,
    /// How long a dead worker's run waits before another takes it.
    pub(crate) lease_time: Duration,
    /// The most attempts that a repository may have one run make at once.
    pub(crate) max_width: u32,
    pub(crate) prices: Prices,
    /// The most that a repository may allow one run.
    pub(crate) max_run: Money,
    /// For all repositories together.
    pub(crate) max_day: Money,
    pub(crate) keep_logs: Duration,
    pub(crate) keep_goldens: Duration,
    /// For all goldens together.
    pub(crate) golden_disk_bytes: u64,
    /// How often branches are looked at, and previews tidied up.
    pub(crate) watch_every: Duration,
    pub previews: PreviewSettings,
    pub(crate) boxd: Option<BoxdKey>,
    /// What new machines start from, in place of boxd's image.
    pub(crate) boxd_snapshot: Option<String>,
    pub(crate) limits: Limits,
    pub(crate) agent_time: Duration,
    /// For an install or a build, and the most that a repository may allow its tests.
    pub(crate) command_time: Duration,
    /// Hosts that agents, tests and a patch's install may reach.
    pub(crate) allowed_hosts: BTreeSet<String>,
    pub(crate) github: GitHubSettings,
    pub(crate) env: BTreeMap<String, String>,
}

impl Settings {
    pub fn from_env() -> Result<Self> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        let env = Env(std::env::vars_os()
            .filter_map(text)
            .filter(|(_, value)| !value.is_empty())
            .collect());
        let home = std::env::home_dir().unwrap_or_default();
        let data_home = env.path("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
        let data_dir = env.path("FORQ_DATA_DIR").unwrap_or_else(|| data_home.join("forq"));
        let defaults = Limits::default();
        let megabytes = |name, default: u64| {
            Ok::<_, Error>(env.count(name)?.map_or(default, |count| count.saturating_mul(1 << 20)))
        };
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        let hosts = env.text("FORQ_ALLOW_HOSTS").unwrap_or_default().to_lowercase();
        let data_dir = std::path::absolute(&data_dir)
            .map_err(|source| Error::DataDir { path: data_dir, source })?;
        Ok(Self {
            key_file: Some(KeyFile::inside(&data_dir)),
            data_dir,
            own_checks: Vec::new(),
            database_url: env.text("FORQ_DATABASE_URL"),
            given_models: ModelProvider::all_from_env(|name| env.text(name)),
            triage_model: ModelProvider::for_triage(|name| env.text(name)),
            personal_addresses: env
                .parsed(
                    "FORQ_PERSONAL_PROVIDERS",
                    PersonalAddresses::FORM,
                    PersonalAddresses::parse,
                )?
                .unwrap_or_default(),
            owner_token: env.text("FORQ_TOKEN"),
            coven_home: env.path("COVEN_HOME").or_else(|| Some(home.join(".coven"))),
            workers: env
                .count("FORQ_WORKERS")?
                .map_or(cores.max(4), |count| count.min(1024) as usize),
            triage_workers: env
                .count("FORQ_TRIAGE_WORKERS")?
                .map_or(16, |count| count.min(1024) as usize),
            triage_time: env.duration("FORQ_TRIAGE_TIME")?.unwrap_or(Duration::from_mins(5)),
            max_reader_runs: env
                .count("FORQ_MAX_READER_RUNS")?
                .map_or(2, |count| count.min(1024) as usize),
            lease_time: env.duration("FORQ_LEASE_TIME")?.unwrap_or(Duration::from_secs(10)),
            max_width: env.count("FORQ_MAX_WIDTH")?.map_or(8, |width| width.min(64) as u32),
            prices: env.parsed("FORQ_PRICES", Prices::FORM, Prices::parse)?.unwrap_or_default(),
            max_run: Money::from_usd(env.usd("FORQ_MAX_RUN_USD")?.unwrap_or(25.0)),
            max_day: Money::from_usd(env.usd("FORQ_MAX_DAY_USD")?.unwrap_or(250.0)),
            keep_logs: env.duration("FORQ_KEEP_LOGS")?.unwrap_or(Duration::from_hours(30 * 24)),
            keep_goldens: env
                .duration("FORQ_KEEP_GOLDENS")?
                .unwrap_or(Duration::from_hours(14 * 24)),
            golden_disk_bytes: megabytes("FORQ_GOLDEN_DISK_MB", 50 << 30)?,
            watch_every: env.duration("FORQ_WATCH_EVERY")?.unwrap_or(Duration::from_secs(10)),
            previews: PreviewSettings::from_env(&env)?,
            boxd: env
                .text("BOXD_API_KEY")
                .map(|key| BoxdKey { key, base_url: env.text("BOXD_BASE_URL") }),
            boxd_snapshot: env.text("FORQ_BOXD_SNAPSHOT"),
            limits: Limits {
                memory_bytes: megabytes("FORQ_FORK_MEMORY_MB", defaults.memory_bytes)?,
                disk_bytes: megabytes("FORQ_FORK_DISK_MB", defaults.disk_bytes)?,
                processes: env.count("FORQ_FORK_PROCESSES")?.unwrap_or(defaults.processes),
            },
            agent_time: env.duration("FORQ_AGENT_TIME")?.unwrap_or(Duration::from_mins(30)),
            command_time: env.duration("FORQ_COMMAND_TIME")?.unwrap_or(Duration::from_mins(60)),
            allowed_hosts: hosts
                .split([',', ' '])
                .filter(|host| !host.is_empty())
                .map(str::to_owned)
                .collect(),
            github: GitHubSettings::from_env(&env)?,
            env: env.0,
        })
    }

    /// From here on, no stored key is read or written.
    pub fn use_scripted_model(&mut self, provider: ModelProvider, price: Price) {
        self.prices.suggest(&provider.model, price);
        self.triage_model = Ok(provider.clone());
        (self.given_models, self.key_file) = (Ok(vec![provider]), None);
        (self.github.credentials, self.boxd) = (None, None);
    }

    /// Only its owner may enter it: it holds the token, and private code.
    pub(crate) fn create_data_dir(&self) -> Result<()> {
        let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.data_dir);
        created.map_err(|source| Error::DataDir { path: self.data_dir.clone(), source })
    }

    /// The values that must never be stored or shown.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let is_secret = |name: &str| {
            ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"].iter().any(|end| name.ends_with(end))
        };
        let from_env = self
            .env
            .iter()
            .filter(move |(name, _)| is_secret(name))
            .map(|(_, value)| value.as_str());
        from_env.chain(self.given_models.iter().flatten().map(|provider| provider.api_key.as_str()))
    }
}

pub(crate) struct Env(BTreeMap<String, String>);

impl Env {
    pub fn text(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.0.get(name).map(PathBuf::from)
    }

    pub fn parsed<T>(
        &self,
        name: &'static str,
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        self.text(name)
            .map(|value| parse(&value).ok_or(Error::BadSetting { name, value, expected }))
            .transpose()
    }

    pub fn count(&self, name: &'static str) -> Result<Option<u64>> {
        self.parsed(name, "a whole number above 0", |text| {
            text.parse().ok().filter(|&count| count > 0)
        })
    }

    fn usd(&self, name: &'static str) -> Result<Option<f64>> {
        let parse = |text: &str| {
            text.trim_start_matches('$').parse().ok().filter(|usd| (0.0..=1e6).contains(usd))
        };
        self.parsed(name, "an amount of US dollars, such as `25` or `0.50`", parse)
    }

    pub fn duration(&self, name: &'static str) -> Result<Option<Duration>> {
        let is_sensible =
            |time: &Duration| !time.is_zero() && *time <= Duration::from_hours(100 * 366 * 24);
        self.parsed(name, "a time such as `90s`, `30m` or `14d`", |text| {
            humantime::parse_duration(text).ok().filter(is_sensible)
        })
    }
}
