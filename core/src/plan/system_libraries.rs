//! Libraries that a link may name without offlink seeing them, and that hold nothing to link.

use crate::text::file_name;

/// Those that every link has, from the system, the compiler or a GPU runtime.
const RUNTIMES: &str = "amdhip64 atomic c c++ c++abi c_nonshared cuda cudart cudart_static dl gcc gcc_eh gcc_s \
    gfortran gomp hsa-runtime64 iomp5 LLVMOffload m mvec omp omptarget pthread quadmath resolv rt stdc++ \
    stdc++fs unwind util";

/// Those that many links have, and whose code is for the host.
const COMMON: &str = "\
    anl asan blas bz2 c++experimental c++fs crypt crypto culibos cupti curl drm elf expat ffi fftw3 \
    fftw3f flang_rt FortranDecimal FortranRuntime hdf5 hdf5_hl hiprtc hwloc ibverbs imf jpeg lapack \
    lapacke lsan lz4 lzma mpi mpi_cxx mpi_mpifh mpi_usempi_ignore_tkr mpi_usempif08 mpich mpicxx \
    mpifort ncurses netcdf nsl numa nvidia-ml nvJitLink nvrtc nvToolsExt open-pal open-rte openblas \
    png readline roctracer64 roctx64 ssl svml tbb tinfo tsan ubsan uuid xml2 z zstd";

/// The vendors' libraries, whose device code is linked already.
const FOR_GPUS: &str = "\
    cublas cublasLt cudadevrt cudnn cufft curand cusolver cusparse hipblas hipfft hiprand hipsolver \
    hipsparse nccl ompdevice omptarget-amdgpu omptarget-nvptx rccl rocblas rocfft rocrand rocsolver \
    rocsparse";

/// `z` for `-lz`, `/usr/lib/libz.so.1` and `libz.a`.
fn library_name(name: &str) -> Option<&str> {
    name.strip_prefix("-l").or_else(|| file_name(name).strip_prefix("lib"))?.split('.').next()
}

fn is_listed(list: &str, name: &str) -> bool {
    library_name(name).is_some_and(|name| list.split(' ').any(|listed| listed == name))
}

/// Whether `-lname` or a path is one of the files that every link has.
pub fn is_runtime_library(name: &str) -> bool {
    let file = file_name(name);
    is_listed(RUNTIMES, name)
        || library_name(name) == Some("clang_rt")
        || ["clang_rt.crt", "ld-linux", "crtbegin", "crtend"].iter().any(|start| file.starts_with(start))
        || ["crt1.o", "Scrt1.o", "rcrt1.o", "gcrt1.o", "crti.o", "crtn.o", "crtfastmath.o"].contains(&file)
}

/// Whether nobody need be asked for it. A path outside the system's folders may be the user's own.
pub fn is_system_library(name: &str) -> bool {
    is_runtime_library(name)
        || (is_listed(COMMON, name) || is_listed(FOR_GPUS, name))
            && (name.starts_with("-l") || is_in_system_folder(name))
}

/// Whether a shared library of this name is known to hold none.
pub fn has_no_device_code(name: &str) -> bool {
    is_runtime_library(name) || is_listed(COMMON, name) || name.starts_with("libpython")
}

/// Whether it is a shared library of the distribution or a compiler, whose own references are taken to be met.
pub fn is_taken_on_trust(path: &str) -> bool {
    ["/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/"].iter().any(|folder| path.starts_with(folder))
        || is_runtime_library(path)
}

pub fn is_in_system_folder(path: &str) -> bool {
    ["/usr/", "/lib/", "/lib64/", "/opt/"].iter().any(|root| path.starts_with(root))
}

/// Whether `-lname` or a path is one of these libraries, which have spaces between them.
pub fn is_one_of(libraries: &str, name: &str) -> bool {
    is_listed(libraries, name)
}
