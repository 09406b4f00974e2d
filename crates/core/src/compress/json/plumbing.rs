//! Recognises the fields that a known service adds for its own machinery.
//!
//! No key or URL proves anything alone: elsewhere `node_id` names a machine, and a link is configuration or the answer.
//! So each rule first recognises its service, and then drops only what the fields that stay make needless.

use super::keys::Meaning;
use super::tree::{Id, Member, Tree};

/// What the marker calls GitHub's many links.
const GITHUB_LINKS: &str = "redundant url and *_url links";

/// Links to related records, which a GitHub record's `html_url` and ids also lead to.
#[rustfmt::skip]
const GITHUB_RELATIONS: &[&str] = &[
    "repository_url", "issue_url", "pull_request_url", "commit_url", "statuses_url", "contents_url", "git_url",
    "comments_url", "workflow_url", "check_suite_url", "check_run_url", "run_url",
];

/// Fields of a service that is known by the keys beside them.
struct Rule {
    keys: &'static [&'static str],
    beside: &'static [&'static str],
    /// What the marker calls them.
    called: &'static str,
}

const RULES: &[Rule] = &[
    // Kubernetes
    Rule { keys: &["managedFields"], beside: &["name", "resourceVersion"], called: "managedFields" },
    Rule { keys: &["managedFields"], beside: &["name", "creationTimestamp"], called: "managedFields" },
    // GitLab
    Rule { keys: &["avatar_url"], beside: &["id", "username", "state", "web_url"], called: "avatar_url" },
    // Slack
    Rule {
        keys: &["image_24", "image_32", "image_48", "image_72", "image_192", "image_512", "image_1024"],
        beside: &["real_name", "avatar_hash"],
        called: "image_* links",
    },
];

/// Left out only at `aggressive`, because a few readers do want them.
const MINOR_RULES: &[Rule] = &[
    // GitHub
    Rule { keys: &["signature", "payload"], beside: &["verified", "reason"], called: "commit signatures" },
    // Jira
    Rule { keys: &["expand"], beside: &["self", "key", "fields"], called: "expand" },
    // Kubernetes
    Rule { keys: &["selfLink"], beside: &["name", "resourceVersion"], called: "selfLink" },
    // Notion
    Rule { keys: &["annotations"], beside: &["plain_text"], called: "text styles" },
    Rule { keys: &["request_id"], beside: &["object"], called: "request_id" },
];

/// Whether any rule could drop a field with this key.
pub fn concerns(key: &str) -> bool {
    key.ends_with("_url")
        || matches!(key, "url" | "node_id" | "gravatar_id" | "_links" | "self" | "iconUrl" | "avatarUrls")
        || RULES.iter().chain(MINOR_RULES).any(|rule| rule.keys.contains(&key))
}

/// The `url` of `record`, if that is one of GitHub's.
pub fn github_link(tree: &Tree, record: Id) -> Option<Id> {
    let link = tree.get(record, "url")?;
    let root = github_root(tree.text(link)?)?;
    let has_node_id = tree.get(record, "node_id").and_then(|id| tree.text(id)).is_some_and(is_github_node_id);
    let has_page = tree.get(record, "html_url").is_some();
    // Other services have `/api/v3/` too.
    let is_github = if root.ends_with("/v3/") { has_node_id && has_page } else { has_node_id || has_page };
    is_github.then_some(link)
}

/// `link` up to where the API of github.com or of an Enterprise installation starts.
fn github_root(link: &str) -> Option<&str> {
    const PUBLIC: &str = "https://api.github.com/";
    if link.starts_with(PUBLIC) {
        return Some(PUBLIC);
    }
    let (host, path) = link.strip_prefix("https://")?.split_once('/')?;
    let is_hosted = host.starts_with("api.") && host.ends_with(".ghe.com");
    let rest = if is_hosted { path } else { path.strip_prefix("api/v3/")? };
    Some(&link[..link.len() - rest.len()])
}

/// `MDQ6VXNlcjE=` or `I_kwDOAbc`.
fn is_github_node_id(id: &str) -> bool {
    let is_typed =
        |(kind, rest): (&str, &str)| kind.bytes().all(|c| c.is_ascii_uppercase()) && rest.starts_with(['k', 'l']);
    id.len() >= 10 && (id.starts_with("MD") || id.split_once('_').is_some_and(is_typed))
}

fn is_jira_link(link: &str) -> bool {
    let version = || link.split_once("/rest/").map(|(_, path)| path);
    let versions = ["api/2/", "api/3/", "api/latest/", "agile/1.0/"];
    link.starts_with("http") && version().is_some_and(|path| versions.iter().any(|start| path.starts_with(start)))
}

/// Where a record stands in its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It is all that was asked for.
    Alone,
    /// It is one of those that were asked for.
    Listed,
    /// It is a part of one of those, or is mentioned by one.
    Nested,
}

/// A record, with what its rules need to know of it.
pub struct Record<'t> {
    tree: &'t Tree,
    id: Id,
    standing: Standing,
    /// The `url` of the nearest GitHub record, which may be this one.
    github_link: Option<&'t str>,
    github_root: &'t str,
    /// The link for people, in a GitHub record.
    page: Option<&'t str>,
    is_jira: bool,
}

impl<'t> Record<'t> {
    /// `github_link` comes from [`github_link`], here or further out.
    pub fn new(tree: &'t Tree, id: Id, standing: Standing, github_link: Option<Id>) -> Self {
        let text = |key| tree.get(id, key).and_then(|value| tree.text(value));
        let github_link = github_link.and_then(|link| tree.text(link));
        let github_root = github_link.and_then(github_root).unwrap_or_default();
        let page = github_link.and_then(|_| text("html_url").or_else(|| text("blob_url")));
        let is_jira = github_link.is_none() && text("self").is_some_and(is_jira_link);
        Self { tree, id, standing, github_link, github_root, page, is_jira }
    }

    /// What the marker calls this member, if it is plumbing.
    pub fn classify(&self, member: Member, with_minor_rules: bool) -> Option<&'static str> {
        let key = self.tree.spelling(member[0]);
        let by_service = match self.github_link {
            Some(link) => self.github(member, link),
            None if self.is_jira => self.jira(key, self.tree.spelling(member[1])),
            None => None,
        };
        let applies = |rule: &&Rule| rule.keys.contains(&key) && rule.beside.iter().all(|key| self.has(key));
        let rules = || RULES.iter().chain(if with_minor_rules { MINOR_RULES } else { &[] });
        let called = by_service.or_else(|| rules().find(applies).map(|rule| rule.called))?;
        // Whoever asks for one user or project may be after its picture.
        let is_picture = called.starts_with("avatar") || called.starts_with("icon");
        (!is_picture || self.standing != Standing::Alone).then_some(called)
    }

    fn has(&self, key: &str) -> bool {
        self.tree.get(self.id, key).is_some()
    }

    /// Whether it has something that its service finds it by, which a title is not.
    fn has_id(&self) -> bool {
        self.tree.values_that_mean(self.id, Meaning::ID).any(|id| !self.tree.is_blank(id))
            || ["login", "key", "slug", "ref"].iter().any(|key| self.has(key))
    }

    fn jira(&self, key: &str, link: &str) -> Option<&'static str> {
        let says_more = || {
            let is_content = |member: &Member| !self.tree.meaning(member[0]).is(Meaning::MAYBE_PLUMBING);
            self.tree.members(self.id).iter().any(is_content)
        };
        // A link such as `…/watchers` names a part of the record around it.
        let ends_in_id = || link.rsplit('/').next().is_some_and(|end| end.contains(|c: char| c.is_ascii_digit()));
        match key {
            "self" if self.standing == Standing::Nested && says_more() && (self.has_id() || !ends_in_id()) => {
                Some("nested self links")
            }
            "iconUrl" => Some("iconUrl"),
            "avatarUrls" => Some("avatarUrls"),
            _ => None,
        }
    }

    fn github(&self, [key, value]: Member, own_link: &str) -> Option<&'static str> {
        let (meaning, key) = (self.tree.meaning(key), self.tree.spelling(key));
        if key == "_links" {
            return self.are_spare_links(value).then_some("_links");
        }
        let text = self.tree.text(value)?;
        let is_page_with = |suffix| self.page.is_some_and(|page| text.strip_prefix(page) == Some(suffix));
        let is_spare = match key {
            "node_id" => return (is_github_node_id(text) && self.has_id()).then_some("node_id"),
            "gravatar_id" => return self.has("login").then_some("gravatar_id"),
            "avatar_url" => return self.has("login").then_some("avatar_url"),
            "diff_url" => is_page_with(".diff"),
            "patch_url" => is_page_with(".patch"),
            "svn_url" => is_page_with(""),
            "git_url" if text.starts_with("git://") => self.has("clone_url"),
            _ if !text.starts_with(self.github_root) || meaning.is(Meaning::PAGING) => false,
            "url" => self.page.is_some() || self.standing == Standing::Nested && self.is_implied(text, own_link),
            _ if !key.ends_with("_url") || key == "upload_url" => false,
            _ if text.ends_with('}') => true,
            _ if meaning.is(Meaning::DOWNLOAD) => false,
            _ => is_below(text, own_link) || self.page.is_some() && GITHUB_RELATIONS.contains(&key),
        };
        is_spare.then_some(GITHUB_LINKS)
    }

    /// Whether a nested record can be found without its `link`: by its id, or as a part of the record around it.
    fn is_implied(&self, link: &str, outer_link: &str) -> bool {
        let is_same_commit = link.rsplit('/').next() == outer_link.rsplit('/').next() && self.has("tree");
        self.has_id() || is_same_commit || link.strip_prefix(outer_link) == Some("/reactions") && self.has("+1")
    }

    /// Whether the map repeats the record's links, each as a text or as `{href}`.
    fn are_spare_links(&self, links: Id) -> bool {
        let tree = self.tree;
        let is_spare = |&[_, link]: &Member| {
            let link = if let &[[_, href]] = tree.members(link) { tree.text(href) } else { tree.text(link) };
            link.is_some_and(|link| link.starts_with(self.github_root) || Some(link) == self.page)
        };
        self.page.is_some() && tree.is_record(links) && tree.members(links).iter().all(is_spare)
    }
}

fn is_below(link: &str, parent: &str) -> bool {
    link.strip_prefix(parent).is_some_and(|rest| rest.starts_with('/'))
}
