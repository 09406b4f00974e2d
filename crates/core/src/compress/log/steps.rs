//! The steps of a program that no form knows, such as `Checking host7 ok`. Only their shape can show them routine.

use super::group::grouped;
use super::line::{Line, Role, is_number};
use super::severity::Severity;
use super::shape;

const FEWEST: usize = 20;
/// Verbs of change, such as "Removing", are not here: those lines are the answer.
const VERBS: &str = "compiling building built linking downloading downloaded fetching processing loading resolving \
    extracting unpacking checking copying generating scanning indexing uploading pulling waiting parsing rendering \
    transforming preparing collecting installing verifying";

/// Marks the lines of each verb that have its usual shape. Where shapes are mixed, they report different results.
pub fn mark(lines: &mut [Line]) {
    let is_step = |line: &Line| line.role == Role::Unknown && verb(line.text).is_some();
    let steps = (0..lines.len()).filter(|&at| is_step(&lines[at]));
    for of_verb in grouped(steps, |at| verb(lines[at].text)).into_iter().filter(|steps| steps.len() >= FEWEST) {
        let shapes = grouped(of_verb.iter().copied(), |at| shape::of_step(lines[at].text).outline);
        let usual = shapes.into_iter().find(|alike| alike.len() * 5 >= of_verb.len() * 4).unwrap_or_default();
        for at in usual {
            if lines[at].severity == Severity::Normal {
                lines[at].role = Role::Step;
            }
        }
    }
}

fn verb(text: &str) -> Option<&str> {
    let (word, _) = without_counter(text.trim_start()).split_once(' ')?;
    let may_be_verb = word.ends_with("ing") || word.ends_with(['t', 'd']);
    (may_be_verb && VERBS.split(' ').any(|verb| verb.eq_ignore_ascii_case(word))).then_some(word)
}

/// Skips `[ 40%] `, `[3/40] ` or `(3/40) `.
fn without_counter(text: &str) -> &str {
    let counted = || {
        let (counter, rest) = text.strip_prefix(['[', '('])?.split_once([']', ')'])?;
        let (done, all) = counter.trim_start().split_once(['/', '%'])?;
        (is_number(done) && (all.is_empty() || is_number(all))).then(|| rest.trim_start())
    };
    counted().unwrap_or(text)
}
