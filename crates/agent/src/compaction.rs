//! The ways to make a conversation smaller, and the size at which that is due.

use forq_shared::{head, tail};

use crate::conversation::{Conversation, Message, Prompt, Recap};

const DROPPED: &str = "[Old output, dropped to save room. Run the tool again if you need it.]";
const MIN_CUT_BYTES: usize = 600;
/// Of one call or one result, in the record from which the model writes its notes.
const RECORDED_BYTES: usize = 1_500;
/// Prose. Code and other scripts have fewer, which the provider's counts then show.
const MAX_BYTES_PER_TOKEN: f64 = 4.0;

/// How large a request may be.
#[derive(Clone, Copy)]
pub struct Window {
    tokens: f64,
    bytes_per_token: f64,
}

impl Window {
    pub fn new(tokens: u32) -> Self {
        Self { tokens: tokens.into(), bytes_per_token: MAX_BYTES_PER_TOKEN }
    }

    pub fn bytes(self) -> usize {
        (self.tokens * self.bytes_per_token) as usize
    }

    pub fn note_accepted(&mut self, bytes: usize, counted_tokens: Option<u64>) {
        // Nothing could be removed, and yet it fits. Without headroom each step would compact.
        let was_over = bytes > self.bytes();
        if let Some(tokens @ 1..) = counted_tokens {
            self.bytes_per_token = (bytes as f64 / tokens as f64).clamp(1.0, MAX_BYTES_PER_TOKEN);
        }
        if was_over {
            self.tokens = bytes as f64 / self.bytes_per_token + self.tokens / 2.0;
        }
    }

    pub fn note_rejected(&mut self, bytes: usize) {
        self.tokens = self.tokens.min(bytes as f64 / self.bytes_per_token * 0.75);
    }
}

/// Oldest first, sparing the results that the model has not seen yet. Returns the bytes saved.
pub fn drop_old_output(conversation: &mut Conversation, wanted_bytes: usize) -> usize {
    let mut saved = 0;
    let Some((_, seen)) = conversation.messages.split_last_mut() else { return saved };
    for message in seen {
        let Message::Reply(reply) = message else { continue };
        for call in &mut reply.calls {
            if saved < wanted_bytes && call.outcome.text.len() > DROPPED.len() {
                saved += call.outcome.text.len() - DROPPED.len();
                DROPPED.clone_into(&mut call.outcome.text);
            }
        }
    }
    saved
}

/// Halves the results that the model has not seen yet. False if they are all short.
pub fn cut_new_output(conversation: &mut Conversation) -> bool {
    let Some(Message::Reply(reply)) = conversation.messages.last_mut() else { return false };
    let texts = reply.calls.iter_mut().map(|call| &mut call.outcome.text);
    let mut has_cut = false;
    for text in texts.filter(|text| text.len() > MIN_CUT_BYTES) {
        *text = ends(text, text.len() / 2);
        has_cut = true;
    }
    has_cut
}

/// Replaces all before a point with a summary, but for the first prompt and the current one.
pub struct Fold {
    /// How many messages go.
    count: usize,
    /// What they said, for the model to summarise.
    pub record: String,
}

impl Fold {
    /// Spares the last `spared` messages. None if that leaves nothing but the current prompt.
    pub fn plan(conversation: &Conversation, spared: usize) -> Option<Self> {
        let messages = &conversation.messages;
        let current = messages.iter().rposition(|it| matches!(it, Message::Prompt(_)))?;
        let count = messages.len().saturating_sub(spared).max(current + 1);
        (count > 1)
            .then(|| Self { count, record: messages.iter().take(count).map(record).collect() })
    }

    /// A first prompt of over `max_first_bytes` lives on only in the summary.
    pub fn apply(self, conversation: &mut Conversation, summary: String, max_first_bytes: usize) {
        let kept = conversation.messages.split_off(self.count.min(conversation.messages.len()));
        let folded = std::mem::replace(&mut conversation.messages, kept);
        let mut prompts = folded.into_iter().filter_map(|message| match message {
            Message::Prompt(prompt) => Some(prompt),
            _ => None,
        });
        let Some(oldest) = prompts.next() else { return };
        let recalled = oldest.recap.and_then(|recap| recap.first_prompt);
        let (first_prompt, text) = match prompts.next_back() {
            Some(current) => (recalled.or(Some(oldest.text)), current.text),
            None => (recalled, oldest.text),
        };
        let first_prompt = first_prompt.filter(|it| it.len() <= max_first_bytes);
        let recap = Some(Recap { first_prompt, summary });
        conversation.messages.insert(0, Message::Prompt(Prompt { text, recap }));
    }
}

fn record(message: &Message) -> String {
    match message {
        Message::Prompt(Prompt { text, recap }) => {
            let notes = recap.as_ref().map(|it| format!("Your earlier notes:\n{}\n\n", it.summary));
            format!("{}User:\n{}\n\n", notes.unwrap_or_default(), ends(text, 8 * RECORDED_BYTES))
        }
        Message::Nudge(_) => String::new(),
        Message::Reply(reply) => {
            let calls = reply.calls.iter().map(|call| {
                let [arguments, result] =
                    [&call.arguments, &call.outcome.text].map(|it| ends(it, RECORDED_BYTES));
                format!("You called {} {arguments}\nResult:\n{result}\n", call.name)
            });
            format!("You:\n{}\n{}\n", reply.text, calls.collect::<String>())
        }
    }
}

/// About `bytes` of `text`, from its start and its end.
pub fn ends(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}\n[cut to save room]\n{}", head(text, bytes / 3), tail(text, bytes - bytes / 3))
}
