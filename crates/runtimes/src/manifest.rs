//! The Coven runtime manifest, schema version 1, and the index of a Coven registry.

use std::collections::BTreeSet;

use forq_shared::{AgentId, Capabilities};
use serde_json::Value;

use crate::fields::{Fields, Findings, is_blank};
use crate::version::Version;

pub const MODEL_PLACEHOLDER: &str = "{model}";
const RESERVED_IDS: [&str; 2] = ["claude", "codex"];

#[derive(Debug, Clone)]
pub struct Adapter {
    pub id: AgentId,
    pub version: Option<Version>,
    /// Withdrawn by its registry: only a pin chooses it.
    pub is_yanked: bool,
    pub label: String,
    pub install_hint: String,
    pub description: Option<String>,
    pub homepage: Option<String>,
    pub interface: Interface,
}

/// How the agent is driven. This is what a version promises never to change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Interface {
    pub executable: String,
    pub capabilities: Capabilities,
    pub prefix_args: Vec<String>,
    pub prompt_flag: Option<String>,
    pub interactive: (Vec<String>, Option<String>),
    pub system_prompt_flag: Option<String>,
    /// With [`MODEL_PLACEHOLDER`] where the model's id goes.
    pub model_args: Vec<String>,
    pub preserves_model_id: bool,
    pub full_access_args: Vec<String>,
    pub read_only_args: Vec<String>,
    pub one_shot: Sessions,
    pub stream: Option<(Vec<String>, Sessions)>,
}

/// What goes before a session's id, where the agent takes one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sessions {
    pub new: Option<Vec<String>>,
    pub resumed: Option<Vec<String>>,
}

/// A file with any violation gives no adapter.
#[derive(Default)]
pub struct Parsed {
    pub adapters: Vec<Adapter>,
    pub violations: Vec<String>,
    pub unknown_keys: Vec<String>,
}

impl Parsed {
    pub fn refused(violation: impl Into<String>) -> Self {
        Self { violations: vec![violation.into()], ..Self::default() }
    }
}

pub fn parse(text: &str) -> Parsed {
    let json: Value = match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
        Ok(json) => json,
        Err(error) => return Parsed::refused(format!("it is not JSON ({error})")),
    };
    let is_index = json.get("format").is_some_and(|format| format == "1");
    let entries = if is_index { indexed(&json) } else { listed(&json) };
    if entries.is_empty() {
        return Parsed::refused(r#"it must be {"adapters": [...]}, with an adapter or more"#);
    }

    let findings = Findings::default();
    let (mut names, mut adapters) = (BTreeSet::new(), Vec::new());
    for (path, entry, is_yanked) in entries {
        if let Some(fields) = Fields::of(entry, path, &findings) {
            let adapter = read_adapter(&fields, is_yanked);
            let name = (adapter.id.clone(), adapter.version.filter(|_| is_index));
            let is_new = adapter.id.as_str().is_empty() || names.insert(name);
            fields.require(is_new, "id", "is used twice in this file");
            adapters.push(adapter);
        }
    }
    let violations = findings.violations.into_inner();
    adapters.retain(|_| violations.is_empty());
    Parsed { adapters, violations, unknown_keys: findings.unknown_keys.into_inner() }
}

/// An adapter's place in its file, its JSON, and whether it is yanked.
type Entry<'a> = (String, &'a Value, bool);

fn items(list: Option<&Value>) -> impl Iterator<Item = (usize, &Value)> {
    list.and_then(Value::as_array).into_iter().flatten().enumerate()
}

fn listed(json: &Value) -> Vec<Entry<'_>> {
    items(json.get("adapters"))
        .map(|(at, entry)| (format!("adapters[{at}]"), entry, false))
        .collect()
}

fn indexed(json: &Value) -> Vec<Entry<'_>> {
    let runtimes = json.get("runtimes").and_then(Value::as_object).into_iter().flatten();
    let entries = runtimes.flat_map(|(id, versions)| {
        items(Some(versions)).map(move |(at, entry)| {
            let path = format!("runtimes.{}[{at}].adapter", id.escape_debug());
            let is_yanked = entry.get("yanked").is_some_and(|yanked| yanked == true);
            (path, entry.get("adapter").unwrap_or(&Value::Null), is_yanked)
        })
    });
    entries.collect()
}

fn read_adapter(fields: &Fields, is_yanked: bool) -> Adapter {
    let id = fields.required("id").trim().to_lowercase();
    let is_id_char = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    fields.require(id.chars().all(is_id_char), "id", "may hold only a-z, 0-9, `.`, `_` and `-`");
    fields.require(!RESERVED_IDS.contains(&id.as_str()), "id", "is reserved by Coven");
    let version = fields.text("version").map(str::parse::<Version>).transpose();
    Adapter {
        id: id.into(),
        version: version.inspect_err(|rule| fields.require(false, "version", rule)).unwrap_or(None),
        is_yanked,
        label: fields.required("label"),
        install_hint: fields.required("install_hint"),
        description: fields.flag("description"),
        homepage: fields.flag("homepage"),
        interface: read_interface(fields),
    }
}

fn read_interface(fields: &Fields) -> Interface {
    let executable = fields.required("executable");
    fields.require(
        !executable.contains(|c: char| c.is_whitespace() || "/\\".contains(c)),
        "executable",
        "must be the bare name of a program on PATH, with no path or arguments",
    );
    let capabilities = fields.object("capabilities").map(|given| Capabilities {
        stream: given.boolean("stream"),
        preassigned_session_id: given.boolean("preassigned_session_id"),
        think: given.boolean("think"),
        speed: given.boolean("speed"),
    });
    let capabilities = capabilities.unwrap_or_default();
    let (model_args, preserves_model_id) = read_model(fields);
    let [full_access_args, read_only_args] =
        fields.object("sandbox").map(read_sandbox).unwrap_or_default();
    let (stream, one_shot) =
        (read_stream(fields, capabilities), read_continuity(fields, capabilities));

    let (takes_id, key) = match &stream {
        _ if !capabilities.stream => (one_shot.new.is_some(), "continuity_args.session_id_flag"),
        stream => (stream.iter().any(|(_, it)| it.new.is_some()), "stream_args.session_id_flag"),
    };
    let rule = "is needed for capabilities.preassigned_session_id";
    fields.require(takes_id || !capabilities.preassigned_session_id, key, rule);
    Interface {
        executable,
        capabilities,
        prefix_args: fields.list("non_interactive_prompt_prefix_args"),
        prompt_flag: fields.filled("prompt_flag"),
        interactive: (
            fields.list("interactive_prompt_prefix_args"),
            fields.filled("interactive_prompt_flag"),
        ),
        system_prompt_flag: fields.flag("system_prompt_flag"),
        model_args,
        preserves_model_id,
        full_access_args,
        read_only_args,
        one_shot,
        stream,
    }
}

fn read_model(fields: &Fields) -> (Vec<String>, bool) {
    let args = match (fields.text("model_arg_template"), fields.filled("model_flag")) {
        (Some(template), _) => {
            let has_placeholder = template.contains(MODEL_PLACEHOLDER);
            fields.require(has_placeholder, "model_arg_template", "must contain {model}");
            template.split_whitespace().map(str::to_owned).collect()
        }
        (None, Some(flag)) => vec![flag, MODEL_PLACEHOLDER.to_owned()],
        (None, None) => Vec::new(),
    };
    let key = "model_id_transform";
    let transform = fields.text(key).unwrap_or("strip_provider");
    let preserves = transform == "preserve";
    fields.require(
        preserves || transform == "strip_provider",
        key,
        "must be strip_provider or preserve",
    );
    fields.require(!preserves || !args.is_empty(), key, "needs model_flag or model_arg_template");
    (args, preserves)
}

/// The arguments for full access, and those for reading only.
fn read_sandbox(sandbox: Fields) -> [Vec<String>; 2] {
    let lists = ["full_args", "read_only_args"];
    let args = if lists.iter().any(|key| sandbox.has(key)) {
        lists.map(|key| {
            let args = sandbox.list(key);
            sandbox.require(has_token(&args), key, "needs an argument");
            args
        })
    } else {
        let flag = sandbox.required("flag");
        ["full", "read_only"].map(|key| vec![flag.clone(), sandbox.required(key)])
    };
    sandbox.forbid_others(
        "does not belong: use {flag, full, read_only} or {full_args, read_only_args}",
    );
    args
}

fn read_stream(fields: &Fields, capabilities: Capabilities) -> Option<(Vec<String>, Sessions)> {
    let stream = fields.object("stream_args");
    let rule = "must be present exactly when capabilities.stream is true";
    fields.require(stream.is_some() == capabilities.stream, "stream_args", rule);
    let stream = stream?;
    let prefix = stream.list("prefix_args");
    stream.require(!prefix.is_empty(), "prefix_args", "needs an argument");
    let with = |key| stream.flag(key).map(|flag| [prefix.clone(), vec![flag]].concat());
    let sessions = Sessions { new: with("session_id_flag"), resumed: with("resume_flag") };
    Some((prefix, sessions))
}

fn read_continuity(fields: &Fields, capabilities: Capabilities) -> Sessions {
    let Some(continuity) = fields.object("continuity_args") else { return Sessions::default() };
    let id_flag = continuity.flag("session_id_flag");
    let rule = "needs capabilities.preassigned_session_id";
    let may_name = id_flag.is_none() || capabilities.preassigned_session_id;
    continuity.require(may_name, "session_id_flag", rule);

    let (mut new, mut resumed) =
        (continuity.list("init_prefix_args"), continuity.list("resume_prefix_args"));
    new.extend(id_flag.clone());
    resumed.extend(continuity.filled("resume_flag"));
    let rule = "needs a flag or an argument";
    fields.require(has_token(&new) || has_token(&resumed), "continuity_args", rule);
    Sessions { new: id_flag.map(|_| new), resumed: has_token(&resumed).then_some(resumed) }
}

fn has_token(args: &[String]) -> bool {
    args.iter().any(|arg| !is_blank(arg))
}
