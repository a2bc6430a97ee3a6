//! The similar-issue index, and the classifier.
