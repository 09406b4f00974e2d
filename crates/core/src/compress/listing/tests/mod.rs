mod output;
mod searches;
mod tables;

use std::fs;
use std::path::Path;

use fastrand::Rng;

use super::decoder::{decode_folders, decode_paths, decode_search, decode_tree};
use crate::compress::{Options, Rewrite, work};
use crate::tokens;

fn rewrite(text: &str) -> Option<Rewrite> {
    super::rewrite(text, &Options::default())
}

fn capture(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../bench/corpus/text/{name}.txt"));
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

const SEARCHES: [&str; 4] = ["grep-numbered", "grep-plain", "grep-context", "rg-context"];

#[test]
fn regrouped_forms() {
    for name in SEARCHES.into_iter().chain(["find", "ls-long", "ls-recursive", "tree"]) {
        let text = capture(name);
        let Rewrite { text: shown, notes, .. } = rewrite(&text).unwrap_or_else(|| panic!("{name} is not recognised"));
        let (before, after) = (tokens::count(&text), tokens::count(&shown));
        insta::assert_snapshot!(name, format!("{before} -> {after} tokens; {}\n\n{shown}", notes.join("; ")));
        assert_eq!(rewrite(&text.replace('\n', "\r\n")).unwrap().text, shown);
        assert_eq!(rewrite(text.trim_end_matches('\n')).unwrap().text, shown);
    }
}

#[test]
fn other_texts_pass() {
    let lines = |line: fn(usize) -> String| (0..30).map(|at| line(at) + "\n").collect::<String>();
    for text in [
        include_str!("../tree.rs").to_owned(),
        format!("The layout:\n```\n{}```\n", capture("tree")),
        "It reads and/or writes files.\nNote: src/main.rs does both.\n".repeat(9),
        lines(|at| format!("2026/03/01 10:00:{at:02} stored an order")),
        lines(|at| format!("src/cart.c:{at}:5: warning: unused variable")),
        lines(|at| format!("tests/test_cart.py::test_{at} PASSED")),
        lines(|at| format!("https://shop.example/items/{at}")),
        lines(|at| format!("src/cart.rs,{at},12")),
        lines(|at| format!("+src/part{at}.rs")).replacen('+', "@@ -0,0 +1,30 @@\n+", 1),
        lines(|at| format!("│ row {at} │ 12 │\n├───────┼────┤")),
    ] {
        assert_eq!(rewrite(&text), None, "{text}");
    }
}

fn random_name(random: &mut Rng) -> &'static str {
    const NAMES: [&str; 10] = [
        "a.rs",
        "a.rs-old.rs",
        "run",
        "run-1-b.sh",
        "2026-03-01.md",
        "my notes.txt",
        "é☃.js",
        "[id].tsx",
        ".env",
        "x+y.c",
    ];
    random.choice(NAMES).unwrap()
}

fn random_folder(random: &mut Rng, root: &str) -> String {
    format!("{root}{}", random.choice(["src/", "src/cart/", "docs/old drafts/", "lib-2-x/"]).unwrap())
}

/// Makes listings, perhaps between a heading and a total, and checks that nearly all are regrouped and all decode.
fn check_round_trips(make: fn(&mut Rng, &str) -> String, decode: fn(&str) -> String) {
    let mut random = Rng::with_seed(4);
    let mut regrouped = 0;
    for _ in 0..1000 {
        let root = random.choice(["", "./", "/srv/projects/shop/", "C:/projects/the shop/"]).unwrap();
        let heading = random.choice(["", "Found 12 files\n", "Results:\n\n"]).unwrap();
        let total = random.choice(["", "(more results were cut)\n", "\n12 in all\n"]).unwrap();
        let text = format!("{heading}{}{total}", make(&mut random, root));
        if let Some(rewrite) = rewrite(&text) {
            assert_eq!(decode(&rewrite.text), text, "{}", rewrite.text);
            regrouped += 1;
        }
    }
    assert!(regrouped > 900, "{regrouped}");
}

#[test]
fn searches_decode_to_the_original() {
    for text in SEARCHES.map(capture) {
        assert_eq!(decode_search(&rewrite(&text).unwrap().text), text);
    }
    let make = |random: &mut Rng, root: &str| {
        const TEXTS: [&str; 9] =
            ["", "-", "\tcolor: red;  ", "12:30", "b.rs:4:x", "-7-", "  let a = 1;\r", "| a", "::new()"];
        let (numbered, context) = (random.bool(), random.usize(..3));
        let groups = (0..random.usize(4..9)).map(|_| {
            let file = random_folder(random, root) + random_name(random);
            let lines = (0..2 * context + 2).map(|at| {
                let mark = if (context..context + 2).contains(&at) { ':' } else { '-' };
                let number = if numbered { format!("{}{mark}", 8 + at) } else { String::new() };
                format!("{file}{mark}{number}{}\n", random.choice(TEXTS).unwrap())
            });
            lines.collect::<String>()
        });
        groups.collect::<Vec<_>>().join(if context > 0 { "--\n" } else { "" })
    };
    check_round_trips(make, decode_search);
}

#[test]
fn path_lists_decode_to_the_original() {
    assert_eq!(decode_paths(&rewrite(&capture("find")).unwrap().text), capture("find"));
    let make = |random: &mut Rng, root: &str| {
        let mut text = String::new();
        for _ in 0..random.usize(4..9) {
            let folder = random_folder(random, root);
            text += if random.bool() { &folder } else { folder.trim_end_matches('/') };
            text.push('\n');
            text.extend((0..random.usize(..6)).map(|_| format!("{folder}{}\n", random_name(random))));
        }
        text
    };
    check_round_trips(make, decode_paths);
}

#[test]
fn recursive_listings_decode_to_the_original() {
    let mut random = Rng::with_seed(5);
    let mut generate = || {
        let blocks = (0..8).map(|at| {
            let folder = if at == 0 { "./".into() } else { random_folder(&mut random, "./") };
            let names = (0..random.usize(..6)).map(|_| format!("{}\n", random_name(&mut random)));
            format!("{}:\n{}", folder.trim_end_matches('/'), names.collect::<String>())
        });
        blocks.collect::<Vec<_>>().join("\n")
    };
    let texts = (0..300).map(|_| generate()).chain([capture("ls-recursive")]);
    let regrouped: Vec<_> = texts.filter_map(|text| Some((rewrite(&text)?.text, text))).collect();
    regrouped.iter().for_each(|(shown, text)| assert_eq!(&decode_folders(shown), text));
    assert!(regrouped.len() > 250, "{}", regrouped.len());
}

#[test]
fn trees_decode_to_the_same_nodes() {
    const STYLES: [(&str, &str); 5] =
        [("│   ", "├── "), ("│\u{a0}\u{a0} ", "└── "), ("│ ", "├─┬ "), ("|   ", "`-- "), ("|    ", "+--- ")];
    let mut random = Rng::with_seed(6);
    for _ in 0..1000 {
        let (guide, branch) = random.choice(STYLES).unwrap();
        let (mut nodes, mut text) = (vec![(0, "shop".to_owned())], "shop\n".to_owned());
        for _ in 0..random.usize(5..80) {
            let depth = random.usize(1..=nodes[nodes.len() - 1].0 + 1);
            let label = if random.u8(..100) == 0 { "a: b, c" } else { random_name(&mut random) };
            text += &format!("{}{branch}{label}\n", guide.repeat(depth - 1));
            nodes.push((depth, label.into()));
        }
        let rewrite = rewrite(&text).unwrap();
        assert_eq!(decode_tree(&rewrite.text, &rewrite.notes.concat()), nodes);
    }
}

#[test]
fn damaged_listings_cause_no_panic_and_never_grow() {
    const DAMAGE: [&str; 10] = ["é", ":", "-", "/", "\\", "\n", "\r", " ", "├── ", "C:\\"];
    let captures = ["rg-context", "grep-context", "find", "ls-recursive", "tree"].map(capture);
    let mut random = Rng::with_seed(7);
    let mut regrouped = 0;
    for _ in 0..1000 {
        let mut text = random.choice(&captures).unwrap().clone();
        for _ in 0..random.usize(..6) {
            text.insert_str(text.floor_char_boundary(random.usize(..text.len())), random.choice(DAMAGE).unwrap());
        }
        let Some(rewrite) = rewrite(&text) else { continue };
        assert!(tokens::estimate(&rewrite.text) <= tokens::estimate(&text));
        regrouped += 1;
    }
    assert!(regrouped > 500, "{regrouped}");
}

#[test]
fn work_is_linear_in_the_size_of_any_shape() {
    for line in ["src/cart/total.rs:1:x\n", "src/cart/total.rs\n", "├── total.rs\n", "12 src/cart/total.rs\n"] {
        work::assert_linear(line, |size| {
            assert!(rewrite(&line.repeat(size)).is_some_and(|rewrite| rewrite.text.len() < line.len() * size * 7 / 10));
        });
    }
    for unit in [
        "\n",
        "/",
        ":",
        "│ ",
        "a.b-",
        "A  B\n",
        "a | b\n--+--\n",
        "ok example.test/shop/cart/ = 1\n",
        "commit 1234567\n",
    ] {
        work::assert_linear(unit, |size| _ = super::regroup(&unit.repeat(size), super::Content::Output));
    }
}

#[test]
fn a_name_with_any_kind_of_space_is_quoted() {
    let listing: String = (1..9).map(|at| format!("Desktop/shots/9.0{at}\u{202f}AM.png\n")).collect();
    assert_eq!(decode_paths(&rewrite(&listing).unwrap().text), listing);
}
