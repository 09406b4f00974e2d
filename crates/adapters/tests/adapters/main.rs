//! The engine with both ends in memory, and a clock that the tests move.

mod claude;
mod clients;
mod dedup;
mod faults;
mod model;
mod other_hooks;
mod pointers;
mod protocol;
mod replay;
mod results;
mod support;
