//! What keys commonly mean, and the little that is known about single services.
//!
//! Lists of words are in lower case without separators, so that `next_page`, `nextPage` and `NextPage` are one word.

/// A key in the spelling of the lists below. Keys too long to be in any list are the empty word.
pub struct Word {
    letters: [u8; 40],
    length: usize,
}

impl Word {
    pub fn of(key: &str) -> Self {
        let mut word = Self { letters: [0; 40], length: 0 };
        if key.len() <= word.letters.len() {
            for letter in key.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b'@' | b'$')) {
                word.letters[word.length] = letter.to_ascii_lowercase();
                word.length += 1;
            }
        }
        word
    }

    fn letters(&self) -> &[u8] {
        &self.letters[..self.length]
    }

    pub fn is(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.letters() == word.as_bytes())
    }

    pub fn ends_with(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.letters().ends_with(word.as_bytes()))
    }

    pub fn contains(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.letters().windows(word.len()).any(|window| window == word.as_bytes()))
    }

    /// Whether the key tells where a list goes on, or how long it is.
    pub fn is_paging(&self) -> bool {
        self.is(PAGING) || self.ends_with(PAGING_ENDINGS)
    }
}

/// Keys that name a record for people, the most telling first.
pub const NAMES: &[&str] =
    &["login", "username", "fullname", "name", "displayname", "slug", "key", "title", "filename"];
pub const IDS: &[&str] = &["id", "uid", "uuid", "gid", "sha", "number", "iid", "accountid"];
/// Keys without which a name would not identify its record.
pub const QUALIFIERS: &[&str] = &["namespace", "kind", "path", "ref", "email"];

/// Keys under which a record holds its own fields, rather than another record.
pub const SECTIONS: &[&str] = &["metadata", "spec", "fields", "attributes", "properties"];

/// Keys under which an envelope holds its payload.
#[rustfmt::skip]
pub const PAYLOADS: &[&str] = &[
    "items", "results", "result", "data", "records", "rows", "value", "nodes", "edges", "hits", "matches", "response",
    "documents", "embedded",
];
#[rustfmt::skip]
const PAGING: &[&str] = &[
    "next", "prev", "previous", "first", "last", "after", "before", "continue", "marker", "total", "count", "page",
    "offset", "startat", "paging", "pagination", "pageinfo", "responsemetadata", "rowcount", "islast", "istruncated",
];
#[rustfmt::skip]
const PAGING_ENDINGS: &[&str] = &[
    "cursor", "pagetoken", "nexttoken", "continuationtoken", "nextpage", "previouspage", "nextlink", "nexturl",
    "pageurl", "pageuri", "hasmore", "totalcount", "totalresults", "totalsize", "totalpages",
];
/// Keys of an envelope around query rows.
pub const QUERY_ENVELOPES: &[&str] = &["rows", "rowcount", "columns", "recordset", "sql"];

/// Keys of a structured log's events.
pub const LOG_KEYS: &[&str] = &["level", "levelname", "loglevel", "severity", "action", "event"];

pub const THREADS: &[&str] =
    &["comments", "messages", "replies", "notes", "reviews", "thread", "discussions", "answers"];
pub const MESSAGE_TEXTS: &[&str] = &["body", "text", "content", "message", "comment", "note", "richtext"];
pub const AUTHORS: &[&str] = &["user", "author", "from", "sender", "role", "createdby", "userid", "authorid", "ts"];
pub const HEADINGS: &[&str] = &["title", "name", "summary"];

/// Endings of keys whose text is code, a patch or a program's output.
#[rustfmt::skip]
pub const CODE_ENDINGS: &[&str] = &[
    "patch", "diff", "hunk", "code", "source", "script", "sql", "query", "command", "fragment", "blob", "stack",
    "trace", "traceback", "stdout", "stderr", "template", "filecontent", "filecontents", "filetext",
];
/// Keys that hold a file's contents when the record also has one of [`FILE_KEYS`].
pub const CONTENT_KEYS: &[&str] = &["content", "contents", "text", "data", "body", "raw", "lines", "snippet", "value"];
pub const FILE_KEYS: &[&str] = &["path", "filepath", "filename", "file", "uri", "encoding", "mimetype", "language"];
/// Keys under which tools wrap a whole JSON reply in a string.
pub const WRAPPERS: &[&str] = &["result", "output", "response", "text", "body", "data", "payload"];

/// Maps in which a key says something by being there, as a Kubernetes node's role label does.
pub const LABEL_MAPS: &[&str] = &["labels", "annotations", "matchlabels", "nodeselector", "tags", "env"];
/// Endings of keys whose `{}` is a statement: in Kubernetes an empty selector selects everything.
pub const MEANINGFUL_WHEN_EMPTY: &[&str] = &["selector", "emptydir"];

pub const SELF_LINKS: &[&str] = &["self", "selflink", "url", "href", "uri", "apiurl", "resourceuri"];
pub const LINK_ENDINGS: &[&str] = &["url", "uri", "href", "self", "link"];
pub const LINKS_FOR_PEOPLE: &[&str] = &["htmlurl", "weburl", "permalink", "permalinkurl", "shorturl", "webviewlink"];
/// Parts of keys whose link moves a file.
pub const DOWNLOADS: &[&str] =
    &["download", "upload", "zipball", "tarball", "raw", "archive", "media", "logs", "clone"];
/// `downloads_url` lists downloads rather than being one.
pub const NOT_DOWNLOADS: &[&str] = &["downloadsurl"];
pub const AVATARS: &[&str] = &["avatar", "profileimage", "profilepic"];

/// A field that one service adds for its own machinery.
pub struct ServiceField {
    pub keys: &'static [&'static str],
    /// The record must also have all of these, since the same key is data elsewhere.
    pub beside: &'static [&'static str],
    /// What the marker calls it.
    pub called: &'static str,
}

impl ServiceField {
    pub fn matches<T>(&self, key: &str, record: &[(String, T)]) -> bool {
        self.keys.contains(&key) && self.beside.iter().all(|wanted| record.iter().any(|(key, _)| key == wanted))
    }
}

pub const API_LINKS: &str = "API links";
pub const AVATAR_LINKS: &str = "avatars";

/// Left out only at `aggressive`, because a few readers do want them.
pub const MINOR_SERVICE_FIELDS: &[ServiceField] = &[
    // GitHub
    ServiceField { keys: &["signature", "payload"], beside: &["verified", "reason"], called: "commit signatures" },
    // Jira
    ServiceField { keys: &["expand"], beside: &["self"], called: "expand hints" },
    // Kubernetes
    ServiceField { keys: &["selfLink"], beside: &["resourceVersion"], called: API_LINKS },
    // Notion
    ServiceField { keys: &["annotations"], beside: &["plain_text"], called: "text styles" },
    ServiceField { keys: &["request_id"], beside: &["object"], called: "request ids" },
];

pub const SERVICE_FIELDS: &[ServiceField] = &[
    // GitHub
    ServiceField { keys: &["node_id"], beside: &["url"], called: "node ids" },
    ServiceField { keys: &["node_id"], beside: &["html_url"], called: "node ids" },
    ServiceField { keys: &["gravatar_id"], beside: &["login"], called: AVATAR_LINKS },
    ServiceField { keys: &["git_url", "svn_url"], beside: &["clone_url"], called: "git:// and svn links" },
    ServiceField { keys: &["diff_url", "patch_url"], beside: &["html_url"], called: "diff links" },
    // Jira
    ServiceField { keys: &["iconUrl"], beside: &["self"], called: "icons" },
    // Kubernetes
    ServiceField { keys: &["managedFields"], beside: &["name"], called: "managedFields" },
    // Slack
    ServiceField {
        keys: &["image_24", "image_32", "image_48", "image_72", "image_192", "image_512", "image_1024"],
        beside: &["real_name"],
        called: AVATAR_LINKS,
    },
];
