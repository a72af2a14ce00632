name: Rust
description: Installs the toolchain, and what the C libraries need to build

runs:
  using: composite
  steps:
    - name: Install what the manylinux image lacks
      if: job.container.id
      shell: bash
      run: |
        dnf install --assumeyes perl-core
        curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
        printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp313-cp313/bin >>"$GITHUB_PATH"
    - name: Build without NASM, and with a Perl that OpenSSL takes
      if: runner.os == 'Windows'
      shell: bash
      run: printf '%s\n' AWS_LC_SYS_PREBUILT_NASM=1 OPENSSL_SRC_PERL=C:/Strawberry/perl/bin/perl.exe >>"$GITHUB_ENV"
    - shell: bash
      run: rustup toolchain install 1.95 --profile default && rustup default 1.95
