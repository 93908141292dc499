# CUDA 8 and 9 with gcc 4.8 to 6, on a small C++11 example.
#
# HOW FAR THIS WAS TESTED: it has never run with a real CUDA 8 or 9, nor with a gcc before 7, and the
# recipe for the images below has never been built. The same example passes in Podman, in an image
# with glibc 2.17, gcc 7 and CUDA 12.4. It also passes with CUDA 12.4 behind a script that refuses
# the options and targets which CUDA 8 lacks.
#
# Each image needs its toolkit, make, and g++-4.8, g++-5 and g++-6 on its PATH. Save this as
# Containerfile. NVIDIA withdraws old images, so the base may have to come from an archive.
#
#   ARG CUDA
#   FROM nvidia/cuda:${CUDA}-devel-ubuntu16.04
#   RUN apt-get update && apt-get install -y software-properties-common \
#    && add-apt-repository -y ppa:ubuntu-toolchain-r/test \
#    && apt-get update && apt-get install -y make g++-4.8 g++-5 g++-6
#
# Then, for 8.0 and for 9.0:
#
#   podman build --build-arg CUDA=8.0 --tag localhost/cusweep-cuda:8.0 .
#
# CUDA 8 is expected to refuse gcc 6 and sm_70. The example needs sm_60, so sm_35 fails.
name: tally
source:
  url: tally
check:
  load: ./tally
matrix:
  gcc: [4.8, 5, 6]
  cuda: [8.0, 9.0]
  gencode: [sm_35, sm_60, sm_70]
allow-failure: [{gencode: sm_35}]
toolchains:
  cuda:
    8.0: {image: "localhost/cusweep-cuda:8.0"}
    9.0: {image: "localhost/cusweep-cuda:9.0"}
