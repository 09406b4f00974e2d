//! What keys commonly mean.
//!
//! Lists of words are in lower case without separators, so that `next_page`, `nextPage` and `NextPage` are one word.

use std::num::NonZeroU32;

use super::plumbing;

/// A set of the things that a key can mean. It is worked out once for each distinct key.
#[derive(Clone, Copy, PartialEq, Eq, derive_more::BitOr)]
pub struct Meaning(NonZeroU32);

impl Meaning {
    pub const NONE: Self = Self(NonZeroU32::MIN);
    /// Names a record for people.
    pub const NAME: Self = Self::bit(1);
    pub const ID: Self = Self::bit(2);
    /// Without it, a name would not identify its record.
    pub const QUALIFIER: Self = Self::bit(3);
    /// Holds a record's own fields, rather than another record.
    pub const SECTION: Self = Self::bit(4);
    /// Holds an envelope's payload.
    pub const PAYLOAD: Self = Self::bit(5);
    /// Tells where a list goes on, or how long it is.
    pub const PAGING: Self = Self::bit(6);
    /// Belongs to an envelope around query rows.
    pub const QUERY: Self = Self::bit(7);
    pub const COLUMNS: Self = Self::bit(8);
    pub const ROWS: Self = Self::bit(9);
    /// Belongs to an event of a structured log.
    pub const LOG: Self = Self::bit(10);
    pub const THREAD: Self = Self::bit(11);
    pub const MESSAGE: Self = Self::bit(12);
    pub const AUTHOR: Self = Self::bit(13);
    pub const HEADING: Self = Self::bit(14);
    /// Holds the long text that a heading sums up.
    pub const DESCRIPTION: Self = Self::bit(15);
    /// Tells how something went.
    pub const STATUS: Self = Self::bit(16);
    /// Tells what went wrong, unless it is blank.
    pub const FAULT: Self = Self::bit(17);
    /// Holds code, a patch or a program's output.
    pub const CODE: Self = Self::bit(18);
    /// Holds a file's contents, in a record that describes a file.
    pub const CONTENT: Self = Self::bit(19);
    /// Shows that its record describes a file.
    pub const FILE: Self = Self::bit(20);
    pub const FILE_NAME: Self = Self::bit(21);
    /// Tools wrap a whole JSON reply in a string under it.
    pub const WRAPPER: Self = Self::bit(22);
    /// Holds a map in which a key says something by being there, as a Kubernetes node's role label does.
    pub const LABEL_MAP: Self = Self::bit(23);
    /// Its `{}` is a statement: in Kubernetes an empty selector selects everything.
    pub const TELLING_WHEN_EMPTY: Self = Self::bit(24);
    /// Leads to its record.
    pub const OWN_LINK: Self = Self::bit(25);
    /// Its link moves a file.
    pub const DOWNLOAD: Self = Self::bit(26);
    /// Holds what a user set or sent, in which a service's conventions do not hold.
    pub const USER_DATA: Self = Self::bit(27);
    /// Some service's rule concerns it.
    pub const MAYBE_PLUMBING: Self = Self::bit(28);

    const fn bit(number: u32) -> Self {
        Self(NonZeroU32::new(1 | 1 << number).expect("the lowest bit is set"))
    }

    /// Whether it has any of the meanings in `other`.
    pub fn is(self, other: Self) -> bool {
        self.0.get() & other.0.get() > 1
    }

    #[rustfmt::skip]
    pub fn of(key: &str) -> Self {
        let word = NormalizedKey::of(key);
        let mut all = Self::NONE;
        let mut add = |meaning, applies| all = if applies { all | meaning } else { all };
        add(Self::NAME, word.is(NAMES));
        add(Self::ID, word.is(IDS));
        add(Self::QUALIFIER, word.is(&["namespace", "kind", "path", "ref", "email"]));
        add(Self::SECTION, word.is(&["metadata", "spec", "fields", "attributes", "properties"]));
        add(Self::PAYLOAD, word.is(&[
            "items", "results", "result", "data", "records", "rows", "value", "nodes", "edges", "hits", "matches",
            "response", "documents", "embedded",
        ]));
        add(Self::PAGING, word.is(&[
            "next", "prev", "previous", "first", "last", "after", "before", "continue", "marker", "total", "count",
            "page", "offset", "startat", "paging", "pagination", "pageinfo", "responsemetadata", "rowcount", "islast",
            "istruncated",
        ]) || word.ends_with(&[
            "cursor", "pagetoken", "nexttoken", "continuationtoken", "nextpage", "previouspage", "nextlink", "nexturl",
            "pageurl", "pageuri", "hasmore", "totalcount", "totalresults", "totalsize", "totalpages",
        ]));
        add(Self::QUERY, word.is(&["rows", "rowcount", "columns", "recordset", "sql"]));
        add(Self::COLUMNS, word.is(&["columns", "cols", "columnnames", "fields", "headers", "header", "meta"]));
        add(Self::ROWS, word.is(&["rows", "data", "values", "records", "results", "datarows"]));
        add(Self::LOG, word.is(&["level", "levelname", "loglevel", "severity", "action", "event"]));
        add(Self::THREAD, word.is(&[
            "comments", "messages", "replies", "notes", "reviews", "thread", "discussions", "answers",
        ]));
        add(Self::MESSAGE, word.is(&["body", "text", "content", "message", "comment", "note", "richtext"]));
        add(Self::AUTHOR, word.is(&[
            "user", "author", "from", "sender", "role", "createdby", "userid", "authorid", "ts",
        ]));
        add(Self::HEADING, word.is(&["title", "name", "summary"]));
        add(Self::DESCRIPTION, word.is(&["body", "description", "abstract", "overview", "synopsis", "bio", "readme"]));
        add(Self::STATUS, word.is(&["level", "severity", "conclusion", "outcome", "result", "health", "ok", "success"])
            || word.ends_with(&["status", "state", "statuscode", "exitcode"]));
        add(Self::FAULT, word.starts_with(&["err", "fail", "exception"])
            || word.ends_with(&["error", "errors", "exception", "failure", "failed", "cause"]));
        add(Self::CODE, word.ends_with(&[
            "patch", "diff", "hunk", "code", "source", "script", "sql", "query", "command", "fragment", "blob", "stack",
            "trace", "traceback", "stdout", "stderr", "template", "filecontent", "filecontents", "filetext",
        ]));
        add(Self::CONTENT, word.is(&[
            "content", "contents", "text", "data", "body", "raw", "lines", "snippet", "value",
        ]));
        add(Self::FILE, word.is(&[
            "path", "filepath", "filename", "file", "uri", "encoding", "mimetype", "contenttype", "language",
        ]));
        add(Self::FILE_NAME, is_file_name(key));
        add(Self::WRAPPER, word.is(&["result", "output", "response", "text", "body", "data", "payload"]));
        add(Self::LABEL_MAP, word.is(&["labels", "annotations", "matchlabels", "nodeselector", "tags", "env"]));
        add(Self::TELLING_WHEN_EMPTY, word.ends_with(&["selector", "emptydir"]));
        add(Self::OWN_LINK, word.is(&["url", "self", "link", "htmlurl", "weburl", "permalink"]));
        add(Self::DOWNLOAD, word.ends_with(&[
            "downloadurl", "uploadurl", "zipballurl", "tarballurl", "rawurl", "archiveurl", "logsurl", "cloneurl",
        ]));
        add(Self::USER_DATA, word.is(&["config", "inputs", "customproperties", "data"]) || word.ends_with(&["payload"]));
        add(Self::MAYBE_PLUMBING, plumbing::concerns(key));
        all
    }
}

/// The most telling first.
const NAMES: &[&str] = &["login", "username", "fullname", "name", "displayname", "slug", "key", "title", "filename"];
const IDS: &[&str] = &["id", "uid", "uuid", "gid", "sha", "number", "iid", "accountid"];

/// How well the value under `key` would name its record; lower is better.
pub fn naming_rank(key: &str) -> Option<usize> {
    let word = NormalizedKey::of(key);
    NAMES.iter().chain(IDS).position(|candidate| word.is(&[candidate]))
}

pub fn is_file_name(text: &str) -> bool {
    let extension = text.bytes().rev().take(5).take_while(u8::is_ascii_lowercase).count();
    (1..=4).contains(&extension) && text[..text.len() - extension].ends_with('.')
}

/// A key in the spelling of the lists. Keys too long to be in any list are the empty word.
struct NormalizedKey {
    letters: [u8; 40],
    length: usize,
}

impl NormalizedKey {
    fn of(key: &str) -> Self {
        let mut word = Self { letters: [0; 40], length: 0 };
        if key.len() <= word.letters.len() {
            for letter in key.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b'@' | b'$')) {
                word.letters[word.length] = letter.to_ascii_lowercase();
                word.length += 1;
            }
        }
        word
    }

    // These are inlined so that each comparison is with a constant.
    #[inline(always)]
    fn any(&self, words: &[&str], test: impl Fn(&[u8], &[u8]) -> bool) -> bool {
        words.iter().any(|word| test(&self.letters[..self.length], word.as_bytes()))
    }

    #[inline(always)]
    fn is(&self, words: &[&str]) -> bool {
        self.any(words, |own, word| own.len() == word.len() && own[0] == word[0] && own == word)
    }

    #[inline(always)]
    fn starts_with(&self, words: &[&str]) -> bool {
        self.any(words, |own, word| own.starts_with(word))
    }

    #[inline(always)]
    fn ends_with(&self, words: &[&str]) -> bool {
        self.any(words, |own, word| own.last() == word.last() && own.ends_with(word))
    }
}
