//! Any bytes as an input file. Content selects the reader, so the seeds choose what is explored.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    offlink_fuzz::exercise(bytes);
});
