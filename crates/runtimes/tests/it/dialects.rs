use forq_runtimes::{Dialect, Said};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

fn read(dialect: Dialect, frame: Value) -> Vec<Said> {
    dialect.read(&frame.to_string())
}

#[test]
fn each_dialect_tells_of_a_command_in_the_same_way() {
    let (id, input) = ("c1", json!({ "command": "make" }));
    let call = json!({ "type": "assistant", "message": { "content": [{ "type": "tool_use", "id": id, "name": "Bash", "input": input }] } });
    let result = json!({ "type": "tool_result", "tool_use_id": id, "content": [{ "type": "text", "text": "no" }], "is_error": true });
    let nested = json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "tool_use_id": id, "content": "no", "is_error": true }] } });
    let item = json!({ "id": id, "type": "command_execution", "command": "make", "aggregated_output": "no", "status": "failed" });
    let part = json!({ "tool": "bash", "callID": id, "state": { "status": "error", "input": input, "error": "no" } });
    for heard in [
        [read(Dialect::Claude, call.clone()), read(Dialect::Claude, result)].concat(),
        [read(Dialect::Claude, call), read(Dialect::Claude, nested)].concat(),
        read(Dialect::Codex, json!({ "type": "item.completed", "item": item })),
        read(Dialect::Opencode, json!({ "type": "tool_use", "part": part })),
    ] {
        let call = Said::Call { id: id.to_owned(), action: "$ make".to_owned() };
        assert_eq!(
            heard,
            [call, Said::Output { id: id.to_owned(), text: "no".to_owned(), is_error: true }]
        );
    }
}

#[test]
fn a_failure_is_told_from_a_warning_whatever_it_is_called() {
    let failure = [Said::Failure("401".to_owned())];
    let result =
        json!({ "type": "result", "subtype": "success", "is_error": true, "result": "401" });
    assert_eq!(read(Dialect::Claude, result), failure);
    assert_eq!(
        read(Dialect::Codex, json!({ "type": "turn.failed", "error": { "message": "401" } })),
        failure
    );
    assert_eq!(
        read(
            Dialect::Opencode,
            json!({ "type": "error", "error": { "data": { "message": "401" } } })
        ),
        failure
    );
    let item = json!({ "type": "item.completed", "item": { "type": "error", "message": "no such model" } });
    assert_eq!(read(Dialect::Codex, item), [Said::Warning("no such model".to_owned())]);
}

proptest! {
    #[test]
    fn a_line_that_is_no_frame_stays_as_it_is(
        dialect in select(&[Dialect::Plain, Dialect::Claude, Dialect::Codex, Dialect::Opencode][..]),
        line in r#"[\[\]{}":, a-z0-9é]{0,30}"#,
    ) {
        prop_assert_eq!(dialect.read(&line), [Said::Line(line)]);
    }
}
