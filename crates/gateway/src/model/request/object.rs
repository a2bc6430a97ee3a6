//! One level of a request's JSON, with all that is below it left as it was written.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::ModelFailure;

/// These bound the memory that a request of tiny values can take up.
const MAX_ITEMS: usize = 100_000;
const MAX_SETTING_BYTES: usize = 64 << 10;

/// A repeated name keeps only its last value, so the provider gets what was checked.
pub struct Object(BTreeMap<String, Box<RawValue>>);

impl Object {
    pub fn parse(json: &[u8]) -> Result<Self, ModelFailure> {
        serde_json::from_slice(json).map(Self).map_err(malformed)
    }

    pub fn of(raw: &RawValue) -> Result<Self, ModelFailure> {
        Self::parse(raw.get().as_bytes())
    }

    /// A field that is `null` counts as absent.
    pub fn get(&self, name: &str) -> Option<&RawValue> {
        self.0.get(name).map(Box::as_ref).filter(|raw| raw.get() != "null")
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// A small field, such as a type or a setting. Any other reads as `null`.
    pub fn value(&self, name: &str) -> Value {
        let small = self.get(name).filter(|raw| raw.get().len() <= MAX_SETTING_BYTES);
        small.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    pub fn set(
        &mut self,
        name: &str,
        value: &(impl Serialize + ?Sized),
    ) -> Result<(), ModelFailure> {
        self.0.insert(name.to_owned(), raw(value)?);
        Ok(())
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|name, _| keep(name));
    }

    pub fn to_raw(&self) -> Result<Box<RawValue>, ModelFailure> {
        raw(&self.0)
    }
}

pub fn raw(value: &(impl Serialize + ?Sized)) -> Result<Box<RawValue>, ModelFailure> {
    to_raw_value(value).map_err(malformed)
}

pub fn items(list: &RawValue) -> Result<Vec<&RawValue>, ModelFailure> {
    let items: Vec<_> = serde_json::from_str(list.get()).map_err(malformed)?;
    if items.len() > MAX_ITEMS {
        return Err(ModelFailure::bad_request(format!(
            "the request has a list of over {MAX_ITEMS} items"
        )));
    }
    Ok(items)
}

fn malformed(error: serde_json::Error) -> ModelFailure {
    ModelFailure::bad_request(format!("the request is not the JSON that this API takes ({error})"))
}
