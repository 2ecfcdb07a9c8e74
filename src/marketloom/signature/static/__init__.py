"""Static kernels: the similarity of two points, of which the signature kernel is built.

Each is a file with a subclass of `StaticKernel`, named in the exports of `marketloom.signature`.
RBF (there named ID), SQR and CEXP are the SE-T kernels of Wynne and Duncan for functions, with a
path's channels as the function's values on an even grid over [0, 1].
"""
