//! When an install must run again. One that is skipped wrongly leaves old code for the tests to pass on.

use forq_forge::RepoPath;
use forq_forge::plumbing::Entries;
use forq_shared::Recipe;
use serde_json::Value;

use crate::Result;
use crate::base::Base;
use crate::patch::{Role, role_by_name};
use crate::plan::GoldenPlan;

/// Node's package managers run these scripts of the repository's own packages.
const HOOKS: [&str; 7] =
    ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
/// Whole scripts that are known to read no source.
const HARMLESS: [&str; 6] = [
    "husky",
    "husky install",
    "simple-git-hooks",
    "lefthook install",
    "patch-package",
    "npx only-allow pnpm",
];
/// What an editable install of a Python package compiles.
const COMPILED: [&str; 9] = [".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd", ".f90", ".rs"];

impl Base {
    /// With `node-gyp rebuild`, which npm runs unasked.
    async fn install_hooks(&self) -> Result<&Vec<String>> {
        let read = async || {
            let is_named =
                |path: &RepoPath, name: &str| path.text().rsplit('/').next() == Some(name);
            let manifests = self.files().filter(|path| {
                is_named(path, "package.json") && role_by_name(&path.text()) == Role::Manifest
            });
            let mut hooks = Vec::from_iter(
                self.files()
                    .any(|path| is_named(path, "binding.gyp"))
                    .then(|| "node-gyp rebuild".to_owned()),
            );
            for file in self.read(Vec::from_iter(manifests.cloned())).await?.into_values().flatten()
            {
                let text = String::from_utf8_lossy(&file.content);
                let manifest: Value =
                    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
                hooks.extend(HOOKS.iter().filter_map(|hook| {
                    Some(manifest.get("scripts")?.get(hook)?.as_str()?.trim().to_owned())
                }));
            }
            Result::Ok(hooks)
        };
        self.hooks.get_or_try_init(read).await
    }

    /// Whether the install makes something out of one of these source files.
    pub async fn install_builds_from(&self, recipe: &Recipe, sources: &[String]) -> Result<bool> {
        let Some(install) = recipe.install.as_ref().filter(|_| !sources.is_empty()) else {
            return Ok(false);
        };
        let uses = |programs: &[&str]| programs.iter().any(|program| install.contains(program));
        if uses(&["pip", "uv ", "poetry"])
            && sources.iter().any(|path| COMPILED.iter().any(|end| path.ends_with(end)))
        {
            return Ok(true);
        }
        let has_effect = |hook: &String| {
            !HARMLESS.contains(&hook.as_str()) && Some(hook) != recipe.build.as_ref()
        };
        Ok(uses(&["npm", "yarn"]) && self.install_hooks().await?.iter().any(has_effect))
    }

    /// Whether the install could turn out differently once these paths have changed.
    pub async fn needs_new_install(&self, plan: &GoldenPlan, changes: &Entries) -> Result<bool> {
        let (Some(install), paths) = (
            &plan.recipe.install,
            Vec::from_iter(changes.iter().map(|(path, _)| path.text().into_owned())),
        ) else {
            return Ok(false);
        };
        let is_input = |path: &String| {
            matches!(role_by_name(path), Role::Manifest | Role::TestConfig)
                || install.contains(path)
                // Dependencies that the repository patches, holds or generates.
                || ["patches/", "vendor/", ".yarn/"].iter().any(|folder| path.contains(folder))
                || [".prisma", ".whl", ".tgz"].iter().any(|end| path.ends_with(end))
        };
        Ok(!plan.installs_from_manifests
            || paths.iter().any(is_input)
            || self.install_builds_from(&plan.recipe, &paths).await?)
    }
}
