//! One real link for each cause, with its advice carried out.

use offlink_core::report::Verdict;

use crate::bench::{Bench, words};

const UNDEFINED: &str = "host-symbol-undefined";
const DUPLICATE: &str = "host-symbol-duplicate";
const UNUSABLE: &str = "host-input-unusable";

const SOLVER: &str = "
    echo 'int solve(int); int main(void) { return solve(0); }' > main.c
    echo 'int solve(int x) { return x; }' > solve.c
    gcc -fPIC -c main.c solve.c && mkdir lib && ar rcs lib/libsolve.a solve.o && rm solve.o
";

#[test]
#[ignore = "needs real tools"]
fn only_gnu_ld_minds_the_order_of_libraries() {
    let bench = Bench::built(SOLVER);
    let finding =
        bench.expect_failure("gcc -Llib -lsolve main.o", UNDEFINED, &["`solve`", "comes before main.o"]);
    assert_eq!(finding.fixed_command, Some(words("gcc -Llib main.o -lsolve")));
    bench.expect_ok("gcc -fuse-ld=lld -Llib -lsolve main.o");

    bench.0.sh("gcc -shared -fPIC solve.c -o lib/libsolve.so");
    bench.expect_ok("clang -Llib -lsolve main.o");
    bench.expect_failure("clang -Wl,--as-needed -Llib -lsolve main.o", UNDEFINED, &["--as-needed"]);
}

#[test]
#[ignore = "needs real tools"]
fn archives_that_need_each_other_get_a_group() {
    let bench = Bench::built(
        "echo 'int a(void); int main(void) { return a(); }' > main.c
        echo 'int b(void); int a(void) { return b(); }' > a.c && echo 'int last(void) { return 0; }' > last.c
        echo 'int last(void); int b(void) { return last(); }' > b.c
        gcc -c *.c && ar rcs liba.a a.o last.o && ar rcs libb.a b.o",
    );
    let finding = bench.expect_failure("gcc main.o liba.a libb.a", UNDEFINED, &["--start-group"]);
    assert!(finding.fixed_command.is_some());
}

#[test]
#[ignore = "needs real tools"]
fn a_forgotten_library_is_found_in_the_build_or_the_system() {
    let bench = Bench::built(SOLVER);
    let finding = bench.expect_failure("gcc main.o", UNDEFINED, &["lib/libsolve.a defines it"]);
    assert_eq!(finding.fixed_command, Some(words("gcc main.o lib/libsolve.a")));

    bench.0.sh("echo 'double cbrt(double); int main(int n) { return cbrt(n); }' > root.c && gcc -w -c root.c
        echo 'int *kept; int main() { kept = new int; }' > new.cpp && g++ -c new.cpp");
    for (line, added) in [("gcc root.o", "-lm"), ("clang new.o", "-lstdc++")] {
        let finding = bench.expect_failure(line, UNDEFINED, &[added]);
        assert_eq!(finding.fixed_command, Some(words(&format!("{line} {added}"))));
    }
    ["g++ root.o", "clang++ new.o", "gcc -static root.o -lm"]
        .into_iter()
        .for_each(|line| bench.expect_ok(line));
}

#[test]
#[ignore = "needs real tools"]
fn a_library_that_is_not_found_gets_its_folder() {
    let bench = Bench::built(SOLVER);
    let missing = "host-library-missing";
    bench.expect_failure("gcc main.o -lsolve", missing, &["Add `-Llib` to the link"]);
    bench.expect_ok("gcc main.o -lsolve -Llib");
    bench.expect_failure("clang main.o lib/libsolve.a -lnowhere", missing, &["`-lnowhere` cannot be found"]);
    bench.expect_ok("env LIBRARY_PATH=lib gcc main.o -lsolve");
    Bench(bench.0.with_env("LIBRARY_PATH", "none:lib")).expect_ok("gcc main.o -lsolve");
}

#[test]
#[ignore = "needs real tools"]
fn a_namesake_gives_away_the_linkage_the_abi_or_the_signature() {
    let bench = Bench::built(
        "echo 'int solve(int x) { return x; }' > c.c && gcc -c c.c
        echo 'int solve(int); int main() { return solve(0); }' > user.cpp
        echo 'int solve(long x) { return x; }' > long.cpp
        printf '#include <string>\\nint size(std::string s) { return s.size(); }' > size.cpp
        printf '#include <string>\\nint size(std::string); int main() { return size(\"\"); }' > text.cpp
        g++ -c user.cpp long.cpp text.cpp && g++ -D_GLIBCXX_USE_CXX11_ABI=0 -c size.cpp",
    );
    bench.expect_failure("g++ user.o c.o", UNDEFINED, &["`extern \"C\"`", "rebuild user.o"]);
    bench.expect_failure("g++ user.o long.o", UNDEFINED, &["`solve(long)`, which has another signature"]);
    bench.expect_failure(
        "g++ text.o size.o",
        UNDEFINED,
        &["Rebuild text.o with `-D_GLIBCXX_USE_CXX11_ABI=0`"],
    );
    bench.0.sh("sed -i '1s/^/extern \"C\" /' user.cpp && g++ -c user.cpp && g++ -D_GLIBCXX_USE_CXX11_ABI=0 -c text.cpp");
    bench.expect_ok("g++ user.o c.o");
    bench.expect_ok("g++ text.o size.o");
}

#[test]
#[ignore = "needs real tools"]
fn a_shared_librarys_own_references_count() {
    let bench = Bench::built(
        "echo 'int hook(void); int work(void) { return hook(); }' > work.c
        echo 'int work(void); int hook(void) { return 0; } int main(void) { return work(); }' > main.c
        echo 'int work(void); int main(void) { return work(); }' > bare.c
        echo 'int hook(void), work(void); int main(void) { return work() + hook(); }' > both.c
        echo 'int hook(void) { return 0; }' > hook.c
        gcc -shared -fPIC work.c -o libwork.so && gcc -fvisibility=hidden -c main.c && gcc -c bare.c both.c",
    );
    bench.expect_failure(
        "gcc main.o libwork.so",
        UNDEFINED,
        &["Rebuild main.o without `-fvisibility=hidden`"],
    );
    bench.expect_failure("gcc bare.o libwork.so", UNDEFINED, &["libwork.so uses it"]);
    bench.expect_ok("gcc bare.o libwork.so -Wl,--allow-shlib-undefined");
    bench.0.sh("gcc -c main.c && mkdir deps.d && gcc -shared -fPIC hook.c -o deps.d/libhook.so
        gcc -shared -fPIC work.c -Ldeps.d -lhook -Wl,-rpath,'$ORIGIN/deps.d' -o libwork.so");
    bench.expect_ok("gcc main.o libwork.so");
    bench.expect_ok("gcc bare.o libwork.so");
    bench.expect_failure("gcc both.o libwork.so", UNDEFINED, &["`-l:libhook.so`"]);
    bench.expect_ok("gcc both.o libwork.so -l:libhook.so -Ldeps.d");
}

#[test]
#[ignore = "needs real tools"]
fn so_do_the_references_of_a_library_that_only_another_needs() {
    let bench = Bench::built(
        "echo 'int log_it(void); int base(void) { return log_it(); }' > base.c
        echo 'int base(void); int middle(void) { return base(); }' > middle.c
        echo 'int middle(void); int top(void) { return middle(); }' > top.c
        echo 'int top(void); int main(void) { return top(); }' > main.c
        echo 'int log_it(void) { return 0; }' > log.c
        gcc -c -fPIC *.c && gcc -shared base.o -o libbase.so
        gcc -shared middle.o -L. -lbase -Wl,-rpath,'$ORIGIN' -o libmiddle.so
        gcc -shared top.o -L. -lmiddle -Wl,-rpath,'$ORIGIN' -o libtop.so",
    );
    bench.expect_failure("gcc main.o libtop.so", UNDEFINED, &["`log_it`", "libbase.so again"]);
    bench.expect_ok("gcc main.o log.o libtop.so");
    bench.expect_ok("gcc main.o libtop.so -fuse-ld=lld");
    bench.0.sh("gcc -shared base.o log.o -o libbase.so");
    bench.expect_ok("gcc main.o libtop.so");
}

#[test]
#[ignore = "needs real tools"]
fn a_version_that_is_only_kept_for_old_programs_meets_no_new_reference() {
    let bench = Bench::built(&format!(
        "{SOLVER} rm -r lib
        echo 'int old(int x) {{ return x; }} __asm__(\".symver old, solve@V1\");' > old.c
        echo 'V1 {{ global: solve; local: *; }};' > v.map && gcc -shared -fPIC old.c -Wl,--version-script=v.map -o libold.so
        (cat main.c; echo '__asm__(\".symver solve, solve@V1\");') > pinned.c && gcc -c pinned.c"
    ));
    bench.expect_failure("gcc main.o libold.so", UNDEFINED, &["not with the version"]);
    bench.expect_ok("gcc pinned.o libold.so");
}

#[test]
#[ignore = "needs real tools"]
fn a_shared_library_may_leave_names_undefined_unless_it_is_told_not_to() {
    let bench = Bench::built(&format!("{SOLVER} rm -r lib"));
    bench.expect_ok("gcc -shared main.o");
    bench.expect_failure("gcc -shared -Wl,--no-undefined main.o", UNDEFINED, &["No input defines it"]);
    assert_eq!(bench.report(&words("gcc -Wl,--gc-sections main.o")).verdict, Verdict::Unknown);
    bench.0.sh("gcc -c solve.c && rm main.o");
    bench.expect_failure("gcc solve.o", UNDEFINED, &["calls `main`"]);
}

#[test]
#[ignore = "needs real tools"]
fn objects_for_link_time_optimisation_are_read_too() {
    let bench = Bench::built(&format!("{SOLVER} rm -r lib"));
    for compiler in ["gcc -flto", "clang -flto -fuse-ld=lld"] {
        bench.0.sh(&format!("{compiler} -w -c main.c solve.c && cp solve.o again.o"));
        bench.expect_ok(&format!("{compiler} main.o solve.o"));
        bench.expect_failure(
            &format!("{compiler} main.o solve.o again.o"),
            DUPLICATE,
            &["both define `solve`"],
        );
        assert_eq!(bench.report(&words(&format!("{compiler} main.o"))).verdict, Verdict::Unknown);
    }
}

#[test]
#[ignore = "needs real tools"]
fn two_definitions_name_their_objects() {
    let bench = Bench::built(&format!("{SOLVER} gcc -c solve.c && cp solve.o again.o"));
    bench.expect_failure(
        "gcc main.o solve.o again.o",
        DUPLICATE,
        &["solve.o and again.o both define `solve`"],
    );
    assert!(
        bench.expect_failure("gcc main.o solve.o solve.o", DUPLICATE, &["twice"]).fixed_command.is_some()
    );
}

#[test]
#[ignore = "needs real tools"]
fn nvcc_defines_a_headers_device_function_on_the_host_too() {
    let bench = Bench::built(
        "echo '__device__ int clamp(int x) { return x & 7; }' > common.cuh
        for n in a b; do printf '#include \"common.cuh\"\\n__global__ void %s(int *p) { *p = clamp(*p); }\\n' $n > $n.cu; done
        echo 'int main() {}' >> a.cu && nvcc -arch=sm_80 -c a.cu b.cu"
    );
    bench.expect_failure(
        "nvcc -arch=sm_80 a.o b.o",
        DUPLICATE,
        &["`clamp(int)`", "`inline`", "rebuild a.o and b.o"],
    );
    bench.0.sh("sed -i 's/^/inline /' common.cuh && nvcc -arch=sm_80 -c a.cu b.cu");
    bench.expect_ok("nvcc -arch=sm_80 a.o b.o");
}

#[test]
#[ignore = "needs real tools"]
fn a_forgotten_object_is_found_beside_the_others() {
    let bench = Bench::built(&format!(
        "{SOLVER} gcc -c solve.c && (cat solve.c; echo 'int main(void) {{}}') > other.c && gcc -c other.c"
    ));
    let finding = bench.expect_failure("gcc main.o", UNDEFINED, &["solve.o defines it"]);
    assert_eq!(finding.fixed_command, Some(words("gcc main.o solve.o")));
}

#[test]
#[ignore = "needs real tools"]
fn a_static_link_is_not_sent_to_a_shared_library() {
    let bench = Bench::built(&format!(
        "{SOLVER} mv lib/libsolve.a kept && gcc -shared -fPIC solve.c -o lib/libsolve.so"
    ));
    let line = "gcc -static main.o -Llib -lsolve";
    let finding = bench.expect_failure(line, "host-library-missing", &["Build or install libsolve.a"]);
    assert!(!finding.fix.contains("-Llib"), "{}", finding.fix);
    bench.0.sh("mv kept lib/libsolve.a");
    bench.expect_ok(line);
}

#[test]
#[ignore = "needs real tools"]
fn a_function_of_a_c_header_is_mended_as_the_advice_says() {
    let bench = Bench::built(
        "echo 'int half(int x) { return x / 2; }' > half.h
        printf '#include \"half.h\"\\nint other(void) { return half(2); }' > other.c
        printf '#include \"half.h\"\\nint main(void) { return half(1); }' > main.c && gcc -c main.c other.c",
    );
    bench.expect_failure("gcc main.o other.o", DUPLICATE, &["`static inline`"]);
    bench.0.sh("sed -i 's/^/static inline /' half.h && gcc -c main.c other.c");
    bench.expect_ok("gcc main.o other.o");
}

#[test]
#[ignore = "needs real tools"]
fn an_object_for_another_cpu_and_an_absent_version_script_stop_the_link() {
    let bench = Bench::built(&format!(
        "{SOLVER} clang --target=i386-linux-gnu -c solve.c -o narrow.o && clang --target=riscv64-linux-gnu -c main.c -o far.o"
    ));
    bench.expect_failure("gcc main.o narrow.o", UNUSABLE, &["narrow.o is for 32-bit x86"]);
    bench.expect_failure("clang -fuse-ld=lld -shared far.o", UNUSABLE, &["64-bit riscv"]);
    let line = "gcc main.o lib/libsolve.a -Wl,--version-script=v.map";
    bench.expect_failure(line, UNUSABLE, &["v.map cannot be found"]);
    bench.0.sh("echo '{ local: *; };' > v.map");
    bench.expect_ok(line);
}

#[test]
#[ignore = "needs real tools"]
fn code_for_link_time_optimisation_needs_its_own_compiler() {
    let bench = Bench::built(&format!(
        "{SOLVER} rm -r lib && clang -flto -c solve.c -o llvm.o && gcc -flto -c solve.c -o slim.o
        gcc -flto -ffat-lto-objects -c solve.c -o fat.o && ar rcs libslim.a slim.o"
    ));
    let finding = bench.expect_failure("clang main.o llvm.o", UNUSABLE, &["LLVM's bitcode"]);
    assert_eq!(finding.fixed_command, Some(words("clang main.o llvm.o -flto")));
    let finding = bench.expect_failure("gcc -fuse-ld=lld main.o slim.o", UNUSABLE, &["GCC's `-flto`"]);
    assert_eq!(finding.fixed_command, Some(words("gcc main.o slim.o")));
    for driver in ["gcc", "gcc -flto", "clang", "clang -flto"] {
        for linker in ["bfd", "lld"] {
            for input in ["llvm.o", "slim.o", "fat.o", "libslim.a"] {
                let command = words(&format!("{driver} -fuse-ld={linker} main.o {input}"));
                let (report, works) = (bench.report(&command), bench.run(&command).succeeded());
                assert_eq!(report.verdict, if works { Verdict::Ok } else { Verdict::Fails }, "{command:?}");
                bench.check_report_and_fixes(&command, &report);
            }
        }
    }
}

#[test]
#[ignore = "needs real tools"]
fn a_command_that_compiles_too_is_explained_from_its_error() {
    let bench = Bench::built(
        "echo 'double cbrt(double); int main(int n) { return cbrt(n); }' > root.c
        sh -xc 'gcc -w root.c' > build.log 2>&1 || true",
    );
    let checked = bench.0.offlink(["check", "build.log"]).stdout;
    assert!(checked.contains(UNDEFINED) && checked.contains("Add `-lm`"), "{checked}");
    assert!(bench.run(&words("gcc -w root.c -lm")).succeeded());
    bench.check_report_and_fixes(&words("build.log"), &bench.report(&words("build.log")));
}

#[test]
#[ignore = "needs real tools"]
fn a_shared_library_cannot_use_the_programs_libgcc() {
    let bench = Bench::built(
        "echo 'int bits(long x) { return __builtin_popcountl(x); }' > bits.c
        echo 'int bits(long); int main(void) { return bits(0); }' > main.c
        gcc -fPIC -c bits.c main.c && ld -shared bits.o -o libbits.so",
    );
    bench.expect_failure("gcc main.o libbits.so", UNDEFINED, &["`libgcc.a`"]);
    bench.0.sh("gcc -shared bits.o -o libbits.so");
    bench.expect_ok("gcc main.o libbits.so");
}

#[test]
#[ignore = "needs real tools"]
fn a_member_that_was_taken_comes_again_with_its_whole_archive() {
    let bench = Bench::built(SOLVER);
    for linker in ["bfd", "lld"] {
        let whole = "-Wl,--whole-archive -lsolve -Wl,--no-whole-archive";
        bench.expect_failure(
            &format!("gcc -fuse-ld={linker} main.o -Llib -lsolve {whole}"),
            DUPLICATE,
            &["twice"],
        );
        bench.expect_ok(&format!("gcc -fuse-ld={linker} main.o -Llib {whole} -lsolve"));
    }
}

#[test]
#[ignore = "needs real tools"]
fn a_compiler_that_is_a_script_may_add_libraries() {
    let bench = Bench::built(&format!(
        "{SOLVER} mkdir bin && ln -s /usr/lib/gcc lib/gcc && mv lib/libsolve.a .kept.a
        printf '#!/bin/sh\\nexec /usr/bin/gcc \"$@\" .kept.a\\n' > script && install script bin/gcc && bin/gcc main.o"
    ));
    assert_eq!(bench.report(&words("bin/gcc main.o")).verdict, Verdict::Unknown);
}
