//! `login` and `logout`: signing in to a remote server with OAuth.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, bail};
use shadowshield_engine::Home;
use shadowshield_install::{self as install, CLIENTS, Machine, Survey};
use shadowshield_signin::{Options, Place, SignIn};

use crate::serve::Downstream;
use crate::variables;

const DEFAULT_TIMEOUT: u32 = 300;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("server").required(true)))]
pub struct Server {
    /// The server's name in a client's config or the gateway's
    #[arg(group = "server")]
    name: Option<String>,
    /// The server's URL, in place of a name
    #[arg(long, group = "server")]
    url: Option<String>,
    /// The gateway's list to look in [default: downstream.json in the data folder]
    #[arg(long, value_name = "FILE", conflicts_with = "url")]
    downstream: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct LoginArgs {
    #[command(flatten)]
    server: Server,
    /// Print the link, and wait for the browser or for the address that it ends on
    #[arg(long)]
    no_browser: bool,
    /// A client that you have registered, or the URL of its metadata [default: register one]
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// The environment variable that holds this client's secret
    #[arg(long, value_name = "VARIABLE", requires = "client_id")]
    client_secret_env: Option<String>,
    /// Come back to http://localhost:PORT/callback [default: any free port]
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    callback_port: Option<u16>,
    /// Ask for this scope; may be repeated [default: those that the server asks for]
    #[arg(long)]
    scope: Vec<String>,
    /// How long to wait for the browser
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT)]
    timeout: u32,
}

pub fn login(args: LoginArgs) -> anyhow::Result<()> {
    let home = Home::locate()?;
    let secret =
        args.client_secret_env.map(|it| variables::required(&it, "--client-secret-env", "the client's secret"));
    let options = Options {
        client_id: args.client_id,
        client_secret: secret.transpose()?,
        scopes: args.scope.iter().flat_map(|scopes| scopes.split_whitespace()).map(str::to_owned).collect(),
        callback_port: args.callback_port,
    };
    run_sign_in(&home, &args.server.find(&home)?, &options, !args.no_browser, args.timeout)
}

/// Signs in through the browser, as `login --url` does.
pub fn sign_in(home: &Home, url: &str, options: &Options) -> anyhow::Result<()> {
    run_sign_in(home, &SignIn::new(home.path(), url, None)?, options, true, DEFAULT_TIMEOUT)
}

fn run_sign_in(
    home: &Home,
    server: &SignIn,
    options: &Options,
    opens_browser: bool,
    timeout: u32,
) -> anyhow::Result<()> {
    let (mut out, origin) = (io::stdout(), origin(server));
    let failed = || format!("the sign-in to {origin} failed, and nothing was changed");
    let Some(login) = server.begin(options).with_context(failed)? else {
        return Ok(writeln!(out, "{origin} asks for no sign-in.")?);
    };
    home.ensure()?;
    writeln!(out, "To sign in, open this link:\n\n{}\n", login.link())?;
    if opens_browser {
        _ = open_browser(login.link());
        writeln!(out, "Waiting for the browser...")?;
    } else {
        writeln!(out, "Waiting... If the browser is on another machine, paste here the address that it ends on.")?;
        let paste = login.paste();
        thread::spawn(move || io::stdin().lines().map_while(Result::ok).for_each(|line| paste(&line)));
    }
    let place = match login.finish(Duration::from_secs(timeout.into())).with_context(failed)? {
        Place::Keychain => "the system's keychain".into(),
        Place::File => format!("a private file in {}", home.path().join(shadowshield_signin::FOLDER).display()),
    };
    Ok(writeln!(out, "Signed in to {origin}. The tokens are in {place}.")?)
}

fn open_browser(link: &str) -> io::Result<()> {
    let chosen = env::var_os("BROWSER").filter(|program| !program.is_empty());
    let started = chosen.map(|it| Command::new(it).arg(link).stdin(Stdio::null()).stdout(Stdio::null()).spawn());
    if matches!(started, Some(Ok(_))) { Ok(()) } else { open::that_detached(link) }
}

pub fn logout(server: Server) -> anyhow::Result<()> {
    let server = server.find(&Home::locate()?)?;
    let outcome = if server.forget()? { "Signed out of" } else { "There was no sign-in to" };
    Ok(writeln!(io::stdout(), "{outcome} {}.", origin(&server))?)
}

/// Keys also travel in paths and queries, so messages name only this.
fn origin(server: &SignIn) -> String {
    server.url().origin().ascii_serialization()
}

impl Server {
    fn find(&self, home: &Home) -> anyhow::Result<SignIn> {
        let Some(name) = &self.name else { return SignIn::new(home.path(), self.url.as_deref().unwrap_or(""), None) };
        let known = shadowshield_signin::known_as(home.path(), name);
        let asking: Vec<_> = known.iter().filter(|it| it.is_asking).map(|it| it.url.clone()).collect();
        let list = self.downstream.clone().unwrap_or_else(|| home.path().join("downstream.json"));
        let listed = Downstream::url_of(&list, name);
        let mut urls = if self.downstream.is_some() { Vec::new() } else { in_clients(home, name)? };
        urls.extend(listed);
        // A proxy that names this command means its own server, which may be in no config that is known here.
        if self.downstream.is_none() && !asking.is_empty() {
            urls.retain(|url| SignIn::new(home.path(), url, None).is_ok_and(|server| server.is_asking()));
            urls.extend(asking);
        } else if urls.is_empty() {
            urls.extend(known.into_iter().map(|it| it.url));
        }
        let mut servers: Vec<SignIn> = Vec::new();
        for url in urls {
            let server = SignIn::new(home.path(), &url, Some(name))?;
            if !servers.iter().any(|other| other.is_same(&server)) {
                servers.push(server);
            }
        }
        if servers.len() > 1 {
            let shown = servers.iter().map(|it| it.public_url().map_or_else(|| origin(it), ToString::to_string));
            bail!("several servers are called {name}: {}. Choose with --url", shown.collect::<Vec<_>>().join(", "));
        }
        servers.pop().with_context(|| {
            format!("no remote server is called {name} in the clients' configs or the gateway's. Give its --url")
        })
    }
}

/// The URLs that the clients list as `name`, for the user and for the project in the working folder.
fn in_clients(home: &Home, name: &str) -> anyhow::Result<Vec<String>> {
    let (machine, here) = (Machine::current()?, env::current_dir().unwrap_or_default());
    let usual =
        CLIENTS.iter().flat_map(|it| machine.targets(it, false).into_iter().chain(machine.project_targets(it, &here)));
    let surveys =
        usual.chain(install::recorded_targets(home.path())).map(|it| install::survey(&machine, home.path(), &it));
    let servers =
        surveys.flat_map(|survey| if let Ok(Survey::Servers { servers, .. }) = survey { servers } else { Vec::new() });
    let urls = servers.filter(|server| server.name == name).filter_map(|server| server.url);
    Ok(urls.filter_map(|url| variables::fill(&url, |variable| env::var(variable).ok()).ok()).collect())
}
