//! Any bytes as the image of a sound bundle, so that no check on an outer file turns them away.

#![no_main]

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let id = b"hip-amdgcn-amd-amdhsa--gfx90a";
    let fields = [1, 56 + id.len(), payload.len(), id.len()].map(|field| (field as u64).to_le_bytes());
    offlink_fuzz::exercise(&[b"__CLANG_OFFLOAD_BUNDLE__", fields.as_flattened(), id, payload].concat());
});
