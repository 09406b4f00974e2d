//! The names under which the client knows each server's tools, prompts and resources, and the way back.

use std::collections::{HashMap, HashSet};

use shadowshield_adapters::jsonrpc::Object;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Tools,
    Prompts,
    Resources,
    Templates,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Tools, Self::Prompts, Self::Resources, Self::Templates];

    pub fn method(self) -> &'static str {
        ["tools/list", "prompts/list", "resources/list", "resources/templates/list"][self as usize]
    }

    /// The member of the result that holds the list.
    pub fn list(self) -> &'static str {
        ["tools", "prompts", "resources", "resourceTemplates"][self as usize]
    }

    pub fn capability(self) -> &'static str {
        if self == Self::Templates { "resources" } else { self.list() }
    }

    /// The member of an item that identifies it.
    pub fn key(self) -> &'static str {
        ["name", "name", "uri", "uriTemplate"][self as usize]
    }

    pub fn change(self) -> String {
        format!("notifications/{}/list_changed", self.capability())
    }

    /// Model APIs allow few characters in a name, and a URI must stay a URI.
    fn prefix(self, server: &str) -> String {
        match self {
            Self::Tools | Self::Prompts => server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_") + "__",
            Self::Resources | Self::Templates => server.replace(|c: char| !c.is_ascii_alphanumeric(), "-") + "+",
        }
    }
}

/// A server by its index, and its own name for the thing.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub server: usize,
    pub name: String,
}

/// Nothing is forgotten, so that a name which the client was once given never leads to another server.
#[derive(Default)]
pub struct Names {
    routes: HashMap<(Kind, String), Route>,
    clashes: HashSet<(Kind, String)>,
}

impl Names {
    /// Keeps a name for ShadowShield itself.
    pub fn reserve(&mut self, kind: Kind, name: &str) {
        self.clashes.insert((kind, name.to_owned()));
    }

    /// Joins the servers' lists. All items whose names clash get their server's name as a prefix.
    pub fn merge(&mut self, kind: Kind, lists: Vec<(&str, Vec<Object>)>) -> Vec<Object> {
        let named = lists.into_iter().enumerate().flat_map(|(server, (server_name, items))| {
            let route = move |item: &Object| Some(Route { server, name: item.text(kind.key())? });
            items.into_iter().filter_map(move |item| Some((server_name, route(&item)?, item)))
        });
        let named: Vec<_> = named.collect();
        let mut owners = HashMap::new();
        for (_, route, _) in &named {
            let key = (kind, route.name.clone());
            let earlier = self.routes.get(&key).is_some_and(|earlier| earlier != route);
            if earlier || *owners.entry(&route.name).or_insert(route.server) != route.server {
                self.clashes.insert(key);
            }
        }
        let mut merged = Vec::new();
        for (server_name, route, item) in &named {
            let mut shown = route.name.clone();
            if self.clashes.contains(&(kind, shown.clone())) {
                let is_taken = |shown: &String| {
                    owners.contains_key(shown) && !self.routes.contains_key(&(kind, shown.clone()))
                        || self.routes.get(&(kind, shown.clone())).is_some_and(|other| other != route)
                };
                shown = kind.prefix(server_name) + &shown;
                while is_taken(&shown) {
                    shown = kind.prefix(server_name) + &shown;
                }
            }
            merged.push(self.with_own_page(item.clone().with(kind.key(), &shown), route.server, server_name));
            self.routes.insert((kind, shown), route.clone());
        }
        merged
    }

    /// The URI under which the client can follow a server's link, which need not be in any list.
    pub fn link(&mut self, uri: String, server: usize, server_name: &str) -> String {
        let (mut shown, route) = (uri.clone(), Route { server, name: uri });
        while *self.routes.entry((Kind::Resources, shown.clone())).or_insert_with(|| route.clone()) != route {
            shown = Kind::Resources.prefix(server_name) + &shown;
        }
        shown
    }

    /// An MCP Apps tool links to its page.
    fn with_own_page(&mut self, tool: Object, server: usize, server_name: &str) -> Object {
        let Some(page) = tool.object("_meta").object("ui").text("resourceUri") else { return tool };
        let page = self.link(page, server, server_name);
        tool.edit("_meta", |meta| meta.edit("ui", |ui| ui.with("resourceUri", page)))
    }

    pub fn route(&self, kind: Kind, shown: &str) -> Option<Route> {
        self.routes.get(&(kind, shown.to_owned())).cloned()
    }

    /// For a URI in no list: the server whose template fits best, or else the one that lists the most similar URI.
    pub fn guess(&self, uri: &str) -> Option<Route> {
        let scheme = uri.find(':')?;
        let candidates = self.routes.iter().filter(|((kind, _), _)| matches!(kind, Kind::Resources | Kind::Templates));
        let scored = candidates.filter_map(|((_, shown), route)| {
            let shared = shown.bytes().zip(uri.bytes()).take_while(|(a, b)| a == b).count();
            let fitting = fitting_length(shown, uri).filter(|_| shown.as_bytes().get(shared) == Some(&b'{'));
            let name = uri.get(shown.len() - route.name.len()..).filter(|_| shared > scheme || fitting.is_some())?;
            Some(((fitting, shared, std::cmp::Reverse(route.server)), name))
        });
        scored.max().map(|((_, _, server), name)| Route { server: server.0, name: name.to_owned() })
    }
}

/// How much of `uri` the fixed parts of `template` account for, if it has them all in their order.
fn fitting_length(template: &str, uri: &str) -> Option<usize> {
    let mut fixed = template.split(['{', '}']).step_by(2);
    fixed
        .try_fold((uri, 0), |(rest, length), part| Some((rest.split_once(part)?.1, length + part.len())))
        .map(|it| it.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(names: &mut Names, kind: Kind, lists: &[(&str, &[&str])]) -> Vec<String> {
        let items = |keys: &[&str]| keys.iter().map(|key| Object::default().with(kind.key(), key)).collect();
        let merged = names.merge(kind, lists.iter().map(|(server, keys)| (*server, items(keys))).collect());
        merged.iter().filter_map(|item| item.text(kind.key())).collect()
    }

    fn route(server: usize, name: &str) -> Option<Route> {
        Some(Route { server, name: name.into() })
    }

    #[test]
    fn a_name_never_moves_to_another_server() {
        let mut names = Names::default();
        assert_eq!(merge(&mut names, Kind::Tools, &[("a", &[]), ("b c", &["drop", "x"])]), ["drop", "x"]);
        assert_eq!(merge(&mut names, Kind::Tools, &[("a", &["drop"]), ("b c", &["drop"])]), ["a__drop", "b_c__drop"]);
        assert_eq!(merge(&mut names, Kind::Tools, &[("a", &["drop", "x"]), ("b c", &[])]), ["a__drop", "a__x"]);
        assert_eq!(names.route(Kind::Tools, "drop"), route(1, "drop"));
    }

    #[test]
    fn a_prefixed_name_does_not_take_one_that_exists() {
        let mut names = Names::default();
        let lists: &[(&str, &[&str])] = &[("a", &["x"]), ("b", &["x", "a__x"]), ("b?", &["y"]), ("b!", &["y"])];
        for _ in 0..2 {
            assert_eq!(merge(&mut names, Kind::Tools, lists), ["a__a__x", "b__x", "a__x", "b___y", "b___b___y"]);
        }
    }

    #[test]
    fn an_unlisted_uri_goes_by_template_and_then_by_likeness() {
        let mut names = Names::default();
        merge(&mut names, Kind::Resources, &[("a", &["db://users/1"]), ("b", &["doc://intro"])]);
        merge(&mut names, Kind::Templates, &[("a", &["t://{id}"]), ("b", &["db://{table}/{id}", "t://{id}"])]);
        assert_eq!(names.guess("db://orders/2"), route(1, "db://orders/2"));
        assert_eq!(names.guess("doc://other"), route(1, "doc://other"));
        assert_eq!(names.guess("b+t://é"), route(1, "t://é"));
        assert_eq!(names.guess("t://1"), None);

        merge(
            &mut names,
            Kind::Templates,
            &[("a", &["r://{name}/issues", "r://{name}"]), ("b", &["r://{name}/pulls"])],
        );
        assert_eq!(names.guess("r://x/pulls"), route(1, "r://x/pulls"));
    }

    #[test]
    fn a_link_leads_to_the_server_that_gave_it() {
        let mut names = Names::default();
        merge(&mut names, Kind::Resources, &[("a", &["file:///report"])]);
        assert_eq!(names.link("file:///report".into(), 0, "a"), "file:///report");
        assert_eq!(names.link("file:///report".into(), 1, "b"), "b+file:///report");
        assert_eq!(names.route(Kind::Resources, "b+file:///report"), route(1, "file:///report"));

        let app = Object::parse(r#"{"name":"show","_meta":{"ui":{"resourceUri":"ui://main"}}}"#).unwrap();
        let tools = names.merge(Kind::Tools, vec![("a", vec![app.clone()]), ("b", vec![app])]);
        assert_eq!(tools[1].to_string(), r#"{"name":"b__show","_meta":{"ui":{"resourceUri":"b+ui://main"}}}"#);
    }
}
