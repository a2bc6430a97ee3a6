macro_rules! text_id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

text_id!(RepoId);
text_id!(RunId);
text_id!(BatchId);
text_id!(ChangeId);
text_id!(
    /// Also the first label of its host name.
    PreviewId
);
text_id!(
    /// A node within its run's tree: `root`, or the attempt's number.
    NodeId
);
text_id!(
    /// The id of a Coven manifest, such as `forq` or `claude-code`.
    AgentId
);

pub type InstallationId = u64;
pub type IssueNumber = u32;
