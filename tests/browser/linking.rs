//! Real links from the Link button.

use std::fs;

use offlink_test_support::{Scratch, need, tools};

use crate::driver::Browser;
use crate::page::Page;

const OFFLOAD: &str = "-fopenmp -fopenmp-targets=x86_64-pc-linux-gnu";

/// An OpenMP program with device code in a static library, and the command that links it.
fn program() -> Option<(Scratch, String)> {
    let llvm = tools::llvm(22)?;
    let scratch = Scratch::default().with_llvm(&llvm).with_env("LD_LIBRARY_PATH", llvm.join("../lib"));
    scratch.write(
        "lib.c",
        "#pragma omp declare target\nint triple(int v) { return 3 * v; }\n#pragma omp end declare target\n",
    );
    scratch.write(
        "main.c",
        r#"#include <omp.h>
#include <stdio.h>
#pragma omp declare target
int triple(int);
#pragma omp end declare target
int main(void) {
  int value = 14, on_host = 1;
#pragma omp target map(tofrom : value, on_host)
  value = triple(value), on_host = omp_is_initial_device();
  printf("%d on the %s\n", value, on_host ? "host" : "device");
}
"#,
    );
    scratch.sh(&format!("clang {OFFLOAD} -c main.c lib.c && ar rcs libtriple.a lib.o"));
    Some((scratch, format!("clang {OFFLOAD} main.o -L. -ltriple -o answer")))
}

fn link_and_run(page: &Page) {
    page.expect_text(".job", "2 images");
    page.click("#link");
    page.expect_text(".link-run", "The link succeeded");
    page.expect_text(".job .job-state", "linked");
    page.click("#save-output");
    page.scratch.write("downloaded", fs::read(page.downloaded("answer")).unwrap());
    let ran = page.scratch.sh("chmod +x downloaded && OMP_TARGET_OFFLOAD=mandatory ./downloaded");
    assert_eq!(ran.stdout, "42 on the device\n");
    page.expect_quiet();
}

#[test]
fn dropped_files_link_into_a_program_that_runs() {
    let (scratch, command) = need!(program());
    let page = Page::serving(need!(Browser::chromium()), scratch, &[]);
    page.drop_files(&[page.scratch.path("main.o"), page.scratch.path("libtriple.a")]);
    page.expect_text("#command", "main.o");
    page.paste(&command);
    link_and_run(&page);
}

#[test]
fn the_command_given_to_the_server_opens_and_links() {
    let (scratch, command) = need!(program());
    let args: Vec<&str> = ["--"].into_iter().chain(command.split(' ')).collect();
    let page = Page::serving(need!(Browser::chromium()), scratch, &args);
    link_and_run(&page);

    page.show("What if");
    page.click_on(".what-if label", "-ltriple");
    page.click("#link");
    page.expect_text("dialog pre", "main.o -L. -o answer");
}

#[test]
fn a_failed_job_shows_its_log_and_a_refusal_its_reason() {
    let scratch = Scratch::default().with_llvm(&need!(tools::llvm(22)));
    let page = Page::serving(need!(Browser::chromium()), scratch, &[]);
    page.load_example("missing-target");
    page.click("#link");
    page.expect_text(".link-run", "The link failed");
    page.click_on(".job", "failed");
    page.expect_text(".side .log", "triple(int)");

    page.paste("clang-linker-wrapper -shared -o out.so app.o absent.o");
    page.click("#link");
    let refusal = page.expect_text(".link-run", "absent.o");
    assert!(!refusal.contains("succeeded"), "{refusal}");
}
