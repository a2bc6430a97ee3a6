use std::fmt;
use std::str::FromStr;

/// Three numbers, with no leading zero and no suffix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u64; 3]);

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |part: &str| part.parse::<u64>().ok().filter(|it| it.to_string() == part);
        let numbers = text.split('.').map(number).collect::<Option<Vec<_>>>();
        numbers
            .and_then(|numbers| numbers.try_into().ok())
            .map(Self)
            .ok_or("must be three numbers, such as 1.0.0")
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self([major, minor, patch]) = self;
        write!(f, "{major}.{minor}.{patch}")
    }
}
