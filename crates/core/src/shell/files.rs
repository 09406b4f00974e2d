//! The ways in which a program prints a file, other than by being `cat` or one of its kin, and how much of it.

use super::program::{Program, is_among};

const INTERPRETERS: &str = "python py node nodejs deno bun tsx ruby perl php lua rscript";
const SOURCE_EXTENSIONS: &str = "c h cc cpp hpp cs css scss go mod java kt swift js jsx mjs cjs ts tsx vue svelte json \
    toml yaml yml ini cfg xml html py rb rs php sh sql gradle proto tf";

/// Whether every file that a printer is given is source or configuration.
pub fn names_only_source(program: &Program) -> bool {
    let is_source = |name: &str| name.rsplit_once('.').is_some_and(|(_, end)| is_among(end, SOURCE_EXTENSIONS));
    let mut names = program.operands().skip(usize::from(program.is("sed"))).filter(|name| name.parse::<u32>().is_err());
    program.is("cat head tail sed nl get-content gc") && names.next().is_some_and(is_source) && names.all(is_source)
}

/// Whether a printer or pager passes on only some of its lines.
pub fn chooses_lines(program: &Program) -> bool {
    let is_bound =
        |text: &str| is_among(&text.to_ascii_lowercase(), "-totalcount -head -tail -first -last -skip -index");
    program.is("head tail awk gawk")
        || (program.is("sed")
            && (program.has_short('n') || program.operands().next().is_some_and(|script| script.ends_with(['q', 'd']))))
        || (program.is("get-content gc select-object select") && program.texts().any(is_bound))
}

/// How many lines `head -20`, `tail -n 5` or `sed -n 5,9p` prints at most.
pub fn most_lines(program: &Program) -> Option<usize> {
    let is_one_file = |name: &&str| !name.contains(['*', '?', '{', '[', '$']) && !name.is_empty();
    let texts: Vec<_> = program.texts().collect();
    let count = |text: &str| text.parse::<usize>().ok().filter(|_| !text.starts_with('+'));
    let (lines, files) = match (&*program.name, &texts[..]) {
        ("head" | "tail", ["-n", lines, files @ ..]) => (count(lines)?, files),
        ("head" | "tail", [option, files @ ..]) if option.starts_with('-') => (count(&option[1..])?, files),
        ("head" | "tail", files) => (10, files),
        ("sed", ["-n", script, files @ ..]) => {
            let (first, last) = script.strip_suffix('p')?.split_once(',')?;
            (count(last)?.saturating_sub(count(first)?).checked_add(1)?, files)
        }
        _ => return None,
    };
    let is_repeated = program.opening.iter().any(|word| word.text == "xargs");
    let has_expansion = program.arguments.iter().any(|word| word.expands_at.is_some());
    (files.len() <= 1 && files.iter().all(is_one_file) && !is_repeated && !has_expansion).then_some(lines)
}

/// Files from archives, buckets and the web, and ShadowShield's own originals, which must never be shortened again.
pub fn prints_stored_file(program: &Program) -> bool {
    const FILE_SIGNS: &str = "://raw. /raw/ /contents/ file:// unpkg jsdelivr package.json package-lock.json config.json \
        composer.json manifest.json schema.json rc.json settings.json";
    let is_file_address = |text: &str| {
        let path = text.split(['?', '#']).next().unwrap_or(text);
        let name = path.split_once("://").map_or(path, |(_, rest)| rest).split_once('/').map_or("", |(_, path)| path);
        let extension = name.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|(_, end)| end);
        // Many services end their addresses in `.json`.
        extension.is_some_and(|end| end.starts_with(char::is_alphabetic) && end != "json")
            || FILE_SIGNS.split(' ').any(|part| text.contains(part))
    };
    let names_us = |text: &str| text.contains("shadowshield");
    match &*program.name {
        "curl" | "wget" | "http" | "https" | "xh" | "irm" | "iwr" | "invoke-restmethod" | "invoke-webrequest" => {
            !saves_download(program) && program.operands().any(|text| !text.contains(' ') && is_file_address(text))
        }
        "gh" | "glab" => program.has("diff gist") || (program.has("api") && program.operands().any(is_file_address)),
        "aws" => program.has("get-object get-file get-blob get-template") || (program.has("cp") && program.has("-")),
        "gsutil" | "gcloud" | "rclone" | "mc" | "hdfs" | "svn" | "hg" | "jj" => program.has("cat -cat diff show"),
        "az" => program.has("download"),
        "helm" => program.has("template show get"),
        "kubectl" | "oc" => {
            program.has("diff kustomize")
                || program.texts().any(|text| text.ends_with("yaml") || text.contains("{.data"))
        }
        "unzip" => program.has_short('p') || program.has_short('c'),
        "tar" => program.operands().next().is_some_and(|mode| mode.contains('O')) || program.has_short('O'),
        "gzip" | "gunzip" | "xz" | "bzip2" | "zstd" => program.has_short('c'),
        "gofmt" | "prettier" => !program.has("-l -w -c --check --write --list-different"),
        name if name.contains("::readall") => true,
        name => (names_us(name) || program.texts().any(names_us)) && program.has("expand show"),
    }
}

/// `curl -o a.tar.gz`, with one address.
fn saves_download(program: &Program) -> bool {
    let texts: Vec<_> = program.texts().collect();
    let is_saved = |pair: &[&str]| is_among(pair[0], "-o --output") && pair[1] != "-" && !pair[1].starts_with("/dev/");
    program.is("curl")
        && texts.windows(2).any(is_saved)
        && texts.iter().filter(|text| text.contains("://")).count() == 1
}

/// A Python script that parses JSON prints values that it chose, unless it also handles raw text or a notebook's source.
pub fn script_selects(program: &Program, input: Option<&str>) -> bool {
    const RAW: [&str; 6] = ["dump", ".read(", "read_text", "readlines", "write(", "source"];
    let selects = |code: &str| code.contains("json.load") && !RAW.iter().any(|raw| code.contains(raw));
    is_interpreter(program) && program.texts().chain(input).any(selects)
}

/// A script that is given a document, which it may print.
pub fn script_names_file(program: &Program) -> bool {
    let extension = |name: &'_ str| name.rsplit_once('.').map_or(String::new(), |(_, end)| end.to_ascii_lowercase());
    let is_script = |name: &str| is_among(&extension(name), "sh py js mjs rb pl ps1");
    let runs_script = is_script(&program.name)
        || (is_interpreter(program) || program.is("sh bash")) && program.texts().next().is_some_and(is_script);
    runs_script && program.operands().any(|name| is_among(&extension(name), "log txt md csv tsv out"))
}

fn is_interpreter(program: &Program) -> bool {
    is_among(program.name.trim_end_matches(|sign: char| sign.is_ascii_digit() || sign == '.'), INTERPRETERS)
}

/// A program given on the command line or in a here-document, which reads a file and prints.
pub fn script_reads_file(program: &Program, input: Option<&str>) -> bool {
    const READS: &str = "open( read_text read_bytes readFile readTextFile createReadStream File.read IO.read \
        file_get_contents readfile readLines getsource fileinput Bun.file .json') .json\")";
    const PRINTS: &str = "print stdout console. puts echo readfile cat( dump";
    if !is_interpreter(program) {
        return false;
    }
    let loops_over_files = program.is("perl ruby") && (program.has_short('n') || program.has_short('p'));
    let has_any = |code: &str, parts: &str| parts.split(' ').any(|part| code.contains(part));
    let prints = |code: &str| has_any(code, PRINTS) || program.has("-p --print");
    loops_over_files
        || program.has("json.tool")
        || program.texts().chain(input).any(|code| has_any(code, READS) && prints(code))
}
