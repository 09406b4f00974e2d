//! Equal matches, revisions, and files with two names.

use fastrand::Rng;

use crate::compress::listing::decoder::decode_search;
use crate::compress::{Options, Rewrite, Source, compress};

fn rewrite(text: &str) -> Option<Rewrite> {
    compress(text, &Options { source: Source::Search, ..Options::default() })
}

const CALL: &str = "    assert_same_total(&first_cart, &second_cart, Currency::Euro, 12);";

#[test]
fn equal_matches_are_stated_once_and_in_order() {
    let text = format!("3:{CALL}\n8:{CALL}\n12:fn b() {{\n15:{CALL}\n20:}}\n22:fn c() {{\n30:}}\n");
    assert_eq!(
        rewrite(&text).unwrap().text,
        format!("3, 8:{CALL}\n12:fn b() {{\n15 same as 3\n20:}}\n22:fn c() {{\n30:}}")
    );
}

#[test]
fn a_passage_a_time_and_another_file_are_not_merged() {
    for text in [
        (1..9).map(|at| format!("{at}:{CALL}\n")).collect::<String>(),
        (1..9).map(|at| format!("{at}0:{CALL}\n{at}1-}}\n--\n")).collect(),
        (5..12).map(|at| format!("{}:00:00 the backup of the shop is complete\n", at * 2)).collect(),
        (1..9).rev().map(|at| format!("{at}0:{CALL}\n")).collect(),
    ] {
        assert_eq!(rewrite(&text), None, "{text}");
    }
}

#[test]
fn equal_matches_decode_to_the_original() {
    let mut random = Rng::with_seed(8);
    let mut referring = 0;
    for _ in 0..500 {
        let (mut text, revision) = (String::new(), random.choice(["", "HEAD:", "origin/v1.2:"]).unwrap());
        for file in ["src/cart.rs", "src/tax.rs"] {
            let mut number = 0;
            for _ in 0..random.usize(3..12) {
                number += random.u32(1..5);
                let matched = random.choice([CALL, "}", "", "7, 9 same as 3", ":a.rs:1:"]).unwrap();
                text += &format!("{revision}{file}:{number}:{matched}\n");
            }
        }
        let shown = rewrite(&text).unwrap().text;
        assert_eq!(decode_search(&shown), text, "{shown}");
        assert_eq!(shown.matches("cart.rs").count(), 1, "{shown}");
        referring += usize::from(shown.replace("9 same as 3", "").contains(" same as "));
    }
    assert!(referring > 50, "{referring}");
}

#[test]
fn a_file_that_is_named_with_and_without_the_working_folder_is_one() {
    for folder in ["/srv/shop/", "C:\\the shop\\"] {
        let group = |file: &str| format!("{folder}{file}-1-a\n{file}:2:b\n{file}-3-c: d\n{folder}{file}-4-\n");
        let text = format!("{}--\n{}", group("cart.rs"), group("tax.rs"));
        let Rewrite { text: shown, notes, .. } = rewrite(&text).unwrap();
        assert_eq!(decode_search(&shown), text.replace(folder, ""));
        assert_eq!(notes.last().unwrap(), &format!("paths start at {folder}"));
    }
    let two_files = "src/cart.rs:1:a\nsrc/cart.rs-2-b\n--\n/old/src/cart.rs-1-a\n/old/src/cart.rs:2:b\n".repeat(2);
    assert_eq!(decode_search(&rewrite(&two_files).unwrap().text), two_files);
}
