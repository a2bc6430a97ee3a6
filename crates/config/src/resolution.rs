//! The values in force, and where each came from.

use std::collections::BTreeMap;
use std::fmt::Display;

use forq_shared::{AgentId, ConfigCap, ConfigOrigin, ConfigValue, ForqConfig, OriginKind, usd};

use crate::defaults::recipe_with_clues;
use crate::keys::{KEYS, Key, Shape};
use crate::values::time;
use crate::yaml::{Lines, parse_with_lines};
use crate::{ConfigError, RepoFiles};

/// The operator's ceiling on a key, and the variable that sets it.
pub struct Cap<T> {
    pub most: T,
    pub variable: &'static str,
}

pub struct Caps {
    pub timeout_seconds: Cap<u64>,
    pub width: Cap<u32>,
    pub run_usd: Cap<f64>,
    pub day_usd: Cap<f64>,
}

/// Starts as the defaults or a file, and takes in detection and caps.
#[derive(Default)]
pub struct Resolution {
    pub config: ForqConfig,
    lines: Lines,
    detected_from: BTreeMap<&'static str, Vec<String>>,
    caps: BTreeMap<&'static str, ConfigCap>,
}

impl Resolution {
    pub fn of_file(bytes: &[u8]) -> Result<Self, ConfigError> {
        let (config, lines) = parse_with_lines(bytes)?;
        Ok(Self { config, lines, ..Self::default() })
    }

    /// Fills in the commands that the file leaves out.
    pub fn detect(&mut self, files: &RepoFiles) -> Result<(), ConfigError> {
        let (recipe, clues) = recipe_with_clues(&self.config, files)?;
        let ForqConfig { golden, test, .. } = &mut self.config;
        for (key, step, command, clues) in [
            ("golden.install", &mut golden.install, recipe.install, &clues.set_up),
            ("golden.build", &mut golden.build, recipe.build, &clues.set_up),
            ("test.command", &mut test.command, Some(recipe.test), &clues.test),
        ] {
            if step.is_none() && command.is_some() {
                self.detected_from.insert(key, clues.clone());
            }
            *step = command;
        }
        Ok(())
    }

    pub fn cap(&mut self, caps: Caps) {
        let ForqConfig { test, actions, funding, .. } = &mut self.config;
        let lowered = [
            ("test.timeout", lower(&mut test.timeout_seconds, caps.timeout_seconds, time)),
            ("actions.width", lower(&mut actions.width, caps.width, |width| width.to_string())),
            ("funding.run_usd", lower(&mut funding.run_usd, caps.run_usd, usd)),
            ("funding.day_usd", lower(&mut funding.day_usd, caps.day_usd, usd)),
        ];
        self.caps.extend(lowered.into_iter().filter_map(|(key, cap)| Some((key, cap?))));
    }

    /// Fails at the first agent of the file that `find` does not know.
    pub fn check_agents<T, E: Display>(
        &self,
        find: impl Fn(&AgentId) -> Result<T, E>,
    ) -> Result<(), ConfigError> {
        let Some(&line) = self.lines.get("actions.agent") else { return Ok(()) };
        let unknown = self.config.actions.agent.racers().find_map(|id| find(&id).err());
        unknown.map_or(Ok(()), |it| Err(ConfigError::UnknownAgent { line, cause: it.to_string() }))
    }

    pub fn values(&self) -> Vec<ConfigValue> {
        let is_listed = |key: &&Key| !matches!(key.shape, Shape::Section);
        let value = |key: &Key| ConfigValue {
            key: key.path.to_owned(),
            value: (key.shown)(&self.config).filter(|text| !text.is_empty()),
            origin: self.origin(key.path),
        };
        KEYS.iter().filter(is_listed).map(value).collect()
    }

    fn origin(&self, key: &str) -> ConfigOrigin {
        let (line, cap) = (self.lines.get(key).copied(), self.caps.get(key).cloned());
        let files = self.detected_from.get(key).cloned();
        let kind = match (&cap, line, &files) {
            (Some(_), _, _) => OriginKind::Capped,
            (_, Some(_), _) => OriginKind::File,
            (_, _, Some(_)) => OriginKind::Detected,
            _ => OriginKind::Default,
        };
        ConfigOrigin { kind, line, files: files.unwrap_or_default(), cap }
    }
}

fn lower<T: PartialOrd>(value: &mut T, cap: Cap<T>, shown: fn(T) -> String) -> Option<ConfigCap> {
    (*value > cap.most).then(|| ConfigCap {
        variable: cap.variable.to_owned(),
        asked: shown(std::mem::replace(value, cap.most)),
    })
}
