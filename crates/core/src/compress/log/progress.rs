//! The lines with which builds and package managers say that they are busy.

use super::line::{after_number, contains_any, is_number, starts_with_any};
use super::record;

/// Whether `text`, taken without its indentation, only reports that a step has begun or has gone well.
pub fn matches(text: &str) -> bool {
    let text = text.strip_prefix("[INFO] ").unwrap_or(text);
    is_known(text) || is_transfer(text) || is_compiler_call(text) || is_step(without_counter(text))
}

/// What kind of step a line that [`matches`] reports. The fixed messages of known tools are all of one kind.
pub fn verb(text: &str) -> &str {
    let text = text.strip_prefix("[INFO] ").unwrap_or(text);
    if is_known(text) || is_transfer(text) { "" } else { without_counter(text).split(' ').next().unwrap_or_default() }
}

fn is_known(text: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "npm timing ",
        "npm sill ",
        "npm verb",
        "npm http cache ",
        "go: downloading ",
        "Using cached ",
        "Stored in directory: ",
        "Created wheel for ",
        "Selecting previously unselected package ",
        "(Reading database ",
        "Downloading from ",
        "Downloaded from ",
        "Progress (",
        "Progress: resolved ",
        "remote: Counting objects:",
        "remote: Compressing objects:",
        "Receiving objects:",
        "Resolving deltas:",
        "Updating files:",
        "libtool: compile:",
    ];
    const LAYER_STATES: [&str; 7] =
        ["Pulling fs", "Waiting", "Downloading", "Verifying", "Download complete", "Extracting", "Pull complete"];
    let from_apt = || after_number(text.strip_prefix("Get:").or(text.strip_prefix("Hit:"))?)?.strip_prefix(' ');
    let layer_state =
        || text.get(12..)?.strip_prefix(": ").filter(|_| text.bytes().take(12).all(|byte| byte.is_ascii_hexdigit()));
    starts_with_any(text, OPENINGS)
        || from_apt().is_some()
        || layer_state().is_some_and(|state| starts_with_any(state, &LAYER_STATES))
        || (text.starts_with("npm http ") && record::http_status(text).is_some_and(|status| status < 400))
        // Without "(from", it answers what was asked for.
        || (text.starts_with("Requirement already satisfied: ") && text.contains(" (from "))
        || text.strip_prefix("> Task :").is_some_and(|task| task.split_once(' ').is_none_or(|(_, how)| is_idle(how)))
        || text.split_once(": Still ").is_some_and(|(_, rest)| rest.ends_with(" elapsed]"))
}

fn is_idle(outcome: &str) -> bool {
    matches!(outcome, "UP-TO-DATE" | "NO-SOURCE" | "FROM-CACHE" | "SKIPPED")
}

/// A bar with a rate. A bar alone may be a chart, and one with other figures a training run.
fn is_transfer(text: &str) -> bool {
    let has_rate = || contains_any(text, &["B/s", " eta "]) || text.ends_with("it/s]") || text.ends_with("s/it]");
    (!text.is_ascii() || text.contains("=>")) && contains_any(text, &["━━", "██", "=>"]) && has_rate()
}

fn is_compiler_call(text: &str) -> bool {
    let program = text.split(' ').next().unwrap_or_default().rsplit('/').next().unwrap_or_default();
    matches!(program, "cc" | "gcc" | "g++" | "c++" | "clang" | "clang++") && text.contains(" -c ")
}

/// Skips CMake's `-- ` and `[ 40%] `, and the `[3/40] ` or `(3/40) ` of others.
fn without_counter(text: &str) -> &str {
    let counted = || {
        let (counter, rest) = text.strip_prefix(['[', '('])?.split_once([']', ')'])?;
        let (done, all) = counter.trim_start().split_once(['/', '%'])?;
        (is_number(done) && (all.is_empty() || is_number(all))).then(|| rest.trim_start())
    };
    text.strip_prefix("-- ").or_else(counted).unwrap_or(text)
}

/// A verb of routine work, and no outcome other than a good one. Verbs of change, such as "Removing", are the answer.
fn is_step(text: &str) -> bool {
    const VERBS: &str = "compiling building built linking downloading downloaded fetching processing loading resolving \
        extracting unpacking inflating checking copying generating scanning indexing uploading pulling waiting parsing \
        rendering transforming preparing collecting detecting performing looking installing verifying byte-compiling";
    let Some((verb, rest)) = text.split_once(' ') else { return false };
    let is_verb = (verb.ends_with("ing") || verb.ends_with(['t', 'd']) || verb.ends_with("ing:"))
        && VERBS.split(' ').any(|known| known.eq_ignore_ascii_case(verb.trim_end_matches(':')));
    let is_tool = matches!(verb, "CC" | "CXX" | "AR" | "LD" | "CCLD") && rest.starts_with(' ');
    let is_fresh = verb == "Fresh" && rest.split_once(" v").and_then(|(_, version)| after_number(version)).is_some();
    if !(is_verb || is_tool || is_fresh) || rest.ends_with([';', ',', '{', ':']) || rest.trim_start().starts_with('=') {
        return false;
    }
    let outcome = ["... ", ": ", " - ", " = ", " -> "].iter().find_map(|sign| rest.rsplit_once(sign));
    match outcome {
        Some(_) if verb.eq_ignore_ascii_case("copying") && rest.contains(" -> ") => true,
        Some((_, outcome)) => {
            matches!(outcome.trim(), "" | "done" | "Done" | "ok" | "OK" | "yes" | "found" | "Success" | "started")
        }
        None => true,
    }
}
