//! The flags. Those that the runtime's manifest names are a contract with its hosts.

use clap::{ValueEnum, value_parser};

use crate::session::SessionId;

#[derive(Debug, Clone, clap::Args)]
#[command(args_override_self = true)]
pub struct AgentArgs {
    /// The task; `-` reads it from standard input. Without one, a chat starts
    pub(crate) prompt: Option<String>,
    /// Do one task and exit. It is read from standard input if not given
    #[arg(short, long)]
    print: bool,
    /// With `stream-json`, take a turn for each frame on standard input, until that ends
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    pub(crate) input_format: InputFormat,
    /// What goes to standard output
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    pub(crate) output_format: OutputFormat,
    /// The model to use, in place of FORQ_MODEL. It may start with `PROVIDER/`
    #[arg(long, value_name = "ID")]
    pub(crate) model: Option<String>,
    /// Further instructions, added to the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) append_system_prompt: Option<String>,
    /// What the agent may do without asking
    #[arg(long, value_name = "MODE", value_enum, default_value_t)]
    pub(crate) permission_mode: PermissionMode,
    /// Save the conversation under this id, in place of any that has it
    #[arg(long, value_name = "ID", conflicts_with = "resume")]
    pub(crate) session_id: Option<SessionId>,
    /// Continue a saved conversation
    #[arg(long, value_name = "ID")]
    pub(crate) resume: Option<SessionId>,
    /// Let the model think for about this many tokens before each reply
    #[arg(long, value_name = "TOKENS")]
    pub(crate) thinking: Option<u32>,
    /// How much work the model puts into each reply
    #[arg(long, value_name = "LEVEL")]
    pub(crate) effort: Option<Effort>,
    /// Give up on a prompt after this many replies from the model
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_turns: u32,
    /// Compact the conversation when it grows past this size
    #[arg(long, value_name = "TOKENS", default_value_t = 100_000, value_parser = value_parser!(u32).range(2_000..))]
    pub(crate) compact_at: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum InputFormat {
    #[default]
    Text,
    StreamJson,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    /// The answer
    #[default]
    Text,
    /// One object, with the answer or the error
    Json,
    /// A frame for each step, as JSON Lines
    StreamJson,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum PermissionMode {
    /// Ask before each command and each change to a file
    #[default]
    Default,
    /// Change files in the working directory, and ask before anything else
    #[value(alias = "acceptEdits")]
    AcceptEdits,
    /// Run commands and change files without asking
    #[value(alias = "bypassPermissions")]
    BypassPermissions,
    /// Only read and search
    Plan,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Low,
    Medium,
    High,
    Max,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Once,
    Stream,
    Chat,
}

impl AgentArgs {
    pub(crate) fn mode(&self) -> Mode {
        if self.input_format == InputFormat::StreamJson {
            Mode::Stream
        } else if self.print || self.prompt.is_some() || self.output_format != OutputFormat::Text {
            Mode::Once
        } else {
            Mode::Chat
        }
    }

    pub(crate) fn named_session(&self) -> Option<&SessionId> {
        self.resume.as_ref().or(self.session_id.as_ref())
    }

    /// Whether the user learns the session's id, and so could resume it.
    pub(crate) fn shows_session(&self) -> bool {
        self.mode() != Mode::Once || self.output_format != OutputFormat::Text
    }
}
