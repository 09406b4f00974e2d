//! Names the other hooks that ShadowShield's hook gives way to.

use std::env;

use serde_json::json;
use shadowshield_engine::{Home, Settings};
use shadowshield_install::{Machine, OtherHook, Target, other_hooks};

use super::Report;

/// Those that see `tool`, or any tool, in the working folder, and are not declared harmless.
pub fn find(machine: &Machine, home: &Home, hooks: &Target, tool: Option<&str>) -> Vec<OtherHook> {
    let harmless = Settings::load(home).map(|settings| settings.harmless_hooks).unwrap_or_default();
    let mut others = other_hooks(machine, hooks.client.id, &env::current_dir().unwrap_or_default(), tool);
    others.retain(|other| !harmless.contains(&other.command));
    others
}

pub fn describe(other: &OtherHook, home: &Home, report: &Report) -> String {
    let tools = if matches!(other.matcher.as_str(), "" | "*") { "every tool" } else { &other.matcher };
    format!(
        "the results of {tools} are left alone, since a PostToolUse hook in {} may be redacting them.\n\
         If it does not rewrite results, add it to {}: \"harmlessHooks\": {}",
        report.short(&other.file),
        report.short(&Settings::path(home)),
        json!([other.command]),
    )
}
