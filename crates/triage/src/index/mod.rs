//! Finds the earlier issues that read most like a given one. It needs no model.
//!
//! tantivy keeps the terms and their postings. The ranking is a cosine of our own, which finds more
//! duplicates than tantivy's BM25.

mod catalog;
mod ranking;
mod terms;

use forq_shared::{IssueNumber, TargetType};
use tantivy::indexer::IndexWriterOptions;
use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, Schema};
use tantivy::schema::{TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexWriter, ReloadPolicy, TantivyDocument, Term};

use self::catalog::Catalog;
pub use self::terms::BODY_CHARS;
use self::terms::{Aspect, Terms};

const NUMBER: &str = "number";
const IS_PULL: &str = "is_pull";
const WRITER_BYTES: usize = 50 << 20;

#[derive(Debug, thiserror::Error)]
#[error("the index of similar issues failed: {0}")]
pub struct IndexError(#[from] tantivy::TantivyError);

/// All that the index knows of an issue or a pull request.
#[derive(Debug, Clone, Copy)]
pub struct Document<'a> {
    pub number: IssueNumber,
    pub kind: TargetType,
    pub title: &'a str,
    pub body: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    pub number: IssueNumber,
    /// From 0 to 1, which the same text has. It is no probability.
    pub likeness: f32,
}

/// One repository's issues, in memory. It has threads only while [`Self::put`] runs.
pub struct SimilarIndex {
    index: Index,
    fields: Fields,
    catalog: Catalog,
}

struct Fields {
    number: Field,
    is_pull: Field,
    aspects: [AspectFields; Aspect::COUNT],
}

struct AspectFields {
    terms: Field,
    length: Field,
}

impl Default for SimilarIndex {
    fn default() -> Self {
        let mut schema = Schema::builder();
        let counted = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_fieldnorms(false)
            .set_index_option(IndexRecordOption::WithFreqs);
        let counted = TextOptions::default().set_indexing_options(counted);
        let fields = Fields {
            number: schema.add_u64_field(NUMBER, INDEXED | FAST),
            is_pull: schema.add_bool_field(IS_PULL, FAST),
            aspects: Aspect::ALL.map(|aspect| AspectFields {
                terms: schema.add_text_field(aspect.name, counted.clone()),
                length: schema.add_f64_field(&aspect.length_name(), FAST),
            }),
        };
        Self { index: Index::create_in_ram(schema.build()), fields, catalog: Catalog::default() }
    }
}

impl SimilarIndex {
    /// Each replaces the one with its number.
    pub fn put<'a>(
        &mut self,
        documents: impl IntoIterator<Item = Document<'a>>,
    ) -> Result<(), IndexError> {
        let options = IndexWriterOptions::builder()
            .memory_budget_per_thread(WRITER_BYTES)
            .num_merge_threads(1);
        let mut writer: IndexWriter = self.index.writer_with_options(options.build())?;
        for document in documents {
            writer.delete_term(Term::from_field_u64(self.fields.number, document.number.into()));
            writer.add_document(self.fields.fill(document))?;
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        let reader = self.index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        self.catalog = Catalog::of(&reader.searcher())?;
        Ok(())
    }

    /// The closest of those with lower numbers, closest first. An issue is compared with issues, and
    /// a pull request with both kinds. Later issues have no effect on which terms are rare.
    pub fn similar(&self, to: Document, count: usize) -> Result<Vec<Match>, IndexError> {
        Ok(ranking::closest(&self.catalog, &self.fields, to, count)?)
    }

    /// The closest of all to a few words, closest first.
    pub fn search(&self, words: &str, count: usize) -> Result<Vec<Match>, IndexError> {
        let (number, kind) = (IssueNumber::MAX, TargetType::Pr);
        self.similar(Document { number, kind, title: words, body: "" }, count)
    }
}

impl Fields {
    fn fill(&self, document: Document) -> TantivyDocument {
        let mut filled = TantivyDocument::new();
        filled.add_u64(self.number, document.number.into());
        filled.add_bool(self.is_pull, document.kind == TargetType::Pr);
        for (fields, terms) in self.aspects.iter().zip(Terms::of(document)) {
            filled.add_text(fields.terms, terms.spaced());
            filled.add_f64(fields.length, terms.length().into());
        }
        filled
    }
}
