use shadowshield_core::compress::Level;
use shadowshield_core::tokens;
use shadowshield_optimize::{Language, Optimizer, Options, Suggestion, Verification};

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
    assert!(accepted.len() >= 111);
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
    assert!(all.len() >= 280 && refused.len() <= 29);
    assert!(lowest >= shadowshield_optimize::Settings::default().threshold);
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
fn rules_drop_greetings_thanks_and_polite_framing_and_leave_sentences() {
    for (original, expected) in [
        ("Hi there! I hope you're doing well. Fix the flaky login test.", "Fix the flaky login test."),
        (
            "Hello!\n\nFix the flaky login test.\n\nThanks so much, I really appreciate it!\n",
            "Fix the flaky login test.\n",
        ),
        (
            "Hi Claude, I hope this message finds you well! Help me out. Translate the email below. Keep it formal.",
            "Help me out. Translate the email below. Keep it formal.",
        ),
        ("Hey Claude, could you please list the open ports?", "List the open ports."),
        ("Basically, what I want you to do is to rename the module.", "Rename the module."),
        ("I was wondering if you could sort the imports, please.", "Sort the imports."),
        ("If it fails, I would like you to print the log.", "If it fails, print the log."),
        ("Be brief; I need you to cite the file.", "Be brief; cite the file."),
        ("Moreover, it would be great if you could also bump the version.", "Also bump the version."),
        ("Take a look at the query that I'm going to paste below.", "Look at the query below."),
        (
            "Make sure that you do not touch the schema, because it is frozen.\n\nAdd the index. Again, do not touch the schema.",
            "Do not touch the schema, because it is frozen.\n\nAdd the index.",
        ),
    ] {
        let result = optimize(original, Language::Prose, Level::Balanced);
        assert_eq!((result.text.as_str(), &result.rejected[..]), (expected, &[][..]));
    }
}

#[test]
fn rules_leave_courtesies_and_reminders_that_say_something() {
    for text in [
        "Hello!",
        "Open each letter warmly. Hello! I hope you are doing well.",
        "Hello world is the first program in the book.",
        "Thanks to the cache, builds are quick.",
        "Can you reach the database from there?",
        "Run the tests. Fix what fails. Again, run the tests.",
        "Staging is shared. Never force-push.\n\nProduction is next. Again, never force-push.",
        "If it is Friday, stop. Do not deploy.\n\nAgain, do not deploy.",
        "# Staging\n\nNever force-push.\n\n# Production\n\nAgain, never force-push.",
        "If the build fails, retry. In addition, page the owner.",
    ] {
        assert_eq!(optimize(text, Language::Prose, Level::Balanced).text, text);
    }
}

#[test]
fn suggestions_hold_one_by_one_in_the_text_as_it_was_saved() {
    let text = "\u{feff}# Rules 🚀\r\n\r\nPlease make sure to run the tests\r\nin order to catch bugs.\r\n\r\n- **Port**: 80\r\n";
    let suggestions = optimizer().suggest(text, Language::Prose, Level::Balanced).unwrap();
    let apply = |it: &Suggestion| [&text[..it.range.start], &it.text, &text[it.range.end..]].concat();
    let applied: Vec<_> = suggestions.iter().map(apply).collect();
    let reworded = text.replace("Please make sure to run", "Run").replace("in order to", "to");
    assert_eq!(applied, [reworded, text.replace("**", "")]);
    assert!(suggestions.iter().zip(&applied).all(|(it, new)| it.saved == tokens::count(text) - tokens::count(new)));

    let empty = tempfile::tempdir().unwrap();
    let without_model =
        Optimizer::new(&Default::default(), empty.path()).suggest(text, Language::Prose, Level::Balanced);
    assert_eq!(without_model.unwrap(), suggestions[1..]);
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
    for _ in 0..400 {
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
    assert!(all.len() == 40 && accepted >= 34);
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
    // One more than was measured, since the quantised model's scores vary a little with the processor.
    assert!(pairs.len() >= 280 && passing <= 4);
}

#[test]
fn aggressive_also_drops_articles_bold_and_wrapping() {
    let original = "Keep the **public** interface of the library small, and review the\nfollowing with the team.\n";
    let expected = "Keep the public interface of library small, and review the following with team.\n";
    assert_eq!(optimize(original, Language::Prose, Level::Aggressive).text, expected);
    assert_eq!(optimize(original, Language::Prose, Level::Balanced).text, original);
}
