//! Parses server-sent events, however the network cuts them up.

use std::collections::VecDeque;
use std::mem::take;

/// One with no data only keeps the connection alive.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Event {
    pub name: String,
    /// Each line ends in a line feed.
    pub data: String,
    /// The response ended where the blank line after it should be.
    pub is_unfinished: bool,
}

#[derive(Default)]
pub struct EventParser {
    line: Vec<u8>,
    follows_carriage_return: bool,
    open: Event,
    ready: VecDeque<Event>,
}

impl EventParser {
    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                b'\n' if self.follows_carriage_return => {}
                b'\n' | b'\r' => self.end_line(),
                _ => self.line.push(byte),
            }
            self.follows_carriage_return = byte == b'\r';
        }
    }

    pub fn pop(&mut self) -> Option<Event> {
        self.ready.pop_front()
    }

    /// What is held of the event that has not ended yet.
    pub fn pending_bytes(&self) -> usize {
        self.line.len() + self.open.data.len()
    }

    /// The event that the end of the response left open.
    pub fn finish(&mut self) -> Option<Event> {
        if !self.line.is_empty() {
            self.end_line();
        }
        let event = take(&mut self.open);
        (!event.data.is_empty()).then_some(Event { is_unfinished: true, ..event })
    }

    fn end_line(&mut self) {
        let line = take(&mut self.line);
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}');
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            _ if line.is_empty() => self.ready.push_back(take(&mut self.open)),
            "event" => value.clone_into(&mut self.open.name),
            "data" => self.open.data.extend([value, "\n"]),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    fn parse(bytes: &[u8], piece_bytes: usize) -> Vec<Event> {
        let (mut parser, mut events) = (EventParser::default(), Vec::new());
        for piece in bytes.chunks(piece_bytes) {
            parser.feed(piece);
            events.extend(std::iter::from_fn(|| parser.pop()));
        }
        events.extend(parser.finish());
        events
    }

    proptest! {
        #[test]
        fn events_are_read_back_as_they_were_written(
            written in vec(("[a-z._]{0,12}", vec("[ :{}\"aé😀]{0,12}", 1..4)), 0..6),
            start in select(vec!["", "\u{feff}"]),
            line_end in select(vec!["\n", "\r\n", "\r"]),
            piece_bytes in 1..40_usize,
        ) {
            let (mut text, mut expected) = (start.to_owned(), Vec::new());
            for (name, lines) in written {
                let data = lines.join("\ndata: ");
                text += &format!("event: {name}\n: a comment\nid: 7\ndata: {data}\n\n");
                expected.push(Event { name, data: lines.join("\n") + "\n", is_unfinished: false });
            }
            prop_assert_eq!(parse(text.replace('\n', line_end).as_bytes(), piece_bytes), expected);
        }

        #[test]
        fn where_any_bytes_are_cut_changes_nothing(
            parts in vec(select(vec![&b"data"[..], b"event", b":", b" ", b"\r", b"\n", b"\xc3", b"\xa9"]), 0..60),
            piece_bytes in 1..9_usize,
        ) {
            let bytes = parts.concat();
            prop_assert_eq!(parse(&bytes, piece_bytes), parse(&bytes, usize::MAX));
        }
    }
}
