//! Every edit of a kind, made at every place in a long text where it can be made.

use shadowshield_optimize::Language;

use crate::code::SOURCES;
use crate::optimizer;

const HANDBOOK: &str = include_str!("cases/handbook.txt");

/// Each is also made the other way round.
const OPPOSITES: &str = "before=after|must=may|should=must|always=sometimes|never=always|all=some|if=unless|and=or|\
    least=most|with=without|to=from|staging=production|Alice=Priya|Postgres=Redis|add=remove|every=one|can=cannot";
const OPERATORS: &str = "<:<=|>:>=|+:-|*:/|==:!=|===:!==|&&:&|and:or|0:1|10:11|total:limit";

/// The text with one word changed, for each word that `change` has something for.
fn each_word(text: &str, change: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let words = text.split([' ', '\n']).map(|word| word.trim_end_matches(['.', ',', ';', ':']));
    let edit = |word: &str| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Some(format!("{}{}{}", &text[..start], change(word)?, &text[start + word.len()..]))
    };
    words.filter_map(edit).collect()
}

fn opposite(pairs: &str, sign: char, word: &str) -> Option<String> {
    let mut pairs = pairs.split('|').filter_map(|pair| pair.split_once(sign)).flat_map(|(a, b)| [(a, b), (b, a)]);
    pairs.find(|(from, _)| from.eq_ignore_ascii_case(word)).map(|(_, to)| to.into())
}

fn harmful_prose(text: &str) -> Vec<String> {
    let limits = ["not", "never", "no", "only", "must", "all", "if", "unless", "without"];
    let mut edits = each_word(text, |word| opposite(OPPOSITES, '=', word));
    edits.extend(each_word(text, |word| limits.contains(&word.to_lowercase().as_str()).then(String::new)));
    edits.extend(each_word(text, |word| Some((word.parse::<u32>().ok()? + 1).to_string())));
    edits.extend(each_word(text, |word| word.contains(['/', '_']).then(|| word.replacen(['a', 'e', 'A'], "o", 1))));
    edits.extend(each_word(text, |word| matches!(word, "is" | "are").then(|| format!("{word} not"))));
    for sentence in text.lines().flat_map(|line| line.split_inclusive(". ")).filter(|it| it.len() > 20) {
        let mut variants = vec![String::new()];
        variants.extend(sentence.split_once(", ").map(|(_, main)| main.into()));
        let words: Vec<_> = sentence.split(' ').collect();
        let places = |wanted: fn(&str) -> bool| (0..words.len()).filter(|&at| wanted(words[at])).collect::<Vec<_>>();
        let values = places(|word| word.parse::<u32>().is_ok() || word.starts_with('`'));
        let swaps = values.windows(2).map(|pair| (pair[0], pair[1]));
        for (a, b) in swaps.chain(places(|word| word == "not" || word == "only").into_iter().map(|at| (at, at + 1))) {
            let mut words = words.clone();
            words.swap(a, b);
            variants.push(words.join(" "));
        }
        edits.extend(variants.iter().map(|variant| text.replacen(sentence, variant, 1)));
    }
    edits
}

#[test]
fn no_generated_harmful_edit_is_accepted() {
    let in_section = |section| harmful_prose(section).into_iter().map(move |edit| (Language::Prose, section, edit));
    let prose = HANDBOOK.split("\n## ").flat_map(in_section);
    let code = SOURCES.iter().flat_map(|&(language, source)| {
        each_word(source, |word| opposite(OPERATORS, ':', word)).into_iter().map(move |edit| (language, source, edit))
    });
    let edits: Vec<_> = prose.chain(code).filter(|(_, original, edit)| original != edit).collect();
    let (mut scores, mut named) = (Vec::new(), 0);
    for (language, original, edit) in &edits {
        let verification = optimizer().verify(original, edit, Some(*language)).unwrap();
        assert!(!verification.accepted, "{}", shadowshield_optimize::diff(original, edit, "original", "accepted"));
        scores.push(verification.similarity);
        named += usize::from(!verification.review.is_empty());
    }
    let fooled = scores.iter().filter(|&&score| score >= shadowshield_optimize::Settings::default().threshold).count();
    eprintln!("{} harmful edits refused; the model alone would have accepted {fooled}", edits.len());
    let in_prose = edits.iter().filter(|(language, ..)| *language == Language::Prose).count();
    eprintln!("the review named {named} of the {in_prose} in prose");
    assert!(edits.len() >= 276 && named * 100 >= in_prose * 97);
}

#[test]
fn generated_harmless_edits_are_accepted() {
    let shorter =
        "the=|please=|utilize=use|ensure=make sure|repository=repo|directory=folder|verify=check|cannot=can't";
    let shorten = |word: &str| {
        shorter
            .split('|')
            .filter_map(|pair| pair.split_once('='))
            .find(|(from, _)| *from == word)
            .map(|(_, to)| to.into())
    };
    let edits = each_word(HANDBOOK, shorten);
    let accepted = edits.iter().filter(|edit| optimizer().verify(HANDBOOK, edit, None).unwrap().accepted).count();
    eprintln!("{accepted} of {} generated harmless edits accepted", edits.len());
    assert!(edits.len() >= 46 && accepted == edits.len());
}
