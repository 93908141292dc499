"""Compares the kernel with torch's own arithmetic. It needs a GPU, and the package installed."""
import torch

from rmsnorm import rms_norm

torch.manual_seed(0)
for dtype in (torch.float16, torch.float32, torch.float64):
    for shape in [(1, 1), (3, 31), (2, 5, 33), (64, 4096)]:
        x = torch.randn(shape, dtype=dtype, device="cuda")
        weight = torch.randn(shape[-1], dtype=dtype, device="cuda")
        exact = x.cpu().double()
        expected = exact * torch.rsqrt(exact.square().mean(-1, keepdim=True) + 1e-6) * weight.cpu().double()
        found = rms_norm(x, weight).cpu()
        torch.testing.assert_close(found, expected.to(dtype))
        print(dtype, shape, "differs by at most", (found - expected).abs().max().item())
