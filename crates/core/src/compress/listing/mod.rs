use super::{Options, Rewrite};

pub(super) fn rewrite(_text: &str, _options: &Options) -> Option<Rewrite> {
    None
}
