//! Where prompts come from: one task, a host's frames, or a chat. Each returns the exit status.

use std::time::Instant;

use tokio::sync::mpsc::UnboundedReceiver;

use crate::agent::Agent;
use crate::command::Signal;
use crate::error::AgentError;
use crate::frames::InputFrame;
use crate::screen::Screen;

pub struct Sitting {
    pub agent: Agent,
    pub screen: Screen,
    pub signals: UnboundedReceiver<Signal>,
}

enum Ending {
    Answered,
    Failed,
    Terminated,
}

enum Next {
    Line(String),
    End,
    Signal(Signal),
}

impl Sitting {
    pub async fn once(&mut self, prompt: Option<&str>) -> Result<u8, AgentError> {
        let prompt = match prompt {
            None if self.screen.is_terminal => return Err(AgentError::NoPrompt),
            None | Some("-") => tokio::select! {
                prompt = self.screen.input.all() => prompt?,
                Some(_) = self.signals.recv() => return Err(AgentError::Interrupted),
            },
            Some(prompt) => prompt.to_owned(),
        };
        if prompt.trim().is_empty() {
            return Err(AgentError::NoPrompt);
        }
        Ok(u8::from(!matches!(self.turn(&prompt).await?, Ending::Answered)))
    }

    pub async fn stream(&mut self) -> Result<u8, AgentError> {
        loop {
            let line = match self.next_line().await? {
                Next::Line(line) if line.trim().is_empty() => continue,
                Next::Line(line) => line,
                Next::End => return Ok(0),
                Next::Signal(_) => return Ok(1),
            };
            match line.parse() {
                Ok(InputFrame::User(prompt)) => {
                    if let Ending::Terminated = self.turn(&prompt).await? {
                        return Ok(1);
                    }
                }
                Ok(InputFrame::Prefill(text)) => self.agent.prefill(text),
                Err(error) => self.screen.warn(&format!("skipped a line of input: {error}")),
            }
        }
    }

    pub async fn chat(&mut self) -> Result<u8, AgentError> {
        let (model, directory) = (self.agent.model.id(), self.agent.toolbox.directory().display());
        let greeting =
            format!("{model}, in {directory}\nCtrl-C stops a turn, and Ctrl-D leaves.\n");
        self.cue(&greeting);
        let mut has_failed = false;
        let status = loop {
            self.cue("\n> ");
            let first = match self.next_line().await? {
                Next::Line(line) => line,
                Next::Signal(Signal::Interrupt) if self.screen.is_terminal => {
                    self.cue("\nCtrl-D leaves.\n");
                    continue;
                }
                Next::Signal(_) => break 1,
                // A person has seen each failure, and a script has not.
                Next::End => break u8::from(has_failed && !self.screen.is_terminal),
            };
            let prompt = [vec![first], self.screen.waiting_lines().await].concat().join("\n");
            if prompt.trim().is_empty() {
                continue;
            }
            match self.turn(&prompt).await? {
                Ending::Answered => {}
                Ending::Failed => has_failed = true,
                Ending::Terminated => break 1,
            }
        };
        self.cue("\n");
        if self.agent.session.is_saved() {
            let id = &self.agent.session.id;
            self.screen.say(&format!("To go on: forq agent --resume {id}\n"));
        }
        Ok(status)
    }

    async fn turn(&mut self, prompt: &str) -> Result<Ending, AgentError> {
        let start = Instant::now();
        let mut signal = None;
        let stop = async {
            match self.signals.recv().await {
                None => std::future::pending().await,
                received => signal = received,
            }
        };
        let turn = self.agent.turn(prompt, &mut self.screen, stop).await;
        if signal.is_some() {
            self.cue("\n");
        }
        self.screen.close_turn(turn.ended.as_ref(), turn.replies, start.elapsed());
        self.screen.check()?;
        Ok(match (signal, turn.ended) {
            (Some(Signal::Terminate), _) => Ending::Terminated,
            (_, Ok(_)) => Ending::Answered,
            (_, Err(_)) => Ending::Failed,
        })
    }

    async fn next_line(&mut self) -> Result<Next, AgentError> {
        loop {
            let line = tokio::select! {
                biased;
                Some(signal) = self.signals.recv() => return Ok(Next::Signal(signal)),
                line = self.screen.input.line() => line,
            };
            match line {
                Err(error @ AgentError::InputTooLong) => {
                    self.screen.warn(&format!("skipped a line: {error}"));
                }
                line => return Ok(line?.map_or(Next::End, Next::Line)),
            }
        }
    }

    /// Only for a person at a terminal.
    fn cue(&mut self, text: &str) {
        if self.screen.is_terminal {
            self.screen.say(text);
        }
    }
}
