//! Limits on what callers may send. `docs/limits.md` lists them for users.

pub const DEFAULT_PAGE_SIZE: u32 = 50;
pub const MAX_PAGE_SIZE: u32 = 200;

pub const MAX_LOG_PAGE_SIZE: u32 = 1_000;

pub const MAX_TITLE_CHARS: usize = 1_000;
/// An issue's body and comments together.
pub const MAX_ISSUE_BYTES: usize = 4 << 20;
/// One import request. The CLI sends a larger file in several.
pub const MAX_IMPORT_BYTES: usize = 64 << 20;
pub const MAX_LABELS: usize = 100;
/// A label, an author or a URL.
pub const MAX_FIELD_BYTES: usize = 2048;
pub const MAX_COMMENT_BYTES: usize = 64 << 10;
pub const MAX_SEARCH_WORDS: usize = 32;
pub const MAX_SEARCH_BYTES: usize = 1_000;
/// What a search finds when it is sorted by `match`.
pub const MAX_MATCHES: usize = 100;
pub const SIMILAR_ISSUES: usize = 10;
/// The issues of one batch, or of one change.
pub const MAX_BATCH_ISSUES: usize = 10_000;
/// An answer, or guidance for a retry.
pub const MAX_REPLY_BYTES: usize = 8 << 10;
pub const MAX_IDEMPOTENCY_KEY_BYTES: usize = 255;
pub const MAX_CONFIG_BYTES: usize = 256 << 10;
pub const MAX_RECEIPT_BYTES: usize = 256 << 20;
