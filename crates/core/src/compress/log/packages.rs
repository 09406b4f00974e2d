//! `go test` gives each package a line. Those that did not fail are listed by result, under the path that they share.

use super::group::grouped;
use super::line::{Line, Role, Treatment};
use super::notes::Notes;
use crate::marker;

const FEWEST: usize = 4;
/// A package that took this long keeps its time.
const SLOW_SECONDS: f64 = 10.0;

struct Package<'a> {
    path: &'a str,
    result: &'static str,
    /// Empty unless it was slow.
    time: &'a str,
}

pub fn fold(lines: &mut [Line], notes: &mut Notes) {
    let is_listed = |line: &Line| line.role == Role::Summary && line.is_kept() && parse(line.text).is_some();
    for run in lines.chunk_by_mut(|a, b| is_listed(a) && is_listed(b)).filter(|run| run.len() >= FEWEST) {
        let packages: Vec<_> = run.iter().filter_map(|line| parse(line.text)).collect();
        let rows: Vec<_> = grouped(&packages, |package| package.result).iter().map(|alike| row(alike)).collect();
        run.iter_mut().for_each(|line| line.treatment = Treatment::Merged);
        run[0].treatment = Treatment::Replace(rows.join("\n").into());
        notes.left_out("short test times");
    }
}

fn parse(text: &str) -> Option<Package<'_>> {
    let (status, rest) = text.split_once('\t')?;
    let (path, rest) = rest.split_once('\t').filter(|(path, _)| !path.contains(' '))?;
    let (time, remark) = rest.split_once(' ').filter(|_| status != "?   ").unwrap_or((rest, ""));
    let seconds = time.strip_suffix('s').and_then(|seconds| seconds.parse::<f64>().ok());
    let result = match (status, time, remark) {
        ("?   ", "[no test files]", _) => "with no test files",
        ("ok  ", "(cached)", "") => "ok (cached)",
        ("ok  ", _, "") if seconds.is_some() => "ok",
        ("ok  ", _, "[no tests to run]") if seconds.is_some() || time == "(cached)" => "with no tests to run",
        _ => return None,
    };
    Some(Package { path, result, time: if seconds >= Some(SLOW_SECONDS) { time } else { "" } })
}

fn row(packages: &[&Package]) -> String {
    let is_under =
        |root: &str, path: &str| path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let mut root = if packages.len() > 1 { packages[0].path } else { "" };
    while !root.is_empty() && !packages.iter().all(|package| is_under(root, package.path)) {
        root = root.rsplit_once('/').map_or("", |(parent, _)| parent);
    }
    let (count, result) = (packages.len(), packages[0].result);
    let (plural, place) = (if count > 1 { "s" } else { "" }, if root.is_empty() { "" } else { ", in " });
    let mut row = marker::fold(format!("{count} package{plural} {result}{place}{root}:"));
    for package in packages {
        let name = package.path[root.len()..].trim_start_matches('/');
        row.extend([" ", if name.is_empty() { "." } else { name }]);
        if !package.time.is_empty() {
            row.extend([" (", package.time, ")"]);
        }
    }
    row
}
