//! The changes between two texts.
