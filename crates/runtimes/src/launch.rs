//! Turns a runtime and a prompt into a command, with its arguments in Coven's order.

use forq_shared::ModelApi;
use serde_json::json;

use crate::manifest::MODEL_PLACEHOLDER;
use crate::profile::{ApiProfile, PromptBy};
use crate::runtime::Runtime;

/// Stands in for an id that Coven would refuse. The gateway pins the model in any case.
const ANY_MODEL: &str = "model";

#[derive(Clone, Copy)]
pub struct LaunchRequest<'a> {
    pub system_prompt: &'a str,
    pub prompt: &'a str,
    /// Files that the prompt is about.
    pub reading: &'a [String],
    pub home: &'a str,
    pub model: Option<ModelAccess<'a>>,
    pub session: SessionUse<'a>,
}

/// The gateway, as the fork sees it.
#[derive(Clone, Copy)]
pub struct ModelAccess<'a> {
    /// With no path.
    pub gateway: &'a str,
    pub token: &'a str,
    pub model: &'a str,
    pub api: ModelApi,
}

/// Ignored by a runtime that cannot name or resume a session.
#[derive(Debug, Clone, Copy)]
pub enum SessionUse<'a> {
    New(&'a str),
    Resume(&'a str),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    /// Those after the executable.
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// Paths and contents, to write first.
    pub files: Vec<(String, String)>,
    pub stdin: Vec<u8>,
}

impl LaunchRequest<'_> {
    /// `None` if the text is about a model, and there is none.
    fn fill(&self, template: &str) -> Option<String> {
        let (SessionUse::New(session) | SessionUse::Resume(session)) = self.session;
        let values = [
            ("{home}", Some(self.home)),
            ("{session}", Some(session)),
            ("{gateway}", self.model.map(|it| it.gateway)),
            ("{token}", self.model.map(|it| it.token)),
            (MODEL_PLACEHOLDER, self.model.map(|it| it.safe_model())),
        ];
        values.into_iter().try_fold(template.to_owned(), |text, (name, value)| {
            Some(if text.contains(name) { text.replace(name, value?) } else { text })
        })
    }
}

impl<'a> ModelAccess<'a> {
    /// One that can pass neither for a flag, nor out of a string in a settings file.
    fn safe_model(self) -> &'a str {
        let is_safe = self.model.starts_with(|c: char| c.is_ascii_alphanumeric())
            && self.model.chars().all(|c| c.is_ascii_alphanumeric() || "._:/@+-".contains(c))
            && !self.model.contains("..");
        if is_safe { self.model } else { ANY_MODEL }
    }
}

impl Runtime {
    pub fn launch(&self, request: &LaunchRequest) -> Launch {
        let (interface, profile) = (&self.adapter.interface, &self.profile);
        let api = profile.apis.iter().find(|it| request.model.is_some_and(|m| m.api == it.api));
        let mut args = self.model_args(request, api);
        args.extend_from_slice(&interface.full_access_args);

        let system = [request.system_prompt, profile.advice.as_deref().unwrap_or_default()];
        let system = system.join("\n").trim().to_owned();
        let mut prompt = request.prompt.to_owned();
        match &interface.system_prompt_flag {
            _ if system.is_empty() => {}
            Some(flag) => args.extend([flag.clone(), system]),
            None => prompt = format!("{system}\n\n{prompt}"),
        }
        args.extend(self.prefix(request));
        args.extend(profile.args.iter().filter_map(|arg| request.fill(arg)));
        if let Some(flag) = &profile.reading_flag {
            args.extend(request.reading.iter().map(|path| format!("{flag}={path}")));
        }

        let mut stdin = String::new();
        match (profile.prompt, &interface.prompt_flag) {
            (PromptBy::Stdin, _) => stdin = prompt,
            (PromptBy::Frame, _) => {
                let message = json!({ "role": "user", "content": prompt });
                stdin = format!("{}\n", json!({ "type": "user", "message": message }));
            }
            (PromptBy::Argument, Some(flag)) => args.push(format!("{flag}={prompt}")),
            (PromptBy::Argument, None) => args.extend(["--".to_owned(), prompt]),
        }
        let env = api.iter().flat_map(|api| &api.env).chain(&profile.env);
        let file = |(path, lines): (&String, &Vec<String>)| {
            request.fill(path).zip(request.fill(&(lines.join("\n") + "\n")))
        };
        Launch {
            // A pasted log can hold NUL, which no argument can.
            args: args.iter().map(|arg| arg.replace('\0', "\u{fffd}")).collect(),
            env: env.filter_map(|(name, it)| Some((name.clone(), request.fill(it)?))).collect(),
            files: profile.files.iter().filter_map(file).collect(),
            stdin: stdin.into_bytes(),
        }
    }

    fn model_args(&self, request: &LaunchRequest, api: Option<&ApiProfile>) -> Vec<String> {
        let interface = &self.adapter.interface;
        let name = api.and_then(|api| api.model.as_deref()).unwrap_or(MODEL_PLACEHOLDER);
        let Some(model) = request.fill(name) else { return Vec::new() };
        let model = match model.split_once('/') {
            Some((_, bare)) if !interface.preserves_model_id && !bare.starts_with('-') => bare,
            _ => &model,
        };
        interface.model_args.iter().map(|arg| arg.replace(MODEL_PLACEHOLDER, model)).collect()
    }

    fn prefix(&self, request: &LaunchRequest) -> Vec<String> {
        let (prefix, sessions) = self.mode();
        let named = match request.session {
            SessionUse::New(_) => sessions.new.as_ref(),
            SessionUse::Resume(_) => sessions.resumed.as_ref(),
        };
        let id = request.fill(self.profile.session.as_deref().unwrap_or("{session}"));
        named
            .zip(id)
            .map_or_else(|| prefix.to_vec(), |(args, id)| [args.clone(), vec![id]].concat())
    }
}
