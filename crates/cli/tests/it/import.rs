use forq_cli::import::{batches, parse};
use forq_shared::limits::{MAX_IMPORT_BYTES, MAX_ISSUE_BYTES};
use forq_shared::{ImportIssuesRequest, IssueState, NewIssue};
use proptest::prelude::*;
use serde_json::json;

fn created_at(spelling: &str) -> Result<String, String> {
    let parsed = parse(&json!({"title": "t", "created_at": spelling}).to_string());
    Ok(parsed.map_err(|error| error.to_string())?.issues[0].created_at.unwrap().to_rfc3339())
}

#[test]
fn usual_date_spellings_agree() {
    for spelling in [
        "2024-03-31T14:05:00Z",
        "2024-03-31 14:05:00",
        "2024-03-31T16:05:00.000+0200",
        "2024-03-31 14:05:00 UTC",
        "2024-03-31 14:05:00+00",
        "2024/03/31 14:05",
        "20240331T140500Z",
        "Sun, 31 Mar 2024 14:05:00 GMT",
        "31.03.2024 14:05",
        "31/03/2024 14:05",
        "3/31/2024 2:05 PM",
        "March 31, 2024, 2:05:00 pm",
        "31 Mar 2024 14:05",
        "1711893900",
        "1711893900000",
    ] {
        assert_eq!(created_at(spelling).as_deref(), Ok("2024-03-31T14:05:00+00:00"), "{spelling}");
    }
    assert_eq!(created_at("2024-03-31").unwrap(), "2024-03-31T00:00:00+00:00");
}

#[test]
fn a_date_is_never_guessed() {
    assert!(created_at("01/02/2024").unwrap_err().contains("either way round"));
    for spelling in ["01/02/03", "45382", "2024-02-30", "2024-03-31 14:05 IST", "yesterday"] {
        assert!(created_at(spelling).unwrap_err().contains(spelling));
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let deep = "[".repeat(10_000) + &"]".repeat(10_000);
    for (text, expected) in [
        ("\n \n", "line 1: it is empty"),
        ("{\"title\":\"a\"}\n\n{\"title\":\"b\n{\"title\":\"c\"}", "line 3: not valid JSON"),
        ("{\"title\":\"a\"}\n{\"title\":\" \"}", "line 2: the issue has no `title`"),
        ("[{\"title\":\"a\"},\n 7]", "item 2 (line 2): an issue must be a JSON object"),
        (r#"{"title":"a","number":-4}"#, "line 1: `number` is \"-4\""),
        (
            r#"{"title":"a","state":"all"}"#,
            "line 1: `state` is \"all\", but must be open or closed",
        ),
        (r#"{"title":"a","labels":[{"id":1}]}"#, "line 1: `labels` is [{\"id\":1}]"),
        (
            "{\"title\":\"a\",\"number\":1}\n{\"title\":\"b\",\"number\":\"#1\"}",
            "line 2: issue #1 is also at line 1",
        ),
        (r#"{"title":"a","closedAt":NaN}"#, "line 1: not valid JSON at `NaN}`"),
        ("```json\n{}", "line 1: not valid JSON at ````json`"),
        (&deep, "item 1 (line 1): not valid JSON (recursion limit"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn an_export_reads_the_same_however_it_was_saved() {
    let export = r#"[{"number":7,"title":"Café","state":"OPEN","author":{"login":"ann"}}]"#;
    let marked = format!("\u{feff}{export}\r\n");
    for bytes in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into_bytes(),
        export.replace("ann", " ann ").replace('7', "\"7\"").replace("OPEN", "Open").into_bytes(),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let text = forq_cli::input::read(file.path(), 1 << 10).unwrap();
        assert_eq!(parse(&text).unwrap(), parse(export).unwrap());
    }
}

#[test]
fn a_large_import_is_split_with_numbered_issues_first() {
    let body = "x".repeat(MAX_ISSUE_BYTES);
    let issue = |number| NewIssue { number, body: Some(body.clone()), ..NewIssue::default() };

    let split = batches([None].into_iter().chain((1..=16).map(Some)).map(issue).collect());

    let numbers: Vec<_> = split.iter().flatten().map(|issue| issue.number).collect();
    assert_eq!(numbers, (1..=16).map(Some).chain([None]).collect::<Vec<_>>());
    for issues in split {
        assert!(
            serde_json::to_vec(&ImportIssuesRequest { issues }).unwrap().len() <= MAX_IMPORT_BYTES
        );
    }
}

proptest! {
    #[test]
    fn every_layout_gives_the_same_issues(texts in prop::collection::vec(("x.{0,9}x", "x(.|\n){0,20}"), 1..5)) {
        let issues: Vec<_> = (1..).zip(texts).map(|(number, (title, body))| {
            NewIssue { number: Some(number), title, body: Some(body), state: Some(IssueState::Closed), ..NewIssue::default() }
        }).collect();
        let lines: Vec<_> = issues.iter().map(|issue| json!(issue).to_string()).collect();
        let pages: Vec<_> = issues.chunks(2).map(|page| json!(page)).collect();

        for layout in [
            lines.join("\n"),
            lines.join("\r\n\r\n"),
            format!("{:#}", json!(issues)),
            pages.iter().map(ToString::to_string).collect(),
            json!(pages).to_string(),
        ] {
            prop_assert_eq!(&parse(&layout).unwrap().issues, &issues);
        }
    }

    #[test]
    fn damage_is_placed_within_the_file(cut in 0..150usize, noise in "[\\[\\]{}\",:\n é0-9]{0,4}") {
        let whole = r#"{"number":1,"title":"é","labels":["a"],"created_at":"31/03/2024 14:05+01"}"#;
        let whole = format!("{whole}\n{}", whole.replace(":1,", ":2,"));
        let text: String = whole.chars().take(cut).chain(noise.chars()).chain(whole.chars().skip(cut + 1)).collect();

        match parse(&text) {
            Ok(parsed) => prop_assert!(parsed.issues.len() <= 2),
            Err(error) => prop_assert!((1..=text.split('\n').count()).contains(&error.place.line)),
        }
    }
}
