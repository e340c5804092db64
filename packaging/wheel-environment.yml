# The compiler and libraries of a wheel that runs on any x86-64 Linux with glibc 2.28 or later.
channels: [conda-forge, nodefaults]
dependencies:
  - gcc_linux-64 14.*
  - sysroot_linux-64 2.28.*
  - glib 2.90.*
  - jansson 2.15.*
  - libarchive 3.8.* lgpl*
  - libxml2-16 2.15.4 hbdfff7e_* # For libarchive. This build does without ICU, which is 35 MB.
  - libdeflate 1.26.*
  - libfyaml 0.9.6.*
  - libsodium 1.0.22.*
