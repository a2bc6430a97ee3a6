//! Which changes go ahead, and which wait for a person.

use std::path::{Component, Path};

use crate::args::PermissionMode;
use crate::tools::{Tool, ToolError};
use crate::watcher::{Event, Verdict, Watcher};

/// Lets `tool` go ahead, or says why not. An answer of "always" widens `mode`.
pub async fn check(
    mode: &mut PermissionMode,
    tool: &Tool,
    directory: &Path,
    watcher: &mut impl Watcher,
) -> Result<(), ToolError> {
    let (needed, flag) = match tool {
        Tool::Read { .. } | Tool::Search { .. } => return Ok(()),
        Tool::Edit { path, .. } | Tool::Write { path, .. } if is_project_file(directory, path) => {
            (PermissionMode::AcceptEdits, "accept-edits")
        }
        _ => (PermissionMode::BypassPermissions, "bypass-permissions"),
    };
    match *mode {
        PermissionMode::Plan => return Err(ToolError::ReadOnly),
        PermissionMode::BypassPermissions => return Ok(()),
        mode if mode == needed => return Ok(()),
        _ => {}
    }
    let always = if needed == PermissionMode::AcceptEdits {
        "edits in this folder"
    } else {
        "any command or change"
    };
    match watcher.ask(tool, always).await {
        Verdict::Yes => Ok(()),
        Verdict::Always => {
            *mode = needed;
            watcher.show(Event::Notice(&format!("Going on as with --permission-mode {flag}.")));
            Ok(())
        }
        Verdict::No(None) => Err(ToolError::Declined),
        Verdict::No(Some(wish)) => Err(ToolError::Redirected(wish)),
        Verdict::NobodyToAsk => {
            let notice =
                format!("Refused, as nobody can be asked. --permission-mode {flag} allows it.");
            watcher.show(Event::Notice(&notice));
            Err(ToolError::NobodyToAsk)
        }
    }
}

/// Inside `directory` once links are followed, and not in `.git`, whose files run commands.
fn is_project_file(directory: &Path, path: &str) -> bool {
    let path = directory.join(path);
    let resolved = || {
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
        let whole = existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?);
        Some(whole.strip_prefix(directory.canonicalize().ok()?).ok()?.to_owned())
    };
    let is_plain = |part: Component<'_>| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    resolved().is_some_and(|inside| inside.components().all(is_plain))
}
