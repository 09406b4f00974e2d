//! The servers' instructions, which a client reads only in the answer to its first request.

use std::time::Duration;

use shadowshield_adapters::jsonrpc::Object;

use super::Gateway;
use super::link::Link;

/// How long that answer waits for the servers. Cline gives up on a server after three seconds.
const LONGEST_WAIT: Duration = Duration::from_millis(2500);

/// What the client was told on connecting.
pub struct Instructions {
    pub text: Option<String>,
    /// The servers that had yet to answer, by index.
    late: Vec<usize>,
}

fn of(link: &Link) -> Option<String> {
    let text = link.handshake()?.instructions.as_deref().map(str::trim).filter(|text| !text.is_empty())?;
    Some(format!("Instructions of the server \"{}\":\n\n{text}", link.name))
}

impl Gateway {
    pub(super) fn gather_instructions(&self) {
        self.instructions.get_or_init(|| {
            let due = self.started + self.list_timeout.min(LONGEST_WAIT);
            let (ready, late): (Vec<_>, Vec<_>) = self.links.iter().partition(|link| link.has_started_by(due));
            let texts: Vec<_> = ready.into_iter().filter_map(|link| of(link)).collect();
            let text = (!texts.is_empty()).then(|| texts.join("\n\n"));
            Instructions { text, late: late.into_iter().map(|link| link.index).collect() }
        });
    }

    /// The instructions of a server that was late reach the model in the description of its first tool.
    pub(super) fn add_late_instructions(&self, link: &Link, tools: &mut [Object]) {
        let is_late = self.instructions.get().is_some_and(|told| told.late.contains(&link.index));
        let Some(tool) = tools.first_mut().filter(|_| is_late) else { return };
        if let Some(instructions) = of(link) {
            let description = format!("{}\n\n{instructions}", tool.text("description").unwrap_or_default());
            *tool = std::mem::take(tool).with("description", description.trim_start());
        }
    }
}
