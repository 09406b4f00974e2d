//! Reads regrouped listings back, for the tests and the fuzzer. It shares no code with the writers.

const ROOT_HEADING: &str = "Paths under ";

pub fn decode_search(shown: &str) -> String {
    let mark = |line: &str| line.trim_start_matches(|sign: char| sign.is_ascii_digit()).chars().next();
    let is_entry = |line: &str| line != "--" && matches!(mark(line), Some(':' | '-' | '|'));
    let shown = decode_equal_matches(shown);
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

/// Gives each number of `12, 40:text` and `75, 90 same as 12` its own line.
fn decode_equal_matches(shown: &str) -> String {
    let mut decoded = Vec::<String>::new();
    for line in shown.split('\n') {
        let is_list = |(list, _): &(&str, &str)| list.split(", ").all(|number| number.parse::<u32>().is_ok());
        let referred = line.split_once(" same as ").filter(is_list).and_then(|(list, first)| {
            Some((list, decoded.iter().rev().find_map(|line| line.strip_prefix(first)?.strip_prefix(':'))?))
        });
        let lines = match referred.or(line.split_once(':').filter(is_list)) {
            Some((list, text)) => list.split(", ").map(|number| format!("{number}:{text}")).collect(),
            None => vec![line.to_owned()],
        };
        decoded.extend(lines);
    }
    decoded.join("\n")
}

/// Undoes the marks in a program's output. A cut line must have just one possible ending.
#[allow(dead_code, reason = "the fuzzer reads only searches")]
pub fn decode_output(shown: &str) -> Vec<String> {
    let (mut decoded, mut lines) = (Vec::<String>::new(), shown.lines());
    let mut announced = 0;
    while let Some(line) = lines.next() {
        let counted = |opening: &str| {
            let (count, rest) = line.trim_start().strip_prefix(opening)?.split_once(' ')?;
            Some((count.parse::<usize>().ok()?, rest))
        };
        let whole: Vec<_> = if let Some((count, _)) = counted("[… each of the next ") {
            announced = count;
            continue;
        } else if let Some((count, rest)) = counted("[… the next ") {
            let rest = rest.strip_suffix("\"]").unwrap();
            let (start, end) = rest.split_once(" end with \"").unwrap_or((rest, ""));
            let start = start.split_once('"').map_or("", |(_, start)| start.strip_suffix("\" and").unwrap_or(start));
            lines.by_ref().take(count).map(|line| format!("{start}{}{end}", &line[1..])).collect()
        } else if let Some((count, rest)) = counted("[… ") {
            let names: Vec<_> = rest.strip_prefix("lines, joined:] ").unwrap().split(' ').collect();
            assert_eq!(names.len(), count);
            names.iter().map(|name| format!("{}{name}", &line[..line.find('[').unwrap()])).collect()
        } else if let Some(opening) = line.strip_suffix("[… as above]") {
            // The longest part of the opening that an earlier line holds.
            let endings = (0..opening.len()).filter_map(|at| opening.get(at..)).find_map(|part| {
                let endings: Vec<_> = decoded.iter().filter_map(|line| Some(line.split_once(part)?.1)).collect();
                (!endings.is_empty()).then_some(endings)
            });
            let endings = endings.unwrap();
            assert!(endings.iter().all(|ending| *ending == endings[0]), "{line}");
            vec![format!("{opening}{}", endings[0])]
        } else {
            vec![line.into()]
        };
        for line in whole {
            if announced > 0 {
                announced -= 1;
                decoded.push(format!("=== RUN   {}", line.split(' ').nth(2).unwrap()));
            }
            decoded.push(line);
        }
    }
    decoded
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
