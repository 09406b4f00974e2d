//! Ranks tools for a task in plain words: BM25F over names, descriptions and parameters.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::words::{self, asks_to_read};
use crate::json::Value;

/// What a term counts for in a tool's name, title, description, parameter names and choices, and parameter descriptions.
const FIELD_WEIGHTS: [f64; 5] = [3.0, 1.5, 1.0, 0.6, 0.25];
/// BM25's k1 and b.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.5;
const SYNONYM_WEIGHT: f64 = 0.7;
/// What a tool gains when the query accounts for all of its name, so that the general tool beats its special cases.
const WHOLE_NAME_BONUS: f64 = 0.5;
/// What a read-only tool gains when the task is to read.
const READER_BONUS: f64 = 0.4;
const MAX_QUERY_TERMS: usize = 64;

type Fields = [Vec<String>; 5];

/// The indices of the tools that best match `query`, best first, `limit` at most.
pub fn search(tools: &[Value], query: &str, limit: usize) -> Vec<usize> {
    let documents: Vec<Fields> = tools.iter().map(|tool| texts(tool).map(|text| words::terms(&text))).collect();
    let frequencies = weighted_frequencies(&documents);
    let concepts = concepts(query, &documents);

    let mut scores = vec![0.0; tools.len()];
    let rarity_of = |held: &dyn Fn(&HashMap<&str, f64>) -> bool| {
        let holders = frequencies.iter().filter(|terms| held(terms)).count() as f64;
        (1.0 + (tools.len() as f64 - holders + 0.5) / (holders + 0.5)).ln()
    };
    for concept in &concepts {
        // "Read" may be a rare word in a list where every other tool says "get".
        let idea_rarity = rarity_of(&|terms| concept.iter().any(|(term, _)| terms.contains_key(&**term)));
        // A word counts once, through whichever of its synonyms suits a tool best.
        let mut best = vec![0.0_f64; tools.len()];
        for (term, weight) in concept {
            let rarity = (idea_rarity * rarity_of(&|terms| terms.contains_key(&**term))).sqrt();
            for (best, terms) in best.iter_mut().zip(&frequencies) {
                let frequency = terms.get(&**term).copied().unwrap_or(0.0);
                *best = best.max(weight * rarity * frequency / (frequency + SATURATION));
            }
        }
        scores.iter_mut().zip(best).for_each(|(score, best)| *score += best);
    }

    let wants_reader = asks_to_read(query);
    let asked: HashSet<&String> = concepts.iter().flatten().map(|(term, _)| term).collect();
    for ((score, [name, ..]), tool) in scores.iter_mut().zip(&documents).zip(tools) {
        let share = name.iter().filter(|term| asked.contains(term)).count() as f64 / name.len().max(1) as f64;
        let reads = tool.get("annotations").is_some_and(|hints| hints.flag("readOnlyHint"));
        let reader_bonus = if reads && wants_reader { READER_BONUS } else { 0.0 };
        let is_named = tool.text("name").is_some_and(|name| name.eq_ignore_ascii_case(query.trim()));
        *score = if is_named { f64::INFINITY } else { *score * (1.0 + WHOLE_NAME_BONUS * share + reader_bonus) };
    }
    let mut ranked: Vec<usize> = (0..tools.len()).filter(|at| scores[*at] > 0.0).collect();
    ranked.sort_by(|left, right| scores[*right].total_cmp(&scores[*left]));
    ranked.truncate(limit);
    ranked
}

/// For each distinct word of the query, the terms that can answer it, with their weights.
fn concepts(query: &str, documents: &[Fields]) -> Vec<Vec<(String, f64)>> {
    let named: HashSet<&String> = documents.iter().flat_map(|[name, ..]| name).collect();
    let synonyms = words::synonyms();
    let distinct = words::task_terms(query).into_iter().unique().take(MAX_QUERY_TERMS);
    let expand = |term: String| {
        let related = synonyms.iter().filter(|(everyday, _)| everyday.contains(&term)).flat_map(|(_, formal)| formal);
        // The stemmer leaves "assign" and "assignee" apart, and "config" and "configuration".
        let kindred = named.iter().copied().filter(|other| extends(other, &term) || extends(&term, other));
        related.chain(kindred).map(|synonym| (synonym.clone(), SYNONYM_WEIGHT)).chain([(term.clone(), 1.0)]).collect()
    };
    distinct.map(expand).collect()
}

fn extends(longer: &str, start: &str) -> bool {
    const SHORTEST_START: usize = 5;
    start.len() >= SHORTEST_START && longer.len() > start.len() && longer.starts_with(start)
}

/// A tool's text, in the order of [`FIELD_WEIGHTS`].
fn texts(tool: &Value) -> [String; 5] {
    let title = tool.text("title").or_else(|| tool.get("annotations")?.text("title"));
    let (mut parameters, mut details) = (Vec::new(), Vec::new());
    for (name, schema) in tool.pointer("/inputSchema/properties").map_or(&[][..], Value::members) {
        parameters.push(&**name);
        parameters.extend(schema.get("enum").map_or(&[][..], Value::items).iter().filter_map(Value::as_str));
        details.extend(schema.text("description"));
    }
    let [name, title, description] =
        [tool.text("name"), title, tool.text("description")].map(|text| text.unwrap_or_default().to_owned());
    [name, title, description, parameters.join(" "), details.join(" ")]
}

/// How often each term occurs in each tool, by the weight of its fields and against their usual length.
fn weighted_frequencies(documents: &[Fields]) -> Vec<HashMap<&str, f64>> {
    let mut frequencies = vec![HashMap::new(); documents.len()];
    for (field, weight) in FIELD_WEIGHTS.into_iter().enumerate() {
        let usual = documents.iter().map(|fields| fields[field].len()).sum::<usize>() as f64 / documents.len() as f64;
        for (fields, terms) in documents.iter().zip(&mut frequencies) {
            let dilution = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * fields[field].len() as f64 / usual;
            for term in &fields[field] {
                *terms.entry(&**term).or_default() += weight / dilution;
            }
        }
    }
    frequencies
}
