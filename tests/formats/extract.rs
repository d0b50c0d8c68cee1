use crate::{files_in, with_fixtures};

#[test]
fn members_of_one_name_get_distinct_files() {
    let scratch = with_fixtures(&["archives/gnu.a", "hosts/omp-merged.o"]);
    let output = scratch.sh("offlink extract -o out/deep gnu.a omp-merged.o");
    let names = [
        "gnu.a.same.o.0.gfx90a.bc",
        "gnu.a.a-member-with-a-rather-long-name.o.1.gfx90a.bc",
        "omp-merged.o.2.gfx90a.bc",
        "omp-merged.o.3.gfx90a.bc",
    ];
    assert_eq!(output.stdout.lines().collect::<Vec<_>>(), names.map(|name| format!("out/deep/{name}")));
    let files = files_in(&scratch, "out/deep");
    assert!(files.len() == 4 && files[names[0]] == files[names[2]] && files[names[1]] == files[names[3]]);
}

#[test]
fn nothing_is_overwritten_and_no_link_is_followed() {
    let scratch = with_fixtures(&["images/sm_80.cubin"]);
    scratch.write("out/sm_80.cubin.0.sm_80.cubin", "mine");
    scratch.sh("ln -s ../outside out/sm_80.cubin.0.sm_80-2.cubin");
    for _ in 0..2 {
        assert_eq!(
            scratch.sh("offlink extract -o out sm_80.cubin").stdout,
            "out/sm_80.cubin.0.sm_80-3.cubin\n"
        );
    }
    assert_eq!(scratch.read("out/sm_80.cubin.0.sm_80.cubin"), b"mine");
    assert!(!scratch.path("outside").exists());
}

#[test]
fn names_from_a_file_cannot_leave_the_folder() {
    let scratch = with_fixtures(&["archives/bsd.a"]);
    let mut bytes = scratch.read("bsd.a");
    for (from, to) in
        [(&b"a-member-with-a"[..], &b"../../\x1b[2J\n/../"[..]), (b"\0gfx90a\0", b"\0../..\\\0")]
    {
        let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
        bytes[at..][..from.len()].copy_from_slice(to);
    }
    scratch.write("bsd.a", bytes);
    scratch.sh("offlink extract -o out bsd.a");
    let files = files_in(&scratch, "out");
    assert_eq!(
        files.keys().collect::<Vec<_>>(),
        ["bsd.a.rather-long-name.o.1.gfx90a.bc", "bsd.a.same.o.0._.._.bc"]
    );
    assert!(!scratch.sh("offlink list --images bsd.a").stdout.contains('\x1b'));
}

#[test]
fn a_target_selects_images() {
    let scratch = with_fixtures(&["hosts/libhip-mixed.so", "hosts/plain.o"]);
    let extract = |arch| scratch.offlink(["extract", "-o", "out", "--arch", arch, "libhip-mixed.so"]);
    let refusal = extract("sm_80");
    assert_eq!(refusal.status, Some(1));
    assert!(
        refusal.stderr.contains("no image is for sm_80; there is code only for gfx90a:xnack+")
            && !scratch.path("out").exists()
    );
    assert_eq!(extract("gfx90a:xnack-").stdout, "out/libhip-mixed.so.3.gfx90a_xnack-.co\n");
    assert_eq!(extract("gfx90a").stdout.lines().count(), 2);
    assert_eq!(extract("amdgcn-amd-amdhsa").stdout.lines().count(), 4);
    assert_eq!(scratch.sh("offlink extract -o out plain.o").stderr, "plain.o: ELF object, no device code\n");
}

#[test]
fn a_corrupt_image_is_reported_and_its_neighbour_is_written() {
    let scratch = with_fixtures(&["containers/zstd.fatbin"]);
    let mut bytes = scratch.read("zstd.fatbin");
    let frame = bytes.windows(4).position(|magic| magic == b"\x28\xb5\x2f\xfd").unwrap();
    bytes[frame] = 0;
    scratch.write("zstd.fatbin", bytes);
    let output = scratch.offlink(["extract", "-o", "out", "zstd.fatbin"]);
    assert_eq!((output.status, output.stdout.as_str()), (Some(1), "out/zstd.fatbin.1.sm_100f.cubin\n"));
    assert!(output.stderr.contains("damaged-input"), "{output:?}");
}
