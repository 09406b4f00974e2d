//! Proves that a command writes and sends nothing. Whatever is not known to be harmless counts as a write.

use super::program::{Program, is_among, is_assignment};
use super::syntax::{self, Pipeline, Stage, Word};

/// No argument makes these write.
const READERS: &str = "grep egrep fgrep zgrep cat head tail wc ls pwd cd echo printf true false test [ nl tac cut tr \
    diff cmp comm stat du df basename dirname realpath readlink which jq findstr dir type";
/// These write only through a script block.
const CMDLETS: &str = "select-string sls get-content gc get-childitem gci get-item test-path select-object \
    measure-object sort-object write-output write-host set-location out-string";
const GIT_READERS: &str = "log diff status grep show blame ls-files ls-tree rev-parse rev-list cat-file shortlog";
const SINKS: &str = "/dev/null /dev/stdout /dev/stderr $null";
const DEEPEST: usize = 4;

pub fn only_reads(pipelines: &[Pipeline], depth: usize) -> bool {
    pipelines.iter().flatten().all(|stage| {
        stage.writes.iter().all(|file| is_among(&file.text, SINKS))
            && stage.reads.iter().all(|file| file.expands_at.is_none() && !is_remote(file))
            && only_reads(&stage.body, depth)
            && only_reads(&stage.substitutions, depth)
            && (stage.words.is_empty() || (stage.body.is_empty() && runs_reader(stage, depth)))
    })
}

/// Bash opens a socket for `/dev/tcp/…`, and Windows for `\\host\…`.
fn is_remote(word: &Word) -> bool {
    ["/dev/tcp/", "/dev/udp/", "\\\\"].iter().any(|start| word.text.starts_with(start))
}

fn runs_reader(stage: &Stage, depth: usize) -> bool {
    let Some(program) = Program::of(&stage.words) else { return false };
    let Some((name, before)) = program.opening.split_last() else { return false };
    let is_locale = |text: &str| is_assignment(text) && (text.starts_with("LC_") || text.starts_with("LANG="));
    let is_installed = ["/bin/", "/usr/bin/", ""]
        .iter()
        .any(|folder| name.text.strip_prefix(folder).is_some_and(|name| !name.contains(['/', '\\'])));
    if !is_installed || !before.iter().all(|word| is_locale(&word.text) || is_among(&word.text, "xargs -0 -r")) {
        return false;
    }
    if program.is(READERS) && !program.has("-v") || program.is("grep egrep fgrep") {
        return true;
    }
    // The others have options that write, so every argument must be in view.
    if program.arguments.iter().any(|word| word.expands_at.is_some()) || before.iter().any(|word| word.text == "xargs")
    {
        return false;
    }
    if let Some(script) = program.script() {
        return depth < DEEPEST && syntax::parse(&script).is_some_and(|inner| only_reads(&inner, depth + 1));
    }
    let starts_any = |starts: &str| program.texts().any(|text| starts.split(' ').any(|start| text.starts_with(start)));
    match &*program.name {
        "rg" => !starts_any("--pre --hostname-bin"),
        "find" => !starts_any("-exec -ok -delete -fprint -fls"),
        "sort" => !program.has_short('o') && !starts_any("--o --co"),
        "uniq" => program.operands().count() <= 1,
        "sed" => {
            let prints_lines = |script: &str| script.bytes().all(|byte| b"0123456789,$p;".contains(&byte));
            program.texts().all(|text| text == "-n" || !text.starts_with('-'))
                && program.operands().next().is_some_and(prints_lines)
        }
        "git" => program.git_subcommand().is_some_and(|git| {
            let configures = git.opening.iter().any(|word| word.text == "-c" || word.text.starts_with("--config"));
            git.is(GIT_READERS) && !configures && !git.has_short('O') && !starts_any("--ou --op --ext --exec")
        }),
        _ => program.is(CMDLETS) && !starts_any("{ @{") && !program.arguments.iter().any(is_remote),
    }
}
