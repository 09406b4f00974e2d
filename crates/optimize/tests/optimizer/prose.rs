use shadowshield_core::compress::Level;
use shadowshield_optimize::{Language, Options, Verification};

use crate::{cases, optimize, optimizer};

fn verifications(file: &str) -> Vec<(&str, Verification)> {
    let verify = |case| {
        let (original, rewrite) = str::split_once(case, " =>").unwrap();
        let [original, rewrite] = [original, rewrite.trim_start()].map(|text| text.replace("\\n", "\n"));
        (case, optimizer().verify(&original, &rewrite, None).unwrap())
    };
    cases(file).map(verify).collect()
}

#[test]
fn no_subtle_change_of_meaning_is_accepted() {
    let mut accepted = verifications(include_str!("cases/harmful.txt"));
    accepted.retain(|(_, verification)| verification.accepted);
    assert!(accepted.is_empty(), "{accepted:#?}");
}

#[test]
fn most_harmless_rewrites_are_accepted() {
    let all = verifications(include_str!("cases/harmless.txt"));
    let refused: Vec<_> = all.iter().filter(|(_, verification)| !verification.accepted).collect();
    let lowest = all.iter().map(|(_, verification)| verification.similarity).fold(1.0, f64::min);
    eprintln!(
        "{} of {} accepted; lowest similarity {lowest:.3}; refused: {refused:#?}",
        all.len() - refused.len(),
        all.len()
    );
    assert!(refused.len() * 5 <= all.len());
}

#[test]
fn rules_shorten_prose() {
    for (original, expected) in [
        ("Please make sure to run the tests in order to catch bugs.", "Run the tests to catch bugs."),
        ("It is important to note that the cache is shared.", "The cache is shared."),
        ("Prior to a release, please utilize the checklist.", "Before a release, use the checklist."),
        ("Never log keys. Keep it short. Never log keys. Thank you!", "Never log keys. Keep it short."),
        ("- Use tabs\n- Never push\n- Use tabs\n- Be brief\n", "- Use tabs\n- Never push\n- Be brief\n"),
        ("Never log keys.\n\nBe brief.\n\nNever log keys.\n\nBe kind.\n", "Never log keys.\n\nBe brief.\n\nBe kind.\n"),
        ("Intro.\n\n---\n\n## 🚀 **Setup**\n\n- **Port**: 80\n", "Intro.\n\n## Setup\n\n- Port: 80\n"),
        ("| a     | b   |\n|:------|-----|\n| `x|y` |     |\n", "| a | b |\n|:---|---|\n| `x|y` |  |\n"),
        ("<rules>\nPlease be brief.\n</rules>\n", "<rules>\nBe brief.\n</rules>\n"),
        ("\u{feff}Please be brief.\r\n\r\n\r\nPlease be kind.", "\u{feff}Be brief.\r\n\r\nBe kind."),
        ("Bitte   die Tests   nicht ändern, please.\n", "Bitte die Tests nicht ändern, please.\n"),
    ] {
        let result = optimize(original, Language::Prose, Level::Balanced);
        assert_eq!((result.text.as_str(), &result.rejected[..]), (expected, &[][..]));
    }
}

#[test]
fn rules_leave_what_must_stay_exact() {
    for exact in [
        "---\ndescription: Please   make sure to run\n---",
        "```\nPlease make sure to   run\n\n\n\nthis   \n```",
        "Run `please   make sure to` now.",
        "See [in order to build](docs/a.md).",
        "Show {{ in order to }} and \"please make sure to call\".",
        "<example>\n\nPlease make sure to call.\n\n</example>",
        "\"\"\"\nOne.\n\nPlease make sure to call.\n\"\"\"",
        "Reply with this:\n\nPlease make sure to call.",
        "Make sure you are on main.",
        "Run them in order to be safe.",
        "Note that value in the log.",
        "Run the tests. Apply the patch. Run the tests.",
        "**NEVER**: push to main.",
    ] {
        let result = optimize(&format!("{exact}\n\n# End\n\nPlease be brief.\n"), Language::Prose, Level::Balanced);
        assert_eq!(result.text, format!("{exact}\n\n# End\n\nBe brief.\n"));
    }
}

#[test]
fn a_failing_chunk_of_a_candidate_keeps_its_wording() {
    let candidate = Some("Run tests.\n\nPush to main.\n");
    let options = Options { candidate, ..Options::default() };
    let result = optimizer().optimize("Please run the tests.\n\nDo not push to main.\n", &options).unwrap();
    assert_eq!((result.text.as_str(), result.accepted), ("Run tests.\n\nDo not push to main.\n", false));
    assert_eq!(result.rejected[0].line, 3);
    assert!(result.rejected[0].reason.contains("negation \"not\""));
}

#[test]
fn jumbled_markup_neither_panics_nor_yields_an_unverified_result() {
    let parts: Vec<_> = "Please |make sure to |run the tests|Never log keys. |Thank you. |in order to |a |\n|\n\n|\r\n|  |\t|\
        - |1. |# |> |```|`|**|*|_|---|=====|\\|\"|'|{{|}}|[a]|(b)|[a]: b|<x>|</x>|<rules>|$|é|🚀 |—|。|.|,|:|;|\u{a0}|&amp;"
        .split('|')
        .chain(["|", "| a | b |\n|-|-|\n"])
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let optimizer = crate::optimizer_with(&shadowshield_optimize::Settings { threshold: 0.0, ..Default::default() });
    for _ in 0..3000 {
        let text: String = (0..random.usize(1..25)).map(|_| parts[random.usize(..parts.len())]).collect();
        let run = || optimize(&text, Language::Prose, Level::Aggressive);
        let result = std::panic::catch_unwind(run).unwrap_or_else(|_| panic!("{text:?}"));
        assert!(optimizer.verify(&text, &result.text, Some(Language::Prose)).unwrap().accepted, "{text:?}");
        // Wherever it stands, a new word must be seen.
        let at = text.floor_char_boundary(random.usize(..=text.len()));
        let changed = format!("{}zebra{}", &text[..at], &text[at..]);
        if random.u8(..4) == 0 {
            assert!(!optimizer.verify(&text, &changed, Some(Language::Prose)).unwrap().accepted, "{changed:?}");
        }
    }
}

#[test]
fn most_unseen_harmless_rewrites_are_accepted() {
    let all = verifications(include_str!("cases/unseen.txt"));
    let accepted = all.iter().filter(|(_, verification)| verification.accepted).count();
    eprintln!("{accepted} of {} unseen rewrites accepted", all.len());
    assert!(accepted * 3 >= all.len() * 2);
}

#[test]
fn the_threshold_parts_rewrites_from_unrelated_text() {
    let pairs: Vec<_> = cases(include_str!("cases/harmless.txt")).filter_map(|case| case.split_once(" => ")).collect();
    let score = |a: &str, b: &str| optimizer().similarity(a, b).unwrap();
    let scores: Vec<_> = pairs.windows(2).map(|two| score(two[0].0, two[1].1)).collect();
    let highest = scores.iter().copied().fold(0.0, f64::max);
    let threshold = shadowshield_optimize::Settings::default().threshold;
    let passing = scores.iter().filter(|&&score| score >= threshold).count();
    eprintln!("unrelated pairs score at most {highest:.3}; {passing} of {} pass", pairs.len() - 1);
    assert!(passing * 50 <= pairs.len());
}

#[test]
fn aggressive_also_drops_articles_bold_and_wrapping() {
    let original = "Keep the **public** interface of the library small, and review the\nfollowing with the team.\n";
    let expected = "Keep the public interface of library small, and review the following with team.\n";
    assert_eq!(optimize(original, Language::Prose, Level::Aggressive).text, expected);
    assert_eq!(optimize(original, Language::Prose, Level::Balanced).text, original);
}
