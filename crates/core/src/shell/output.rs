//! What the parts of a command print. Taking something for a file only costs savings, so every rule leans that way.

use super::program::{Program, is_among, joined};
use super::syntax::{self, Pipeline, Stage, Word};

const SILENT: &str = "cd pushd popd export unset set source . true false : test [ [[ sleep wait exit mkdir touch rm mv \
    cp ln chmod kill read local trap break continue } set-location sl push-location pop-location start-sleep out-null \
    out-file set-content add-content";
const PRINTERS: &str = "cat bat batcat zcat gzcat bzcat xzcat zstdcat tac nl less more type get-content gc head tail sed \
    awk gawk jq yq cut paste tr fold rev column pr expand strings base64 iconv xxd od hexdump diff colordiff sdiff comm \
    sort uniq envsubst xmllint pdftotext";
const SEARCHES: &str = "grep egrep fgrep zgrep rg ag ack ugrep ast-grep sg select-string sls findstr";
const LISTERS: &str = "ls ll dir get-childitem gci find fd fdfind tree eza exa wc du df stat file ps pgrep lsof ss netstat \
    free which whereis pwd date whoami id uname env printenv basename dirname realpath readlink seq get-process \
    get-service get-item";
/// After a pipe these choose or change lines, so what is left is what was asked for.
const FILTERS: &str = "sed awk gawk cut sort uniq tr wc comm paste column nl tac perl where-object where ? sort-object \
    foreach-object % format-table ft format-list fl measure-object";
/// After a pipe these pass lines on as they are.
const PAGERS: &str = "head tail cat tee less more select-object select out-string out-host tee-object";
const QUERIES: &str = "curl wget http https xh gh glab kubectl oc helm aws az gcloud doctl flyctl heroku docker podman \
    psql mysql mariadb sqlite3 duckdb sqlcmd mongosh redis-cli clickhouse-client bq stripe vault consul nomad grpcurl \
    invoke-restmethod irm invoke-webrequest iwr";
const PACKAGE_MANAGERS: &str =
    "npm pnpm yarn bun pip pip3 uv poetry cargo go brew gem composer conda apt dpkg terraform";
/// These run a command that starts at an argument which cannot be told without knowing all their options.
const RUNNERS: &str = "ssh docker podman docker-compose kubectl oc find fd npx bunx pnpm yarn uv uvx poetry pipenv conda \
    bundle mise direnv nix-shell adb vagrant parallel watch su foreach-object %";
const INTERPRETERS: &str = "python py node nodejs deno bun tsx ruby perl php lua rscript";
/// Scripts within scripts are followed this far.
const DEEPEST: usize = 4;
/// A runner's command is looked for among this many arguments.
const MOST_OPTIONS: usize = 32;

/// What one part of a command prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// One line that the command spells out: all of it, or its start up to a variable.
    Echo { start: String, is_whole: bool },
    /// A file's contents or a diff, which a model edits by exact match.
    File,
    /// Matches, names or rows. Every line is part of the answer.
    Answer,
    /// A service's answer, which may be JSON.
    Query,
    /// A service's answer, of which the command chose the fields.
    Selection,
    /// Any other program's output, such as a build's or a test run's.
    Report,
}

pub fn of(pipelines: &[Pipeline]) -> Vec<Output> {
    of_list(pipelines, 0)
}

fn of_list(pipelines: &[Pipeline], depth: usize) -> Vec<Output> {
    let of_pipeline = |stages: &Pipeline| {
        let first = of_stage(&stages[0], depth);
        let outputs = stages[1..].iter().fold(first, |input, stage| piped(input, stage, depth));
        if stages.last().is_some_and(|last| last.is_redirected) { Vec::new() } else { outputs }
    };
    pipelines.iter().flat_map(of_pipeline).collect()
}

fn of_script(script: &str, depth: usize) -> Vec<Output> {
    let pipelines = syntax::parse(script).filter(|_| depth < DEEPEST);
    pipelines.map_or(vec![Output::File], |pipelines| of_list(&pipelines, depth + 1))
}

fn of_stage(stage: &Stage, depth: usize) -> Vec<Output> {
    if !stage.body.is_empty() {
        let outputs = of_list(&stage.body, depth);
        return if stage.is_loop { unordered(outputs) } else { outputs };
    }
    let Some(program) = Program::of(&stage.words) else {
        // `x=$(cat f)` is there to be printed later.
        let mut outputs = of_list(&stage.substitutions, depth);
        outputs.retain(|output| *output == Output::File);
        return outputs;
    };
    if program.is("echo printf write-output write-host") {
        let reads_file = of_list(&stage.substitutions, depth).contains(&Output::File);
        return if reads_file { vec![Output::File] } else { echoed(&program) };
    }
    of_program(&program, stage.input.as_deref(), depth)
}

/// The outputs of a part whose lines may come in any order or be missing, so that its echoes mark no place.
fn unordered(outputs: Vec<Output>) -> Vec<Output> {
    outputs.into_iter().map(|output| if let Output::Echo { .. } = output { Output::Answer } else { output }).collect()
}

fn echoed(program: &Program) -> Vec<Output> {
    let words = &program.arguments[program.texts().take_while(|text| is_among(text, "-e -E")).count()..];
    let literal = words.iter().take_while(|word| word.expands_at.is_none()).count();
    let mut start = joined(&words[..literal]);
    if let Some(Word { text, expands_at: Some(at) }) = words.get(literal) {
        start.extend([if literal > 0 { " " } else { "" }, &text[..*at]]);
    }
    let start = start.trim_start_matches("\\n").trim_end_matches("\\n").trim_matches('\n');
    if start.contains(['\\', '\n']) || program.has("-n") || (program.is("printf") && start.contains('%')) {
        return vec![Output::Answer];
    }
    if start.trim().is_empty() {
        return if literal < words.len() { vec![Output::Answer] } else { Vec::new() };
    }
    vec![Output::Echo { start: start.into(), is_whole: literal == words.len() }]
}

fn of_program(program: &Program, input: Option<&str>, depth: usize) -> Vec<Output> {
    if let Some(script) = program.script().or(input.filter(|_| program.is("sh bash zsh ssh")).map(String::from)) {
        return of_script(&script, depth);
    }
    if let Some(outputs) = of_inner_command(program, input, depth) {
        return outputs;
    }
    let edits_in_place = program.is("sed perl") && (program.has_short('i') || program.has("--in-place"));
    if program.is(SILENT) || edits_in_place {
        return Vec::new();
    }
    vec![if program.is(PRINTERS) || prints_stored_file(program) || script_reads_file(program, input) {
        Output::File
    } else if program.is(SEARCHES) || program.is(LISTERS) {
        Output::Answer
    } else if program.is("git") {
        return program.git_subcommand().map_or(Some(Output::Report), |git| of_git(&git)).into_iter().collect();
    } else if program.is("journalctl") && program.has("-g --grep") {
        Output::Answer
    } else if is_query(program) {
        if program.has("--jq -q --query --template --json") { Output::Selection } else { Output::Query }
    } else {
        Output::Report
    }]
}

/// What `ssh host cat f`, `docker exec c grep x f` or `find -exec cat {} +` prints.
fn of_inner_command(program: &Program, input: Option<&str>, depth: usize) -> Option<Vec<Output>> {
    let needs = match &*program.name {
        "docker" | "podman" | "docker-compose" | "kubectl" | "oc" | "uv" | "poetry" | "conda" => "exec run x",
        "pnpm" | "yarn" | "mise" => "exec x dlx",
        "find" | "fd" => "-exec -execdir -x -X --exec",
        _ => "",
    };
    let from = if needs.is_empty() { 0 } else { program.texts().position(|text| is_among(text, needs))? + 1 };
    if !program.is(RUNNERS) || depth >= DEEPEST {
        return None;
    }
    (from..program.arguments.len()).take(MOST_OPTIONS).find_map(|at| {
        let outputs = if program.is("ssh su watch nix-shell adb") && program.arguments[at].text.contains(' ') {
            of_script(&program.arguments[at].text, depth)
        } else {
            // The search reaches a second runner's command by itself.
            let inner = Program::of(&program.arguments[at..]).filter(|inner| !inner.is(RUNNERS))?;
            of_program(&inner, input, depth + 1)
        };
        outputs.iter().any(|output| *output != Output::Report).then(|| unordered(outputs))
    })
}

fn of_git(git: &Program) -> Option<Output> {
    const SUMMARIES: &str = "--stat --shortstat --numstat --name-only --name-status --summary --no-patch -s --quiet";
    let asks_for_patch = git.has("-p -u --patch --patch-with-stat") || git.texts().any(|text| text.starts_with("-L"));
    let names_blob = git.operands().any(|text| text.contains(':'));
    Some(match &*git.name {
        "add" | "restore" | "mv" => return None,
        "cat-file" | "blame" | "annotate" | "format-patch" | "range-diff" | "archive" | "merge-tree" => Output::File,
        "show" if names_blob => Output::File,
        "show" | "diff" | "diff-tree" if !git.has(SUMMARIES) => Output::File,
        _ if asks_for_patch && git.is("show diff diff-tree log stash reflog") => Output::File,
        "clone" | "fetch" | "pull" | "push" | "commit" | "submodule" | "gc" | "bisect" | "lfs" => Output::Report,
        _ => Output::Answer,
    })
}

/// Files from archives, buckets and the web, and ShadowShield's own originals, which must never be shortened again.
fn prints_stored_file(program: &Program) -> bool {
    let is_file_address = |text: &str| {
        let path = text.split(['?', '#']).next().unwrap_or(text);
        let name = path.split_once("://").map_or(path, |(_, rest)| rest).split_once('/').map_or("", |(_, path)| path);
        let extension = name.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|(_, end)| end);
        extension.is_some_and(|end| end.starts_with(char::is_alphabetic))
            || ["://raw.", "/raw/", "/contents/", "file://", ".raw"].iter().any(|part| text.contains(part))
    };
    let names_us = |text: &str| text.contains("shadowshield");
    match &*program.name {
        "curl" | "wget" | "http" | "https" | "xh" | "irm" | "iwr" | "invoke-restmethod" | "invoke-webrequest" => {
            program.operands().any(|text| !text.contains(' ') && is_file_address(text))
        }
        "gh" | "glab" => program.has("diff gist") || (program.has("api") && program.operands().any(is_file_address)),
        "aws" => program.has("get-object get-file get-blob get-template") || (program.has("cp") && program.has("-")),
        "gsutil" | "gcloud" | "rclone" | "mc" | "hdfs" | "svn" | "hg" | "jj" => program.has("cat -cat diff show"),
        "az" => program.has("download"),
        "helm" => program.has("template show get"),
        "kubectl" | "oc" => program.has("diff kustomize") || program.texts().any(|text| text.ends_with("yaml")),
        "unzip" => program.has_short('p') || program.has_short('c'),
        "tar" => program.operands().next().is_some_and(|mode| mode.contains('O')) || program.has_short('O'),
        "gzip" | "gunzip" | "xz" | "bzip2" | "zstd" => program.has_short('c'),
        "gofmt" | "prettier" => !program.has("-l -w -c --check --write --list-different"),
        name if name.contains("::readall") => true,
        name => (names_us(name) || program.texts().any(names_us)) && program.has("expand show"),
    }
}

/// A program given on the command line or in a here-document, which reads a file and prints.
fn script_reads_file(program: &Program, input: Option<&str>) -> bool {
    const READS: &str = "open( read_text read_bytes readFile readTextFile createReadStream File.read IO.read \
        file_get_contents readfile readLines getsource fileinput Bun.file .json') .json\")";
    const PRINTS: &str = "print stdout console. puts echo readfile cat( dump";
    if !is_among(program.name.trim_end_matches(|sign: char| sign.is_ascii_digit() || sign == '.'), INTERPRETERS) {
        return false;
    }
    let loops_over_files = program.is("perl ruby") && (program.has_short('n') || program.has_short('p'));
    let has_any = |code: &str, parts: &str| parts.split(' ').any(|part| code.contains(part));
    let prints = |code: &str| has_any(code, PRINTS) || program.has("-p --print");
    loops_over_files
        || program.has("json.tool")
        || program.texts().chain(input).any(|code| has_any(code, READS) && prints(code))
}

fn is_query(program: &Program) -> bool {
    const WORK: &str = "logs log --log --log-failed build buildx pull push up exec watch install upgrade deploy tail";
    const QUESTIONS: &str = "view info show ls list outdated audit search metadata tree freeze why output";
    let first = program.operands().next().unwrap_or_default();
    (program.is(QUERIES) && !program.has(WORK) && !(program.is("docker podman kubectl") && program.has("run")))
        || (program.is(PACKAGE_MANAGERS) && is_among(first, QUESTIONS))
}

/// What comes out of `stage` when it is fed `input`.
fn piped(input: Vec<Output>, stage: &Stage, depth: usize) -> Vec<Output> {
    let (own, has_file) = (of_stage(stage, depth), input.contains(&Output::File));
    let Some(program) = Program::of(&stage.words) else { return own };
    let takes_names = program.opening.iter().any(|word| word.text == "xargs");
    let runs_printer = program.is("foreach-object %") && own.contains(&Output::File);
    if takes_names || runs_printer || own.is_empty() || program.is("get-content gc") {
        own
    } else if program.is(PAGERS) {
        unordered(input)
    } else if program.is(SEARCHES) || program.is("wc") {
        vec![Output::Answer]
    } else if has_file && own != [Output::Query] {
        vec![Output::File]
    } else if (program.is("jq") || program.has("json.tool")) && input == [Output::Query] {
        let selects = program.is("jq") && program.operands().any(|filter| filter != ".");
        vec![if selects { Output::Selection } else { Output::Query }]
    } else if program.is(FILTERS) || program.is("jq yq") || program.has("-c -e") {
        vec![Output::Answer]
    } else {
        own
    }
}
