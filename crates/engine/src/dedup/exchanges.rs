//! The calls and results of conversations whose client keeps no transcript, and says when it drops any.

use jiff::Timestamp;
use rusqlite::params;
use shadowshield_core::{digest, json};

use super::Memory;
use crate::context::{Context, Exchange, Subject};

/// What a result with pointers takes for granted.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    /// The id of the latest exchange when the pointers were written.
    pub latest: String,
    pub names: Vec<String>,
}

impl Memory {
    /// Adds a delivered exchange. If it `may_be_kept`, its texts are; otherwise nothing of its name is pointed at.
    pub fn add_exchange(&self, conversation: u128, exchange: &Exchange, may_be_kept: bool, expires: Timestamp) {
        let (conversation, tokens) = (conversation.to_le_bytes(), exchange.tokens() as i64);
        let name = name_key(&Subject::of(&exchange.arguments).name(&exchange.tool));
        let kept = Some(exchange).filter(|_| may_be_kept && tokens <= Context::REACH_TOKENS as i64);
        let kept =
            kept.map(|it| serde_json::json!([it.tool, it.arguments.to_string(), it.shown, it.failed]).to_string());
        self.write(|db, epoch| {
            let db = db.transaction()?;
            if kept.is_none() {
                db.prepare_cached("UPDATE exchanges SET exchange = NULL WHERE conversation = ? AND name = ?")?
                    .execute(params![conversation, name])?;
            }
            db.prepare_cached("INSERT INTO exchanges VALUES (NULL, ?, ?, ?, ?, ?, ?)")?
                .execute(params![conversation, epoch.0, expires.as_millisecond(), name, tokens, kept])?;
            db.prepare_cached(
                "DELETE FROM exchanges WHERE id IN (SELECT id FROM (SELECT id, sum(tokens) OVER (ORDER BY id DESC) AS back
                 FROM exchanges WHERE conversation = ?) WHERE back > ?)",
            )?
            .execute(params![conversation, Context::REACH_TOKENS as i64])?;
            db.commit()
        });
    }

    pub fn context(&self, conversation: u128, now: Timestamp) -> Context {
        self.read(|db, epoch| {
            let mut context = Context::default();
            let query =
                "SELECT id, tokens, expires, exchange FROM exchanges WHERE conversation = ? AND epoch = ? ORDER BY id";
            let mut query = db.prepare_cached(query)?;
            let mut rows = query.query(params![conversation.to_le_bytes(), epoch.0])?;
            while let Some(row) = rows.next()? {
                let (id, tokens, expires): (i64, u32, i64) = (row.get(0)?, row.get(1)?, row.get(2)?);
                let kept = row.get_ref(3)?.as_str_or_null()?;
                match kept.and_then(|kept| serde_json::from_str::<(String, String, String, bool)>(kept).ok()) {
                    _ if expires < now.as_millisecond() => context = Context::default(),
                    Some((tool, arguments, shown, failed)) => {
                        let arguments = json::parse(&arguments).unwrap_or_default();
                        context.push(Exchange { id: id.to_string(), tool, arguments, shown, failed });
                    }
                    None => context.pass(tokens as usize),
                }
            }
            Ok(context)
        })
    }

    /// Whether the sources are still there, and still the ones that counting back finds.
    pub fn still_holds(&self, conversation: u128, sources: &Sources) -> bool {
        self.read(|db, epoch| {
            let query = "SELECT id, name FROM exchanges WHERE conversation = ? AND epoch = ? AND id >= ? ORDER BY id";
            let key = params![conversation.to_le_bytes(), epoch.0, sources.latest];
            let rows = db.prepare_cached(query)?.query_map(key, |row| row.try_into())?.collect::<Result<Vec<(i64, i64)>, _>>()?;
            let is_namesake = |(_, name): &(i64, i64)| sources.names.iter().any(|source| name_key(source) == *name);
            Ok(matches!(&rows[..], [(id, _), since @ ..] if id.to_string() == sources.latest && !since.iter().any(is_namesake)))
        })
    }

    pub fn forget_exchanges(&self, conversation: u128) {
        self.write(|db, _| db.execute("DELETE FROM exchanges WHERE conversation = ?", [conversation.to_le_bytes()]));
    }
}

fn name_key(name: &str) -> i64 {
    digest(name.as_bytes()) as i64
}
