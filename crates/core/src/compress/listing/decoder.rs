//! Reads regrouped listings back, for the tests and the fuzzer. It shares no code with the writers.

const ROOT_HEADING: &str = "Paths under ";

pub fn decode_search(shown: &str) -> String {
    let mark = |line: &str| line.trim_start_matches(|sign: char| sign.is_ascii_digit()).chars().next();
    let is_entry = |line: &str| line != "--" && matches!(mark(line), Some(':' | '-' | '|'));
    let lines: Vec<_> = shown.split('\n').collect();
    let (mut decoded, mut root, mut file) = (Vec::<String>::new(), "", "");
    for (at, &line) in lines.iter().enumerate() {
        let follows_break = at == 0 || lines[at - 1].is_empty() || lines[at - 1].starts_with(ROOT_HEADING);
        if let Some(shared) = line.strip_prefix(ROOT_HEADING) {
            root = shared;
        } else if follows_break && lines.get(at + 1).is_some_and(|next| is_entry(next)) {
            decoded.pop_if(|blank| blank.is_empty());
            file = line;
        } else if !is_entry(line) {
            decoded.push(line.into());
        } else if line.starts_with([':', '|']) {
            decoded.push(format!("{root}{file}{}{}", if line.starts_with(':') { ':' } else { '-' }, &line[1..]));
        } else {
            decoded.push(format!("{root}{file}{}{line}", mark(line).unwrap()));
        }
    }
    decoded.join("\n") + "\n"
}

/// The names after `folder/:`.
fn names(list: &str) -> Vec<&str> {
    let parts = list.split('"').enumerate();
    parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }).collect()
}

pub fn decode_paths(shown: &str) -> String {
    let (mut decoded, mut root) = (String::new(), "");
    for line in shown.lines() {
        if let Some(shared) = line.strip_prefix(ROOT_HEADING) {
            root = shared;
        } else if line.is_empty() && !root.is_empty() {
            root = "";
        } else if let Some((folder, list)) = line.split_once(": ").filter(|(folder, _)| folder.ends_with(['/', '\\'])) {
            decoded.extend(names(list).into_iter().map(|name| format!("{root}{folder}{name}\n")));
        } else {
            decoded += &format!("{root}{line}\n");
        }
    }
    decoded
}

pub fn decode_folders(shown: &str) -> String {
    let blocks = shown.lines().map(|line| match line.split_once("/:") {
        Some((folder, list)) => {
            format!("{folder}:\n{}", names(list).into_iter().flat_map(|name| [name, "\n"]).collect::<String>())
        }
        None => line.to_owned(),
    });
    blocks.collect::<Vec<_>>().join("\n")
}

/// Each label with its depth.
pub fn decode_tree(shown: &str, note: &str) -> Vec<(usize, String)> {
    let mut nodes = Vec::new();
    for line in shown.lines() {
        let (mut depth, mut labels) = ((line.len() - line.trim_start().len()) / 2, line.trim_start());
        if depth == 0 || !note.contains("holds") {
            nodes.push((depth, labels.to_owned()));
            continue;
        }
        if let Some((parent, leaves)) = labels.split_once(": ") {
            nodes.push((depth, parent.to_owned()));
            (depth, labels) = (depth + 1, leaves);
        }
        nodes.extend(labels.split(", ").map(|label| (depth, label.to_owned())));
    }
    nodes
}
