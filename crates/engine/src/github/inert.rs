//! An agent's words, made unable to mention anyone, close an issue or show a picture.

/// It takes no room, and breaks a name or a reference in two.
const JOINER: char = '\u{2060}';

/// For Markdown, titles and commit messages alike. GitHub looks for mentions after it has rendered
/// a text, so entities and HTML are broken too.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (place, character) in text.char_indices() {
        safe.push(character);
        let (before, rest) =
            text.split_at_checked(place + character.len_utf8()).unwrap_or_default();
        let next = rest.chars().next().unwrap_or(' ');
        let follows = |word: &str| forq_shared::tail(before, word.len()).eq_ignore_ascii_case(word);
        let is_active = match character {
            '@' => !next.is_whitespace(),
            // GitHub would fetch a picture, whose address can carry anything out.
            '!' => next == '[',
            '<' => next.is_ascii_alphabetic() || "!/?".contains(next),
            '&' => {
                next == '#'
                    || rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).starts_with(';')
            }
            _ => {
                next.is_ascii_digit()
                    && ["#", "gh-", "gh\\-", "/issues/", "/pull/"].into_iter().any(follows)
            }
        };
        if is_active {
            safe.push(JOINER);
        }
    }
    safe
}

/// As [`inert`], and with no link either: for words that are posted in a maintainer's name.
pub fn unlinked(text: &str) -> String {
    let break_up = |text: String, (start, end): (&str, &str)| {
        text.replace(&format!("{start}{end}"), &format!("{start}{JOINER}{end}"))
    };
    [(":", "//"), ("]", "("), ("]", ":"), ("ww", "."), ("WW", ".")]
        .into_iter()
        .fold(inert(text), break_up)
}

/// As a quotation, which also ends any code block that the text leaves open.
pub fn quoted(text: &str) -> String {
    Vec::from_iter(inert(text.trim()).split(['\n', '\r']).map(|line| format!("> {line}")))
        .join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn no_mention_or_reference_survives(
            pieces in prop::collection::vec(prop::sample::select(&["@", "#", "1", "a", "GH-", "/issues/", "&", ";", "<", "!--", "!", "[", " ", "é"][..]), 0..12),
        ) {
            let text = pieces.concat();
            let safe = inert(&text);
            prop_assert_eq!(safe.replace(JOINER, ""), text);
            for active in ["@a", "@1", "#1", "GH-1", "/issues/1", "&#", "&a;", "<!", "![", "<a"] {
                prop_assert!(!safe.contains(active), "{safe}");
            }
        }
    }
}
