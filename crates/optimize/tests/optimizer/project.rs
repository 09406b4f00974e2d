use std::fs;

use shadowshield_core::tokens;
use shadowshield_optimize::FindingKind::{self, *};
use shadowshield_optimize::{FileReport, Loading, Project};

fn reports(files: &[(&str, &str)]) -> Vec<FileReport> {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Project::scan(root.path()).reports()
}

/// Each finding of a kind as "file:line: message".
fn findings(files: &[(&str, &str)], kind: FindingKind) -> Vec<String> {
    let of_file = |report: FileReport| {
        let found = report.findings.into_iter().filter(move |finding| finding.kind == kind);
        found.map(move |it| format!("{}:{}: {}", report.path.display(), it.line, it.message).replace('\\', "/"))
    };
    reports(files).into_iter().flat_map(of_file).collect()
}

#[test]
fn sections_cover_the_file_however_it_was_saved() {
    let text = "Intro.\n\n# Build\n\n```sh\n# not a heading\nmake\n```\n\n## Tests\n\nRun them.\n";
    let [report] = &reports(&[("CLAUDE.md", text)])[..] else { panic!() };
    let sections: Vec<_> = report.sections.iter().map(|it| (it.heading.as_str(), it.line)).collect();
    assert_eq!(sections, [("", 1), ("Build", 3), ("Tests", 10)]);
    assert_eq!(
        (report.tokens, report.sections[2].tokens),
        (tokens::count(text), tokens::count("## Tests\n\nRun them.\n"))
    );
    assert_eq!(&reports(&[("CLAUDE.md", &format!("\u{feff}{}", text.replace('\n', "\r\n")))])[0], report);
}

#[test]
fn only_a_file_that_is_always_loaded_has_large_sections() {
    let large = format!("# Releases\n\n{}", "Tag the commit and wait for the build. ".repeat(70));
    let [always, globbed] = ["alwaysApply: true", "globs: '*.ts'"].map(|front| format!("---\n{front}\n---\n{large}"));
    let files = [
        (".cursor/rules/all.mdc", &*always),
        (".cursor/rules/ts.mdc", &globbed),
        ("CLAUDE.md", "See @docs/releases.md, and `@docs/other.md`."),
        ("api/AGENTS.md", &large),
        ("docs/releases.md", &large),
        ("docs/other.md", &large),
    ];
    let count = |report: &FileReport| report.findings.iter().filter(|it| it.kind == LargeSection).count();
    let loaded: Vec<_> = reports(&files).iter().map(|it| (it.loads == Some(Loading::Always), count(it))).collect();
    assert_eq!(loaded, [(true, 1), (false, 0), (true, 0), (false, 0), (true, 1)]);
    let expected = format!("docs/releases.md:1: \"Releases\" costs {} tokens on every", tokens::count(&large));
    assert!(findings(&files, LargeSection)[1].starts_with(&expected));
}

#[test]
fn a_rule_is_repeated_only_where_one_client_loads_both_files() {
    let rule = "Never commit secrets to the repository.\n";
    let files = [
        ("AGENTS.md", "# Rules\n\nPlease do not commit secrets to the repo.\n"),
        ("CLAUDE.md", rule),
        ("GEMINI.md", rule),
        ("api/AGENTS.md", "Use the shared logger everywhere.\nNever commit secrets to the repository.\n"),
        ("web/AGENTS.md", "Use the shared logger everywhere.\nCommit secrets to the repository.\n"),
    ];
    assert_eq!(
        findings(&files, RepeatedRule),
        [
            "CLAUDE.md:1: This rule is also in AGENTS.md:3. Copilot loads both files, though Claude Code reads only this one.",
            "api/AGENTS.md:2: This rule is also in AGENTS.md:3. Codex loads both files.",
        ]
    );
}

#[test]
fn stale_paths_and_scripts_are_found() {
    let text = "Routes are in `src/routes.ts` and src/old/api.ts. Read [the guide](docs/guide.md#setup) and `NOTES.md`.\n\n\
                Run `npm run lint`, `yarn test:e2e` and `make docs`.\n\n```sh\n./scripts/seed.sh && just deploy\n```\n";
    let files = [
        ("AGENTS.md", text),
        ("src/main.ts", ""),
        ("package.json", r#"{"scripts": {"test": "x"}}"#),
        ("Makefile", "all test:\n\techo docs: no\n"),
        ("justfile", "build target:\n  echo\n"),
    ];
    let named =
        |kind| findings(&files, kind).iter().map(|it| it.split('`').nth(1).unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!(
        named(MissingPath),
        ["src/routes.ts", "src/old/api.ts", "docs/guide.md", "NOTES.md", "./scripts/seed.sh"]
    );
    assert_eq!(named(MissingScript), ["lint", "test:e2e", "docs", "deploy"]);
}

#[test]
fn what_exists_or_is_no_path_is_not_stale() {
    let text = "See `src/main.ts:12`, `main.ts`, `lib/util`, `./src/`, `src/main.js`, `../sibling/a.md` and `~/notes/a.md`.\n\n\
                Use `res.json`, Node.js, `application/json`, `origin/main`, `@scope/pkg`, `/api/users`, `example.com/a.html`,\n\
                `src/**/*.ts`, `src/<name>.ts`, `src/foo.ts`, `dist/index.js`, `secrets/key.json` and/or [this](https://example.com/a.md).\n\n\
                Create `docs/plan.md` first. Never add a `src/index.ts`. Run `npm run build`, `yarn add x`, `npm test` and `make test`.\n";
    let files = [
        ("AGENTS.md", text),
        (".gitignore", "secrets/\n"),
        ("src/main.ts", ""),
        ("packages/a/lib/util.ts", ""),
        ("lib/keep.ts", ""),
        ("package.json", "{}"),
        ("packages/a/package.json", r#"{"scripts": {"build": "x"}}"#),
        ("Makefile", "include rules.mk\n"),
    ];
    assert_eq!(reports(&files)[0].findings, []);
}
