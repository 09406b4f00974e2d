use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, iter};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use shadowshield_ledger::{ByMechanism, Event, Figures, Ledger, Mechanism, Report, Row, Table};
use tempfile::TempDir;

const WEDNESDAY: &str = "2026-03-11T12:00:00Z";
const DAY: u64 = 86_400_000;

struct Scratch {
    folder: TempDir,
    ledger: Ledger,
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let ledger = Ledger::at(folder.path()).in_zone(TimeZone::UTC);
        Self { folder, ledger }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn log(&self) -> PathBuf {
        self.path("savings-log.jsonl")
    }

    fn append_bytes(&self, bytes: &[u8]) {
        OpenOptions::new().create(true).append(true).open(self.log()).unwrap().write_all(bytes).unwrap();
    }

    fn report_after(&self, events: &[Event]) -> Report {
        self.ledger.append(events).unwrap();
        self.ledger.report(at(WEDNESDAY)).unwrap()
    }
}

fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}

fn event(mechanism: Mechanism, before: u64, after: u64) -> Event {
    Event {
        time: at(WEDNESDAY),
        server: "github".into(),
        tool: "list".into(),
        mechanism,
        before,
        after,
        ..Event::default()
    }
}

fn compressed() -> Event {
    event(Mechanism::Compression, 1000, 400)
}

fn saved_by_name(rows: &[Row]) -> Vec<(&str, i64)> {
    rows.iter().map(|row| (row.name.as_str(), row.figures.saved)).collect()
}

#[test]
fn totals_are_net_and_count_untouched_calls() {
    let report = Scratch::new().report_after(&[
        compressed(),
        event(Mechanism::Untouched, 700, 700),
        event(Mechanism::Dedup, 200, 50),
        Event { charged_to: Some(Mechanism::Dedup), ..event(Mechanism::Retrieval, 0, 200) },
        Event { requested: true, ..event(Mechanism::Optimization, 100, 50) },
    ]);
    let by_mechanism = ByMechanism { dedup: -50, compression: 600, optimization: 50 };
    let (shortened, retrievals, retrieved_tokens) = (3, 1, 200);
    assert_eq!(
        report.total,
        Figures {
            saved: 600,
            before: 2000,
            after: 1400,
            calls: 5,
            shortened,
            retrievals,
            retrieved_tokens,
            by_mechanism
        }
    );
    assert_eq!(report.total.percent(), Some(30.0));
    assert_eq!((report.kept_out.saved, report.requested.saved), (550, 50));
}

#[test]
fn retrievals_take_the_total_below_zero() {
    let report = Scratch::new().report_after(&[compressed(), event(Mechanism::Retrieval, 0, 1000)]);
    assert_eq!((report.total.saved, report.total.by_mechanism.compression), (-400, -400));
}

#[test]
fn days_and_weeks_are_local() {
    let scratch = Scratch::new();
    // New York moves its clocks forward between these two.
    let times = ["2026-03-08T04:30:00Z", "2026-03-09T03:30:00Z", "2026-03-09T04:30:00Z"];
    let in_utc = scratch.report_after(&times.map(|time| Event { time: at(time), ..compressed() }));
    assert_eq!(saved_by_name(&in_utc.by_day), [("2026-03-08", 600), ("2026-03-09", 1200)]);
    assert_eq!((in_utc.this_week.saved, in_utc.last_week.saved), (1200, 600));

    let new_york = scratch.ledger.clone().in_zone(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap());
    let report = new_york.report(at(WEDNESDAY)).unwrap();
    assert_eq!(saved_by_name(&report.by_day), [("2026-03-07", 600), ("2026-03-08", 600), ("2026-03-09", 600)]);
    assert_eq!(saved_by_name(&report.by_week), [("2026-03-02", 1200), ("2026-03-09", 600)]);
    assert_eq!((report.this_week.saved, report.last_week.saved), (600, 1200));
}

#[test]
fn torn_and_foreign_lines_are_skipped_and_counted_once() {
    let scratch = Scratch::new();
    let line = |rest: &str| format!(r#"{{"time":1,"mechanism":"dedup",{rest}}}"#).into_bytes();
    let unreadable = [
        b"not json".to_vec(),
        b"\xff\xfe\x00".to_vec(),
        b"[1]".to_vec(),
        vec![b'x'; 200_000],
        line(r#""before":9,"after":1"#),
        line(r#""v":2,"before":9,"after":1"#),
        line(r#""v":1,"before":-9,"after":1"#),
        line(r#""v":1,"before":18446744073709551615,"after":1"#),
        br#"{"v":1,"time":1,"mechanism":"ded"#.to_vec(),
    ];
    scratch.append_bytes(&unreadable.join(&b'\n'));
    assert_eq!(scratch.report_after(&[]).skipped_lines, 9);
    let report = scratch.report_after(&[compressed()]);
    assert_eq!((report.skipped_lines, report.total.calls, report.total.saved), (9, 1, 600));
}

#[test]
fn a_log_saved_by_an_editor_reads_the_same() {
    let scratch = Scratch::new();
    let clean = scratch.report_after(&[compressed(), event(Mechanism::Dedup, 200, 50)]);
    let text = fs::read_to_string(scratch.log()).unwrap();
    fs::write(scratch.log(), format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n\r\n"))).unwrap();
    assert_eq!(scratch.report_after(&[]), clean);
    assert_eq!(scratch.report_after(&[compressed()]).total.calls, 3);
}

#[test]
fn totals_follow_a_log_that_is_replaced_or_deleted() {
    let scratch = Scratch::new();
    assert_eq!(scratch.report_after(&[compressed()]).total.saved, 600);
    let same_length = fs::read_to_string(scratch.log()).unwrap().replace("400", "900");
    fs::write(scratch.log(), same_length).unwrap();
    assert_eq!(scratch.report_after(&[]).total.saved, 100);
    fs::remove_file(scratch.log()).unwrap();
    assert_eq!(scratch.report_after(&[]).total, Figures::default());
    fs::remove_dir_all(scratch.folder.path()).unwrap();
    assert_eq!(scratch.report_after(&[compressed()]).total.saved, 600);
}

#[test]
fn damaged_totals_are_rebuilt() {
    let scratch = Scratch::new();
    let sound = scratch.report_after(&[compressed()]);
    let mut files = fs::read_dir(scratch.path("ledger")).unwrap().map(|entry| entry.unwrap().path());
    let totals = files.find(|path| path.extension().is_some_and(|extension| extension == "json")).unwrap();
    for damaged in [fs::read_to_string(&totals).unwrap().replace(":600", ":700"), "{".into()] {
        fs::write(&totals, damaged).unwrap();
        assert_eq!(scratch.report_after(&[]), sound);
    }
}

#[test]
fn tables_stay_bounded_and_add_up_however_the_log_is_read() {
    let mut random = fastrand::Rng::with_seed(5);
    let mechanisms = [Mechanism::Dedup, Mechanism::Compression, Mechanism::Optimization, Mechanism::Retrieval];
    let events: Vec<_> = (0..3000)
        .map(|index| Event {
            time: at(WEDNESDAY) - Duration::from_millis((3000 - index) * DAY / 5),
            project: random.u32(..900).to_string(),
            tool: random.u32(..900).to_string(),
            requested: random.bool(),
            ..event(random.choice(mechanisms).unwrap(), random.u64(..5000), random.u64(..3000))
        })
        .collect();
    let report = Scratch::new().report_after(&events);
    assert_eq!(report.total.saved, events.iter().map(Event::saved).sum::<i64>());
    assert!(report.by_day.len() <= 401 && report.by_project.len() <= 101 && report.by_tool.len() <= 101);
    let Report { by_day, by_week, by_project, by_client, by_server, by_tool, .. } = &report;
    for table in [by_day, by_week, by_project, by_client, by_server, by_tool] {
        let mut sum = Figures::default();
        table.iter().for_each(|row| sum += row.figures);
        assert_eq!(sum, report.total);
    }

    let in_steps = Scratch::new();
    let reports: Vec<_> = events.chunks(450).map(|batch| in_steps.report_after(batch)).collect();
    assert_eq!(reports.last(), Some(&report));
}

#[test]
fn tool_definitions_count_in_the_savings_but_are_no_calls() {
    let added =
        Event { tool: String::new(), reason: Event::TOOL_LIST.into(), ..event(Mechanism::Compression, 500, 580) };
    let report = Scratch::new().report_after(&[compressed(), added]);
    assert_eq!((report.total.saved, report.total.calls, report.total.shortened), (520, 1, 1));
    assert_eq!(saved_by_name(&report.by_tool), [("list", 600), ("(tool definitions)", -80)]);
}

#[test]
fn projects_of_one_name_are_told_apart_by_their_folders() {
    let scratch = Scratch::new();
    let in_folder = |folder: &str| Event { project: "app".into(), folder: folder.into(), ..compressed() };
    let folders =
        |report: Report| report.by_project.into_iter().map(|row| (row.folder, row.figures.calls)).collect::<Vec<_>>();
    let (work, play) = (Some("/work/app".to_owned()), Some("/play/app".to_owned()));
    // An event with no folder can only be the one project's, until there is a second.
    assert_eq!(folders(scratch.report_after(&["", "/work/app"].map(in_folder))), [(work.clone(), 2)]);
    let report = scratch.report_after(&["/play/app"].map(in_folder));
    assert!(report.table(Table::Project).contains("\n/play/app "));
    assert_eq!(folders(report), [(None, 1), (play, 1), (work, 1)]);
}

#[test]
fn a_quiet_tool_that_loses_tokens_keeps_its_row_among_many_busy_ones() {
    let loser = Event { tool: "loser".into(), ..event(Mechanism::Retrieval, 0, 5) };
    let busy = (1..1000).map(|index| Event {
        time: at(WEDNESDAY) + Duration::from_millis(index),
        tool: index.to_string(),
        ..compressed()
    });
    let report = Scratch::new().report_after(&iter::once(loser).chain(busy).collect::<Vec<_>>());
    assert!(saved_by_name(&report.by_tool).contains(&("loser", -5)));
    assert!(report.summary(3.0).contains("\ngithub/loser "));
}

#[test]
fn recent_gives_the_last_events_in_order() {
    let scratch = Scratch::new();
    assert_eq!(scratch.ledger.recent(5).unwrap(), []);
    let events: Vec<_> =
        (0..1000).map(|before| Event { before, handle: Some("ss:1".into()), ..compressed() }).collect();
    scratch.ledger.append(&events).unwrap();
    scratch.append_bytes(b"{\"v\":1,\"ti");
    for count in [0, 1, 700, 5000] {
        assert_eq!(scratch.ledger.recent(count).unwrap(), events[events.len().saturating_sub(count)..]);
    }
}

#[test]
fn a_huge_name_is_cut_and_its_call_still_counts() {
    let report = Scratch::new().report_after(&[Event { tool: "é".repeat(100_000), ..compressed() }]);
    assert_eq!(saved_by_name(&report.by_tool), [("é".repeat(256).as_str(), 600)]);
}

#[test]
fn publishing_restores_the_page_and_a_report_makes_no_folder() {
    let scratch = Scratch::new();
    let ledger = Ledger::at(&scratch.path("data"));
    assert_eq!(ledger.report(at(WEDNESDAY)).unwrap().total, Figures::default());
    assert!(!scratch.path("data").exists());
    ledger.publish().unwrap();
    fs::write(ledger.dashboard(), "an older page").unwrap();
    ledger.publish().unwrap();
    assert_eq!(fs::read_to_string(ledger.dashboard()).unwrap(), include_str!("../../../dashboard.html"));
}

/// Starts copies of itself, which find the folder in the environment and write.
#[test]
fn sixteen_processes_add_up() {
    const FOLDER: &str = "LEDGER_TEST_FOLDER";
    if let Some(folder) = env::var_os(FOLDER) {
        let ledger = Ledger::at(folder.as_ref());
        for _ in 0..10 {
            (0..100).for_each(|_| ledger.append(&[compressed()]).unwrap());
            ledger.publish().unwrap();
        }
        return;
    }
    let scratch = Scratch::new();
    let mut writer = Command::new(env::current_exe().unwrap());
    writer.args(["--exact", "sixteen_processes_add_up"]).env(FOLDER, scratch.folder.path()).stdout(Stdio::null());
    let writers: Vec<_> = iter::repeat_with(|| writer.spawn().unwrap()).take(16).collect();
    for mut writer in writers {
        assert!(writer.wait().unwrap().success());
    }
    let published = fs::read_to_string(scratch.path("dashboard-data.js")).unwrap();
    assert!(published.contains(r#"{"version":1,"saved":9600000,"#));
    let report = scratch.report_after(&[]);
    assert_eq!((report.total.calls, report.total.saved, report.skipped_lines), (16_000, 9_600_000, 0));
}
