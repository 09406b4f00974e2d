//! `go test` gives each package a line. Those that passed are counted, and those that ran no test are named.

use super::group::grouped;
use super::line::{Line, Role, Treatment};
use super::notes::Notes;
use super::odd::SLOW_SECONDS;
use crate::marker;

const FEWEST: usize = 4;

struct Package<'a> {
    path: &'a str,
    result: &'static str,
    /// Its time if it was slow, and its coverage.
    figures: Vec<&'a str>,
}

pub fn fold(lines: &mut [Line], notes: &mut Notes) {
    let is_listed = |line: &Line| line.role == Role::Summary && line.is_kept() && parse(line.text).is_some();
    for run in lines.chunk_by_mut(|a, b| is_listed(a) && is_listed(b)).filter(|run| run.len() >= FEWEST) {
        let packages: Vec<_> = run.iter().filter_map(|line| parse(line.text)).collect();
        let rows: Vec<_> = grouped(&packages, |package| package.result).iter().map(|alike| row(alike)).collect();
        run.iter_mut().for_each(|line| line.treatment = Treatment::Merged);
        run[0].treatment = Treatment::Replace(rows.join("\n").into());
        notes.left_out("passing tests");
    }
}

fn parse(text: &str) -> Option<Package<'_>> {
    let (status, rest) = text.split_once('\t')?;
    let (path, rest) = rest.split_once('\t').filter(|(path, _)| !path.contains(' '))?;
    let (time, remark) = rest.split_once([' ', '\t']).filter(|_| status != "?   ").unwrap_or((rest, ""));
    let seconds = time.strip_suffix('s').and_then(|seconds| seconds.parse::<f64>().ok());
    let coverage = remark.strip_prefix("coverage: ").and_then(|rest| rest.strip_suffix(" of statements"));
    let result = match (status, time, remark) {
        ("?   ", "[no test files]", _) => "with no test files",
        _ if status != "ok  " || (seconds.is_none() && time != "(cached)") => return None,
        (_, _, "[no tests to run]") => "with no tests to run",
        (_, "(cached)", "") => "ok (cached)",
        (_, _, "") => "ok",
        _ if coverage.is_some() => "ok, with their coverage",
        _ => return None,
    };
    let slow = Some(time).filter(|_| seconds >= Some(SLOW_SECONDS));
    Some(Package { path, result, figures: slow.into_iter().chain(coverage).collect() })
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
    let is_named = |package: &&&Package| count < FEWEST || !result.starts_with("ok") || !package.figures.is_empty();
    let named: Vec<_> = packages.iter().filter(is_named).collect();
    let end = match named.len() {
        0 => "",
        some if some < count => ", among them:",
        _ => ":",
    };
    let mut row = marker::fold(format!("{count} package{plural} {result}{place}{root}{end}"));
    for package in named {
        let name = package.path[root.len()..].trim_start_matches('/');
        row.extend([" ", if name.is_empty() { "." } else { name }]);
        if !package.figures.is_empty() {
            row.extend([" (", &package.figures.join(", "), ")"]);
        }
    }
    row
}
