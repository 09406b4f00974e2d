//! The tool list that the client gets.

use shadowshield_core::compress::Level;
use shadowshield_core::json::Value;
use shadowshield_engine::{Call, Profile, Reader, SentTools, expand_tool};

use super::{Session, State, catalog, lazy};

impl Session {
    /// Makes a page of the tool list what the client gets, and returns whether it changed. A pause makes no
    /// difference to it, because clients keep a list for longer than a pause lasts.
    pub(super) fn offer_tools(&self, state: &mut State, result: &mut Value, first_page: bool) -> bool {
        let Some(Value::Array(tools)) = result.get_mut("tools") else { return false };
        let State { catalog, origin, last_request, .. } = state;
        catalog.untouched = !self.engine.is_writable() || (catalog.untouched && !first_page);
        if catalog.untouched {
            return false;
        }
        let rules = self.engine.rules(&origin.server, None, &self.options.overrides);
        let profile = Profile::of(&origin.client);
        let as_sent = |tools: &[Value]| SentTools::new(&origin.server, tools, profile.definitions);
        let own = as_sent(tools);
        let mut changed = rules.lazy;
        let must_be_seen = rules.lazy || tools.iter().any(|tool| catalog.has_page(tool));
        for tool in tools.iter_mut() {
            if rules.level == Level::Off {
                catalog.learn(tool, false);
            } else {
                changed |= catalog.offer(tool, profile.drops_output_schemas());
            }
        }

        if first_page {
            catalog.hidden.clear();
        }
        if rules.lazy {
            let stays = |tool: &Value| catalog::may_be_task(tool) || catalog::is_expand(tool);
            catalog.hidden.extend(tools.extract_if(.., |tool| !stays(tool)).filter(catalog::is_for_model));
            tools.extend(if first_page { lazy::definitions(&catalog.hidden) } else { Vec::new() });
        }
        // The tool goes on the first page, which every client reads, and nowhere else.
        let listed = tools.len();
        if !first_page {
            tools.retain(|tool| !catalog::is_expand(tool));
        } else if !self.options.without_expand_tool && !tools.iter().any(catalog::is_expand) {
            tools.push(expand_tool());
        }
        changed |= tools.len() != listed;
        self.engine.book_definitions(origin, &own, &as_sent(tools), *last_request);
        // A client that kept this list for a later process would leave that one not knowing these tools.
        if must_be_seen && result.get("ttlMs").is_some() {
            result.set("ttlMs", Value::Number("0".into()));
            changed = true;
        }
        changed
    }

    /// Books `shadowshield_expand` for a client of which only a call shows that it sends definitions.
    pub(super) fn book_expand_tool(&self, call: &Call) {
        let Call { origin, profile, skip, .. } = call;
        if profile.reader == Reader::StructuredUnchecked && skip.is_none() && !self.options.without_expand_tool {
            let offered = SentTools::new(&origin.server, &[expand_tool()], profile.definitions);
            self.engine.book_definitions(origin, &SentTools::default(), &offered, self.state.lock().last_request);
        }
    }
}
