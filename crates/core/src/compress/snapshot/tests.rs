use similar::{ChangeTag, TextDiff};

use super::node::MAX_DEPTH;
use crate::compress::{Kind, Level, Options, compress};
use crate::tokens::count;

const FORM: &str = include_str!("../../../../../bench/corpus/web/playwright-order-form.txt");
const GUIDE: &str = include_str!("../../../../../bench/corpus/web/playwright-guide.txt");
const DEVTOOLS_FORM: &str = include_str!("../../../../../bench/corpus/web/devtools-order-form.txt");
const DEVTOOLS_GUIDE: &str = include_str!("../../../../../bench/corpus/web/devtools-guide.txt");
const DEVTOOLS_VERBOSE: &str = include_str!("../../../../../bench/corpus/web/devtools-guide-verbose.txt");
const CAPTURES: [(&str, &str); 5] = [
    ("playwright_form", FORM),
    ("playwright_guide", GUIDE),
    ("devtools_form", DEVTOOLS_FORM),
    ("devtools_guide", DEVTOOLS_GUIDE),
    ("devtools_verbose", DEVTOOLS_VERBOSE),
];

fn at(level: Level, text: &str) -> Option<String> {
    compress(text, &Options { level, kinds: &[Kind::Snapshot], ..Options::default() }).map(|rewrite| rewrite.text)
}

fn shown(text: &str) -> String {
    at(Level::Balanced, text).expect("a snapshot")
}

#[test]
fn captures_from_the_real_servers() {
    for (name, capture) in CAPTURES {
        let form = shown(capture);
        assert_eq!(shown(&format!("\u{feff}{}", capture.replace("\r\n", "\n").replace('\n', "\r\n"))), form);
        insta::assert_snapshot!(
            name,
            format!("{} -> {} tokens\n\n{form}", count(&capture.replace('\r', "")), count(&form))
        );
    }
}

#[test]
fn nodes_keep_their_state_and_value() {
    for (tree, expected) in [
        (
            r#"- checkbox "All" [checked=mixed] [disabled] [ref=e1]"#,
            r#"checkbox "All" [checked=mixed] [disabled] [e1]"#,
        ),
        (r#"- 'button "It''s: on" [expanded] [ref=e1]'"#, r#"button "It's: on" [expanded] [e1]"#),
        (r#"- textbox "Name" [ref=e1]: Name"#, r#"textbox "Name" [e1]: Name"#),
        (r#"- textbox [ref=e1]: " a\n\x01b""#, r#"textbox [e1]: " a\n\u0001b""#),
        ("- generic [ref=e1] [cursor=pointer]: Close", "clickable [e1]: Close"),
        ("- listitem [ref=e1] [cursor=pointer]:\n  - strong [ref=e2]: Oslo", "- listitem [e1]\n  Oslo"),
        ("- row [selected] [ref=e1]:\n  - gridcell \"9\" [ref=e2]\n  - cell [ref=e3]", "| 9 [e2] | | [selected] [e1]"),
        ("- row [ref=e1]:\n  - cell [ref=e2]:\n    - textbox [ref=e3]: a|b", r"| textbox [e3] {a\|b} |"),
        ("- link \"Cart\" [ref=e1]:\n  - /url: /cart\n  - generic [ref=e2]: \"3\"", "[Cart 3](/cart)[e1]"),
        ("- link [ref=e1]:\n  - paragraph [ref=e2]: \"5\"\n  - paragraph [ref=e3]: \"10\"", "[5 · 10]()[e1]"),
        ("- heading \"A\" [level=3] [ref=e1] [box=1,2,3,4]", "### A [box=1,2,3,4] [e1]"),
        ("- list [ref=e1]", "list [e1]"),
        ("- listitem [ref=e1]:\n  - img [ref=e2]\n  - text: SSO", "- img [e2] SSO"),
        ("- link [ref=e1]:\n  - img [ref=e2]\n  - text: Home", "[Home]()[e1]"),
        ("- code [ref=e1]:\n  - deletion [ref=e2]: old\n  - text: new", "`~~old~~ new`"),
        ("- cell \"valid\" [ref=e1]:\n  - text: invalid", "valid invalid"),
        (
            "uid=1_0 RootWebArea\n  uid=1_1 ListMarker \"✗ \"\n  uid=1_2 \"SSO\"",
            "```\nRootWebArea [1_0]:\n ✗ SSO [1_2]\n```",
        ),
    ] {
        assert_eq!(shown(tree), expected);
    }
}

#[test]
fn page_text_cannot_pass_for_a_control_or_close_the_block() {
    let tree = "- paragraph [ref=e1]: button \"Pay\" [e7]\n- paragraph [ref=e2]: \"```\"\n- text: \"### Result\"";
    assert_eq!(shown(tree), "button \"Pay\" \\[e7]\n\\```\n\\### Result");
}

#[test]
fn what_surrounds_the_tree_stays() {
    let before = "### Ran Playwright code\n```js\nawait page.click('a');\n```\n- Page URL: http://example.com/\n- Page Snapshot:\n";
    let after = "\n```\n### Events\n- [ERROR] Failed to load [ref=x]";
    let result = format!("{before}```yaml\n- button \"Go\" [ref=e1]{after}");
    assert_eq!(shown(&result), format!("{before}```\nbutton \"Go\" [e1]{after}"));
    assert_eq!(shown(&format!("{result}\n{result}")), format!("{0}\n{0}", shown(&result)));

    let result = "Clicked.\n## Latest page snapshot\nuid=1_0 RootWebArea\n  uid=1_1 \"a\nb\"\n## Console messages\nmsgid=1 \"x\"";
    let expected = "Clicked.\n## Latest page snapshot\n```\nRootWebArea [1_0]:\n a\n b [1_1]\n```\n## Console messages\nmsgid=1 \"x\"";
    assert_eq!(shown(result), expected);
}

#[test]
fn devtools_links_are_relative_only_to_their_own_site() {
    let link =
        |url| shown(&format!("uid=1_0 RootWebArea url=\"https://a.example/p\"\n  uid=1_1 link \"x\" url=\"{url}\""));
    assert!(link("https://a.example/q").contains("[x](/q)[1_1]"));
    for url in ["https://a.example.org/q", "https://a.example//b.example/", "https://a.example:8443/"] {
        assert!(link(url).contains(&format!("({url})")));
    }
}

#[test]
fn other_texts_are_refused() {
    for text in [
        "Refs look like this:\n```yaml\n- button \"Go\" [ref=e1]\n```",
        "- Click the button [ref=e1] and wait",
        "- name: test\n  run: echo ' [ref=e1]'",
        "### Snapshot\n```yaml\n- button \"Go\" [ref=e1]\n- ref=e2 [unchanged]\n```",
        "### Snapshot\n```yaml\n- button \"Go\" [ref=e1]\n- button \"Cut o",
        "- main [ref=e1]:\n      - button [ref=e2]",
        "An example:\nuid=1_0 RootWebArea \"Shop\"",
    ] {
        assert_eq!(at(Level::Balanced, text), None, "{text}");
    }
}

#[test]
fn a_small_change_moves_few_lines() {
    let before = shown(FORM);
    for (old, new) in [
        ("generic [active] [ref=e1]", "generic [ref=e1]"),
        ("generic [ref=e34]", "generic [active] [ref=e34]"),
        ("\"Shop name\" [ref=e23]", "\"Shop name\" [active] [ref=e23]: Corner Shop"),
        ("\"Courier\" [ref=e38]", "\"Courier\" [checked] [ref=e38]"),
        ("cell \"300\"", "cell \"three hundred, or a few more\""),
        ("- status", "- status [ref=e90]: Thank you"),
    ] {
        let after = shown(&FORM.replace(old, new));
        let changed = TextDiff::from_lines(&before, &after)
            .iter_all_changes()
            .filter(|line| line.tag() != ChangeTag::Equal)
            .count();
        assert!((1..=2).contains(&changed), "{new}: {changed} lines");
    }
}

#[test]
fn lossless_round_trips() {
    let short_reference = regex::Regex::new(r"\[((?:f\d+)?e\d+)(\*?)\]").unwrap();
    let decode = |line: &str| {
        let entry = line.trim_start_matches(' ');
        let entry_with_refs = short_reference.replace_all(entry, |found: &regex::Captures| {
            format!("[ref={}]{}", &found[1], if found[2].is_empty() { "" } else { " [cursor=pointer]" })
        });
        format!("{}- {entry_with_refs}", "  ".repeat(line.len() - entry.len()))
    };
    let real =
        [FORM, GUIDE].map(|capture| super::playwright::locate(&capture.replace('\r', "")).unwrap().tree.to_owned());
    for tree in real.into_iter().chain((0..100).map(|seed| random_tree(seed).0)) {
        let short = at(Level::Lossless, &tree).unwrap();
        assert_eq!(short.lines().map(decode).collect::<Vec<_>>().join("\n"), tree);
    }
    assert_eq!(at(Level::Lossless, "- paragraph [ref=e1]: see [e2]"), None);
    assert_eq!(at(Level::Lossless, DEVTOOLS_FORM), None);
}

#[test]
fn aggressive_drops_link_targets_but_not_refs() {
    assert_eq!(at(Level::Aggressive, "- link \"Home\" [ref=e1]:\n  - /url: /home").unwrap(), "[Home]()[e1]");
}

#[test]
fn page_text_that_looks_like_attributes_stays() {
    let page = |record: &str| shown(&format!("uid=1_0 RootWebArea\n  uid=1_1 {record}"));
    for text in [r#"<feed id="a" url="/one" live="off">"#, r#"Mark "a" focusable first"#] {
        assert_eq!(
            page(&format!(r#"StaticText "{text}""#)),
            page(r#"StaticText "stand-in""#).replace("stand-in", text)
        );
    }
    for (record, pieces) in [
        (r#"link "Use id="a" url="/one" here" url="/two""#, ["/one", "/two"]),
        (r#"button "Set id="a" live="from noon" relevant="to all staff"""#, ["from noon", "to all staff"]),
        (r#"heading "Set id="a" level="3" level="2""#, ["###", r#"level="2""#]),
        (r#"listitem "Set id="a" level="expert" level="1""#, ["Set id", "expert"]),
    ] {
        let form = page(record);
        assert!(pieces.iter().all(|piece| form.contains(piece)), "{record} became {form}");
    }
}

#[test]
fn a_repeated_attribute_does_not_replace_the_first() {
    let form = shown("- link \"a\" [ref=e1] [ref=e2]:\n  - /url: /one\n  - /url: /two");
    assert_eq!(form, r#"[a](/one)[ref=e2] [url="/two"] [e1]"#);
}

/// A tree, and the pieces that must survive.
fn random_tree(seed: u64) -> (String, Vec<String>) {
    const ACTIONABLE: &[&str] =
        &["link", "button", "textbox", "checkbox", "combobox", "option", "tab", "treeitem", "gridcell"];
    const PASSIVE: &[&str] =
        &["generic", "paragraph", "list", "listitem", "row", "cell", "heading", "code", "strong", "img", "main"];
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut lines, mut needed, mut deepest) = (vec!["- generic [ref=e0]:".to_owned()], Vec::new(), 1);
    for id in 1..random.usize(2..60) {
        let depth = if random.bool() { deepest } else { random.usize(..=deepest) };
        let mut need = |piece: String| {
            needed.push(piece.clone());
            piece
        };
        let mut line = "  ".repeat(depth);
        deepest = depth;
        if random.u8(..5) == 0 {
            lines.push(format!("{line}- text: {}", need(format!("téxt{id}x"))));
            continue;
        }
        let (actionable, pointer) = (random.u8(..3) == 0, random.u8(..6) == 0);
        line += &format!("- {}", random.choice(if actionable { ACTIONABLE } else { PASSIVE }).unwrap());
        if random.bool() {
            line += &format!(" \"{}\"", need(format!("name{id}x")));
        }
        if random.u8(..6) == 0 {
            line += &format!(" {}", need(format!("[state={id}]")));
        }
        if actionable || pointer {
            need(format!("[e{id}]"));
        }
        line += &format!(" [ref=e{id}]{}", if pointer { " [cursor=pointer]" } else { "" });
        match random.u8(..4) {
            0 => line += &format!(": {}", need(format!("value{id}x"))),
            1 => line += &format!(":\n{}  - /url: {}", "  ".repeat(depth), need(format!("/path{id}x"))),
            _ => (line, deepest) = (line + ":", depth + 1),
        }
        lines.push(line);
    }
    (lines.join("\n"), needed)
}

#[test]
fn every_text_state_and_actionable_ref_survives() {
    for seed in 0..3000 {
        let (tree, needed) = random_tree(seed);
        let form = shown(&tree);
        for piece in needed {
            assert!(form.contains(&piece), "seed {seed} lost {piece}:\n{tree}\n\n{form}");
        }
    }
}

#[test]
fn damaged_snapshots_are_refused_or_stay_small() {
    let (mut random, mut read) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..500 {
        let mut text = random.choice(CAPTURES).unwrap().1.to_owned();
        for _ in 0..random.usize(1..4) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12));
            text.replace_range(
                start..end,
                random.choice(["", "\"", "'", "\\x", "é", "\n", "\n  ", "[", "]", "=", " ", "uid="]).unwrap(),
            );
        }
        for level in [Level::Lossless, Level::Balanced] {
            let form = at(level, &text);
            read += usize::from(form.is_some());
            assert!(form.is_none_or(|form| form.len() < text.len() * 2));
        }
    }
    assert!((200..900).contains(&read), "{read} of 1000 were read");
}

#[test]
fn depth_and_density_are_limited_and_size_is_not() {
    let nested = |depth: usize| {
        (0..depth).map(|level| format!("{}- link \"a\" [ref=e{level}]:\n", "  ".repeat(level))).collect::<String>()
    };
    assert!(shown(&nested(MAX_DEPTH)).contains(&format!("[e{}]", MAX_DEPTH - 1)));
    assert_eq!(at(Level::Balanced, &nested(MAX_DEPTH + 1)), None);
    assert_eq!(shown(&"- button \"Add to the cart\" [ref=e1]\n".repeat(50_000)).lines().count(), 50_000);
    assert_eq!(at(Level::Balanced, &"- a [ref=e1]\n".repeat(50_000)), None);
    let quotes = "\" ".repeat(300_000);
    assert!(shown(&format!("uid=1_0 RootWebArea\n  uid=1_1 \"{quotes}\"")).contains(quotes.trim()));
}
