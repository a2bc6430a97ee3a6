//! Reads a JSON object field by field. Unlike a derived parser it goes on after a mistake, so
//! that a manifest's author sees every one at once.

use std::cell::RefCell;

use serde_json::{Map, Value};

#[derive(Default)]
pub struct Findings {
    pub violations: RefCell<Vec<String>>,
    /// Hosts ignore them, but Coven's registry refuses them, and most are misspellings.
    pub unknown_keys: RefCell<Vec<String>>,
}

pub struct Fields<'a> {
    object: &'a Map<String, Value>,
    /// Such as `adapters[0].sandbox`.
    path: String,
    findings: &'a Findings,
    asked_for: RefCell<Vec<String>>,
}

/// A key that nothing has asked for by now is unknown.
impl Drop for Fields<'_> {
    fn drop(&mut self) {
        let unknown = self.unknown_keys().into_iter().map(|key| format!("{}.{key}", self.path));
        self.findings.unknown_keys.borrow_mut().extend(unknown);
    }
}

impl<'a> Fields<'a> {
    pub fn of(value: &'a Value, path: String, findings: &'a Findings) -> Option<Self> {
        let object = value.as_object();
        if object.is_none() {
            findings.violations.borrow_mut().push(format!("{path} must be an object"));
        }
        Some(Self { object: object?, path, findings, asked_for: RefCell::default() })
    }

    pub fn require(&self, holds: bool, key: &str, rule: &str) {
        if !holds {
            self.findings.violations.borrow_mut().push(format!("{}.{key} {rule}", self.path));
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// For an object in which a key that was not asked for is a violation.
    pub fn forbid_others(self, rule: &str) {
        self.unknown_keys().iter().for_each(|key| self.require(false, key, rule));
        self.asked_for.borrow_mut().extend(self.object.keys().cloned());
    }

    fn unknown_keys(&self) -> Vec<String> {
        let asked_for = self.asked_for.borrow();
        let unknown = self.object.keys().filter(|key| !asked_for.contains(key));
        unknown.map(|key| forq_shared::head(key, 100).escape_debug().to_string()).collect()
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.typed(key, "must be a string", Value::as_str)
    }

    /// Optional text for which blank means absent.
    pub fn flag(&self, key: &str) -> Option<String> {
        self.text(key).filter(|text| !is_blank(text)).map(str::to_owned)
    }

    /// Optional text that may not be blank.
    pub fn filled(&self, key: &str) -> Option<String> {
        let text = self.text(key)?;
        self.require(!is_blank(text), key, "must not be blank");
        (!is_blank(text)).then(|| text.to_owned())
    }

    pub fn required(&self, key: &str) -> String {
        self.require(self.has(key), key, "is missing");
        self.filled(key).unwrap_or_default()
    }

    pub fn boolean(&self, key: &str) -> bool {
        self.typed(key, "must be true or false", Value::as_bool).unwrap_or(false)
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        let strings = |value: &Value| {
            value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect()
        };
        self.typed(key, "must be a list of strings", strings).unwrap_or_default()
    }

    pub fn object(&self, key: &str) -> Option<Self> {
        Self::of(self.get(key)?, format!("{}.{key}", self.path), self.findings)
    }

    fn typed<T>(&self, key: &str, rule: &str, read: impl Fn(&'a Value) -> Option<T>) -> Option<T> {
        let value = read(self.get(key)?);
        self.require(value.is_some(), key, rule);
        value
    }

    fn get(&self, key: &str) -> Option<&'a Value> {
        let spellings = spellings(key);
        let given = |key| self.object.get(key).filter(|value: &&Value| !value.is_null());
        let value = spellings.iter().find_map(given);
        self.asked_for.borrow_mut().extend(spellings);
        value
    }
}

pub fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// The snake_case key and the aliases that Coven gives it.
fn spellings(key: &str) -> Vec<String> {
    let mut words = key.split('_');
    let mut camel_case = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        camel_case.extend(letters.next().map(|initial| initial.to_ascii_uppercase()));
        camel_case.extend(letters);
    }
    match key {
        "install_hint" => vec![key.to_owned()],
        "read_only" => vec![key.to_owned(), camel_case, "read-only".to_owned()],
        _ => vec![key.to_owned(), camel_case],
    }
}
