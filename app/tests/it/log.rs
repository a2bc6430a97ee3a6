use forq_app::log::{MAX_CANVAS_PIXELS, WINDOW_ROWS, grouped, pieces, spacer_pixels, window};
use forq_shared::{ByteRange, LogEntry, LogLevel, LogSource, LogSpan, TextStyle, Timestamp};
use proptest::prelude::*;

fn entry(message: &str, bold: Vec<ByteRange>, matches: Vec<ByteRange>) -> LogEntry {
    let style = TextStyle { bold: true, ..TextStyle::default() };
    LogEntry {
        seq: 1,
        at: Timestamp::UNIX_EPOCH,
        source: LogSource::Test,
        level: LogLevel::Info,
        node_id: None,
        status: None,
        message: message.to_owned(),
        spans: bold.into_iter().map(|bytes| LogSpan { bytes, style }).collect(),
        matches,
        output: Vec::new(),
    }
}

#[test]
fn a_match_may_cross_the_edge_of_a_style() {
    let entry = entry("é FAILED ok", vec![0..2, 3..7], vec![5..9, 10..12]);
    let shown = pieces(&entry).into_iter().map(|it| (it.text, it.style.bold, it.is_match));
    let expected = [
        ("é", true, false),
        (" ", false, false),
        ("FA", true, false),
        ("IL", true, true),
        ("ED", false, true),
        (" ", false, false),
        ("ok", false, true),
    ];
    assert_eq!(Vec::from_iter(shown), expected);
}

#[test]
fn counts_are_grouped_in_thousands() {
    assert_eq!([0, 999, 1_000, 12_003_040].map(grouped), ["0", "999", "1,000", "12,003,040"]);
}

proptest! {
    #[test]
    fn the_pieces_are_the_whole_message(
        bold in prop::collection::vec(0..30_usize, 0..8),
        matches in prop::collection::vec(0..30_usize, 0..8),
    ) {
        let ranges = |edges: Vec<usize>| edges.as_chunks::<2>().0.iter().map(|it| it[0]..it[1]).collect();
        let entry = entry("abcdefghijklmnopqrst", ranges(bold), ranges(matches));
        let joined: String = pieces(&entry).iter().map(|piece| piece.text).collect();
        prop_assert_eq!(joined, entry.message);
    }

    #[test]
    fn the_window_is_bounded_and_holds_the_view(
        total in prop_oneof![1..400_u64, 1..50_000_000_u64],
        start in 0..400_u64,
        top in prop_oneof![0..400_u64, any::<u64>()],
    ) {
        let top = top % total;
        let rows = window(start, top, total);
        prop_assert_eq!(rows.end - rows.start, total.min(WINDOW_ROWS.into()));
        prop_assert!(rows.contains(&top) && rows.end >= total.min(top + 70));
        prop_assert_eq!(window(rows.start, top, total), rows);
        prop_assert!(i64::from(spacer_pixels(total, total)) <= i64::from(MAX_CANVAS_PIXELS) + 1);
    }
}
