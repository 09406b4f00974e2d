//! Tables and Git's reports.

use fastrand::Rng;
use insta::assert_snapshot;

use crate::compress::listing::{Content, regroup};

fn shown(text: &str) -> Option<String> {
    regroup(text, Content::Output).map(|rewrite| rewrite.text)
}

#[test]
fn padded_tables_keep_every_cell_in_its_column() {
    const CELLS: [&str; 7] = ["", "7", "-12.50", "NULL", "paid in full", "é☃", "a, b"];
    // What stands before, between and after the cells of a row, and of the rule.
    const STYLES: [[&str; 6]; 4] = [
        [" ", " | ", "", "-", "-+-", "-"],
        ["| ", " | ", " |", "+-", "-+-", "-+"],
        ["| ", " | ", " |", "| ", " | ", ":|"],
        ["│ ", " │ ", " │", "├─", "─┼─", "─┤"],
    ];
    let mut random = Rng::with_seed(21);
    for _ in 0..200 {
        let ([left, bar, right, start, junction, end], columns) = (random.choice(STYLES).unwrap(), random.usize(2..6));
        let mut rows = vec![vec!["name"; columns]];
        rows.extend((0..random.usize(8..20)).map(|_| (0..columns).map(|_| random.choice(CELLS).unwrap()).collect()));
        let pad = |cell: &&str| if cell.ends_with(['7', '0']) { format!("{cell:>14}") } else { format!("{cell:14}") };
        let line = |row: &Vec<&str>| format!("{left}{}{right}", row.iter().map(pad).collect::<Vec<_>>().join(bar));
        let mut lines: Vec<_> = rows.iter().map(line).collect();
        lines.insert(1, format!("{start}{}{end}", vec!["-".repeat(14); columns].join(junction)));
        let shown = shown(&lines.join("\n")).unwrap_or_else(|| panic!("{}", lines.join("\n")));
        assert_eq!(shown.split('\n').map(|row| row.split('|').collect()).collect::<Vec<Vec<_>>>(), rows);
    }
}

#[test]
fn nesting_within_a_cell_stays() {
    let report = "File       | Lines\n-----------|------\nAll files  |    80\n src       |    75\n  cart.js  |   100\n";
    assert_eq!(shown(report).unwrap(), "File|Lines\nAll files|80\n src|75\n  cart.js|100");
    let codes = format!(" code   | id\n--------+----\n{}   007  |  2\n", " ab     |  1\n".repeat(9));
    assert!(shown(&codes).unwrap().ends_with("ab|1\n  007|2"));
}

#[test]
fn a_table_that_the_short_form_would_blur_stays() {
    let rows = |row: &str| row.repeat(6);
    for table in [
        format!(" id | note\n----+------\n{}  2 | a | b\n", rows("  1 | a\n")),
        format!(
            "NAME      READY     AGE   NODE\n{}api                 4     west\n",
            rows("api       1         4     west\n")
        ),
        format!("```\n id | note\n----+------\n{}```\n", rows("  1 |    2\n")),
    ] {
        assert_eq!(shown(&table), None, "{table}");
    }
}

#[test]
fn aligned_columns_and_records() {
    let rows: String = (1..5).map(|at| format!("part{at}.py       {at}0      8   {at}-9, 12, 14->20\n")).collect();
    let coverage =
        shown(&format!("Name       Stmts   Miss   Missing\n---------------\n{rows}TOTAL         100     32\n"));
    assert!(coverage.unwrap().ends_with("part4.py 40 8 4-9,12,14->20\nTOTAL 100 32"));
    let records: String = (1..4).map(|at| format!("-[ RECORD {at} ]---\nid   | {at}\nnote | \nname | Ada\n")).collect();
    assert_eq!(shown(&records).unwrap(), "id|note|name\n1||Ada\n2||Ada\n3||Ada");
}

#[test]
fn git_reports() {
    let commit = |hash: &str, author: &str| {
        format!(
            "commit {hash}\nAuthor: {author}\nDate:   Sun Mar 1 10:00:00 2026 +0100\n\n    Fix the total\n    \n      - twice\n\n"
        )
    };
    let changes = " src/a.rs     | 14 ++--\n src/b.rs     |  2 +\n logo.png     | Bin 0 -> 9 bytes\n 3 files changed, 9 insertions(+)\n";
    let status: String = ["a", "b", "c", "d"].map(|name| format!(" M src/cart/{name}.rs\n")).concat();
    let log = [
        commit("1234567a", "Ada <a@x.test>"),
        commit("1234567b", "Ada <a@x.test>"),
        commit("1234567c", "Bo <b@x.test>"),
    ];
    assert_snapshot!(shown(&format!("{}{changes}{status}M  src/cart/e.rs\n", log.concat())).unwrap());
}

#[test]
fn tagged_names_keep_files_and_folders_apart() {
    assert_eq!(
        shown("[DIR] src\n[FILE] run\n[FILE] my notes.txt\n[DIR] docs\n").unwrap(),
        "src/\nrun\nmy notes.txt\ndocs/"
    );
}

#[test]
fn sizes_stay_with_their_files() {
    let counts: String = (1..6).map(|at| format!("{:5} crates/shop/src/cart/part{at}.rs\n", at * 90)).collect();
    assert_eq!(
        shown(&format!("{counts} 1350 total\n")).unwrap(),
        "crates/shop/src/cart/: 90 part1.rs, 180 part2.rs, 270 part3.rs, 360 part4.rs, 450 part5.rs\n1350 total"
    );
}
