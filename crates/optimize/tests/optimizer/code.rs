use shadowshield_core::compress::Level;
use shadowshield_optimize::Language::{self, *};
use shadowshield_optimize::Options;

use crate::{optimize, optimizer};

/// Lines that end in `DROP` are ordinary comments; every other line must stay.
pub const SOURCES: &[(Language, &str)] = &[
    (JavaScript, include_str!("cases/javascript.txt")),
    (TypeScript, include_str!("cases/typescript.txt")),
    (Python, include_str!("cases/python.txt")),
    (Rust, include_str!("cases/rust.txt")),
    (Go, include_str!("cases/go.txt")),
];

#[test]
fn aggressive_removes_comments_but_not_strings_or_directives() {
    for (language, source) in SOURCES {
        let expected: String = source.split_inclusive('\n').filter(|line| !line.ends_with("DROP\n")).collect();
        assert_eq!(optimize(source, *language, Level::Aggressive).text, expected);
        assert_eq!(optimize(source, *language, Level::Balanced).text, *source);
    }
}

#[test]
fn the_language_is_guessed() {
    for (language, source) in SOURCES {
        assert_eq!(optimizer().optimize(source, &Options::default()).unwrap().language, language.name());
    }
    let wordy = format!(
        "\"\"\"Tools.\n\n{}\"\"\"\nimport os\nprint(os.name)\n",
        "Please make sure to read this.\n\n".repeat(9)
    );
    assert_eq!(optimizer().optimize(&wordy, &Options::default()).unwrap().text, wordy);
}

#[test]
fn no_other_line_may_go() {
    for (language, source) in SOURCES {
        let lines: Vec<_> = source.split_inclusive('\n').collect();
        for at in (0..lines.len()).filter(|&at| !lines[at].trim().is_empty()) {
            let without = [&lines[..at], &lines[at + 1..]].concat().concat();
            let verification = optimizer().verify(source, &without, Some(*language)).unwrap();
            assert_eq!(verification.accepted, lines[at].ends_with("DROP\n"), "{}: {verification:?}", lines[at]);
        }
    }
}

#[test]
fn balanced_removes_blank_runs_banners_and_trailing_space() {
    let source =
        "// ==========\n// Totals\n// ==========\nlet a = 1;   \n\n\n\n// ---- Text ----\nlet b = `x  \n\n\n`;\n";
    let expected = "// Totals\nlet a = 1;\n\n// Text\nlet b = `x  \n\n\n`;\n";
    assert_eq!(optimize(source, JavaScript, Level::Balanced).text, expected);
    let crlf = |text: &str| text.replace('\n', "\r\n");
    assert_eq!(optimize(&crlf(source), JavaScript, Level::Balanced).text, crlf(expected));
}

#[test]
fn layout_that_matters_is_checked() {
    for (language, original, rewrite, accepted) in [
        (JavaScript, "function f(a) {\n  return a + 1;\n}", "function f(a){return a+1;}", true),
        (JavaScript, "function f(a) { return a }", "function f(a) { return\na }", false),
        (JavaScript, "x = <p><b>a</b> <i>b</i></p>;", "x = <p><b>a</b><i>b</i></p>;", false),
        (JavaScript, "// eslint-disable-next-line\nf();", "// eslint-disable-next-line\n\nf();", false),
        (JavaScript, "// Do not call this twice.\nf();", "// Call this twice.\nf();", false),
        (JavaScript, "// Please do not call this twice.\nf();", "// Don't call this twice.\nf();", true),
        (Python, "if a:\n    b()\n    c()\n", "if a:\n  b()\n  c()\n", true),
        (Python, "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", false),
        (Python, "a()\nb()\n", "a()\n    b()\n", false),
        (Python, "a()\nb()\n", "a() b()\n", false),
        (Python, "a()  # noqa\nb()\n", "a()\n# noqa\nb()\n", false),
        (Rust, "const A: char = ' ';", "const A: char = '\t';", false),
        (Go, "//go:build linux\n\npackage a\n", "//go:build linux\npackage a\n", false),
    ] {
        assert_eq!(optimizer().verify(original, rewrite, Some(language)).unwrap().accepted, accepted, "{rewrite}");
    }
}

#[test]
fn broken_or_foreign_code_comes_back_with_the_reason() {
    for (language, source, reason) in [
        (Some(Python), "x = 1   \n\n\n\ndef f(:\n", "does not parse as python (line 5)"),
        (None, "public class A {   \n\n\n\n  int a = 1;\n  void f() { g(); }\n}\n", "is not prose, nor"),
    ] {
        let result = optimizer().optimize(source, &Options { language, ..Options::default() }).unwrap();
        assert_eq!(result.text, source);
        assert!(result.notes[0].contains(reason), "{:?}", result.notes);
    }
}
