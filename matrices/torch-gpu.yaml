# The PyTorch extension of torch.yaml, with its kernel's numbers checked on a GPU that fits.
name: rmsnorm-gpu
source:
  url: rmsnorm
check:
  gpu: python check.py
matrix:
  gcc: [12]
  cuda: [12.9]
  gencode: [sm_80, sm_90]
  torch: [2.10]
