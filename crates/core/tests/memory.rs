//! The most memory that compressing takes, for the shapes that have the most nodes in the fewest bytes.
#![expect(unsafe_code, reason = "an allocator is the only way to count what is allocated")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use shadowshield_core::compress::budget::{Budget, fit};
use shadowshield_core::compress::{Kind, Options, compress};

const SIZE: usize = 250_000;
/// What any input may take, however small.
const SPARE_BYTES: usize = 3 << 19;

thread_local! {
    static NOW: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Counts a block as common allocators round it.
fn count(sign: isize, size: usize) {
    NOW.set(NOW.get() + sign * (size + 8).next_multiple_of(16).max(32) as isize);
    PEAK.set(PEAK.get().max(NOW.get()));
}

// SAFETY: every call is passed on to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-1, layout.size());
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(-1, layout.size());
        count(1, size);
        unsafe { System.realloc(block, layout, size) }
    }
}

/// `unit` repeated between `start` and `end`, with a running number in place of each `#`.
fn grown([start, unit, end]: [&str; 3], size: usize) -> String {
    let (mut text, mut numbers) = (start.to_owned(), 0..);
    while text.len() < size {
        text += &unit.replace('#', &numbers.next().unwrap().to_string());
    }
    text + end
}

/// Whether `shape` was rewritten or cut as its kind. `MEMORY_TEST_BYTES` tries another size.
fn stays_small(kind: Kind, shape: [&str; 3]) -> bool {
    let text = grown(shape, std::env::var("MEMORY_TEST_BYTES").map_or(SIZE, |size| size.parse().unwrap()));
    let options = Options { kinds: &[kind], ..Options::default() };
    let before = NOW.get();
    PEAK.set(before);
    let rewrite = compress(&text, &options);
    let fitted = fit(&text, rewrite.as_ref(), &options, Budget { tokens: usize::MAX, chars: 8000 });
    let peak = (PEAK.get() - before) as usize;
    eprintln!("{:4.1} times for {:.60}", peak as f64 / text.len() as f64, shape[1]);
    assert!(peak < text.len() * 12 + SPARE_BYTES, "{peak} bytes for {} of {shape:?}", text.len());
    rewrite.is_some() || fitted.is_some_and(|fitted| fitted.notes[0].starts_with("only"))
}

#[test]
fn json_takes_about_ten_times_its_size_at_most() {
    for unit in ["[1,2],", "0,", "#,", "{},", r#"{"a":#},"#, r#"{"id":#,"tags":["t#"],"by":{"id":#}},"#] {
        assert!(stays_small(Kind::Json, ["[", unit, "{}]"]), "{unit} was given up");
    }
    let deep = format!("{}#{},", "[".repeat(100), "]".repeat(100));
    let indented = r#"{"a":"#.repeat(15) + "[";
    for shape in [
        ["[", &deep, "0]"],
        ["[", "[#],", "0]"],
        ["[", r##"{"#":0},"##, "{}]"],
        ["[", r#"{"a":{"a":{"a":{"a":#}}}},"#, "{}]"],
        ["{", r##""#":[],"##, r#""":0}"#],
        ["", "[]\n", ""],
        ["[", "(#,),", "0]"],
        [r#"{"result":"["#, "[#],", r#"0]"}"#],
        [r#"{"columns":["a","b"],"rows":["#, "[1,2],", "[0,0]]}"],
        [&indented, "[],", &("0]".to_owned() + &"}".repeat(15))],
    ] {
        stays_small(Kind::Json, shape);
    }
}

#[test]
fn pages_take_about_ten_times_their_size_at_most() {
    for unit in ["<p>Seeds, <b>#</b> in stock</p>", "<tr><td>Row #</td><td>12.50</td></tr>"] {
        assert!(stays_small(Kind::Html, ["<html><table>", unit, ""]), "{unit} was given up");
    }
    for unit in ["<p>a", "<br>", "<i a b c d></i>", "<a href=#>#</a>", "<i class=c#></i>", "<!---->"] {
        stays_small(Kind::Html, ["<html>", unit, ""]);
    }
    stays_small(Kind::Html, ["<html><textarea>", "a ", ""]);
    for unit in ["- a: b\n", "- a:\n  - b\n", "- a [b] [c] [d]\n"] {
        stays_small(Kind::Snapshot, ["- main [ref=e1]\n", unit, ""]);
    }
    stays_small(Kind::Snapshot, ["uid=1_0 RootWebArea\n", "  uid=# a\n", ""]);
}
