//! A JSON Schema of `forq.yml`, for editors.

use forq_shared::{ForqConfig, MAX_RACING_AGENTS};
use serde_json::{Map, Value, json};

use crate::keys::{self, DOLLARS, FRACTION, Key, Shape};
use crate::values::TIMEOUT_SECONDS;

/// Draft 7, which editors know best. It has each value's usual spelling, where forq reads a few more.
pub fn json_schema() -> Value {
    let mut schema = section("");
    schema.extend(object([
        ("$schema", json!("http://json-schema.org/draft-07/schema#")),
        ("title", json!("forq.yml")),
        ("description", json!("A repository's settings for forq. Every key is optional.")),
    ]));
    schema.into()
}

fn object<const N: usize>(entries: [(&str, Value); N]) -> Map<String, Value> {
    entries.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn section(path: &str) -> Map<String, Value> {
    let properties = keys::within(path).map(|key| (key.name().to_owned(), described(key)));
    // As patterns, so that an editor offers each key only once.
    let other_spellings = keys::within(path).filter(|key| key.name().contains('_')).map(|key| {
        let pattern = format!("^({}|{})$", key.name().replace('_', "-"), camel_case(key.name()));
        let pointer = format!("#/properties/{}", key.path.replace('.', "/properties/"));
        (pattern, json!({ "$ref": pointer }))
    });
    object([
        ("type", json!(["object", "null"])),
        ("properties", Value::Object(properties.collect())),
        ("patternProperties", Value::Object(other_spellings.collect())),
        ("additionalProperties", json!(false)),
    ])
}

fn camel_case(snake: &str) -> String {
    let before = std::iter::once(' ').chain(snake.chars());
    let letters = snake.chars().zip(before).filter(|(letter, _)| *letter != '_');
    letters.map(|(it, before)| if before == '_' { it.to_ascii_uppercase() } else { it }).collect()
}

fn described(key: &Key) -> Value {
    let mut schema = allowed(key);
    schema.insert("description".to_owned(), json!(key.about));
    schema.extend(default(key).map(|value| ("default".to_owned(), value)));
    schema.into()
}

/// A key that is left empty has its default, so each allows `null`.
fn allowed(key: &Key) -> Map<String, Value> {
    let between = |kinds: &[&str], least: Value, most: Value| {
        object([("type", json!(kinds)), ("minimum", least), ("maximum", most)])
    };
    let number = |least: &f64, most: &f64| between(&["number", "null"], json!(least), json!(most));
    let texts = || {
        object([
            ("type", json!(["string", "array", "null"])),
            ("minLength", json!(1)),
            ("items", json!({ "type": "string", "minLength": 1 })),
        ])
    };
    match &key.shape {
        Shape::Section => section(key.path),
        Shape::Flag(_) => object([("type", json!(["boolean", "null"]))]),
        Shape::Whole(range, _) => {
            between(&["integer", "null"], json!(range.start()), json!(range.end()))
        }
        Shape::Fraction(_) => number(FRACTION.start(), FRACTION.end()),
        Shape::Dollars(_) => number(DOLLARS.start(), DOLLARS.end()),
        Shape::Time(_) => {
            let (least, most) = TIMEOUT_SECONDS.into_inner();
            let mut time = between(&["string", "integer", "null"], json!(least), json!(most));
            time.extend(object([("pattern", json!("^[0-9][0-9A-Za-z. ]*$"))]));
            time
        }
        Shape::Step(_) => object([("type", json!(["string", "boolean", "null"]))]),
        Shape::Text(..) => object([("type", json!(["string", "null"])), ("minLength", json!(1))]),
        Shape::Choice(choices, _) => {
            object([("enum", choices().into_iter().map(Some).chain([None]).collect())])
        }
        Shape::Globs(_) => texts(),
        Shape::Agents(_) => {
            let mut agents = texts();
            agents.extend(object([("minItems", json!(1)), ("maxItems", json!(MAX_RACING_AGENTS))]));
            agents
        }
        Shape::Variables => object([
            ("type", json!(["object", "null"])),
            ("propertyNames", json!({ "pattern": "^[A-Za-z_][A-Za-z0-9_]*$" })),
            ("additionalProperties", json!({ "type": ["string", "number", "boolean", "null"] })),
        ]),
    }
}

fn default(key: &Key) -> Option<Value> {
    let shown = (key.shown)(&ForqConfig::default()).filter(|text| !text.is_empty())?;
    match key.shape {
        Shape::Flag(_) | Shape::Whole(..) | Shape::Fraction(_) | Shape::Dollars(_) => {
            shown.trim_start_matches('$').parse().ok()
        }
        _ => Some(shown.into()),
    }
}
