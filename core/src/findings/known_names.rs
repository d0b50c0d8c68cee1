//! Every symbol whose spelling means something to a finding.

/// The device array in which Clang lists the external symbols that host code names.
pub const USED_EXTERNAL: &str = "__clang_gpu_used_external";

/// Every OpenMP kernel for a GPU calls this, and no optimisation removes the call.
pub const OPENMP_KERNEL_ENTRY: &str = "__kmpc_target_init";

/// Host code of the older HIP driver calls these where newer code has an entry table.
pub const HIP_REGISTER_CALLS: [&str; 3] =
    ["__hipRegisterFunction", "__hipRegisterVar", "__hipRegisterManagedVar"];

/// A library that toolchains add to a device link themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Library {
    OpenMp,
    /// The C library, the maths library and the support functions of C++.
    C,
    /// ROCm's device libraries, or CUDA's.
    Vendor,
}

const C_FUNCTIONS: &str = "abort abs aligned_alloc atexit atof atoi atol bcmp bsearch calloc clock \
    clock_gettime errno exit fclose fflush fgets fopen fprintf fputc fputs fread free fwrite getenv \
    gettimeofday labs llabs malloc memchr memcmp memcpy memmove memset nanosleep posix_memalign printf putc \
    putchar puts qsort rand realloc snprintf sprintf srand sscanf stderr stdin stdout strcat strchr strcmp \
    strcpy strlen strncmp strncpy strstr strtod strtol time vfprintf vprintf vsnprintf";

/// Each also has a `float` form that ends in `f`.
const MATHS_FUNCTIONS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc \
    exp exp10 exp2 expm1 fabs floor fma fmax fmin fmod frexp hypot ldexp lgamma log log10 log1p log2 lround \
    modf nearbyint nextafter pow remainder rint round scalbn sin sincos sinh sqrt tan tanh tgamma trunc";

fn has_prefix(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

pub fn library_of(name: &str) -> Option<Library> {
    const OPENMP: &[&str] = &["__kmpc_", "omp_", "ompx_", "llvm_omp_", "__llvm_omp", "__omp_rtl_", "__tgt_"];
    const VENDOR: &[&str] =
        &["__ocml_", "__ockl_", "__oclc_", "__nv_", "__nvvm_", "__cuda", "__asan_", "__llvm_", "cudaLaunch"];
    const CPP: &[&str] = &[
        "__cxa_",
        "__gxx_",
        "__assert",
        "__stack_chk",
        "_Unwind_",
        "_Znw",
        "_Zna",
        "_Zdl",
        "_Zda",
        "_ZSt",
        "_ZNSt",
        "_ZNKSt",
        "_ZTISt",
        "_ZTVSt",
        "_ZTVN10__cxxabiv1",
    ];
    let is_maths = |known: &str| name.strip_prefix(known).is_some_and(|rest| matches!(rest, "" | "f"));
    if has_prefix(name, OPENMP) {
        Some(Library::OpenMp)
    } else if has_prefix(name, VENDOR) {
        Some(Library::Vendor)
    } else if has_prefix(name, CPP)
        || C_FUNCTIONS.split(' ').any(|known| known == name)
        || MATHS_FUNCTIONS.split(' ').any(is_maths)
    {
        Some(Library::C)
    } else {
        None
    }
}

/// Whether `nvlink` leaves the name for NVIDIA's driver to supply.
pub fn is_nvidia_system_call(name: &str) -> bool {
    matches!(name, "vprintf" | "vfprintf" | "malloc" | "free" | "__assertfail" | "__profile")
        || has_prefix(name, &["__cuda_syscall", "cnp", "__UDT", "__UFT", ".nv."])
}

/// Whether the name is reserved to the compiler, the linker or the C library.
pub fn is_reserved(name: &str) -> bool {
    name.starts_with("__") || name == "_GLOBAL_OFFSET_TABLE_"
}

/// A host symbol that only the older HIP driver's device link defines.
pub fn is_hip_fatbin_symbol(name: &str) -> bool {
    (name.starts_with("__hip_fatbin") && !name.starts_with("__hip_fatbin_wrapper")) || is_hip_handle(name)
}

pub fn is_hip_handle(name: &str) -> bool {
    name.starts_with("__hip_gpubin_handle")
}

/// A host symbol that only `nvcc`'s device link defines.
pub fn is_nvcc_registration(name: &str) -> bool {
    name.starts_with("__cudaRegisterLinkedBinary")
}

/// The symbol that carries a HIP compilation unit's ID.
pub fn is_unit_id(name: &str) -> bool {
    name.starts_with("__hip_cuid_")
}

const TARGET_REGION: &str = "__omp_offloading_";

/// The function and line in the name of an OpenMP kernel: `__omp_offloading_DEVICE_FILE_FUNCTION_lLINE`.
pub fn target_region(name: &str) -> Option<(&str, u32)> {
    let place = name.strip_prefix(TARGET_REGION)?.splitn(3, '_').nth(2)?;
    let (function, line) = place.rsplit_once("_l")?;
    Some((function, line.parse().ok()?))
}

/// An entry that records `#pragma omp requires` and stands for no device symbol.
pub fn is_requirement(name: &str) -> bool {
    matches!(name, "" | ".requires")
}

/// Whether findings depend on how this symbol is spelled, so that redaction has to keep it. Beyond
/// these names, they depend only on whether a name starts with `_Z`.
pub fn is_special_name(name: &str) -> bool {
    // OpenMP kernels are reserved names that hold the name of the user's function.
    (is_reserved(name) && !name.starts_with(TARGET_REGION))
        || library_of(name).is_some()
        || is_nvidia_system_call(name)
        || is_requirement(name)
}
