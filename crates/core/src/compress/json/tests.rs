//! How the work grows. The rules are tested through the crate's public functions, in tests/json.

use std::cell::Cell;

use crate::compress::budget::{Budget, fit};
use crate::compress::{Kind, Options, compress};

thread_local! {
    /// How often a tree's entries have been looked at.
    pub static STEPS: Cell<usize> = const { Cell::new(0) };
}

fn join(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

fn members(count: usize, from: usize) -> String {
    join(count, |at| format!(r#""k{at}": {}"#, at + from))
}

fn issue(at: usize) -> String {
    let url = format!("https://api.github.com/repos/acme/shop/issues/{at}");
    let user = format!(r#"{{"login": "u{}", "url": "https://api.github.com/users/u", "html_url": "u"}}"#, at / 3);
    format!(r#"{{"url": "{url}", "events_url": "{url}/events", "html_url": "{at}", "user": {user}}}"#)
}

#[test]
fn work_is_linear_in_the_size_of_any_shape() {
    let shapes: [fn(usize) -> String; 9] = [
        |count| format!("[{}]", join(count, issue)),
        |count| format!("[{}]", join(count, |at| format!(r#"{{"id": {at}, "k{at}": null, "m{at}": 1}}"#))),
        |count| format!(r#"[{{"a": {{{}}}}}, {{"a": {{{}}}}}]"#, members(count, 0), members(count, 1)),
        |count| format!("[{{{}}}, {}]", members(count, 0), join(count, |at| format!(r#"{{"k0": {at}}}"#))),
        |count| format!("[{}]", join(count, |at| format!(r#"[{{"name": "same", "text": "{:0100}"}}]"#, at / 2))),
        |count| format!("{}[{}]{}", r#"{"data": "#.repeat(120), join(count, issue), "}".repeat(120)),
        |count| format!("[{}]", join(count, |at| format!("{{'id': {at}, 'ok': True}}"))),
        |count| format!(r#"{{"columns": ["a", "b"], "rows": [{}]}}"#, join(count, |at| format!("[{at}, null]"))),
        |count| {
            let links = join(count, |at| format!(r#""k{at}_url": "https://api.github.com/{at}/{{id}}""#));
            format!(r#"{{"url": "https://api.github.com/a", "html_url": "a", {links}}}"#)
        },
    ];
    let options = Options { kinds: &[Kind::Json], ..Options::default() };
    for shape in shapes {
        let [small, large] = [500, 4000].map(|count| {
            let text = shape(count);
            STEPS.set(0);
            let rewrite = compress(&text, &options).expect("the spaces can go");
            fit(&text, Some(&rewrite), &options, Budget { tokens: usize::MAX, chars: 1000 });
            STEPS.get()
        });
        assert!(small > 500 && large < small * 10, "{small} steps, then {large}, for {:.200}", shape(2));
    }
}
