//! The terms by which two texts are compared.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tantivy::tokenizer::{
    Language, LowerCaser, RemoveLongFilter, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer,
};

use unicode_normalization::UnicodeNormalization;

use super::Document;

/// How much of a body is read. What follows is mostly logs.
pub const BODY_CHARS: u32 = 8_000;
/// A word in the title counts as this many in the body.
const TITLE_REPEATS: usize = 3;
const FRAGMENT_CHARS: usize = 4;
const LONGEST_WORD_BYTES: usize = 100;

/// One way to cut a text into terms. Each gives a cosine, and the likeness is their weighted sum.
#[derive(Clone, Copy)]
pub struct Aspect {
    pub name: &'static str,
    pub share: f32,
}

impl Aspect {
    pub const COUNT: usize = 4;
    pub const ALL: [Self; Self::COUNT] = [
        Self { name: "words", share: 0.35 },
        Self { name: "prose", share: 0.25 },
        Self { name: "pairs", share: 0.27 },
        Self { name: "title_fragments", share: 0.13 },
    ];

    pub fn length_name(self) -> String {
        format!("{}_length", self.name)
    }
}

/// A text's terms in one aspect, with their repeats. A term has no space in it.
#[derive(Default)]
pub struct Terms(String);

impl Terms {
    /// In the order of [`Aspect::ALL`].
    pub fn of(document: Document) -> [Self; Aspect::COUNT] {
        let title: String = document.title.nfkc().collect();
        let body: String = document.body.chars().take(BODY_CHARS as usize).nfkc().collect();
        let fragments = fragments(&title);
        let (title, outside_code, body) = (stems(&title), stems(&prose(&body)), stems(&body));
        let (mut words, mut pairs) = (Self::default(), Self::default());
        for stems in std::iter::repeat_n(&title, TITLE_REPEATS).chain([&body]) {
            stems.iter().for_each(|stem| words.add([stem.as_str()]));
            stems.array_windows().for_each(|[first, second]| pairs.add([first, "_", second]));
        }
        let mut prose = Self::default();
        let stems = std::iter::repeat_n(&title, TITLE_REPEATS).flatten().chain(&outside_code);
        stems.for_each(|stem| prose.add([stem.as_str()]));
        [words, prose, pairs, fragments]
    }

    fn add<T>(&mut self, parts: impl IntoIterator<Item = T>)
    where
        String: Extend<T>,
    {
        self.0.extend(parts);
        self.0.push(' ');
    }

    pub fn spaced(&self) -> &str {
        &self.0
    }

    pub fn weights(&self) -> impl Iterator<Item = (&str, f32)> {
        let mut counts = BTreeMap::new();
        for term in self.0.split_ascii_whitespace() {
            *counts.entry(term).or_default() += 1;
        }
        counts.into_iter().map(|(term, count)| (term, weight(count)))
    }

    /// Of the vector of its weights.
    pub fn length(&self) -> f32 {
        self.weights().map(|(_, weight)| weight * weight).sum::<f32>().sqrt()
    }
}

/// Of a term that a text has `count` times.
pub fn weight(count: u32) -> f32 {
    // A lookup asks this for each of millions of postings.
    static USUAL: LazyLock<[f32; 64]> =
        LazyLock::new(|| std::array::from_fn(|count| 1.0 + (count as f32).ln()));
    USUAL.get(count as usize).copied().unwrap_or_else(|| 1.0 + (count as f32).ln())
}

/// Without its blocks of code, fenced or indented, whose many words drown what its author says.
fn prose(body: &str) -> String {
    let lines = body.split("```").step_by(2).flat_map(str::lines);
    Vec::from_iter(lines.filter(|line| !line.starts_with("    ") && !line.starts_with('\t')))
        .join("\n")
}

fn stems(text: &str) -> Vec<String> {
    let mut analyzer = TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(RemoveLongFilter::limit(LONGEST_WORD_BYTES))
        .filter(LowerCaser)
        .filter_dynamic(Stemmer::new(Language::English));
    if let Some(stop_words) = StopWordFilter::new(Language::English) {
        analyzer = analyzer.filter_dynamic(stop_words);
    }
    let mut stems = Vec::new();
    analyzer
        .build()
        .token_stream(&spaced_out(text))
        .process(&mut |token| stems.push(token.text.clone()));
    stems
}

/// Chinese and Japanese put no spaces between words. Each character stands for one, and the pairs
/// then catch most real words.
fn spaced_out(text: &str) -> String {
    let is_unspaced = |it: char| matches!(it, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let mut spaced = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unspaced(character) {
            spaced.extend([' ', character, ' '])
        } else {
            spaced.push(character)
        }
    }
    spaced
}

/// These match a misspelt word, and a part of a name.
fn fragments(title: &str) -> Terms {
    let title = title.to_lowercase();
    let words = title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined: Vec<char> =
        words.flat_map(|word| "_".chars().chain(word.chars())).chain(['_']).collect();
    let mut fragments = Terms::default();
    joined.windows(FRAGMENT_CHARS).for_each(|fragment| fragments.add(fragment));
    fragments
}
