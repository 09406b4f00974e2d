//! Paths and scripts that an instruction file names and the project no longer has.
//!
//! A false alarm costs trust, so a name counts as stale only if nothing in the project could be meant by it.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::Gitignore;
use once_cell::sync::Lazy;
use regex::Regex;
use serde_json::Value;

use super::{Finding, FindingKind};
use crate::prose::{self, Reference, ReferenceKind};

/// In a larger project nothing is called stale, since the walk would take too long.
const MAX_ENTRIES: usize = 200_000;
/// Folders whose content comes and goes, whether or not git ignores it.
const GENERATED: &[&str] =
    &["node_modules", "target", "dist", "build", "out", "coverage", ".venv", "venv", ".git", "tmp"];
const EXTENSIONS: &str = "md mdc mdx rst js mjs cjs jsx ts mts tsx vue svelte py rs go java kt rb php c h cc cpp cs swift \
    sh sql css scss html toml yaml yml json proto";

/// What a project has.
pub struct Index {
    root: PathBuf,
    /// Every file and folder that git would not ignore, by its last name.
    paths: HashMap<OsString, Vec<PathBuf>>,
    ignored: Vec<Gitignore>,
    /// The scripts of all its manifests, by the program that runs them. `None` if they cannot all be known.
    scripts: HashMap<Runner, Option<HashSet<String>>>,
    is_complete: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Runner {
    Npm,
    Make,
    Just,
}

impl Index {
    pub fn of(root: &Path) -> Self {
        let (paths, scripts) = Default::default();
        let mut index = Self { root: root.to_owned(), paths, ignored: Vec::new(), scripts, is_complete: true };
        let mut walk = WalkBuilder::new(root);
        walk.hidden(false).require_git(false).git_global(false).parents(false);
        walk.filter_entry(|entry| {
            entry.depth() == 0 || ![".git", "node_modules"].iter().any(|it| entry.file_name() == *it)
        });
        for (count, entry) in walk.build().flatten().enumerate() {
            if count == MAX_ENTRIES {
                index.is_complete = false;
                break;
            }
            let (name, path) = (entry.file_name(), entry.path());
            let runner = match name.to_str().unwrap_or_default() {
                "package.json" => Some(Runner::Npm),
                "Makefile" | "makefile" | "GNUmakefile" => Some(Runner::Make),
                "justfile" | "Justfile" | ".justfile" => Some(Runner::Just),
                _ => None,
            };
            if let Some(runner) = runner.filter(|_| path.is_file()) {
                let found = fs::read_to_string(path).ok().and_then(|text| scripts_in(runner, &text));
                let known = index.scripts.entry(runner).or_insert_with(|| Some(HashSet::new()));
                *known = known.take().zip(found).map(|(mut known, found)| {
                    known.extend(found);
                    known
                });
            } else if name == ".gitignore" && path.is_file() {
                index.ignored.push(Gitignore::new(path).0);
            }
            index.paths.entry(name.to_owned()).or_default().push(path.strip_prefix(root).unwrap_or(path).to_owned());
        }
        index
    }

    /// Whether `named` could be a path from `folder`, from the root or from any folder between, or a generated one.
    fn has_path(&self, folder: &Path, named: &str) -> bool {
        let relative = Path::new(named.trim_start_matches("./"));
        let Some(from_folder) = normalize(&folder.join(relative)) else { return true };
        let is_ignored = |path: &Path| {
            let within = |rules: &&Gitignore| self.root.join(path).starts_with(rules.path());
            let matches = |rules: &Gitignore| {
                [false, true]
                    .iter()
                    .any(|&is_folder| rules.matched_path_or_any_parents(self.root.join(path), is_folder).is_ignore())
            };
            self.ignored.iter().filter(within).any(matches)
        };
        let is_tail = |path: &Path| {
            let same_name = path.file_name().and_then(|name| self.paths.get(name));
            same_name.into_iter().flatten().any(|known| known.ends_with(path))
        };
        // An import leaves out its extension, or names the compiled file.
        let mut spellings = EXTENSIONS.split(' ').filter(|_| relative.extension().is_none_or(|it| it == "js"));
        relative.iter().any(|part| GENERATED.iter().any(|generated| part == *generated))
            || [Some(from_folder), normalize(relative)]
                .iter()
                .flatten()
                .any(|path| self.root.join(path).exists() || is_ignored(path))
            || is_tail(relative)
            || spellings.any(|extension| is_tail(&relative.with_extension(extension)))
    }

    /// Whether `text` names a file or folder, and not a package, a branch, a route or a media type.
    fn is_path(&self, text: &str) -> bool {
        static PLAIN: Lazy<Regex> = Lazy::new(|| Regex::new(r"^[\w.][\w./-]*$").expect("a pattern"));
        static PLACEHOLDER: Lazy<Regex> = Lazy::new(|| {
            Regex::new(r"(?i:(^|[/_.-])(foo|bar|baz|my|your|xxx+|path/to)([/_.-]|$))|NNN|YYYY|\.\.\.")
                .expect("a pattern")
        });
        let first = text.split('/').next().unwrap_or_default();
        let extension = Path::new(text).extension().and_then(|extension| extension.to_str());
        let is_file = extension.is_some_and(|extension| EXTENSIONS.split(' ').any(|known| known == extension));
        let is_host = first.len() < text.len() && first.trim_start_matches('.').contains('.');
        let is_anchored = matches!(first, "." | "..") || self.root.join(first).is_dir() || text.ends_with('/');
        // Alone, `res.json` and `Node.js` are no files.
        let is_named = is_file
            && (first != text || !matches!(extension, Some("js" | "json" | "c" | "h" | "html" | "sql" | "css" | "go")));
        PLAIN.is_match(text) && !PLACEHOLDER.is_match(text) && !is_host && (is_named || (is_anchored && first != text))
    }
}

fn scripts_in(runner: Runner, text: &str) -> Option<HashSet<String>> {
    if runner == Runner::Npm {
        let manifest: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        // Yarn, pnpm and Bun also run the programs of dependencies.
        let tables = ["scripts", "dependencies", "devDependencies"].iter().filter_map(|key| manifest[key].as_object());
        return Some(tables.flat_map(|table| table.keys().cloned()).collect());
    }
    let mut names = HashSet::new();
    for line in text.lines().filter(|line| !line.starts_with([' ', '\t', '#'])) {
        let head = line.split_once(':').map_or("", |(head, _)| head);
        let brings_more = ["include ", "-include ", "import", "mod "].iter().any(|word| line.starts_with(word));
        if brings_more || (runner == Runner::Make && head.contains(['%', '$']) && !head.contains('=')) {
            return None;
        }
        names.extend(head.split_whitespace().map(|name| name.trim_start_matches('@').to_owned()));
    }
    Some(names)
}

/// `path` without `.` and `..`. `None` if it leaves the folder that it starts in.
pub fn normalize(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut plain, part| match part {
        Component::Normal(name) => Some(plain.join(name)),
        Component::CurDir => Some(plain),
        Component::ParentDir => plain.pop().then_some(plain),
        _ => None,
    })
}

/// The stale names in the instruction file at `path`.
pub fn stale(index: &Index, path: &Path, text: &str) -> Vec<Finding> {
    static SCRIPT: Lazy<Regex> = Lazy::new(|| {
        let runner = r"(?:npm|pnpm|yarn|bun) run(?:-script)?|yarn|pnpm|make|just";
        Regex::new(&format!(r"(?:^|[;&|$] *)({runner}) +(\w[\w:.-]*)(?:\s|;|$)")).expect("a pattern")
    });
    static PROGRAM: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"(?:^|[;&|$] *)(?:(?:ba|z)?sh |node |python3? |source )? *([\w.][\w.-]*/[\w./-]+)(?:\s|;|$)")
            .expect("a pattern")
    });
    static NOT_A_CLAIM: Lazy<Regex> = Lazy::new(|| {
        let words = "e\\.g|example|such as|like|if|no|not|don.t|never|avoid|instead|new|creat\\w+|generat\\w+|writ\\w+|sav\\w+|\
            outputs?|produc\\w+|removed|deleted|renamed|named|formerly|legacy|optional|ignored|gitignored";
        Regex::new(&format!(r"(?i)\b({words})\b")).expect("a pattern")
    });
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut findings = Vec::new();
    for Reference { kind, range, sentence, line } in prose::references(text).into_iter().filter(|_| index.is_complete) {
        let written = &text[range.clone()];
        let mut report = |kind, part: Range<usize>, message| {
            findings.push(Finding { kind, line, range: range.start + part.start..range.start + part.end, message });
        };
        let is_command = kind == ReferenceKind::Command || (kind == ReferenceKind::Code && written.contains(' '));
        let programs = PROGRAM.captures_iter(written).filter_map(|found| found.get(1)).filter(|_| is_command);
        let whole = written.split(['#', ':']).next().filter(|_| !is_command && !written.contains("://"));
        let paths = programs.map(|found| found.range()).chain(whole.map(|named| 0..named.len()));
        // A sentence about a file that is yet to be made, or must not be, does not say that it exists.
        let claims =
            kind == ReferenceKind::Link || is_command || !NOT_A_CLAIM.is_match(&text[sentence.start..range.start]);
        for part in paths.filter(|_| claims) {
            let named = &written[part.clone()];
            let is_path = index.is_path(named) && (kind != ReferenceKind::Word || named.contains('/'));
            if is_path && !index.has_path(folder, named) {
                report(FindingKind::MissingPath, part, format!("`{named}` is not in the project."));
            }
        }
        for found in SCRIPT.captures_iter(written).filter(|_| is_command) {
            let (program, Some(name)) = (&found[1], found.get(2)) else { continue };
            let (runner, manifest) = match program {
                "make" => (Runner::Make, "Makefile has a target"),
                "just" => (Runner::Just, "justfile has a recipe"),
                _ => (Runner::Npm, "package.json has a script"),
            };
            // Without "run", only a name with a colon cannot be one of the program's own commands.
            let is_script = runner != Runner::Npm
                || program.starts_with("npm")
                || name.as_str().contains(':')
                || program.starts_with("pnpm run");
            let known = index.scripts.get(&runner).and_then(Option::as_ref);
            if is_script && known.is_some_and(|known| !known.contains(name.as_str())) {
                report(FindingKind::MissingScript, name.range(), format!("No {manifest} `{}`.", name.as_str()));
            }
        }
    }
    findings
}
