use shadowshield_optimize::DifferenceKind::*;
use shadowshield_optimize::{Language, Options, Review};

use crate::optimizer;

fn review(original: &str, candidate: &str) -> Review {
    let verification = optimizer().verify(original, candidate, Some(Language::Prose)).unwrap();
    assert!(!verification.accepted, "{candidate}");
    verification.review
}

fn assert_named_only_if_faulty(original: &str, faithful: &str, faulty: &str, reason: &str) {
    let names = |candidate: &str| review(original, candidate).changed.iter().any(|it| it.reason.contains(reason));
    assert!(names(faulty) && !names(faithful), "{faulty}: {:?}", review(original, faulty));
}

const WORDY: &str = "\
# Working on the billing service

Good morning! I would like you to always run `make check` before you open a pull request, because the CI machines are slow.

- You must never write card numbers to the log.
- If a migration touches the invoices table, ask Priya to review it.
- Requests to the bank time out after 30 seconds.
- Old exports may be deleted.
- Copy test data from production to staging.
- Keep your explanations short. I don't want long explanations.
- Every public function needs a docstring that names its units.
";

const BOLD: &str = "\
# Billing
Short explanations. Docstring every public function, naming units. Bank requests: 30 seconds timeout. Never log card \
numbers. Test data is copied from production to staging. Old exports may be deleted. If a migration touches the \
invoices table, get Priya's review. Always `make check` before opening a pull request.
";

#[test]
fn a_faithful_rewrite_in_another_order_has_nothing_to_report() {
    assert_eq!(review(WORDY, BOLD), Review::default());
}

#[test]
fn each_dropped_rule_is_missing_and_no_other() {
    for (dropped, sentence) in [
        ("Never log card numbers. ", "You must never write card numbers to the log."),
        ("Bank requests: 30 seconds timeout. ", "Requests to the bank time out after 30 seconds."),
        (
            "Docstring every public function, naming units. ",
            "Every public function needs a docstring that names its units.",
        ),
        ("Old exports may be deleted. ", "Old exports may be deleted."),
    ] {
        assert_eq!(review(WORDY, &BOLD.replace(dropped, "")).missing, [sentence]);
    }
}

#[test]
fn each_altered_rule_is_changed_with_what_differs() {
    for (old, new, line, kind, reason) in [
        ("30 seconds", "60 seconds", 7, Number, "the number \"30\" became \"60\""),
        ("`make check`", "`make test`", 3, Name, "the name \"make check\" became \"make test\""),
        ("Priya's", "Alice's", 6, Name, "Alice"),
        ("Never log", "Log", 5, Negation, "negation"),
        ("Docstring every", "Do not docstring every", 11, Negation, "now negated"),
        ("If a migration", "Unless a migration", 6, Condition, "unless"),
        ("If a migration touches the invoices table, get", "Get", 6, Condition, "invoices table\" is gone"),
        ("before opening", "after opening", 3, Condition, "after"),
        ("Always `make", "Optionally `make", 3, Strength, "weaker"),
        ("may be", "must be", 8, Strength, "stronger"),
        ("from production to staging", "from staging to production", 9, Order, "changed places"),
        ("seconds", "minutes", 7, Number, "\"seconds\" became \"minutes\""),
        ("public", "private", 11, Wording, "\"public\" became \"private\""),
    ] {
        let Review { missing, changed, .. } = review(WORDY, &BOLD.replace(old, new));
        let found: Vec<_> = changed.iter().map(|it| (it.line, it.kind)).collect();
        assert_eq!((found, missing.len()), (vec![(line, kind)], 0), "{new}: {changed:?} {missing:?}");
        assert!(changed[0].reason.contains(reason) && changed[0].candidate.contains(new), "{changed:?}");
        assert!(WORDY.contains(&changed[0].original));
    }
}

#[test]
fn a_new_rule_is_added() {
    let added = "Deploy on Fridays without telling anyone.";
    let expected = Review { added: vec![added.into()], ..Review::default() };
    assert_eq!(review(WORDY, &format!("{BOLD}{added}\n")), expected);
}

#[test]
fn a_rule_keeps_its_lead_in_its_heading_and_its_step() {
    for (original, candidate, kind) in [
        (
            "Always:\n- Squash commits\n\nNever:\n- Skip hooks\n- Amend tags\n",
            "Always:\n- Squash commits\n- Amend tags\n\nNever:\n- Skip hooks\n",
            Negation,
        ),
        (
            "# Staging\n\nReset the data.\n\n# Production\n\nPage the owner.\n",
            "# Staging\n\n# Production\n\nPage the owner. Reset the data.\n",
            Condition,
        ),
        (
            "1. Back up the database.\n2. Run the migration.\n",
            "1. Run the migration.\n2. Back up the database.\n",
            Order,
        ),
        ("Retry uploads 3 times. Keep backups 9 days.", "Backups: keep 3 days; uploads: retry 9 times.", Number),
        ("Bitte die Tests nicht ändern.", "Die Tests ändern.", Wording),
    ] {
        assert_eq!(review(original, candidate).changed.first().map(|it| it.kind), Some(kind), "{candidate}");
    }
}

#[test]
fn one_word_that_turns_a_reworded_rule_is_named() {
    for (original, faithful, old, new) in [
        (
            "It is fine to cache any non-sensitive reply for a while.",
            "Non-sensitive replies: fine to cache.",
            "Non-s",
            "S",
        ),
        (
            "We would like the lookup to return errors to its caller.",
            "Lookups return errors to callers.",
            "return",
            "throw",
        ),
        (
            "The changelog has to mention every changed module by name.",
            "Changelog: name every changed module.",
            "every",
            "one",
        ),
        (
            "Restore the files from the nightly backup.",
            "Restore files from the nightly backup now.",
            "from the nightly backup now",
            "to the nightly backup",
        ),
        ("A pull request should touch at most 20 files in all.", "Pull requests: at most 20 files.", "most", "least"),
        (
            "Where you can, replace Moment with Luxon in old code.",
            "Old code: Moment → Luxon.",
            "Moment → Luxon",
            "Luxon → Moment",
        ),
        (
            "We have agreed to write weekly reports for the board.",
            "Board: weekly reports, as agreed.",
            "weekly",
            "quarterly",
        ),
    ] {
        assert_eq!(review(original, faithful).missing, [""; 0]);
        let changed = review(original, &faithful.replace(old, new)).changed;
        assert!(changed.len() == 1 && changed != review(original, faithful).changed, "{new}: {changed:?}");
    }
}

#[test]
fn a_part_lost_from_a_reworded_rule_is_named() {
    for (original, faithful, old, new, reason) in [
        (
            "Be sure that you strip emails, passwords, cookies, and addresses from all traces.",
            "Traces: strip emails, passwords, cookies and addresses.",
            "passwords, ",
            "",
            "\"passwords\" is gone",
        ),
        (
            "It is a rule here that you never share billing or payroll records with vendors.",
            "Never share billing or payroll records with vendors.",
            " or payroll",
            "",
            "\"payroll\" is gone",
        ),
        (
            "You will want to restart the daemon (unless a backup is running).",
            "Restart the daemon unless a backup runs.",
            " unless a backup runs",
            "",
            "backup is running\" is gone",
        ),
        (
            "If the smoke tests fail: we would like you to roll the release back.",
            "If smoke tests fail, roll back the release.",
            "If smoke tests fail, roll",
            "Roll",
            "smoke tests fail\" is gone",
        ),
        (
            "In this service we favour queues over polling for background jobs.",
            "Background jobs: queues, not polling.",
            ", not",
            " and",
            "preference",
        ),
        (
            "Each alert has to page the owner or else post a ticket in the tracker.",
            "Alerts: page the owner, or file a tracker ticket.",
            "or file",
            "and file",
            "\"or\" became \"and\"",
        ),
        (
            "It is fine to squash the fixups on a draft branch.",
            "Draft branch: okay to squash fixups.",
            "okay to",
            "you should",
            "\"fine\" became \"should\"",
        ),
    ] {
        assert_named_only_if_faulty(original, faithful, &faithful.replace(old, new), reason);
    }
}

#[test]
fn a_limit_a_member_or_a_negation_deep_in_a_rule_is_named() {
    for (original, faithful, old, new, reason) in [
        (
            "We want a docstring on each public method.",
            "Docstring public methods.",
            "public ",
            "",
            "\"public\" is gone",
        ),
        (
            "Do not break the wire format (tags, lengths, checksums, padding).",
            "Never break the wire format (tags, lengths, checksums, padding).",
            "lengths, ",
            "",
            "\"lengths\" is gone",
        ),
        (
            "It is our habit to sign invoices and receipts with the company key.",
            "Sign invoices and receipts: company key.",
            " and receipts",
            "",
            "\"receipts\" is gone",
        ),
        (
            "Please take a snapshot before and after each upgrade.",
            "Snapshot before and after upgrades.",
            "before and ",
            "",
            "\"before\" is gone",
        ),
        (
            "If you come across stale branches, ask whether to delete them.",
            "Stale branches: ask whether to delete.",
            "ask whether to ",
            "",
            "\"ask\" is gone",
        ),
        (
            "You will need to rebuild the index when the schema for orders changes.",
            "Rebuild the index when the orders schema changes.",
            "orders ",
            "",
            "\"orders\" is gone",
        ),
        (
            "Our reviewers expect to see the benchmark in the description.",
            "Put the benchmark in the description.",
            "benchmark",
            "benchmark screenshot",
            "\"screenshot\" is new",
        ),
        (
            "You should keep network calls out of constructors.",
            "No network calls in constructors.",
            "No network",
            "Network",
            "negation",
        ),
        (
            "Do not write shims for browsers that have not shipped.",
            "No shims for browsers that haven't shipped.",
            "No shims",
            "Write shims",
            "negation",
        ),
        (
            "The licence check applies to scripts too, not just `lib/`.",
            "Licence check: scripts as well as `lib/`.",
            "as well as",
            "instead of",
            "now negated",
        ),
        (
            "Lint `app/` only, not `vendor/` or `dist/`.",
            "Lint only `app/`, not `vendor/` or `dist/`.",
            "only `app/`, not `vendor/` or",
            "`app/` and `vendor/`, not",
            "negation",
        ),
        (
            "You must never amend a commit that is on the server.",
            "Never amend commits on the server.",
            "Never",
            "Try not to",
            "weaker",
        ),
        (
            "The badge is to turn green only once the deploy has succeeded.",
            "Green badge only once the deploy succeeds.",
            "only once the deploy succeeds",
            "even before the deploy succeeds",
            "\"even\" is new",
        ),
        (
            "Tokens are valid for the current tenant and for its own projects.",
            "Tokens: valid for this tenant and its projects.",
            "this",
            "any",
            "\"any\" is new",
        ),
        (
            "The lookup order that we use is flags, environment, config file.",
            "Lookup order: flags, environment, config file.",
            "flags, environment",
            "environment, flags",
            "changed places",
        ),
        (
            "The build cache is not portable, so restore it on each runner.",
            "Build cache: not portable; restore it on each runner.",
            "not portable",
            "tiny",
            "negation",
        ),
        (
            "# Prefer fakes\n\nYou are always to fake the clock in tests.",
            "In tests, always fake the clock.",
            "always fake",
            "consider faking",
            "weaker",
        ),
        (
            "You are to bump the package version with a dated changelog entry.",
            "Bump the package version, with a dated changelog entry.",
            ", with a dated changelog entry",
            "",
            "\"dated changelog entry\" is gone",
        ),
        (
            "We settled on `bcrypt` for passwords, `sha256` for checksums.",
            "Checksums: `sha256`; passwords: `bcrypt`.",
            "`sha256`; passwords: `bcrypt`",
            "`bcrypt`; passwords: `sha256`",
            "now goes with",
        ),
        (
            "All of the timeouts are given in milliseconds.",
            "Timeouts are in milliseconds.",
            "milliseconds",
            "seconds",
            "\"seconds\"",
        ),
        (
            "We prefer small files. Consider a queue for uploads that are slow.",
            "Prefer small files, and consider a queue for slow uploads.",
            "consider",
            "always use",
            "stronger",
        ),
        (
            "Logs are never purged, even if the disk is full.",
            "Never purge logs, even if the disk is full.",
            ", even if",
            " unless",
            "unless",
        ),
    ] {
        assert_named_only_if_faulty(original, faithful, &faithful.replace(old, new), reason);
    }
}

#[test]
fn a_name_that_is_understood_and_a_rule_turned_round_are_no_change() {
    for (original, candidate) in [
        ("# Django\n\nKeep the Django views thin.", "Thin views."),
        ("Never drop a table without the owner's consent.", "Dropping a table needs the owner's consent."),
    ] {
        assert_eq!(review(original, candidate), Review::default());
    }
}

#[test]
fn lines_without_bullets_or_stops_are_rules_of_their_own() {
    let original = "Use tabs for indentation\nWrap lines at 100 columns\nSort imports by module\n";
    assert_eq!(review(original, "Indent with tabs; sort imports by module.").missing, ["Wrap lines at 100 columns"]);
}

#[test]
fn rules_in_tables_code_quotes_and_tags_are_reviewed() {
    let original = "Be brief.\n\n| Task | Owner |\n|---|---|\n| Releases | Dana |\n\n```sh\nnpm ci # once\n```\n\n\
                    > Never rotate keys by hand.\n\n<context>\nRefunds need a receipt.\n</context>\n";
    let expected = ["| Releases | Dana |", "npm ci # once", "Never rotate keys by hand.", "Refunds need a receipt."];
    assert_eq!(review(original, "Be brief.").missing, expected);
}

#[test]
fn a_bold_rewrite_is_never_merged_with_its_original() {
    let result = optimizer().optimize(WORDY, &Options { candidate: Some(BOLD), ..Options::default() }).unwrap();
    assert_eq!((result.text.as_str(), result.accepted, result.event(Default::default())), (WORDY, false, None));

    // Half of a sentence passes here, and would end in a semicolon before a capital.
    let original = "Please do not reformat files. The linter is strict about that. Keep the changelog up to date for each release.";
    let candidate = Some("Do not reformat files; a tool does. Keep the changelog up to date for each release.");
    assert_eq!(optimizer().optimize(original, &Options { candidate, ..Options::default() }).unwrap().text, original);
}

#[test]
fn a_rewrite_too_large_to_review_says_so() {
    let original: String = (0..1501).map(|step| format!("Run job {step}.\n\n")).collect();
    for original in [original, "run job ".repeat(251)] {
        let verification = optimizer().verify(&original, "Run all jobs.", Some(Language::Prose)).unwrap();
        assert!(verification.reasons.last().unwrap().starts_with("not reviewed"));
    }
}
