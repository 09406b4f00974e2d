use shadowshield_optimize::{Error, Language, MAX_BYTES, Optimizer, Options, Settings, shorten_prompt};

use crate::{cases, optimizer, optimizer_with};

#[test]
fn similarity_matches_sentence_transformers() {
    let mut worst = 0f64;
    for case in cases(include_str!("cases/reference.tsv")) {
        let [expected, a, b] = case.split('\t').collect::<Vec<_>>()[..] else { panic!("bad case: {case}") };
        let error = (optimizer().similarity(a, b).unwrap() - expected.parse::<f64>().unwrap()).abs();
        assert!(error < 0.025, "off by {error}: {case}");
        worst = worst.max(error);
    }
    eprintln!("largest difference from sentence-transformers: {worst:.4}");
}

#[test]
fn similarity_reads_past_the_window() {
    let start = "The service stores orders in a database. ".repeat(40);
    let [a, b] =
        ["Bread needs flour and water. ", "Planets orbit the sun. "].map(|end| start.clone() + &end.repeat(60));
    assert!(optimizer().similarity(&a, &b).unwrap() < 0.9);
}

#[test]
fn the_model_can_refuse_what_the_exact_checks_allow() {
    let strict = optimizer_with(&Settings { threshold: 0.999, ..Settings::default() });
    let result =
        strict.optimize("Please make sure to run the tests.\n\n\n\n## 🚀 Build\n", &Options::default()).unwrap();
    assert_eq!(result.text, "Please make sure to run the tests.\n\n## Build\n");
    assert!(result.rejected[0].reason.contains("under the threshold"));
}

#[test]
fn chunks_scored_side_by_side_keep_their_own_scores() {
    let strict = optimizer_with(&Settings { threshold: 1.0, ..Settings::default() });
    let scores = |original: &str| -> Vec<String> {
        let candidate = original.replace("Please run", "Run");
        let verification = strict.verify(original, &candidate, Some(Language::Prose)).unwrap();
        verification.reasons.iter().map(|reason| reason.split_once(": ").unwrap().1.to_owned()).collect()
    };
    let sections: Vec<_> =
        (0..33).map(|step| format!("# Step\n\nPlease run job {step}{}.\n\n", " and the next".repeat(step))).collect();
    let alone: Vec<_> = sections.iter().flat_map(|section| scores(section)).collect();
    assert_eq!(alone.len(), sections.len());
    assert_eq!(scores(&sections.concat()), alone);
}

#[test]
fn bad_input_and_settings_are_refused() {
    let refusal = |text: &str| optimizer().optimize(text, &Options::default()).unwrap_err();
    assert!(matches!(refusal(&"a".repeat(MAX_BYTES + 1)), Error::TooLarge));
    assert!(matches!(refusal("a\0b"), Error::Binary));
    let lax = optimizer_with(&Settings { threshold: f64::NAN, ..Settings::default() });
    assert!(matches!(lax.verify("a", "b", None), Err(Error::Invalid(_))));
}

#[test]
fn a_prompt_is_shortened_only_when_the_model_is_on_disk() {
    let (prompt, empty) = ("Please make sure to run the tests.", tempfile::tempdir().unwrap());
    assert_eq!(shorten_prompt(prompt, &Settings::default(), empty.path()), None);
    assert!(!Optimizer::new(&Settings::default(), empty.path()).has_model());

    let settings = Settings { model_folder: Some(optimizer().fetch_model(|_| {}).unwrap()), ..Settings::default() };
    assert_eq!(shorten_prompt(prompt, &settings, empty.path()).as_deref(), Some("Run the tests."));
    assert_eq!(shorten_prompt("// ==========\nconst a = 1;   \n", &settings, empty.path()), None);
}
