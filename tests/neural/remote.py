"""A stand-in for a GPU: tensors that compute on the CPU but obey the rules of another device.

They do not mix with CPU tensors or turn into NumPy unasked. A stand-in for CUDA graphs runs the
first function that it was given every time, and forbids it to copy to or from the host.
"""

from contextlib import contextmanager

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from marketloom.neural import device

DEVICE = "meta"
aten = torch.ops.aten
_COPIES = (
    aten._to_copy,
    aten.copy_,
    aten.index,
    aten.index_put,
    aten.index_put_,
    aten._index_put_impl_,
)


class Remote(torch.Tensor):
    __module__ = "torch"  # the SDE finds an array's library by this
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=DEVICE
        )
        tensor.held = held
        return tensor

    def numpy(self, force=False):
        assert force, "a tensor on the device cannot become NumPy"
        return self.detach().cpu().numpy()

    @classmethod
    def __torch_dispatch__(cls, operation, types, arguments=(), settings=None):
        raise AssertionError("a tensor on the device outlived its test")


class Rules(TorchDispatchMode):
    """Counts the `operations` that ran on the device, and the `replays` of graphs."""

    def __init__(self):
        super().__init__()
        self.operations, self.replays, self.capturing = 0, 0, False

    def __torch_dispatch__(self, operation, types, arguments=(), settings=None):
        settings = dict(settings or {})
        tensors = [t for t in tree_leaves((arguments, settings)) if isinstance(t, torch.Tensor)]
        remote = any(isinstance(tensor, Remote) for tensor in tensors)
        arrives = settings["device"].type == DEVICE if settings.get("device") else remote
        if not (remote or arrives):
            return operation(*arguments, **settings)
        self.operations += 1
        stray = any(not isinstance(tensor, Remote) and tensor.ndim for tensor in tensors)
        assert not stray or operation.overloadpacket in _COPIES, f"{operation} mixes devices"
        leaves = not arrives or operation is aten._local_scalar_dense.default
        assert not (self.capturing and (stray or leaves)), f"{operation} cannot be captured"
        if settings.get("device"):
            settings["device"] = torch.device("cpu")
        held, settings = tree_map_only(Remote, lambda tensor: tensor.held, (arguments, settings))
        result = operation(*held, **settings)
        if held and result is held[0] and operation._schema.is_mutable:
            return arguments[0]
        return tree_map_only(torch.Tensor, Remote, result) if arrives else result

    def graphed(self, loop, samples, allow_unused_input):
        def replay(*tensors):
            self.replays += 1
            with self._capture():
                return loop(*tensors)

        with self._capture():
            if (output := loop(*samples)).requires_grad:
                inputs = [sample for sample in samples if sample.requires_grad]
                torch.autograd.grad(output, inputs, output, allow_unused=allow_unused_input)
        return replay

    @contextmanager
    def _capture(self):
        self.capturing = True
        try:
            yield
        finally:
            self.capturing = False


class Transfers(TorchFunctionMode):
    """Torch would drop the data of a tensor that is made on the meta device."""

    def __torch_function__(self, function, types, arguments=(), settings=None):
        settings = settings or {}
        made = function in (torch.tensor, torch.asarray, torch.as_tensor)
        if made and str(settings.get("device")) == DEVICE and not torch.is_tensor(arguments[0]):
            return function(*arguments, **settings | {"device": "cpu"}).to(DEVICE)
        return function(*arguments, **settings)


@contextmanager
def stand_in(monkeypatch):
    """Within this, `--device cuda` means the stand-in. Its value is the `Rules`."""
    with Transfers(), Rules() as rules, monkeypatch.context() as patch:
        patch.setenv("MARKETLOOM_THREADS", "1")  # the rules hold in one thread only
        patch.setattr(device, "_gpu", lambda: DEVICE)
        patch.setattr(device, "_graphs", type(device._graphs)())
        patch.setattr(torch.cuda, "make_graphed_callables", rules.graphed)
        # As on a GPU, a module keeps its parameters' identities when it moves.
        patch.setattr(torch.__future__, "_swap_module_params_on_conversion", True)
        yield rules
