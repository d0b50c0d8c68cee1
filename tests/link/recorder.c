/* Stands in for the HIP and CUDA runtimes, and prints each registration call. An address is printed
   as the symbol at it, so the program has to export its symbols. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

struct header { int magic, version; const unsigned char *bundle; void *unused; };

static long handles;

static const char *at(void *address) {
  Dl_info found;
  return dladdr(address, &found) && found.dli_saddr == address ? found.dli_sname : "?";
}

#define RUNTIME(kind) \
  long __##kind##RegisterFatBinary(struct header *h) { \
    printf(#kind " bundle %x %d %x %p\n", h->magic, h->version, *(const unsigned *)h->bundle, h->unused); \
    return ++handles; \
  } \
  void __##kind##RegisterFatBinaryEnd(long h) { printf(#kind " end %ld\n", h); } \
  void __##kind##UnregisterFatBinary(long h) { printf(#kind " unregister %ld\n", h); } \
  int __##kind##RegisterFunction(long h, void *p, char *a, char *b, int n, void *c, void *d, void *e, void *f, void *g) { \
    return printf(#kind " kernel %ld %s %s %s %d %d\n", h, at(p), a, b, n, c || d || e || f || g); \
  } \
  void __##kind##RegisterVar(long h, void *p, char *a, char *b, int external, long size, int constant, int global) { \
    printf(#kind " variable %ld %s %s %s %d %ld %d %d\n", h, at(p), a, b, external, size, constant, global); \
  } \
  void __##kind##RegisterManagedVar(long h, void *p, void *q, char *name, long size, int alignment) { \
    printf(#kind " managed %ld %s %s %s %ld %d\n", h, at(p), at(q), name, size, alignment); \
  } \
  void __##kind##RegisterSurface(long h, void *p, char *a, char *b, int dimensions, int external) { \
    printf(#kind " surface %ld %s %s %s %d %d\n", h, at(p), a, b, dimensions, external); \
  } \
  void __##kind##RegisterTexture(long h, void *p, char *a, char *b, int dimensions, int normalized, int external) { \
    printf(#kind " texture %ld %s %s %s %d %d %d\n", h, at(p), a, b, dimensions, normalized, external); \
  } \
  int __##kind##PopCallConfiguration(void) { return 0; } \
  int kind##LaunchKernel(void) { return 0; }

RUNTIME(hip)
RUNTIME(cuda)

/* A library that is linked without the C library has none of its own. */
int __cxa_atexit(void (*)(void), void *, void *);
int atexit(void (*function)(void)) { return __cxa_atexit(function, 0, 0); }

int main(void) { return puts("main") < 0; }
