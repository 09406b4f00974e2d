use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowshield_core::compress::{Format, Level};

/// The settings that can differ by server and by tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Rules {
    /// How much may be left out: `off`, `lossless`, `balanced` or `aggressive`. `off` also ends dedup.
    pub level: Level,
    /// How shortened JSON is written: `compact` (tables), `json` (valid JSON) or `minified`. By default, by client.
    pub format: Option<Format>,
    /// JSON keys to keep. When there are any, records lose their other keys.
    pub keep: Vec<String>,
    /// JSON keys to leave out at any depth.
    pub drop: Vec<String>,
    /// A result still over this many tokens is cut; 0 leaves only the client's cap. Unless it is set, it is 30000
    /// and spares diffs, source, searches and unrecognised text.
    pub budget: Option<usize>,
    /// Whether results are file contents, which stay exact. By default the call decides.
    pub verbatim: Option<bool>,
    /// Whether originals are stored. Without them nothing is left out, and nothing is deduplicated.
    pub store: bool,
    /// Whether references, deltas, pointers and replays are sent.
    pub dedup: bool,
    /// Forces replay on or off. By default only an answer that a local file confirms is replayed.
    pub replay: Option<bool>,
    /// Replay is forced on under `tools`. Further out, that would also skip a server's repeated writes.
    #[serde(skip)]
    pub declared_read_only: bool,
    /// Replaces a server's tool list by a search tool and two call tools. It has no effect under `tools`.
    pub lazy: bool,
    /// Results under this many tokens pass untouched.
    pub min_tokens: usize,
    /// Errors under this many tokens pass untouched.
    pub min_error_tokens: usize,
    /// Prompts over this many tokens are optimised when the model is present.
    pub min_prompt_tokens: usize,
    /// A format must save this many percent, marker included. Unless it is set, it is 10, or 3 where nothing is left
    /// out.
    #[schemars(range(max = 100))]
    pub min_saving_percent: Option<u8>,
    /// Texts in a list of records are cut at about this many characters.
    pub cut_chars: usize,
    /// Texts are cut only in lists of at least this many records.
    pub cut_from_records: usize,
    /// How long an answer may be replayed.
    pub replay_seconds: u32,
    /// If it is set, a read-only call that took this many milliseconds is replayed unchecked, with its age.
    pub slow_call_ms: Option<u32>,
    /// How long a conversation with an id is taken to hold an answer.
    pub conversation_seconds: u32,
    /// The same for a read-only tool, where the client gives no conversation id.
    pub anonymous_seconds: u32,
    /// A delta is sent when it is under this many percent of the whole answer.
    #[schemars(range(max = 100))]
    pub max_delta_percent: u8,
    /// Once this many of twice as many results were fetched again, a tool is left alone for a day, or a conversation
    /// gets no more pointers. 0 means never.
    #[schemars(range(max = 30))]
    pub self_correct_after: u8,
}

impl Default for Rules {
    fn default() -> Self {
        let compression = shadowshield_core::compress::Options::default();
        Self {
            level: compression.level,
            format: None,
            keep: Vec::new(),
            drop: Vec::new(),
            budget: None,
            verbatim: None,
            store: true,
            dedup: true,
            replay: None,
            declared_read_only: false,
            lazy: false,
            min_tokens: 150,
            min_error_tokens: 500,
            min_prompt_tokens: 1000,
            min_saving_percent: None,
            cut_chars: compression.cut_chars,
            cut_from_records: compression.cut_from_records,
            replay_seconds: 60,
            slow_call_ms: None,
            conversation_seconds: 30 * 60,
            anonymous_seconds: 60,
            max_delta_percent: 50,
            self_correct_after: 3,
        }
    }
}

impl Rules {
    /// `keep` and `drop` leave things out, which is done only where the original is stored.
    pub(crate) fn settled(self) -> Self {
        if self.store { self } else { Self { keep: Vec::new(), drop: Vec::new(), ..self } }
    }

    /// The budget in tokens, or `None` for no limit.
    pub(crate) fn budget_tokens(&self) -> Option<usize> {
        const DEFAULT: usize = 30_000;
        Some(self.budget.unwrap_or(DEFAULT)).filter(|tokens| *tokens > 0)
    }

    /// Says which value is out of its range.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        if self.min_saving_percent.unwrap_or(0).max(self.max_delta_percent) > 100 {
            Err("expected 0 to 100")
        } else if self.self_correct_after > 30 {
            Err("expected 0 to 30")
        } else {
            Ok(())
        }
    }
}
