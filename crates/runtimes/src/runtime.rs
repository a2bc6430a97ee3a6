//! One version of an agent: its manifest, and forq's profile of it.

use std::path::{Path, PathBuf};

use forq_shared::{AgentId, ModelApi, RuntimeDescription};

use crate::dialect::Dialect;
use crate::manifest::{Adapter, Sessions};
use crate::profile::{Profile, PromptBy};
use crate::shipped;
use crate::version::Version;

#[derive(Debug, Clone)]
pub struct Runtime {
    pub(crate) adapter: Adapter,
    pub(crate) profile: Profile,
    /// `None` if forq ships it.
    file: Option<PathBuf>,
    is_pinned: bool,
}

impl Runtime {
    pub(crate) fn new(adapter: Adapter, file: Option<&Path>) -> Self {
        let profile = shipped::profile(adapter.id.as_str());
        Self { adapter, profile, file: file.map(Path::to_owned), is_pinned: false }
    }

    pub(crate) fn pinned(&self) -> Self {
        Self { is_pinned: true, ..self.clone() }
    }

    pub fn id(&self) -> &AgentId {
        &self.adapter.id
    }

    pub fn version(&self) -> Option<Version> {
        self.adapter.version
    }

    /// What finds it again: its id, with its version if that was asked for.
    pub fn name(&self) -> AgentId {
        match self.version().filter(|_| self.is_pinned) {
            Some(version) => format!("{}@{version}", self.id()).into(),
            None => self.id().clone(),
        }
    }

    pub fn executable(&self) -> &str {
        &self.adapter.interface.executable
    }

    pub fn install_hint(&self) -> &str {
        &self.adapter.install_hint
    }

    /// Every fork has forq's own binary.
    pub fn is_forq(&self) -> bool {
        self.executable() == "forq"
    }

    pub fn is_shipped(&self) -> bool {
        self.file.is_none()
    }

    pub fn needs_model(&self) -> bool {
        !self.profile.apis.is_empty() && !self.profile.model_is_optional
    }

    /// Those that it speaks, the best first.
    pub fn apis(&self) -> Vec<ModelApi> {
        self.profile.apis.iter().map(|it| it.api).collect()
    }

    pub fn dialect(&self) -> Dialect {
        self.profile.dialect
    }

    /// Globs.
    pub fn litter(&self) -> &[String] {
        &self.profile.litter
    }

    /// Files and folders at the top of a repository that must not be there while it runs.
    pub fn set_aside(&self) -> &[String] {
        &self.profile.set_aside
    }

    /// The variables that it gets whatever its model and its task.
    pub fn constant_env(&self) -> impl Iterator<Item = (&String, &String)> {
        self.profile.env.iter().filter(|(_, value)| !value.contains('{'))
    }

    /// Resuming takes an id, which forq either chooses or hears from the agent.
    pub fn can_resume(&self) -> bool {
        let Sessions { new, resumed } = self.mode().1;
        resumed.is_some() && (new.is_some() || self.dialect().names_its_session())
    }

    pub fn takes_session_id(&self) -> bool {
        self.mode().1.new.is_some()
    }

    /// The prefix and the sessions of the mode that forq launches it in.
    pub(crate) fn mode(&self) -> (&[String], &Sessions) {
        let interface = &self.adapter.interface;
        match interface.stream.as_ref().filter(|_| self.profile.prompt == PromptBy::Frame) {
            Some((prefix, sessions)) => (prefix, sessions),
            None => (&interface.prefix_args, &interface.one_shot),
        }
    }

    /// The arguments that ask for its help, and the long flags that this help should name.
    pub fn probe(&self) -> (Vec<String>, Vec<&str>) {
        let interface = &self.adapter.interface;
        let (prefix, Sessions { new, resumed }) = self.mode();
        let subcommand = prefix.iter().take_while(|arg| !arg.starts_with('-')).cloned();
        let declared =
            (prefix.iter().chain(&interface.model_args).chain(&interface.full_access_args))
                .chain(&interface.prompt_flag)
                .chain(&interface.system_prompt_flag)
                .chain(new.iter().chain(resumed).flatten());
        let mut flags: Vec<_> = declared.filter_map(|arg| arg.split('=').next()).collect();
        flags.retain(|flag| flag.starts_with("--"));
        flags.sort_unstable();
        flags.dedup();
        (subcommand.chain(["--help".to_owned()]).collect(), flags)
    }

    pub fn describe(&self) -> RuntimeDescription {
        let Adapter { id, version, label, install_hint, description, homepage, interface, .. } =
            self.adapter.clone();
        RuntimeDescription {
            id,
            version: version.map(|version| version.to_string()),
            label,
            description,
            homepage,
            install_hint,
            manifest: self.file.as_ref().map(|file| file.display().to_string()),
            capabilities: interface.capabilities,
            executable: interface.executable,
            resumes: self.can_resume(),
            apis: self.apis(),
            needs_model: self.needs_model(),
        }
    }
}
