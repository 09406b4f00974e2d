//! The templates of the lines in which known tools report success or progress. A template accounts for the whole line,
//! so a line with anything more in it matches none. [`pattern`](super::pattern) explains the notation.

use once_cell::sync::Lazy;

use super::line::Role::{self, Passed, PassedFile, Progress, Skipped, Start};
use super::pattern::Pattern;

/// The first template that matches decides.
const TEMPLATES: &[(Role, &str)] = &[
    // Vitest, Jest, Mocha, node:test, Playwright and Bun
    (Skipped, "{✓|↓} <text> skipped){| <d>}"),
    (Skipped, "✔ <text> # {SKIP|TODO}{| <text>}"),
    (PassedFile, "✓ <text> (<n> {test|tests}){| <d>}"),
    (Passed, "{✓|✔|√|(pass)} <title>"),
    (Skipped, "{○ skipped|↓|(skip)} <title>"),
    (PassedFile, "PASS {|<w> }<w>.{js|jsx|ts|tsx|mjs|cjs}{| (<d>)}"),
    // TAP
    (Skipped, "ok <n> <text> # {SKIP|skip|TODO}{| <text>}"),
    (Passed, "ok <n> {- |}<title>"),
    (Start, "# Subtest: <title>"),
    // Go
    (Start, "=== {RUN|PAUSE|CONT|NAME} <name>"),
    (Passed, "--- PASS: <name> (<d>)"),
    (Skipped, "--- SKIP: <name> (<d>)"),
    // Cargo and unittest
    (Passed, "test <name>{| - should panic| - <text>(line <n>)| - <text>(line <n>) - compile} ... ok"),
    (Passed, "test<w> (<w>) ... ok"),
    (Skipped, "test{ <name>|<w> (<w>)} ... {ignored|skipped}{|<text>}"),
    (Passed, "PASS [{ |}<d>] {|(<n>/<n>) |( <n>/<n>) }<w> <name>"),
    // GoogleTest and CTest
    (Start, "[ RUN ] <name>"),
    (Passed, "[ OK ] <name> (<d>)"),
    (Skipped, "[ SKIPPED ] <name> (<d>)"),
    (Start, "Start <n>: <name>"),
    (Passed, "<n>/<n> Test #<n>: <name> <bar> Passed <d>"),
    // Maven, Gradle and .NET
    (Start, "[INFO] Running <name>"),
    (PassedFile, "[INFO] Tests run: <n>, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: <d> {-|--} in <name>"),
    (Passed, "<w> > <title> PASSED"),
    (Passed, "Passed <name> [<d>]"),
    (Progress, "{[INFO] |}Downloading from <w>: <w>"),
    (Progress, "{[INFO] |}Downloaded from <w>: <w> (<size> at <size>/s)"),
    // Any other task that did not run may be the tests.
    (Progress, "> Task :<w>{| UP-TO-DATE| FROM-CACHE|Resources NO-SOURCE}"),
    // Cargo and Go
    (Progress, "{Compiling|Checking|Downloading|Downloaded|Documenting|Fresh} <w> v<version>{| (<w>/<w>)}"),
    (Progress, "go: downloading <w> v<version>"),
    // pip, uv and setuptools
    (Progress, "Collecting <package>{| (from <w>)| (from <w> <w> (line <n>))}"),
    (Progress, "{Downloading|Using cached} <w> (<size>)"),
    (Progress, "<bar> <n>/<size> {<size>/s|?} {eta |}<n>:<n>:<n>"),
    // Without "(from", it answers what was asked for.
    (Progress, "Requirement already satisfied: <w> in <w> (from <text>) (<n>{|<w>})"),
    (Progress, "{copying <w> ->|byte-compiling <w> to} <w>"),
    // npm and pnpm
    (
        Progress,
        "npm http fetch GET {200|304} <w> <d>{| (cache hit)| (cache miss)| (cache updated)| (cache revalidated)}",
    ),
    (Progress, "npm http cache <w> <d> (cache hit)"),
    (Progress, "npm timing <w> Completed in <d>"),
    (Progress, "Progress: resolved <n>, reused <n>, downloaded <n>, added <n>"),
    // apt and apk
    (Progress, "Get:<n> <w>://<text> [<size>]"),
    (Progress, "Hit:<n> <w> <w> InRelease"),
    (Progress, "Selecting previously unselected package <w>."),
    (Progress, "{Preparing to unpack <w>|Unpacking <w> (<w>)|Unpacking <w> (<w>) over (<w>)} ..."),
    (Progress, "{Setting up|Processing triggers for} <w> (<w>) ..."),
    (Progress, "(<n>/<n>) Installing <w> (<w>)"),
    // CMake, Ninja and Kbuild
    (Progress, "[{ <n>%|100%|<n>/<n>}] {Building <w> object <w>.o|Building <w> object <w>.obj|Built target <w>}"),
    (Progress, "[{ <n>%|100%|<n>/<n>}] Linking <w> {executable|static library|shared library} <w>"),
    (Progress, "-- Performing Test <w>{| - Success}"),
    (Progress, "-- Looking for <w>{| - found}"),
    (Progress, "-- Detecting <w> {compiler ABI info|compile features}{| - done}"),
    (Progress, "{CC|CXX|AR|LD|CCLD} <w>.{o|lo|a|la}"),
    // Docker, Git, Terraform and unzip
    (Progress, "<hex>: {Pulling fs layer|Waiting|Verifying Checksum|Download complete|Pull complete|Already exists}"),
    (Progress, "{remote: |}{Counting|Compressing} objects: <n>% (<n>/<n>){|, done.}"),
    (Progress, "{Receiving objects|Resolving deltas|Updating files}: <n>% (<n>/<n>){|, done.}"),
    (Progress, "<w>: Still {creating|modifying|destroying|reading}... [<text> elapsed]"),
    (Progress, "inflating: <w>"),
];

/// A pattern, after the numbers of its template and of its choice.
type Numbered = (usize, usize, Pattern);

static PATTERNS: Lazy<Vec<Numbered>> = Lazy::new(|| {
    let patterns = |(template, (_, text)): (usize, &(Role, &str))| {
        Pattern::all_of(text).into_iter().enumerate().map(move |(choice, pattern)| (template, choice, pattern))
    };
    TEMPLATES.iter().enumerate().flat_map(patterns).collect()
});

/// The patterns that a line may match, by its first byte.
static CANDIDATES: Lazy<Vec<Vec<&Numbered>>> = Lazy::new(|| {
    let mut candidates = vec![Vec::new(); 256];
    for entry in PATTERNS.iter() {
        let bytes = entry.2.first_byte().map_or(0..=u8::MAX, |first| first..=first);
        bytes.for_each(|byte| candidates[usize::from(byte)].push(entry));
    }
    candidates
});

/// A line that one of the templates accounts for.
#[derive(Clone, Copy, Debug)]
pub struct TemplateMatch<'a> {
    pub role: Role,
    /// Tells one template from another.
    pub id: usize,
    /// Tells apart the choices within a template.
    pub choice: usize,
    /// The test that the line announces or reports.
    pub name: &'a str,
}

impl TemplateMatch<'_> {
    /// Whether the result follows the test's name, so that an alarming word before it is part of that name.
    pub fn ends_in_result(&self) -> bool {
        self.id == TEMPLATES.len() && self.role == Passed
    }
}

/// The template of `text`, which is a line without its indentation.
pub fn of(text: &str) -> Option<TemplateMatch<'_>> {
    let own = |role, offset, name| Some(TemplateMatch { role, id: TEMPLATES.len() + offset, choice: 0, name });
    if let Some((role, name)) = pytest(text) {
        return own(role, 0, name);
    }
    if let Some(name) = pytest_passed(text) {
        return own(Passed, 2, name);
    }
    if is_compiler_call(text) {
        return own(Progress, 1, "");
    }
    let candidates = &CANDIDATES[usize::from(*text.as_bytes().first()?)];
    candidates.iter().find_map(|&&(id, choice, ref pattern)| {
        Some(TemplateMatch { name: pattern.matches(text)?, role: TEMPLATES[id].0, id, choice })
    })
}

/// `a.py::test[any text] PASSED [ 5%]`, `a.py ..... [ 5%]`, and `a.py::test` alone.
fn pytest(text: &str) -> Option<(Role, &str)> {
    let without_share = without_share(text);
    let text = without_share.unwrap_or(text);
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    if !first.contains("::") {
        let all_passed = !rest.is_empty() && rest.bytes().all(|mark| mark == b'.');
        return (without_share.is_some() && first.ends_with(".py") && all_passed).then_some((PassedFile, first));
    }
    match text.strip_suffix(" PASSED") {
        Some(name) => (name == first || name.ends_with(']')).then_some((Passed, name)),
        None if text.contains(" SKIPPED") || text.contains(" XFAIL") => Some((Skipped, first)),
        None => (rest.is_empty() && first.contains(".py::")).then_some((Start, first)),
    }
}

/// `PASSED a.py::test[any text]`, also after xdist's `[gw0] [ 5%]`.
fn pytest_passed(text: &str) -> Option<&str> {
    let after_worker = text.strip_prefix("[gw").and_then(|rest| rest.split_once("%] "));
    let name = after_worker.map_or(text, |(_, rest)| rest).strip_prefix("PASSED ")?;
    let first = name.split(' ').next()?;
    (first.contains("::") && (name == first || (first.contains('[') && name.ends_with(']')))).then_some(name)
}

/// What stands before pytest's closing `[ 5%]`, if the line has one.
pub fn without_share(text: &str) -> Option<&str> {
    let (before, share) = text.strip_suffix("%]")?.rsplit_once('[')?;
    super::line::is_number(share.trim_start()).then(|| before.trim_end())
}

/// `cc -O2 -c -o a.o a.c`: a compiler, and then only options and files.
fn is_compiler_call(text: &str) -> bool {
    if !text.contains(" -c ") {
        return false;
    }
    let mut words = text.split_ascii_whitespace();
    let program = words.next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let is_argument = |word: &str| word.is_ascii() && (word.starts_with('-') || word.contains(['.', '/']));
    matches!(program, "cc" | "gcc" | "g++" | "c++" | "clang" | "clang++") && words.all(is_argument)
}
