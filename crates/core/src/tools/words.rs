//! Turns names and prose into comparable terms.

use rust_stemmers::{Algorithm, Stemmer};

const STOP_WORDS: &str = "a about an and any are as at be by can could did do does for from has have how i if in into \
    is it its of on one or our please s so some that the their them there these this to tool us use want was we what \
    when where which why will with would you your";

/// Everyday words, and the words that tools use for the same thing.
const SYNONYMS: &[(&str, &str)] = &[
    ("show see view read display look check fetch retrieve inspect print download", "get read list"),
    ("all every browse enumerate", "list"),
    ("find look lookup locate grep query", "search find"),
    ("make new start open add begin post submit leave put", "create add"),
    ("create save store", "write add"),
    ("change edit modify set alter rewrite rename fix close reopen mark move", "update edit write"),
    ("remove erase drop destroy discard forget clear", "delete remove"),
    ("delete", "remove"),
    ("run rerun execute launch retry restart", "run trigger execute"),
    ("stop abort", "cancel"),
    ("ask", "request"),
    ("go visit", "navigate"),
    ("rename", "title name move"),
    ("close reopen", "state status"),
    ("reply answer respond", "reply"),
    ("reply answer respond tell notify mention say remark note", "comment"),
    ("description", "body"),
    ("newest recent last", "latest"),
    ("several many", "multiple"),
    ("me my myself am", "me authenticated self"),
    ("who person people someone developer teammate colleague account", "user member collaborator"),
    ("folder", "directory"),
    ("structure layout hierarchy", "tree"),
    ("readme document doc", "file"),
    ("picture photo", "image screenshot"),
    ("link address", "url"),
    ("bug ticket task", "issue"),
    ("codebase", "repository code"),
    ("project library framework", "repository"),
    ("popular mention contain matching", "search"),
    ("history", "commit log"),
    ("forum thread", "discussion thread"),
    ("contributor", "collaborator member"),
    ("wrote author", "author blame"),
    ("text", "body content"),
    ("warning finding", "alert"),
    ("company", "organization"),
    ("ci build pipeline", "workflow job action"),
    ("version", "release tag"),
    ("password credential key token", "secret"),
    ("vulnerable vulnerability", "security alert advisory"),
    ("snippet paste", "gist"),
    ("mail email inbox unread", "email message notification"),
    ("copy clone duplicate", "fork copy"),
    ("like emoji thumb upvote heart react", "reaction"),
    ("favourite favorite bookmark", "star"),
    ("watch unwatch follow mute ignore unsubscribe subscribe", "subscription"),
    ("access permission", "collaborator member permission"),
    ("approve reject feedback", "review"),
    ("ai bot assistant", "copilot agent"),
    ("dependency package outdated", "dependabot dependency"),
    ("static analysis lint", "scanning quality"),
    ("cve exploit", "security advisory"),
    ("leak expose", "secret"),
    ("board kanban roadmap", "project"),
    ("child subtask parent nested", "sub"),
    ("order reorder priority", "reprioritize sort"),
    ("land squash", "merge"),
    ("upload commit", "push"),
    ("diff sha hash", "commit diff"),
    ("tag categorise categorize", "label"),
    ("profile", "user me"),
    ("fail failure error output", "log"),
    ("test", "workflow job"),
    ("ready wip", "draft"),
];

/// Sayings whose words mean something else alone, and what they come to.
const PHRASES: &[(&str, &str)] = &[
    ("up to date", "update branch"),
    ("logged in", "authenticated user"),
    ("signed in", "authenticated user"),
    ("look over", "review"),
    ("get rid of", "delete"),
    ("throw away", "delete"),
    ("take off", "remove"),
    ("kick off", "run"),
    ("set up", "create"),
    ("sign off", "approve"),
    ("file a", "create"),
    ("file an", "create"),
    ("open a", "create"),
    ("open an", "create"),
    ("write a", "add"),
    ("raise a", "create"),
    ("report a", "create"),
    ("merge request", "pull request"),
];

const READING_WORDS: &str = "what which who whose when where why is are was were has have did does show see view \
    read display look check fetch retrieve inspect get list find search my";

const PULL_REQUEST: &str = "pullrequest";

const SHORT_FORMS: &[(&str, &str)] =
    &[("pr", PULL_REQUEST), ("repo", "repository"), ("org", "organization"), ("dir", "directory"), ("db", "database")];

const UNDOABLE: &[&str] =
    &["archive", "assign", "block", "follow", "install", "link", "lock", "pin", "star", "subscribe"];

/// The stems of the words that carry meaning.
pub fn terms(text: &str) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let is_stop_word = |word: &str| STOP_WORDS.split(' ').any(|stop| stop == word);
    normalise(split(text)).iter().filter(|word| !is_stop_word(word)).map(|word| stemmer.stem(word).into()).collect()
}

/// As [`terms`], for a task as someone would say it.
pub fn task_terms(task: &str) -> Vec<String> {
    let spaced = format!(" {} ", split(task).join(" "));
    let reword =
        |task: String, (saying, meaning): &(&str, &str)| task.replace(&format!(" {saying} "), &format!(" {meaning} "));
    terms(&PHRASES.iter().fold(spaced, reword))
}

/// Pairs of terms, and the terms that they may stand for.
pub fn synonyms() -> Vec<(Vec<String>, Vec<String>)> {
    SYNONYMS.iter().map(|(everyday, formal)| (terms(everyday), terms(formal))).collect()
}

/// Spells out short forms, makes one word of "pull request", and gives "unpin" its "pin".
fn normalise(words: Vec<String>) -> Vec<String> {
    let mut normal: Vec<String> = Vec::with_capacity(words.len());
    for word in words {
        let ends_phrase = word.starts_with("request") && normal.pop_if(|last| last == "pull").is_some();
        if let Some(undone) = word.strip_prefix("un").filter(|undone| UNDOABLE.contains(undone)) {
            normal.extend(["remove", undone].map(str::to_owned));
        }
        let long_form = SHORT_FORMS.iter().find(|(short, _)| *short == word.strip_suffix('s').unwrap_or(&word));
        normal.push(if ends_phrase {
            PULL_REQUEST.to_owned()
        } else {
            long_form.map_or(word, |(_, long)| (*long).to_owned())
        });
    }
    normal
}

/// Whether a task asks to read rather than to change something, going by its first word.
pub fn asks_to_read(query: &str) -> bool {
    split(query).first().is_some_and(|first| READING_WORDS.split(' ').any(|word| word == first))
}

/// Lower-case words, split at signs and at the humps of `camelCase`.
fn split(text: &str) -> Vec<String> {
    // Longer runs are not words, and the stemmer is slow on them.
    const LONGEST: usize = 40;
    let mut words = Vec::new();
    for run in text.split(|character: char| !character.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let humps = run
            .as_bytes()
            .windows(2)
            .enumerate()
            .filter(|(_, pair)| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        let mut start = 0;
        for end in humps.map(|(at, _)| at + 1).chain([run.len()]) {
            words.push(run[start..end].to_lowercase());
            start = end;
        }
        // `GitHub` is also typed as one word.
        if words.last().is_some_and(|last| last.len() < run.len()) {
            words.push(run.to_lowercase());
        }
    }
    words.retain(|word| word.len() <= LONGEST);
    words
}
