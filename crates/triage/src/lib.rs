//! The similar-issue index, and the classifier.

pub mod classifier;
pub mod index;
