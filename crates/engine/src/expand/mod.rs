//! `shadowshield_expand`: an original or a part of it, in pages that fit the client.

mod select;

use jiff::Timestamp;
use shadowshield_core::json::{self, Value};
use shadowshield_core::{Handle, marker, tokens};
use shadowshield_ledger::{Event, Mechanism};

use crate::store::Treatment;
use crate::{Cap, Engine, Origin, Original, Overrides, Profile, Record, StoreError};

const TOOL: &str = r#"{
    "name": "shadowshield_expand",
    "description": "Get the original of a shortened result by its ss: handle. Narrow by path (JSON Pointer), grep (regex) or lines (\"10-40\"); offset continues a page.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "handle": {"type": "string"},
            "path": {"type": "string"},
            "grep": {"type": "string"},
            "lines": {"type": "string"},
            "offset": {"type": "integer"}
        },
        "required": ["handle"]
    },
    "annotations": {"readOnlyHint": true, "openWorldHint": false}
}"#;

/// The tool's definition.
pub fn expand_tool() -> Value {
    json::parse(TOOL).expect("the definition is valid")
}

#[derive(Debug, thiserror::Error)]
pub enum ExpandError {
    #[error("{0:?} is not a handle, which is ss: and 12 hex digits")]
    NotAHandle(String),
    #[error("{0} is unknown or has expired, so its original is gone")]
    Unknown(Handle),
    #[error("{0}")]
    Selection(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A part of an original. The selectors apply in this order.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// A JSON Pointer, whose last step may be a range of indices, as in `/items/20-39`.
    pub path: Option<String>,
    /// `10-40`, `10-` or `10`, counted from 1.
    pub lines: Option<String>,
    pub grep: Option<String>,
    /// Characters to skip.
    pub offset: usize,
}

impl Selection {
    /// From the tool's arguments. Models send numbers as strings and the reverse, and empty values for unused ones.
    fn from_arguments(arguments: &Value) -> Result<Self, ExpandError> {
        let argument = |key: &str| match arguments.get(key) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text) | Value::Number(text)) => Ok(Some(text.clone()).filter(|text| !text.is_empty())),
            Some(Value::Array(ends)) if key == "lines" && ends.len() == 2 => {
                Ok(Some(format!("{}-{}", ends[0], ends[1])))
            }
            Some(_) => Err(ExpandError::Selection(format!("{key} must be a string or a number"))),
        };
        let offset = argument("offset")?.map_or(Ok(0), |digits| digits.parse());
        let offset = offset.map_err(|_| ExpandError::Selection("offset must be a whole number, 0 or more".into()))?;
        Ok(Self { path: argument("path")?, lines: argument("lines")?, grep: argument("grep")?, offset })
    }
}

impl Engine {
    /// The stored original behind a handle, as a person or a model typed it.
    pub fn find(&self, handle: &str, now: Timestamp) -> Result<(Handle, Original), ExpandError> {
        self.remove_expired(now);
        let handle = Handle::parse(handle).ok_or_else(|| ExpandError::NotAHandle(handle.chars().take(40).collect()))?;
        Ok((handle, self.store.get(handle, now)?.ok_or(ExpandError::Unknown(handle))?))
    }

    /// The whole selection, for the command and the library.
    pub fn expand(
        &self,
        handle: &str,
        selection: &Selection,
        origin: &Origin,
        now: Timestamp,
    ) -> Result<String, ExpandError> {
        let (handle, original) = self.find(handle, now)?;
        let text = select::select(&original.text, selection).map_err(ExpandError::Selection)?;
        self.charge(handle, &original, text.clone(), origin, now);
        Ok(text)
    }

    /// Answers a call of the tool, with an exact page that fits the client in `origin`, and a note if there is more.
    pub fn expand_call(&self, arguments: &Value, origin: &Origin, now: Timestamp) -> Result<Vec<String>, ExpandError> {
        let selection = Selection::from_arguments(arguments)?;
        let (handle, original) = self.find(arguments.text("handle").unwrap_or_default(), now)?;
        let mut text = select::select(&original.text, &selection).map_err(ExpandError::Selection)?;

        let cap = Profile::of(&origin.client).cap;
        let budget = self.rules(&original.server, Some(&original.tool), &Overrides::default()).budget_tokens();
        let tokens = budget.map_or(cap.tokens, |budget| budget.min(cap.tokens));
        let rest = text.split_off(page_end(&text, cap.with_tokens(tokens)));
        let more = (!rest.is_empty()).then(|| {
            let (left, next) = (rest.chars().count(), selection.offset + text.chars().count());
            marker::note(&[format!("{left} more characters; call again with offset {next}")])
        });
        let blocks: Vec<_> = [text].into_iter().chain(more).collect();
        self.charge(handle, &original, blocks.join("\n"), origin, now);
        self.or_warn(self.store.mark_expanded(handle));
        Ok(blocks)
    }

    /// Subtracts a retrieval from the savings of the tool whose result it was.
    fn charge(&self, handle: Handle, original: &Original, sent: String, origin: &Origin, now: Timestamp) {
        let event = Event {
            server: original.server.clone(),
            tool: original.tool.clone(),
            mechanism: Mechanism::Retrieval,
            charged_to: Some(original.treatment.mechanism()),
            requested: original.treatment == Treatment::Requested,
            handle: Some(handle.to_string()),
            ..origin.event("expanded", now)
        };
        self.host().record(Record { event, before: String::new(), after: Some(sent), cap: Cap::NONE });
    }
}

/// Where the first page ends: at a line end if one is near, with room left for the note.
fn page_end(text: &str, cap: Cap) -> usize {
    const NOTE: Cap = Cap::chars(200).with_tokens(40);
    /// Spares counting megabytes to find a page of kilobytes.
    const MAX_BYTES_PER_TOKEN: usize = 16;
    let likely = &text[..text.floor_char_boundary(cap.tokens.saturating_mul(MAX_BYTES_PER_TOKEN))];
    if likely.len() == text.len() && cap.admits(text) {
        return text.len();
    }
    let room = cap.tokens.saturating_sub(NOTE.tokens).max(NOTE.tokens);
    let mut page = cap.less_note(NOTE.chars).head(likely);
    while tokens::exceeds(page, room) {
        let share = room as f64 / tokens::count(page).max(room + 1) as f64;
        page = &page[..page.floor_char_boundary((page.len() as f64 * share * 0.97) as usize)];
    }
    page.rfind('\n').filter(|end| *end > page.len() / 2).map_or(page.len(), |end| end + 1)
}
