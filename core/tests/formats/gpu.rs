//! Which image a runtime would choose.

use offlink_core::internal::runtime::{Gpu, GpuChoice};

use crate::build::*;
use crate::{fixture, read};

fn verdicts(bytes: &[u8], gpu: &str) -> Vec<GpuChoice> {
    let inventory = read(bytes);
    gpu.parse::<Gpu>().unwrap().check(&inventory, &inventory.image_ids().collect::<Vec<_>>())
}

/// The reason for each container, with `no: ` before a refusal.
fn answer(bytes: &[u8], gpu: &str) -> String {
    let describe = |it: GpuChoice| format!("{}{}", if it.runs { "" } else { "no: " }, it.reason);
    verdicts(bytes, gpu).into_iter().map(describe).collect::<Vec<_>>().join("\n")
}

fn hip(archs: &str) -> Vec<u8> {
    let (code, spirv) = (fixture("images/v5.co"), fixture("images/opencl.spv"));
    let entry = |arch| match arch {
        "amdgcnspirv" => (format!("hip-spirv64-amd-amdhsa--{arch}"), &spirv[..]),
        _ => (format!("hipv4-{AMDGCN}--{arch}"), &code[..]),
    };
    let entries: Vec<_> = archs.split(' ').map(entry).collect();
    bundle(&entries.iter().map(|(id, code)| (id.as_str(), *code)).collect::<Vec<_>>())
}

/// Such as `80 90a ptx75`.
fn cuda(archs: &str) -> Vec<u8> {
    let (cubin, ptx) = (fixture("images/sm_80.cubin"), fixture("images/rdc.ptx"));
    let entry = |arch: &str| {
        let flags = if arch.ends_with('a') { 1 << 20 } else { usize::from(arch.ends_with('f')) << 21 };
        let number = arch.trim_matches(char::is_alphabetic).parse().unwrap();
        if arch.starts_with("ptx") { (1, number, flags, &ptx[..]) } else { (2, number, flags, &cubin[..]) }
    };
    fatbin(&archs.split(' ').map(entry).collect::<Vec<_>>())
}

#[test]
fn the_newest_generic_processors_cover_their_families() {
    for (family, gpu) in
        [("gfx12-5-generic", "gfx1250"), ("gfx11-7-generic", "gfx1171"), ("gfx13-generic", "gfx1310")]
    {
        assert_eq!(answer(&hip(family), gpu), format!("the runtime loads {family}"));
    }
}

#[test]
fn hip_tries_the_processor_then_its_family_then_spirv() {
    let bundle = hip("amdgcnspirv gfx9-generic gfx906");
    assert_eq!(answer(&bundle, "gfx906"), "the runtime loads gfx906");
    assert_eq!(answer(&bundle, "gfx900:xnack+"), "the runtime loads gfx9-generic");
    assert_eq!(answer(&bundle, "gfx90a"), "the runtime compiles amdgcnspirv as it loads");
    assert_eq!(answer(&hip("gfx9-generic"), "gfx90a"), "no: there is code only for gfx9-generic");
    assert_eq!(answer(&hip("gfx90a"), "sm_80"), "no: there is code only for gfx90a");
}

#[test]
fn a_feature_left_open_has_to_work_both_ways() {
    let (both, one) = (hip("gfx90a:xnack+ gfx90a:xnack-"), hip("gfx90a:xnack-"));
    assert_eq!(answer(&both, "gfx90a:sramecc+:xnack-"), "the runtime loads gfx90a:xnack-");
    assert_eq!(answer(&both, "gfx90a"), "the runtime loads gfx90a:xnack+ or gfx90a:xnack-");
    assert!(answer(&one, "gfx90a").starts_with("no: there is code only for gfx90a:xnack-, so it depends"));
    assert!(answer(&one, "gfx90a:xnack+").ends_with("needs the opposite xnack setting"));
}

#[test]
fn cuda_prefers_the_nearest_cubin_and_falls_back_on_ptx() {
    let fatbin = cuda("ptx75 ptx90a 80 86 90a 90 100f 120a");
    for (gpu, expected) in [
        ("sm_80", "the runtime loads sm_80"),
        ("sm_89", "the runtime loads sm_86"),
        ("sm_90", "the runtime loads sm_90a"),
        ("sm_103", "the runtime loads sm_100f"),
        ("sm_121", "the runtime compiles sm_75 (ptx) as it loads"),
    ] {
        assert_eq!(answer(&fatbin, gpu), expected);
    }
    assert!(answer(&fatbin, "sm_70").starts_with("no: there is code only for sm_75 (ptx), sm_80"));
    assert!(answer(&cuda("80"), "sm_90").ends_with("there is no PTX to compile"));
    assert!(answer(&cuda("ptx90a"), "sm_100").starts_with("no: "));
}

#[test]
fn the_offload_binaries_of_one_source_are_alternatives() {
    let object = fixture("hosts/omp-22.o");
    assert_eq!(answer(&object, "gfx1100"), "a device link can use gfx1100");
    assert_eq!(verdicts(&fixture("hosts/omp-merged.o"), "gfx90a").len(), 2);
    let generic = offload_binary(1, &[(AMDGCN, "gfx11-generic", &fixture("images/v6.co"))]);
    assert!(answer(&generic, "gfx1100").ends_with("takes no generic processor"));
}

#[test]
fn every_container_needs_code_for_the_gpu() {
    let inventory = read(&fixture("hosts/libhip-mixed.so"));
    assert!(!"gfx942".parse::<Gpu>().unwrap().runs_everything(&inventory));
    assert!("gfx1031".parse::<Gpu>().unwrap().runs_everything(&read(&fixture("hosts/hip.o"))));
    assert!(!"gfx942".parse::<Gpu>().unwrap().runs_everything(&read(&fixture("hosts/plain.o"))));
}

#[test]
fn only_a_device_is_a_gpu() {
    for name in ["", "generic", "gfx9-generic", "mi300", "sm_", "gfx90a:xnack", "sm_80:xnack+"] {
        assert!(name.parse::<Gpu>().is_err(), "{name}");
    }
    assert_eq!("GFX90A:xnack-:sramecc+".parse::<Gpu>().unwrap().to_string(), "gfx90a:sramecc+:xnack-");
}
