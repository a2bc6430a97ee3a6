#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod anthropic;
mod chat;
mod compaction;
mod console;
mod conversation;
mod failures;
mod one_shot;
mod permissions;
mod stream;
mod tools;

use std::path::PathBuf;
use std::sync::Mutex;

use clap::Parser;
use forq_agent::{Agent, AgentArgs, AgentError};
use forq_testkit::model::{Reply, Request, StandInModel};
use serde_json::json;
use tempfile::TempDir;

const WRITE: &str = "--permission-mode bypass-permissions";

#[derive(Parser)]
enum Cli {
    Agent(AgentArgs),
}

fn parse(flags: &str) -> Result<AgentArgs, clap::Error> {
    let words = ["forq", "agent"].into_iter().chain(flags.split_whitespace());
    Cli::try_parse_from(words).map(|Cli::Agent(args)| args)
}

/// A directory to work in, which is also the agent's home, and a model.
struct Desk {
    directory: TempDir,
    model: StandInModel,
    progress: Mutex<Vec<String>>,
}

impl Desk {
    fn new(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { directory, model: StandInModel::start(script), progress: Mutex::default() }
    }

    /// The model gives these replies in order, and then says `done`.
    fn replying(replies: impl IntoIterator<Item = Reply>) -> Self {
        let replies = Mutex::new(Vec::from_iter(replies).into_iter());
        Self::new(move |_| replies.lock().unwrap().next().unwrap_or(Reply::text("done")))
    }

    async fn run(&self, flags: &str, prompt: &str) -> Result<String, AgentError> {
        let args = parse(&format!("--print {flags}")).unwrap();
        let agent = Agent::new(&args, self.directory.path(), |name| self.var(name))?;
        agent.answer(prompt, &|line| self.progress.lock().unwrap().push(line.to_owned())).await
    }

    /// Runs with full access, and returns the tool results as the model last saw them.
    async fn tool_results(&self) -> Vec<String> {
        assert_eq!(self.run(WRITE, "go").await.unwrap(), "done");
        self.last_request().tool_results()
    }

    /// Both providers are the stand-in. A `claude-` model picks Anthropic.
    fn var(&self, name: &str) -> Option<String> {
        match name {
            "OPENAI_BASE_URL" | "ANTHROPIC_BASE_URL" => Some(self.model.base_url()),
            "OPENAI_API_KEY" | "ANTHROPIC_API_KEY" => Some("stand-in-key".to_owned()),
            "HOME" => Some(self.directory.path().display().to_string()),
            _ => None,
        }
    }

    /// The texts of the last chat request, after its system prompt.
    fn history(&self) -> Vec<String> {
        let request = self.last_request();
        let texts = request.messages()[1..].iter().filter_map(|it| it["content"].as_str());
        texts.map(str::to_owned).collect()
    }

    fn last_request(&self) -> Request {
        self.model.requests().pop().unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn progress(&self) -> String {
        self.progress.lock().unwrap().join("\n")
    }
}

fn write(path: &str) -> Reply {
    Reply::tool("write", json!({ "path": path, "content": "text\n" }))
}

#[track_caller]
fn assert_each_contains(results: &[String], expected: &[&str]) {
    assert_eq!(results.len(), expected.len());
    for (result, expected) in results.iter().zip(expected) {
        assert!(result.contains(expected), "{expected:?} in {result:?}");
    }
}
