//! Walks the YAML along the table of keys. Scalars are read as they were typed, so `1.10` stays `1.10`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use forq_shared::ForqConfig;
use forq_shared::limits::MAX_CONFIG_BYTES;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_saphyr::{Spanned, UserMessageFormatter};

use crate::ConfigError;
use crate::keys::{self, Key, Shape};
use crate::values::{self, Checked};

/// How much of a bad key or value an error repeats.
const QUOTED_CHARS: usize = 80;

/// Reads `forq.yml`. A step that is switched off comes back as an empty command.
pub fn parse(bytes: &[u8]) -> Result<ForqConfig, ConfigError> {
    Ok(parse_with_lines(bytes)?.0)
}

/// The file's text. The no-break spaces of pasted text become the spaces that they look like.
pub fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace('\u{a0}', " ")
}

/// The label that starts runs. A broken file has one too, so that whoever adds it hears of the fault.
pub fn trigger_label(bytes: &[u8]) -> String {
    let from_its_line = || {
        let text = text(bytes);
        let is_it =
            |line: &&str| !line.starts_with('#') && keys::folded(line).contains("triggerlabel");
        let line = text.lines().map(str::trim).find(is_it)?;
        parse(line.as_bytes()).or_else(|_| parse(format!("actions:\n {line}").as_bytes())).ok()
    };
    parse(bytes).ok().or_else(from_its_line).unwrap_or_default().actions.trigger_label
}

/// The line of each key that was given a value.
pub(crate) type Lines = BTreeMap<&'static str, u64>;

pub(crate) fn parse_with_lines(bytes: &[u8]) -> Result<(ForqConfig, Lines), ConfigError> {
    if bytes.len() > MAX_CONFIG_BYTES {
        return Err(ConfigError::TooLarge);
    }
    let text = text(bytes);
    if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(ConfigError::NotText);
    }
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! { max_depth: 16, max_nodes: 50_000, max_total_scalar_bytes: 4 * MAX_CONFIG_BYTES },
    };
    let mut reading = Reading::default();
    let walked = serde_saphyr::with_deserializer_from_str_with_options(&text, options, |yaml| {
        Section { path: "", reading: &mut reading }.deserialize(yaml)
    });
    match (reading.refusal, walked) {
        (Some(refusal), _) => Err(refusal),
        (None, Err(error)) => {
            let line = error.location().map(|location| location.line());
            let cause = error.render_with_formatter(&UserMessageFormatter);
            Err(ConfigError::Syntax { line, cause, remedy: syntax_remedy(&text) })
        }
        (None, Ok(())) => Ok((reading.config, reading.lines)),
    }
}

fn syntax_remedy(text: &str) -> &'static str {
    let is_tabbed = |line: &str| line.trim_start_matches(' ').starts_with('\t');
    if text.lines().any(|line| line.starts_with("```")) {
        "Remove the lines with ```."
    } else if text.lines().any(is_tabbed) {
        "Mend the YAML there, and indent with spaces, not tabs."
    } else {
        "Mend the YAML there; a value with `: `, `#` or `*` in it needs quotes."
    }
}

#[derive(Default)]
struct Reading {
    config: ForqConfig,
    seen: BTreeSet<&'static str>,
    lines: Lines,
    /// Kept here because a serde error can only carry text.
    refusal: Option<ConfigError>,
}

impl Reading {
    fn refuse<E: de::Error>(&mut self, refusal: ConfigError) -> E {
        E::custom(self.refusal.insert(refusal))
    }

    fn check<T, E: de::Error>(
        &mut self,
        (key, line): (&'static str, u64),
        text: &str,
        check: impl FnOnce(&mut ForqConfig, &str) -> Checked<T>,
    ) -> Result<T, E> {
        self.lines.entry(key).and_modify(|first| *first = line.min(*first)).or_insert(line);
        let checked = if text.contains('\0') {
            Err("text without a NUL".to_owned())
        } else {
            check(&mut self.config, text)
        };
        checked.map_err(|expected| {
            self.refuse(ConfigError::BadValue { line, key, found: shortened(text), expected })
        })
    }

    fn set_each<E: de::Error>(&mut self, key: &Key, line: u64, items: &[String]) -> Result<(), E> {
        items.iter().try_for_each(|item| {
            self.check((key.path, line), item, |config, text| key.set(config, text))
        })
    }

    fn set_variables<E: de::Error>(
        &mut self,
        key: &'static str,
        variables: Variables,
    ) -> Result<(), E> {
        for (name, value) in variables {
            let place = (key, value.referenced.line());
            let name = self.check(place, &name, |_, name| values::variable_name(name))?;
            let value = value.value.unwrap_or_default();
            self.check(place, &value, |config, value| {
                Ok(config.golden.env.insert(name, value.to_owned()))
            })?;
        }
        Ok(())
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(QUOTED_CHARS).collect()
}

type Variables = BTreeMap<String, Spanned<Option<String>>>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text, or a list of texts")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    fn into_items(self) -> Vec<String> {
        match self {
            Self::One(item) => vec![item],
            Self::Many(items) => items,
        }
    }
}

struct Section<'a> {
    path: &'static str,
    reading: &'a mut Reading,
}

impl<'de> DeserializeSeed<'de> for Section<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<(), D::Error> {
        yaml.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Section<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.path {
            "" => f.write_str("sections such as `test:`"),
            path => write!(f, "`key: value` lines under `{path}`"),
        }
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { path, reading } = self;
        while let Some(name) = map.next_key::<Spanned<String>>()? {
            let line = name.referenced.line();
            let Some(key) = keys::find(path, &name.value) else {
                let key = shortened(&name.value);
                return Err(reading.refuse(ConfigError::UnknownKey {
                    line,
                    remedy: keys::advice(path, &key),
                    key,
                }));
            };
            if !reading.seen.insert(key.path) {
                return Err(reading.refuse(ConfigError::RepeatedKey { line, key: key.path }));
            }
            match key.shape {
                Shape::Section => map.next_value_seed(Section { path: key.path, reading })?,
                Shape::Variables => {
                    let variables = map.next_value::<Option<Variables>>()?;
                    reading.set_variables(key.path, variables.unwrap_or_default())?;
                }
                Shape::Globs(_) => {
                    let globs = map.next_value::<Option<OneOrMany>>()?.map(OneOrMany::into_items);
                    reading.set_each(key, line, &globs.unwrap_or_default())?;
                }
                Shape::Agents(_) => {
                    let ids = map.next_value::<Option<OneOrMany>>()?;
                    reading.set_each(
                        key,
                        line,
                        ids.map(|it| it.into_items().join(",")).as_slice(),
                    )?;
                }
                _ => reading.set_each(key, line, map.next_value::<Option<String>>()?.as_slice())?,
            }
        }
        Ok(())
    }
}
