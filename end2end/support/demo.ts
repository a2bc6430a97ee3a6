// What the tests know of `forq demo`.

export const ISSUES = 20;
/** Triage finds that these two repeat earlier issues. */
export const TWINS = [14, 17] as const;
export const BUG = 1;
export const NEEDS_A_DECISION = 9;
/** One attempt fails, and the search proves it at depth 2. */
export const NEEDS_A_SEARCH = 12;

/** A pace so slow that a run stays live for the whole test. */
export const STALLED = 600_000;
