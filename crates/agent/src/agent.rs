//! The loop: ask the model, run the tools that it calls, and repeat until it answers.

use std::path::Path;

use forq_gateway::ModelProvider;

use crate::api::{Completion, Stop};
use crate::args::{AgentArgs, Mode, PermissionMode};
use crate::conversation::{Conversation, Message, Outcome, ToolCall};
use crate::error::AgentError;
use crate::model::Model;
use crate::permission;
use crate::rut::Rut;
use crate::session::Session;
use crate::tools::{Tool, ToolError, Toolbox};
use crate::watcher::{Event, Onlooker, Watcher};

const SYSTEM_PROMPT: &str = include_str!("system_prompt.md");
const ALONE_PROMPT: &str = "Nobody can answer you until you finish, so make reasonable decisions \
    yourself and keep going until the task is done or you are sure that it cannot be.";
const CHAT_PROMPT: &str = "You are in a conversation with the user. Answer a question without \
    changing anything. See a task through, and stop to ask only when the choice is theirs to make.";
const READ_ONLY_PROMPT: &str = "This session is read-only: `read` and `search` are your only \
    tools. Where the task calls for changes, describe them exactly in your answer.";
const NUDGE: &str = "Your reply was empty or cut off. Go on in smaller steps: call a tool, or \
    give your whole final answer, briefly.";
const GARBLED_NUDGE: &str = "That tool call was written as text, so nothing ran. Call the tool \
    through the tool-calling interface, or give your final answer.";

pub struct Agent {
    pub(crate) model: Model,
    pub(crate) toolbox: Toolbox,
    pub(crate) session: Session,
    conversation: Conversation,
    permission_mode: PermissionMode,
    max_turns: u32,
    /// Announced to the watcher, and still without its outcome.
    call_in_hand: Option<ToolCall>,
}

/// All that follows from one prompt.
pub struct Turn {
    pub ended: Result<Answer, AgentError>,
    pub replies: u32,
}

pub struct Answer {
    pub text: String,
    pub is_cut_off: bool,
}

impl Agent {
    /// An agent that works in `directory`, with its settings looked up through `var`.
    pub fn new(
        args: &AgentArgs,
        directory: &Path,
        var: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, AgentError> {
        let provider = ModelProvider::from_env(|name| match name {
            "FORQ_MODEL" if args.model.is_some() => args.model.clone(),
            _ => var(name),
        })?;
        let is_read_only = args.permission_mode == PermissionMode::Plan;
        let toolbox = Toolbox::new(directory, is_read_only);

        let company = if args.mode() == Mode::Once { ALONE_PROMPT } else { CHAT_PROMPT };
        let place = format!("# This session\nThe working directory is {}.", directory.display());
        let mut system = vec![SYSTEM_PROMPT.trim_end(), &place, company];
        system.extend(is_read_only.then_some(READ_ONLY_PROMPT));
        system.extend(args.append_system_prompt.as_deref());
        let model = Model::new(provider, system.join("\n\n"), toolbox.definitions(), args);

        let session = Session::new(args, var("HOME"), model.fingerprint())?;
        let conversation = match args.resume {
            Some(_) => session.load()?,
            None => Conversation::default(),
        };
        let AgentArgs { permission_mode, max_turns, .. } = *args;
        Ok(Self {
            model,
            toolbox,
            session,
            conversation,
            permission_mode,
            max_turns,
            call_in_hand: None,
        })
    }

    /// Does the task and returns the final answer. `watcher` gets each line of progress.
    pub async fn answer(
        mut self,
        prompt: &str,
        watcher: &(dyn Fn(&str) + Sync),
    ) -> Result<String, AgentError> {
        if prompt.trim().is_empty() {
            return Err(AgentError::NoPrompt);
        }
        let turn = self.turn(prompt, &mut Onlooker(watcher), std::future::pending()).await;
        Ok(turn.ended?.text)
    }

    pub(crate) fn prefill(&mut self, text: String) {
        self.conversation.add_words(text);
    }

    /// Works until there is an answer, an error, or `stop`. Another turn can always follow.
    pub(crate) async fn turn(
        &mut self,
        prompt: &str,
        watcher: &mut impl Watcher,
        stop: impl Future<Output = ()>,
    ) -> Turn {
        let before = (self.conversation.clone(), self.model.window);
        self.conversation.add_prompt(prompt);
        let mut replies = 0;
        let ended = tokio::select! {
            ended = self.work(&mut replies, watcher) => ended,
            () = stop => Err(AgentError::Interrupted),
        };
        if let Some(call) = self.call_in_hand.take() {
            watcher.show(Event::Abandoned(&call));
        }
        // Left in, such a prompt would fail every later turn too.
        if let (Err(AgentError::DoesNotFit(_)), 0) | (Err(AgentError::Refused), 1) =
            (&ended, replies)
        {
            (self.conversation, self.model.window) = before;
        }
        let saved = self.session.save(&self.conversation);
        Turn { ended: ended.and_then(|answer| saved.map(|()| answer)), replies }
    }

    async fn work(
        &mut self,
        replies: &mut u32,
        watcher: &mut impl Watcher,
    ) -> Result<Answer, AgentError> {
        let mut rut = Rut::default();
        while *replies < self.max_turns {
            self.session.save(&self.conversation)?;
            let Completion { reply, stop, .. } =
                self.model.ask(&mut self.conversation, watcher).await?;
            *replies += 1;
            if stop == Stop::Refused {
                return Err(AgentError::Refused);
            }
            let (text, calls) = (reply.text.clone(), reply.calls.clone());
            if !text.is_empty() || !calls.is_empty() {
                self.conversation.messages.push(Message::Reply(reply));
            }
            let is_cut_off = stop == Stop::CutOff;
            let is_final = stop == Stop::Finished || (is_cut_off && *replies == self.max_turns);
            if calls.is_empty() && !text.is_empty() && is_final {
                return Ok(Answer { text, is_cut_off });
            }

            if !text.is_empty() {
                watcher.show(Event::Remark(&text));
            }
            rut.note_reply();
            if calls.is_empty() {
                let nudge = if stop == Stop::Garbled { GARBLED_NUDGE } else { NUDGE };
                self.conversation.messages.push(Message::Nudge(nudge.to_owned()));
            }
            for (index, call) in calls.iter().enumerate() {
                // What is left of a cut-off call can be valid, such as half of a file.
                let is_whole = !is_cut_off || index + 1 < calls.len();
                let outcome = self.carry_out(call, is_whole, &mut rut, watcher).await;
                let kept =
                    self.conversation.replies().next_back().and_then(|it| it.calls.get_mut(index));
                if let Some(kept) = kept {
                    kept.outcome = outcome;
                }
            }
            rut.check()?;
        }
        Err(AgentError::OutOfTurns(self.max_turns))
    }

    async fn carry_out(
        &mut self,
        call: &ToolCall,
        is_whole: bool,
        rut: &mut Rut,
        watcher: &mut impl Watcher,
    ) -> Outcome {
        let parsed = if is_whole { Tool::parse(call) } else { Err(ToolError::CutOff) };
        watcher.show(Event::Call(call, parsed.as_ref().ok()));
        self.call_in_hand = Some(call.clone());
        let (tool, result) = match parsed {
            Ok(tool) => {
                let result = self.run_if_allowed(&tool, watcher).await;
                (Some(tool), result)
            }
            Err(mistake) => (None, Err(mistake)),
        };
        self.call_in_hand = None;
        let mut outcome = result
            .unwrap_or_else(|error| Outcome { text: format!("Error: {error}"), is_error: true });
        rut.note_call(call, tool.is_some(), &mut outcome);
        watcher.show(Event::Outcome(call, tool.as_ref(), &outcome));
        outcome
    }

    async fn run_if_allowed(
        &mut self,
        tool: &Tool,
        watcher: &mut impl Watcher,
    ) -> Result<Outcome, ToolError> {
        permission::check(&mut self.permission_mode, tool, self.toolbox.directory(), watcher)
            .await?;
        self.toolbox.run(tool).await
    }
}
