//! How alike two issues are. `docs/triage.md` has the formula.

use forq_shared::TargetType;
use tantivy::schema::Field;

use super::catalog::{Catalog, Earlier};
use super::terms::{Aspect, Terms, weight};
use super::{Document, Fields, Match};

/// Rarity weighs only the query's terms, so a document's length does not change as others arrive.
const RARITY_POWER: f32 = 1.5;
/// What an issue from long ago keeps of its score.
const OLD_SHARE: f32 = 0.6;
/// After this many issues in between, half of the rest is gone.
const HALF_GAP: f32 = 500.0;
/// A term that more issues have tells little, and would take most of a lookup's time.
const COMMON: u32 = 15_000;
const FEW_TERMS: usize = 16;

pub fn closest(
    catalog: &Catalog,
    fields: &Fields,
    to: Document,
    count: usize,
) -> tantivy::Result<Vec<Match>> {
    let earlier = catalog.before(to.number);
    let mut scores = vec![0.0; earlier.entries.len()];
    let aspects = Aspect::ALL.iter().zip(&fields.aspects).zip(Terms::of(to));
    for (which, ((aspect, fields), terms)) in aspects.enumerate() {
        let (products, own) = products(&earlier, fields.terms, &terms)?;
        let scale = aspect.share * terms.length() / own;
        for ((score, product), entry) in scores.iter_mut().zip(products).zip(earlier.entries) {
            if let Some(length) = entry.lengths.get(which).filter(|_| product > 0.0) {
                *score += scale * product / length;
            }
        }
    }

    let mut matches: Vec<_> = (earlier.entries.iter().zip(scores).rev().enumerate())
        .filter(|(_, (entry, score))| *score > 0.0 && (to.kind == TargetType::Pr || !entry.is_pull))
        .map(|(gap, (entry, score))| Match { number: entry.number, likeness: score * recency(gap) })
        .collect();
    let closer =
        |a: &Match, b: &Match| b.likeness.total_cmp(&a.likeness).then(a.number.cmp(&b.number));
    if count < matches.len() {
        matches.select_nth_unstable_by(count, closer);
        matches.truncate(count);
    }
    matches.sort_unstable_by(closer);
    // A text with only the query's rarest terms scores above the query itself.
    Ok(matches.iter().map(|it| Match { likeness: it.likeness.min(1.0), ..*it }).collect())
}

/// The query's dot product with each earlier entry, and with its own text.
fn products(earlier: &Earlier, field: Field, terms: &Terms) -> tantivy::Result<(Vec<f32>, f32)> {
    let (mut products, mut own) = (vec![0.0; earlier.entries.len()], 0.0);
    let mut holders = Vec::new();
    let weights = Vec::from_iter(terms.weights());
    let can_spare_terms = weights.len() > FEW_TERMS && earlier.entries.len() > COMMON as usize;
    for (term, own_weight) in weights {
        if can_spare_terms && earlier.most_holders(field, term)? > COMMON {
            continue;
        }
        earlier.find(field, term, &mut holders)?;
        let asked = own_weight * rarity(holders.len(), earlier.entries.len());
        own += asked * own_weight;
        for &(place, count) in &holders {
            if let Some(product) = products.get_mut(place as usize) {
                *product += asked * weight(count);
            }
        }
    }
    Ok((products, own))
}

fn rarity(holders: usize, all: usize) -> f32 {
    ((all as f32 + 1.0) / (holders as f32 + 0.5)).ln().powf(RARITY_POWER)
}

/// Duplicates tend to follow soon. Counting issues suits a busy tracker and a quiet one alike.
fn recency(gap: usize) -> f32 {
    OLD_SHARE + (1.0 - OLD_SHARE) / (1.0 + gap as f32 / HALF_GAP)
}
