//! Names the other hooks that ShadowShield's hook gives way to.

use std::env;

use serde_json::json;
use shadowshield_engine::{Home, Settings};
use shadowshield_install::{Machine, RivalHook, Target, copilot_rival_hooks, rival_hooks};

use super::Report;

/// Those that see `tool`, or any tool, in the working folder, and are not declared harmless.
pub fn find(machine: &Machine, home: &Home, hooks: &Target, tool: Option<&str>) -> Vec<RivalHook> {
    let rivals_of = match hooks.client.id {
        "claude-code" => rival_hooks,
        "copilot" => copilot_rival_hooks,
        _ => return Vec::new(),
    };
    let harmless = Settings::load(home).map(|settings| settings.harmless_hooks).unwrap_or_default();
    let mut rivals = rivals_of(machine, &env::current_dir().unwrap_or_default(), tool);
    rivals.retain(|rival| !harmless.contains(&rival.command));
    rivals
}

pub fn describe(rival: &RivalHook, home: &Home, report: &Report) -> String {
    let tools = if matches!(rival.matcher.as_str(), "" | "*") { "every tool" } else { &rival.matcher };
    format!(
        "the results of {tools} are left alone, since a PostToolUse hook in {} may be redacting them.\n\
         If it does not rewrite results, add it to {}: \"harmlessHooks\": {}",
        report.short(&rival.file),
        report.short(&Settings::path(home)),
        json!([rival.command]),
    )
}
