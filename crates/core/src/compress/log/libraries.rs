//! Tells which stack frames are proved not to be the project's. A project may itself be installed among its
//! dependencies, as under tox or in a container, so that place alone proves nothing.

use super::line::{Line, Role, contains_any, starts_with_any};

const RUNTIMES: &[&str] = &[
    "(node:",
    " node:",
    "(<anonymous>)",
    "\"<frozen ",
    "/rustc/",
    "/rustlib/",
    "/go/src/runtime/",
    "/go/src/testing/",
    "/go/src/net/http/",
];
/// `cargo install` and `go install` build a program here too.
const STORES: &[&str] = &["/.cargo/registry/", "/go/pkg/mod/"];
const NAMESPACES: &[&str] = &[
    "java.",
    "javax.",
    "jakarta.",
    "jdk.",
    "sun.",
    "kotlin.",
    "scala.",
    "org.junit.",
    "org.gradle.",
    "org.apache.maven.",
    "org.apache.catalina.",
    "org.apache.tomcat.",
    "org.springframework.",
    "System.",
];
/// Test runners, servers and clients that are so widely used that they are hardly ever the project.
const FRAMEWORKS: &str = "_pytest pluggy django flask werkzeug starlette fastapi uvicorn gunicorn anyio click celery \
    requests urllib3 httpx httpcore aiohttp sqlalchemy botocore pandas numpy torch pip setuptools mocha jest-circus \
    jest-runner jest-runtime vitest express router supertest superagent react-dom webpack @jest @vitest @babel @nestjs";

/// What a log shows of the project's checkout.
pub struct Checkout<'a> {
    /// Frames that lie outside every runtime and folder of dependencies.
    frames: Vec<&'a str>,
    /// Go or Rust source lies outside them too.
    is_compiled_in_place: bool,
}

impl<'a> Checkout<'a> {
    pub fn of(lines: &[Line<'a>]) -> Self {
        const SAMPLED: usize = 20;
        let own = |role: Role| {
            let texts = lines.iter().filter(move |line| line.role == role).map(|line| line.text);
            texts.filter(|text| package(text).is_none() && !in_runtime(text) && !contains_any(text, STORES))
        };
        let is_compiled_in_place = own(Role::FrameRest).any(|text| contains_any(text, &[".go:", ".rs:"]));
        Self { frames: own(Role::Frame).take(SAMPLED).collect(), is_compiled_in_place }
    }

    pub fn excludes(&self, frame: &str) -> bool {
        let Some(package) = package(frame) else {
            return in_runtime(frame) || (self.is_compiled_in_place && contains_any(frame, STORES));
        };
        let is_known = FRAMEWORKS.split(' ').any(|known| known == package);
        let names_checkout = |own: &&str| own.split(['/', '\\']).any(|folder| folder == package);
        is_known && !self.frames.iter().any(names_checkout)
    }
}

/// The installed package that a frame lies in.
fn package(frame: &str) -> Option<&str> {
    let (_, path) =
        ["node_modules", "site-packages", "dist-packages"].iter().find_map(|name| frame.rsplit_once(name))?;
    path.split(['/', '\\']).nth(1)
}

fn in_runtime(frame: &str) -> bool {
    let name = frame.trim_start().strip_prefix("at ").map(|name| name.trim_start_matches("app//"));
    let in_python = frame.split_once("/lib/python3.").is_some_and(|(_, rest)| rest.starts_with(char::is_numeric));
    in_python
        || contains_any(frame, RUNTIMES)
        || name.is_some_and(|name| starts_with_any(name, NAMESPACES) && !name.contains(".samples."))
}
