//! What the parts of a command print. Taking something for a file only costs savings, so every rule leans that way.

use itertools::Itertools;

use super::files;
use super::program::{Program, is_among, is_assignment, joined};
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
/// Scripts within scripts are followed this far.
const DEEPEST: usize = 4;
/// A runner's command is looked for among this many arguments.
const MOST_OPTIONS: usize = 32;

/// One part of a command that prints something.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub output: Output,
    /// Set where `head -20` or the like bounds it.
    pub most_lines: Option<usize>,
    /// The command chose some lines by their place, bounded or not.
    pub is_excerpt: bool,
    /// A report's arguments may choose which entries of a log it prints.
    pub may_choose: bool,
}

/// What a part prints.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// One line that the command spells out: all of it, or its start up to a variable.
    Echo { start: String, is_whole: bool },
    /// A file's contents, which a model edits by exact match.
    File,
    /// The contents of a file whose name shows that it is no saved output.
    Source,
    /// A unified diff, from its first line.
    Diff,
    /// What a search or filter chose. Every line is part of the answer, whatever it looks like.
    Matches,
    /// The same, chosen from a program's own output, so that it is no file's.
    Filtered,
    /// Names and facts of files, commits or processes.
    Listing,
    /// A service's answer, which may be JSON.
    Query,
    /// A service's answer, of which the command chose the fields.
    Selection,
    /// Any other program's output, such as a build's or a test run's.
    Report,
}

impl Output {
    /// Whether it must stay exact.
    pub fn is_file(&self) -> bool {
        matches!(self, Self::File | Self::Source | Self::Diff)
    }

    /// Whether a search or filter chose its lines.
    pub fn is_chosen(&self) -> bool {
        matches!(self, Self::Matches | Self::Filtered)
    }
}

impl Part {
    /// With the bounds that `program` puts on its lines.
    fn printed_by(program: &Program, output: Output) -> Self {
        Self { most_lines: files::most_lines(program), is_excerpt: files::chooses_lines(program), ..output.into() }
    }
}

impl From<Output> for Part {
    fn from(output: Output) -> Self {
        let most_lines = matches!(output, Output::Echo { .. }).then_some(1);
        Self { output, most_lines, is_excerpt: false, may_choose: false }
    }
}

fn only(output: Output) -> Vec<Part> {
    vec![output.into()]
}

fn has_file(parts: &[Part]) -> bool {
    parts.iter().any(|part| part.output.is_file())
}

pub fn of_list(pipelines: &[Pipeline], depth: usize) -> Vec<Part> {
    let of_pipeline = |stages: &Pipeline| {
        let first = of_stage(&stages[0], depth);
        let parts = stages[1..].iter().fold(first, |input, stage| piped(input, stage, depth));
        if stages.last().is_some_and(|last| last.is_redirected) { Vec::new() } else { parts }
    };
    pipelines.iter().flat_map(of_pipeline).collect()
}

fn of_script(script: &str, depth: usize) -> Vec<Part> {
    let pipelines = syntax::parse(script).filter(|_| depth < DEEPEST);
    pipelines.map_or_else(|| only(Output::File), |pipelines| of_list(&pipelines, depth + 1))
}

fn of_stage(stage: &Stage, depth: usize) -> Vec<Part> {
    if !stage.body.is_empty() {
        let parts = of_list(&stage.body, depth);
        return if stage.is_loop { repeated(parts) } else { parts };
    }
    let reads_file = || has_file(&of_list(&stage.substitutions, depth));
    match Program::of(&stage.words) {
        // `x=$(cat f)` is there to be printed later.
        None => reads_file().then(|| Output::File.into()).into_iter().collect(),
        Some(program) if program.is("echo printf write-output write-host") => {
            let inner = of_list(&stage.substitutions, depth);
            let output = if has_file(&inner) { Some(Output::File) } else { echoed(&program) };
            // What a search found may take any number of lines.
            let searches = inner.into_iter().filter(|part| part.output.is_chosen() && output != Some(Output::File));
            output.clone().map(Part::from).into_iter().chain(searches).collect()
        }
        Some(program) => of_program(&program, stage.input.as_deref(), depth),
    }
}

/// Parts that run any number of times, so that their order and their bounds say nothing.
fn repeated(parts: Vec<Part>) -> Vec<Part> {
    let unbounded = |part: Part| Part { most_lines: None, ..without_place(part) };
    // Twice round, each kind stands on both sides of every other.
    let kinds: Vec<_> = parts.into_iter().map(unbounded).unique().collect();
    if kinds.len() > 1 { [kinds.clone(), kinds].concat() } else { kinds }
}

/// An echo that may be missing or repeated marks no place.
fn without_place(part: Part) -> Part {
    if let Output::Echo { .. } = part.output { Part { output: Output::Listing, ..part } } else { part }
}

fn echoed(program: &Program) -> Option<Output> {
    let words = &program.arguments[program.texts().take_while(|text| is_among(text, "-e -E")).count()..];
    let literal = words.iter().take_while(|word| word.expands_at.is_none()).count();
    let mut start = joined(&words[..literal]);
    if let Some(Word { text, expands_at: Some(at) }) = words.get(literal) {
        start.extend([if literal > 0 { " " } else { "" }, &text[..*at]]);
    }
    let start = start.trim_start_matches("\\n").trim_end_matches("\\n").trim_matches('\n');
    if start.contains(['\\', '\n']) || program.has("-n") || (program.is("printf") && start.contains('%')) {
        return Some(Output::Listing);
    }
    if start.trim().is_empty() {
        return (literal < words.len()).then_some(Output::Matches);
    }
    Some(Output::Echo { start: start.into(), is_whole: literal == words.len() })
}

fn of_program(program: &Program, input: Option<&str>, depth: usize) -> Vec<Part> {
    if let Some(script) = program.script().or(input.filter(|_| program.is("sh bash zsh ssh")).map(String::from)) {
        return of_script(&if asks_for_steps(program) { format!("set -x\n{script}") } else { script }, depth);
    }
    if let Some(parts) = of_inner_command(program, input, depth) {
        return parts;
    }
    if asks_for_steps(program) {
        return only(Output::Matches);
    }
    let edits_in_place = program.is("sed perl") && (program.has_short('i') || program.has("--in-place"));
    if program.is(SILENT) || edits_in_place {
        return Vec::new();
    }
    if program.is(PRINTERS) {
        let output = if files::names_only_source(program) { Output::Source } else { Output::File };
        return vec![Part::printed_by(program, output)];
    }
    let may_print_file = files::script_reads_file(program, input) || files::script_names_file(program);
    only(if files::script_selects(program, input) {
        Output::Filtered
    } else if may_print_file || files::prints_stored_file(program) {
        Output::File
    } else if program.is(SEARCHES) || filters_entries(program) {
        Output::Matches
    } else if program.is(LISTERS) {
        Output::Listing
    } else if program.is("git") {
        let output = program.git_subcommand().map_or(Some(Output::Report), |git| of_git(&git));
        return output.into_iter().map(Part::from).collect();
    } else if is_query(program) {
        let selects =
            program.has("--jq --query --template --json") || (program.is("gh glab") && program.has("-q view"));
        if selects { Output::Selection } else { Output::Query }
    } else if asks_for_json(program) {
        Output::Selection
    } else {
        return vec![Part { may_choose: !prints_whole_log(program), ..Output::Report.into() }];
    })
}

/// Whether the arguments say only what to run, or whose log to print and how much of it. Any other may be a query.
fn prints_whole_log(program: &Program) -> bool {
    const LAUNCHERS: &str = "node deno python python3 ruby php java dotnet sh bash make just npx";
    const EXTENT: &str = "-f --follow -n --tail --lines --since --since-time --until -b -t --timestamps -p --previous \
        -u --unit --user -c --container --all-containers --namespace --context -l --selector -a --app --build \
        --no-pager --no-color --no-log-prefix";
    if program.is(LAUNCHERS) || program.is(PACKAGE_MANAGERS) {
        return program.texts().filter(|text| !is_among(text, "run -jar -m")).count() <= 1;
    }
    let texts: Vec<_> = program.texts().collect();
    let is_extent = |(at, text): (usize, &&str)| match text.split('=').next() {
        Some(option) if option.starts_with('-') => is_among(option, EXTENT),
        _ => !is_assignment(text) || (at > 0 && is_among(texts[at - 1], "-l --selector")),
    };
    texts.is_empty()
        || ((program.is("journalctl") || program.has("logs up")) && texts.iter().enumerate().all(is_extent))
}

/// A trace or a dry run, whose steps are the answer.
fn asks_for_steps(program: &Program) -> bool {
    let traces = program.is("sh bash zsh set")
        && program.texts().next().is_some_and(|it| it.starts_with('-') && !it.starts_with("--") && it.contains('x'));
    traces || (program.is("make gmake ninja") && program.has("-n --dry-run --just-print"))
}

fn filters_entries(program: &Program) -> bool {
    (program.is("journalctl") && program.has("-g --grep"))
        || (program.is("aws stern logcli wrangler") && program.has("--filter-pattern --include query --search"))
}

fn asks_for_json(program: &Program) -> bool {
    const OPTIONS: &str = "-o -f --output --format --output-format";
    let words: Vec<_> = program.texts().flat_map(|text| text.splitn(2, '=')).collect();
    program.has("--json") || words.windows(2).any(|pair| is_among(pair[0], OPTIONS) && pair[1] == "json")
}

/// What `ssh host cat f`, `docker exec c grep x f` or `find -exec cat {} +` prints.
fn of_inner_command(program: &Program, input: Option<&str>, depth: usize) -> Option<Vec<Part>> {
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
        let parts = if program.is("ssh su watch nix-shell adb") && program.arguments[at].text.contains(' ') {
            of_script(&program.arguments[at].text, depth)
        } else {
            // The search reaches a second runner's command by itself.
            let inner = Program::of(&program.arguments[at..]).filter(|inner| !inner.is(RUNNERS))?;
            of_program(&inner, input, depth + 1)
        };
        parts.iter().any(|part| part.output != Output::Report).then(|| repeated(parts))
    })
}

fn of_git(git: &Program) -> Option<Output> {
    const SUMMARIES: &str = "--stat --shortstat --numstat --name-only --name-status --summary --no-patch -s --quiet";
    const WORK: &str =
        "clone fetch pull push commit checkout switch worktree merge rebase reset submodule gc bisect lfs";
    let asks_for_patch = git.has("-p -u --patch --patch-with-stat") || git.texts().any(|text| text.starts_with("-L"));
    let names_blob = git.operands().any(|text| text.contains(':'));
    Some(match &*git.name {
        "add" | "restore" | "mv" => return None,
        "cat-file" | "blame" | "annotate" | "format-patch" | "range-diff" | "archive" | "merge-tree" => Output::File,
        "show" if names_blob => Output::File,
        "diff" if git.has("--word-diff --color-words --ext-diff") => Output::File,
        "diff" if asks_for_patch || !git.has(SUMMARIES) => Output::Diff,
        // It may be given a blob's hash.
        "show" | "diff-tree" if !git.has(SUMMARIES) => Output::File,
        _ if asks_for_patch && git.is("show diff-tree log stash reflog") => Output::File,
        "grep" => Output::Matches,
        _ if git.is("log show") && git.has("--format --pretty --grep") => Output::Matches,
        _ if git.is(WORK) => Output::Report,
        _ => Output::Listing,
    })
}

fn is_query(program: &Program) -> bool {
    const WORK: &str = "logs log --log --log-failed build buildx pull push up exec watch install upgrade deploy tail";
    const QUESTIONS: &str = "view info show ls list outdated audit search metadata tree freeze why output";
    let first = program.operands().next().unwrap_or_default();
    (program.is(QUERIES) && !program.has(WORK) && !(program.is("docker podman kubectl") && program.has("run")))
        || (program.is(PACKAGE_MANAGERS) && is_among(first, QUESTIONS))
}

/// What comes out of `stage` when it is fed `input`.
fn piped(input: Vec<Part>, stage: &Stage, depth: usize) -> Vec<Part> {
    let own = of_stage(stage, depth);
    let Some(program) = Program::of(&stage.words) else { return own };
    let is = |parts: &[Part], output: Output| matches!(parts, [part] if part.output == output);
    let takes_names = program.opening.iter().any(|word| word.text == "xargs");
    let runs_printer = program.is("foreach-object %") && has_file(&own);
    if takes_names || runs_printer || own.is_empty() || program.is("get-content gc") {
        return own;
    }
    if program.is(PAGERS) {
        let (most_lines, is_excerpt) = (files::most_lines(&program), files::chooses_lines(&program));
        let paged = |mut part: Part| {
            if part.output == Output::Diff && !program.is("head cat tee") {
                part.output = Output::File;
            }
            part.is_excerpt |= is_excerpt;
            Part { most_lines: most_lines.or(part.most_lines), ..without_place(part) }
        };
        return input.into_iter().map(paged).collect();
    }
    let is_own = |part: &Part| matches!(part.output, Output::Report | Output::Listing | Output::Filtered);
    let chosen = if !input.is_empty() && input.iter().all(is_own) { Output::Filtered } else { Output::Matches };
    let prettifies_matches = matches!(&input[..], [part] if part.output.is_chosen()) && is(&own, Output::Report);
    let counts_lines = program.is("uniq") && program.has_short('c');
    let output = if program.is("wc") {
        Output::Listing
    } else if program.is(SEARCHES) {
        chosen
    } else if counts_lines || (has_file(&input) && files::script_selects(&program, None)) {
        Output::Filtered
    } else if has_file(&input) && !is(&own, Output::Query) {
        Output::File
    } else if (program.is("jq") || program.has("json.tool")) && is(&input, Output::Query) {
        let selects = program.is("jq") && program.operands().any(|filter| filter != ".");
        // A raw string may be a stored document.
        match (selects, program.has_short('r') || program.has("--raw-output")) {
            (true, true) => Output::Matches,
            (true, false) => Output::Selection,
            (false, _) => Output::Query,
        }
    } else if program.is(FILTERS) || program.is("jq yq") || program.has("-c -e") || prettifies_matches {
        chosen
    } else {
        return own;
    };
    let part = Part::printed_by(&program, output);
    vec![Part { is_excerpt: part.is_excerpt || input.iter().any(|part| part.is_excerpt), ..part }]
}
