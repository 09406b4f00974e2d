//! Names the other hooks that ShadowShield's hook gives way to.

use std::env;

use serde_json::json;
use shadowshield_engine::Settings;
use shadowshield_install::{OtherHook, Target, other_hooks};

use super::Report;

/// Those that see `tool`, or any tool, in the working folder, and are not declared harmless.
pub fn find(Report { machine, home, .. }: &Report, hooks: &Target, tool: Option<&str>) -> Vec<OtherHook> {
    let harmless = Settings::load(home).map(|settings| settings.harmless_hooks).unwrap_or_default();
    let mut others = other_hooks(machine, hooks.client.id, &env::current_dir().unwrap_or_default(), tool);
    others.retain(|other| !harmless.contains(&other.command));
    others
}

/// A caution for each of those that see any tool.
pub fn cautions(report: &Report, hooks: &Target) -> Vec<String> {
    find(report, hooks, None).iter().map(|other| describe(other, report)).collect()
}

fn describe(other: &OtherHook, report: &Report) -> String {
    let tools = if matches!(other.matcher.as_str(), "" | "*") { "every tool" } else { &other.matcher };
    format!(
        "the results of {tools} are left alone, since a PostToolUse hook in {} may be redacting them.\n\
         If it does not rewrite results, add it to {}: \"harmlessHooks\": {}",
        report.short(&other.file),
        report.short(&Settings::path(report.home)),
        json!([other.command]),
    )
}
