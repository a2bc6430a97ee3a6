//! The index's documents in the order of their numbers, so that "earlier" is a prefix.

use forq_shared::IssueNumber;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{Searcher, SegmentReader, Term};

use super::terms::Aspect;
use super::{IS_PULL, NUMBER};

#[derive(Default)]
pub struct Catalog {
    entries: Vec<Entry>,
    segments: Vec<Segment>,
}

pub struct Entry {
    pub number: IssueNumber,
    pub is_pull: bool,
    pub lengths: [f32; Aspect::COUNT],
}

struct Segment {
    reader: SegmentReader,
    /// Each document's place among the entries.
    places: Vec<u32>,
}

/// The place of a document that was replaced, which tantivy keeps until a merge.
const NOWHERE: u32 = u32::MAX;

/// The documents below some number.
pub struct Earlier<'a> {
    pub entries: &'a [Entry],
    /// Each with its places, as far as the last that is earlier.
    segments: Vec<(&'a SegmentReader, &'a [u32])>,
}

impl Catalog {
    pub fn of(searcher: &Searcher) -> tantivy::Result<Self> {
        let readers = searcher.segment_readers();
        let mut places: Vec<_> =
            readers.iter().map(|reader| vec![NOWHERE; reader.max_doc() as usize]).collect();
        let mut found = Vec::new();
        for (reader, places) in readers.iter().zip(&mut places) {
            let columns = reader.fast_fields();
            let (numbers, pulls) = (columns.u64(NUMBER)?, columns.bool(IS_PULL)?);
            let lengths = Aspect::ALL.iter().map(|aspect| columns.f64(&aspect.length_name()));
            let lengths = lengths.collect::<Result<Vec<_>, _>>()?;
            for (doc, place) in (0..).zip(places).filter(|(doc, _)| !reader.is_deleted(*doc)) {
                let length = |aspect: usize| lengths.get(aspect)?.first(doc);
                let entry = Entry {
                    number: numbers.first(doc).unwrap_or_default() as IssueNumber,
                    is_pull: pulls.first(doc).unwrap_or_default(),
                    lengths: std::array::from_fn(|it| length(it).unwrap_or_default() as f32),
                };
                found.push((entry, place));
            }
        }
        found.sort_by_key(|(entry, _)| entry.number);
        let mut entries = Vec::with_capacity(found.len());
        for (entry, place) in found {
            *place = entries.len() as u32;
            entries.push(entry);
        }
        let segments = readers.iter().cloned().zip(places);
        let segments = segments.map(|(reader, places)| Segment { reader, places }).collect();
        Ok(Self { entries, segments })
    }

    pub fn before(&self, number: IssueNumber) -> Earlier<'_> {
        let end = self.entries.partition_point(|entry| entry.number < number);
        let segments = self.segments.iter().filter_map(|Segment { reader, places }| {
            let last = places.iter().rposition(|&place| (place as usize) < end)?;
            Some((reader, places.get(..=last)?))
        });
        Earlier {
            entries: self.entries.get(..end).unwrap_or_default(),
            segments: segments.collect(),
        }
    }
}

impl Earlier<'_> {
    /// At least as many as have the term. It reads no postings.
    pub fn most_holders(&self, field: Field, term: &str) -> tantivy::Result<u32> {
        let term = Term::from_field_text(field, term);
        let counts = self
            .segments
            .iter()
            .map(|(reader, _)| Ok(reader.inverted_index(field)?.doc_freq(&term)?));
        counts.sum()
    }

    /// Fills `holders` with the place of each entry that has the term, and how often it has it.
    pub fn find(
        &self,
        field: Field,
        term: &str,
        holders: &mut Vec<(u32, u32)>,
    ) -> tantivy::Result<()> {
        holders.clear();
        let term = Term::from_field_text(field, term);
        for (reader, places) in &self.segments {
            let postings = reader.inverted_index(field)?;
            let Some(mut block) =
                postings.read_block_postings(&term, IndexRecordOption::WithFreqs)?
            else {
                continue;
            };
            while block.docs().first().is_some_and(|&doc| (doc as usize) < places.len()) {
                let placed = (block.docs().iter().zip(block.freqs()))
                    .filter_map(|(&doc, &count)| Some((*places.get(doc as usize)?, count)));
                holders.extend(placed.filter(|&(place, _)| (place as usize) < self.entries.len()));
                block.advance();
            }
        }
        Ok(())
    }
}
