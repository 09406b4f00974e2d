//! A renewed session numbers its requests from the start again, while the client may still owe answers to the old one.
//! So from the first renewal on, the ids of the server's requests say which session asked.

use std::sync::atomic::{AtomicUsize, Ordering};

use shadowshield_adapters::jsonrpc::{Id, Object};

#[derive(Default)]
pub struct Generation(AtomicUsize);

impl Generation {
    pub fn advance(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn tag(&self) -> Option<String> {
        Some(self.0.load(Ordering::Relaxed))
            .filter(|renewals| *renewals > 0)
            .map(|renewals| format!("renewal-{renewals}:"))
    }

    /// The server's message as the client gets it, if that differs.
    pub fn tagged(&self, messages: &[Object]) -> Option<String> {
        let ([message], Some(tag)) = (messages, self.tag()) else { return None };
        let with_tag = |holder: Object, key| Some(holder.clone().with(key, format!("{tag}{}", holder.id(key)?)));
        let tagged = match &*message.text("method")? {
            "notifications/cancelled" => {
                message.clone().with("params", with_tag(message.object("params"), "requestId")?)
            }
            _ => with_tag(message.clone(), "id")?,
        };
        Some(tagged.to_string())
    }

    /// The client's line as the server gets it. `None` if it answers a session that has ended.
    pub fn untagged(&self, line: Vec<u8>) -> Option<Vec<u8>> {
        let Some(tag) = self.tag() else { return Some(line) };
        match &Object::messages(&line)[..] {
            [answer] if !answer.has("method") => {
                let id = Id::parse(answer.text("id")?.strip_prefix(&tag)?)?;
                Some(answer.clone().with("id", id).to_string().into())
            }
            _ => Some(line),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_reaches_only_the_session_that_asked() {
        let (generation, question) =
            (Generation::default(), Object::messages(br#"{"id":0,"method":"elicitation/create"}"#));
        let answer = |id: &str| generation.untagged(format!(r#"{{"id":{id},"result":{{}}}}"#).into());
        let as_asked = Some(br#"{"id":0,"result":{}}"#.to_vec());
        assert_eq!((generation.tagged(&question), answer("0")), (None, as_asked.clone()));

        generation.advance();
        assert_eq!(generation.tagged(&question).unwrap(), r#"{"id":"renewal-1:0","method":"elicitation/create"}"#);
        assert_eq!((answer("0"), answer(r#""renewal-1:0""#)), (None, as_asked));
        assert_eq!(generation.tagged(&Object::messages(br#"{"id":0,"result":{}}"#)), None);
    }
}
