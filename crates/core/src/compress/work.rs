//! Counts the looks at a line that the rules for logs and listings take, so that tests can bound work and not seconds.

#[cfg(test)]
thread_local! {
    static STEPS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// Does nothing outside tests.
#[inline]
pub fn step() {
    #[cfg(test)]
    STEPS.set(STEPS.get() + 1);
}

/// Runs `job` at two sizes, and fails unless its steps grow as the size does.
#[cfg(test)]
#[track_caller]
pub fn assert_linear(name: &str, job: impl Fn(usize)) {
    let [small, large] = [500, 4000].map(|size| {
        STEPS.set(0);
        job(size);
        STEPS.get()
    });
    assert!(small > 0 && large < small * 11, "{small} steps, then {large}, for {name:?}");
}
