# Copy to .github/actions/cusweep/action.yml
# Both workflows use this action.
name: Install cusweep
description: Installs cusweep, micromamba, the sandbox and the compiler cache
inputs:
  url: {description: The address of the archive, required: true}
runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v2
    - shell: bash
      env:
        URL: ${{ inputs.url }}
      run: |
        curl -fsSL "$URL" | sudo tar -xz -C /usr/local --strip-components=1 --keep-directory-symlink
        sudo apt-get update -q
        sudo apt-get install -qy bubblewrap ninja-build
        sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0  # for bubblewrap
